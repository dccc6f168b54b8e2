// The one selection that every view of a report shows: read from the address, with its figures.

/**
 * A function or a line that the user has picked, by one of its frames.
 * @typedef {{isLine: boolean, frame: number, marks: Uint8Array}} Subject
 */

/** @type {(kind: 'function' | 'line', frame: number | null) => Changes} */
function subjectChanges(kind, frame) {
	return {function: null, line: null, [kind]: frame};
}

/** @type {(address: Address, stacks: Stacks) => Subject | null} */
function readSubject(address, stacks) {
	const isLine = address.number('line') >= 0;
	const frame = address.number(isLine ? 'line' : 'function');
	const keys = isLine ? stacks.lineOf : stacks.functionOf;
	if (frame < 0 || frame >= stacks.frameCount)
		return null;
	return {isLine, frame, marks: Uint8Array.from(keys, key => Number(key === keys[frame]))};
}

/** @type {(address: Address, edges: number[]) => [number, number]} Whole slices that cover it. */
function readRange(address, edges) {
	const [fromNs, toNs] = [address.number('from'), address.number('to')];
	const first = Math.max(0, edges.filter(edge => edge <= fromNs).length - 1);
	const end = toNs < 0 ? edges.length : edges.filter(edge => edge < toNs).length;
	const last = edges.length - 1;
	return first < Math.min(end, last) ? [first, Math.min(end, last)] : [0, last];
}

/** @type {(track: Track, tasks: Tasks) => string[]} Those whose sums would mislead. */
function unknownFigures({process, thread, test}, tasks) {
	const traced = tasks.processes.get(process);
	return [
		// The blocks of all threads and tests pin a page together.
		...thread >= 0 || test >= 0 ? ['pinned_bytes'] : [],
		...traced && !traced.hasCensus ?
			['leaked_bytes', 'leaked_blocks', 'maybe_leaked_bytes'] : [],
	];
}

/** One kind of memory, with what is worth keeping from one selection to the next. */
class MemoryModel {
	/**
	 * @param {Memory} memory
	 * @param {Stacks} stacks
	 */
	constructor(memory, stacks) {
		this.memory = memory;
		this.stacks = stacks;
		this.activity = new Activity(memory);
		this.siteCount = memory.sites.nodes.length;
		this.lineOfSite = Int32Array.from(memory.sites.blamed, frame => stacks.lineOf[frame]);
		/** @type {Paths[]} */
		this.knownPaths = [];
	}

	/** @param {boolean} isOwnOnly */
	paths(isOwnOnly) {
		const at = Number(isOwnOnly);
		if (!this.knownPaths[at])
			this.knownPaths[at] = this.stacks.paths(this.memory.sites.nodes, isOwnOnly);
		return this.knownPaths[at];
	}
}

class Selected {
	/**
	 * @param {Address} address
	 * @param {MemoryModel} model
	 * @param {Tasks} tasks
	 * @param {string} openingMeasure
	 */
	constructor(address, model, tasks, openingMeasure) {
		const {memory, stacks, activity} = model;
		const {cells, sites} = memory;
		this.model = model;
		this.track = tasks.readTrack(address, memory.name === 'heap');
		const range = readRange(address, activity.edges);
		/** The first slice of the range, and the one after its last. */
		this.first = range[0];
		this.end = range[1];
		this.isRanged = this.end - this.first < activity.sliceCount;
		this.query = address.get('search');
		this.subject = readSubject(address, stacks);
		this.isOwnOnly = !!address.get('own');

		/** By frame and by node: what the search matches. Null without one. */
		this.matches = this.query ? matchFrames(stacks, this.query) : null;
		this.nodeMatches = this.matches && stacks.countUpwards(this.matches);
		const members = activity.eachCell.map(cell =>
			tasks.isInTrack(this.track, cells.threads[cell], cells.tests[cell]) ? 0 : -1);
		/** By cell: its site, or -1 if it is not selected. */
		this.siteOfCell = members.map((member, cell) =>
			member < 0 || !this.hasNode(sites.nodes[cells.sites[cell]]) ? -1 : cells.sites[cell]);

		const peak = activity.peak(this.track, members, this.first, this.end);
		this.peakNs = peak.timeNs;
		/** @type {Tally} */
		this.byCell = {...this.isRanged ? this.rangeFigures() : memory.totals,
			peak_bytes: peak.held};
		for (const figure of unknownFigures(this.track, tasks))
			delete this.byCell[figure];
		this.measures = MEASURES.filter(({figure}) => figure in this.byCell);
		this.measure = findMeasure(this.measures, address.get('measure'), openingMeasure);
		this.bySite = tally(this.byCell, this.siteOfCell, model.siteCount);
		this.totals = Object.fromEntries(Object.entries(this.bySite)
			.map(([figure, values]) => [figure, sumOf(values)]));
		/** The measure by site, and its total. */
		this.values = this.bySite[this.measure.figure];
		this.total = this.totals[this.measure.figure];

		const cellValues = this.byCell[this.measure.figure];
		const folded = members.map((member, cell) => sites.folded[cells.sites[cell]] ? member : -1);
		/** The measure whatever the search, and how much of that is in folded stacks. */
		this.unsearchedTotal = sumByKey(cellValues, members, 1)[0];
		this.foldedTotal = sumByKey(cellValues, folded, 1)[0];
	}

	/** @param {number} node Whether its stack passes the search. */
	hasNode(node) {
		return !this.nodeMatches || this.nodeMatches[node] > 0;
	}

	/** @returns {Tally} */
	rangeFigures() {
		const {activity, memory: {totals}} = this.model;
		const sums = Object.fromEntries(Object.entries(activity.figures)
			.map(([figure, column]) => [figure, activity.sum(column, this.first, this.end)]));
		// A part is known if, in each cell, either it or the range has all of the whole or none.
		for (const [part, whole] of Object.entries(WHOLE_OF).filter(([each]) => each in totals)) {
			const isKnown = sums[whole].every((inRange, cell) => [inRange, totals[part][cell]]
				.some(value => !value || value === totals[whole][cell]));
			if (isKnown)
				sums[part] = sums[whole].map((value, cell) => Math.min(value, totals[part][cell]));
		}
		return sums;
	}

	/**
	 * By cell: its key if it is selected, or else -1.
	 * @param {(cell: number, site: number) => number} keyOf
	 */
	cellKeys(keyOf) {
		return this.siteOfCell.map((site, cell) => site < 0 ? -1 : keyOf(cell, site));
	}

	/** By site: whether its stack passes through the subject. */
	subjectSites() {
		const {stacks, memory} = this.model;
		const counts = this.subject && stacks.countUpwards(this.subject.marks);
		return Uint8Array.from(memory.sites.nodes, node => Number(!!counts && counts[node] > 0));
	}

	/** @type {(address: Address, sums: Tally) => Column[]} Sorting by one picks its measure. */
	columns(address, sums) {
		const shown = [...this.measure.isRare ? [this.measure] : [],
			...this.measures.filter(each => !each.isRare)];
		return shown.map(measure => ({
			label: measure.label,
			spell: spellerOf(measure),
			value: row => sums[measure.figure][row],
			total: this.totals[measure.figure],
			isSpare: true,
			choose: () => address.set({measure: measure.name}),
		}));
	}
}
