// Replays what the cells of one kind of memory did, slice by slice of time.

/** Views within a test follow this many others, as in analyzer/heap/activity.h. */
const VIEWS_WITHOUT_TEST = 3;

/**
 * Whose highest moments are meant. Each is -1 for all.
 * @typedef {{process: number, thread: number, test: number}} Track
 */

/** Amounts by slice and cell. */
class SliceColumn {
	/** @param {Sparse} sparse */
	constructor({counts, steps, amounts}) {
		this.starts = [0];
		this.cells = new Int32Array(steps);
		this.amounts = new Float64Array(amounts);
		counts.forEach((count, slice) => {
			const start = this.starts[slice];
			this.starts.push(start + count);
			for (let at = start + 1; at < start + count; at++)
				this.cells[at] += this.cells[at - 1];
		});
	}

	/**
	 * Adds one slice's amounts, times `sign`, to the sums of their cells' keys. -1 is no key.
	 * @type {(sums: Float64Array, keys: Int32Array, slice: number, sign: number) => void}
	 */
	addTo(sums, keys, slice, sign) {
		const {cells, amounts, starts} = this;
		for (let at = starts[slice]; at < starts[slice + 1]; at++)
			if (keys[cells[at]] >= 0)
				sums[keys[cells[at]]] += sign * amounts[at];
	}
}

class Activity {
	/** @param {Memory} memory */
	constructor({activity, cells}) {
		this.edges = activity.edges;
		this.sliceCount = activity.edges.length - 1;
		this.change = new SliceColumn(activity.change);
		this.excess = activity.excess.map(sparse => new SliceColumn(sparse));
		this.figures = Object.fromEntries(Object.entries(activity.figures)
			.map(([figure, sparse]) => [figure, new SliceColumn(sparse)]));
		this.tracks = activity.tracks;
		this.highs = new SliceColumn(activity.highs);
		this.eachCell = Int32Array.from(cells.sites.keys());
	}

	/** @param {Track} track Returns what lifts a cell from a slice's end to the track's high. */
	excessOf({process, thread, test}) {
		const first = test < 0 ? 0 : VIEWS_WITHOUT_TEST;
		return this.excess.slice(first, first + (thread >= 0 ? 3 : process >= 0 ? 2 : 1));
	}

	/**
	 * Visits each slice with the measure's sums by key. For the peak, they are what was held at
	 * the track's highest moment in the slice.
	 * @param {Measure} measure
	 * @param {Track} track
	 * @param {Int32Array} keys By cell.
	 * @param {number} count Keys are below this.
	 * @param {(sums: Float64Array, slice: number) => void} visit
	 */
	replay(measure, track, keys, count, visit) {
		const column = measure === PEAK ? this.change : this.figures[measure.figure];
		const passing = measure === PEAK ? this.excessOf(track) : measure.piles ? [] : [column];
		const sums = new Float64Array(count);
		for (let slice = 0; slice < this.sliceCount; slice++) {
			if (measure === PEAK || measure.piles)
				column.addTo(sums, keys, slice, 1);
			passing.forEach(each => each.addTo(sums, keys, slice, 1));
			visit(sums, slice);
			passing.forEach(each => each.addTo(sums, keys, slice, -1));
		}
	}

	/** @type {(column: SliceColumn, first: number, end: number) => Float64Array} By cell. */
	sum(column, first, end) {
		const sums = new Float64Array(this.eachCell.length);
		for (let slice = first; slice < end; slice++)
			column.addTo(sums, this.eachCell, slice, 1);
		return sums;
	}

	/**
	 * The track's highest moment in some slices, and what each cell held then.
	 * @param {Track} track
	 * @param {Int32Array} members By cell: 0 if it is in the track, or else -1.
	 * @param {number} first
	 * @param {number} end
	 */
	peak(track, members, first, end) {
		let best = {slice: first, bytes: -1};
		this.replay(PEAK, track, members, 1, ([bytes], slice) => {
			if (slice >= first && slice < end && bytes > best.bytes)
				best = {slice, bytes};
		});
		const held = this.sum(this.change, 0, best.slice + 1);
		this.excessOf(track).forEach(each => each.addTo(held, this.eachCell, best.slice, 1));
		return {held, timeNs: this.highNs(track, best.slice)};
	}

	/** @type {(track: Track, slice: number) => number} */
	highNs({process, thread, test}, slice) {
		const {cells, amounts, starts} = this.highs;
		for (let at = starts[slice]; at < starts[slice + 1]; at++) {
			const row = this.tracks.slice(3 * cells[at], 3 * cells[at] + 3);
			if (row[0] === process && row[1] === thread && row[2] === test)
				return this.edges[slice] + amounts[at];
		}
		return Math.max(0, this.edges[slice] - 1);
	}
}
