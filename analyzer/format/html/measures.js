// The measures that a page can show, and sums of their figures.

/**
 * @typedef {object} Measure
 * @property {string} name As in `--by` and the URL.
 * @property {string} figure As in the JSON report.
 * @property {string} label
 * @property {string} meaning
 * @property {string} [course] What the timeline shows of it. Without one it shows the peak's.
 * @property {boolean} [isBytes]
 * @property {boolean} [piles] Whether it stays, so that the timeline adds it up.
 * @property {boolean} [isMinor] It has a column, and no card.
 * @property {boolean} [isRare] It has a card if the trace has it, and a column once it is chosen.
 *
 * @typedef {Record<string, ArrayLike<number>>} Tally By figure, and then by cell, site or row.
 */

/** @type {Measure[]} */
const MEASURES = [
	{name: 'peak', figure: 'peak_bytes', label: 'Peak', isBytes: true,
		meaning: 'bytes held at the peak', course: 'The most that was held in each step'},
	{name: 'unfreed', figure: 'unfreed_bytes', label: 'Unfreed', isBytes: true, piles: true,
		meaning: 'bytes left at the end', course: 'Bytes allocated so far and never freed'},
	{name: 'blocks', figure: 'unfreed_blocks', label: 'Unfreed blocks', piles: true, isMinor: true,
		meaning: 'blocks left at the end', course: 'Blocks allocated so far and never freed'},
	{name: 'allocations', figure: 'allocations', label: 'Allocations',
		meaning: 'calls that allocated', course: 'Allocations in each step'},
	{name: 'bytes', figure: 'allocated_bytes', label: 'Bytes', isBytes: true,
		meaning: 'bytes allocated in all', course: 'Bytes allocated in each step'},
	{name: 'temporary', figure: 'temporary', label: 'Temporary',
		meaning: 'blocks freed by the very next call', course: 'Temporary blocks in each step'},
	{name: 'leaked', figure: 'leaked_bytes', label: 'Leaked', isBytes: true, isRare: true,
		meaning: 'bytes that nothing points to',
		course: 'Bytes allocated so far and never freed, by the stacks that leak'},
	{name: 'maybe-leaked', figure: 'maybe_leaked_bytes', label: 'Maybe leaked', isBytes: true,
		isRare: true, meaning: 'bytes that only pointers into a block\'s middle lead to',
		course: 'Bytes allocated so far and never freed, by the stacks that may leak'},
	{name: 'failed', figure: 'failed_allocations', label: 'Failed', isRare: true,
		meaning: 'calls that returned no memory', course: 'Failed calls in each step'},
	{name: 'live', figure: 'live_bytes', label: 'Live', isBytes: true, isRare: true,
		meaning: 'bytes held at the time of --at'},
	{name: 'pinned', figure: 'pinned_bytes', label: 'Pinned', isBytes: true, isRare: true,
		meaning: 'free heap that live blocks keep resident'},
];
const [PEAK, UNFREED] = MEASURES;

/** @type {Record<string, string>} Figures that are part of another, whose times are known. */
const WHOLE_OF = {leaked_bytes: 'unfreed_bytes', leaked_blocks: 'unfreed_blocks',
	maybe_leaked_bytes: 'unfreed_bytes', runtime_bytes: 'unfreed_bytes'};

/** @type {(measures: Measure[], ...names: string[]) => Measure} Takes the first that it knows. */
function findMeasure(measures, ...names) {
	return names.map(name => measures.find(each => each.name === name)).find(Boolean) || PEAK;
}

/** @param {Measure} measure */
function spellerOf(measure) {
	return measure.isBytes ? spellSize : spellCount;
}

/** @param {ArrayLike<number>} values */
function sumOf(values) {
	let sum = 0;
	for (let i = 0; i < values.length; i++)
		sum += values[i];
	return sum;
}

/**
 * @param {ArrayLike<number>} values
 * @param {ArrayLike<number>} keys By the same index. -1 leaves a value out.
 * @param {number} count Keys are below this.
 */
function sumByKey(values, keys, count) {
	const sums = new Float64Array(count);
	for (let i = 0; i < keys.length; i++)
		if (keys[i] >= 0)
			sums[keys[i]] += values[i];
	return sums;
}

/** @type {(parts: Tally, keys: ArrayLike<number>, count: number) => Tally} */
function tally(parts, keys, count) {
	return Object.fromEntries(Object.entries(parts)
		.map(([figure, values]) => [figure, sumByKey(values, keys, count)]));
}

/** @param {Tally} sums Returns the keys that have anything. */
function tallyKeys(sums) {
	const lists = Object.values(sums);
	const keys = [];
	for (let key = 0; key < lists[0].length; key++)
		if (lists.some(values => values[key]))
			keys.push(key);
	return keys;
}
