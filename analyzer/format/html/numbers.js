// The measures, and numbers as people read them.

const COUNT_FORMAT = new Intl.NumberFormat('en-US');

/** @param {number} count */
function spellCount(count) {
	return COUNT_FORMAT.format(count);
}

/** @type {(count: number, noun: string) => string} */
function spellCountOf(count, noun) {
	return `${spellCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/** @type {(value: number, base: number, units: string[]) => string} */
function spellScaled(value, base, units) {
	let unit = 0;
	for (; value >= base && unit < units.length - 1; unit++)
		value /= base;
	const decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	return `${value.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} bytes */
function spellSize(bytes) {
	return spellScaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
}

/** @param {number} ns */
function spellDuration(ns) {
	return spellScaled(ns, 1000, ['ns', 'µs', 'ms', 's']);
}

/** @param {string} text A number with a unit, for an axis. */
function dropZeroes(text) {
	return text.replace(/(\.\d*[1-9])0+ |\.0+ /, '$1 ');
}

/**
 * Says "0%" and "100%" only where they are exact.
 * @type {(part: number, whole: number) => string}
 */
function spellShare(part, whole) {
	if (!part || part === whole)
		return part ? '100%' : '0%';
	const share = 100 * part / whole;
	if (share < 0.1)
		return '<0.1%';
	return share > 99.9 && share < 100 ? '>99.9%' : `${share.toFixed(1)}%`;
}

/** @type {(change: number, spell: (value: number) => string) => string} */
function spellChange(change, spell) {
	return change ? (change > 0 ? '+' : '−') + spell(Math.abs(change)) : '0';
}

/** In the order of Figures. */
const MEASURES = [
	{label: 'Peak', spell: spellSize, meaning: 'bytes held at the moment of the peak'},
	{label: 'Unfreed', spell: spellSize, meaning: 'bytes left at the end'},
	{label: 'Allocations', spell: spellCount, meaning: 'calls that allocated'},
	{label: 'Bytes', spell: spellSize, meaning: 'bytes allocated in all'},
	{label: 'Temporary', spell: spellCount, meaning: 'blocks freed by the very next call'},
];
const [PEAK, UNFREED, ALLOCATIONS, BYTES, TEMPORARY, UNFREED_BLOCKS] = [0, 1, 2, 3, 4, 5];
const FIGURE_COUNT = 6;
