// Numbers as people read them.

const COUNT_FORMAT = new Intl.NumberFormat('en-US');

/** @typedef {{base: number, names: string[]}} Units */
const SIZE_UNITS = {base: 1024, names: ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']};
const TIME_UNITS = {base: 1000, names: ['ns', 'µs', 'ms', 's']};
const COUNT_UNITS = {base: 1000, names: ['', 'k', 'M', 'G']};

/** @param {number} count */
function spellCount(count) {
	return COUNT_FORMAT.format(count);
}

/** @type {(count: number, noun: string) => string} */
function spellCountOf(count, noun) {
	return `${spellCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/** @type {(value: number, units: Units) => string} */
function spellScaled(value, {base, names}) {
	let unit = 0;
	for (; value >= base && unit < names.length - 1; unit++)
		value /= base;
	const decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	return `${value.toFixed(decimals)} ${names[unit]}`;
}

/** @param {number} bytes */
function spellSize(bytes) {
	return spellScaled(bytes, SIZE_UNITS);
}

/** @param {number} ns */
function spellDuration(ns) {
	return spellScaled(ns, TIME_UNITS);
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
		return share < 0.005 ? '<0.01%' : `${share.toFixed(2)}%`;
	return share > 99.9 && share < 100 ? '>99.9%' : `${share.toFixed(1)}%`;
}

/** @type {(change: number, spell: (value: number) => string) => string} */
function spellChange(change, spell) {
	return change ? (change > 0 ? '+' : '−') + spell(Math.abs(change)) : '0';
}

/**
 * Round values for an axis from 0 to `top`, about `count` of them, all in one unit.
 * @type {(top: number, count: number, units: Units) => {value: number, label: string}[]}
 */
function roundTicks(top, count, {base, names}) {
	let unit = 0;
	while (top / base ** unit >= 1000 && unit < names.length - 1)
		unit++;
	const size = base ** unit;
	const rough = Math.max(1, top / count) / size;
	const decade = 10 ** Math.floor(Math.log10(rough));
	const step = decade * ([1, 2, 5].find(factor => factor * decade >= rough) || 10);
	return Array.from({length: Math.floor(top / size / step + 1e-9) + 1}, (_, i) => ({
		value: i * step * size,
		label: i ? `${Number((i * step).toPrecision(6))} ${names[unit]}`.trim() : '0',
	}));
}
