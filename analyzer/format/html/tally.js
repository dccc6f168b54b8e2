// Sums a memory's cells, each of which is one stack on one thread.

const CELL_FIELDS = 2 + FIGURE_COUNT;

/** @typedef {Float64Array[]} Tally By figure, and then by whatever was summed over. */

/**
 * @param {Memory} memory
 * @param {number} count Keys are below this.
 * @param {(site: number, thread: number) => number} keyOf Returns -1 to leave a cell out.
 * @returns {Tally}
 */
function tally({cells}, count, keyOf) {
	const sums = Array.from({length: FIGURE_COUNT}, () => new Float64Array(count));
	for (let at = 0; at < cells.length; at += CELL_FIELDS) {
		const key = keyOf(cells[at], cells[at + 1]);
		for (let figure = 0; key >= 0 && figure < FIGURE_COUNT; figure++)
			sums[figure][key] += cells[at + 2 + figure];
	}
	return sums;
}

/** @param {Tally} sums */
function tallyTotals(sums) {
	return sums.map(values => values.reduce((sum, value) => sum + value, 0));
}

/** @param {Tally} sums Returns the keys that have anything. */
function tallyKeys(sums) {
	const keys = [];
	for (let key = 0; key < sums[0].length; key++)
		if (sums[ALLOCATIONS][key] || sums[BYTES][key])
			keys.push(key);
	return keys;
}

/** @type {(sums: Tally, totals: number[]) => Column[]} */
function tallyColumns(sums, totals) {
	return MEASURES.map(({label, spell}, i) =>
		({label, spell, value: row => sums[i][row], total: totals[i]}));
}
