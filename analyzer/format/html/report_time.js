// The report's timeline: the selection's measure, in bands. Under it is resident memory beside
// every kind of memory, on a scale of its own, since it can be far larger than the heap.

const MAX_BANDS = 8;

/** @type {Record<string, {label: string, color: string}>} */
const MEMORY_KINDS = {
	heap: {label: 'Heap', color: 'var(--accent)'},
	pools: {label: 'Pools', color: 'var(--band-2)'},
	anonymous: {label: 'Anonymous maps', color: 'var(--more)'},
	files: {label: 'Mapped files', color: 'var(--warning-edge)'},
	reserved: {label: 'Reserved', color: 'var(--muted)'},
};

/**
 * What the timeline replays for a selection's measure, and over which cells.
 * @typedef {{measure: Measure, cellKeys: Selected['cellKeys']}} Course
 */

/** @type {(selected: Selected) => Course} */
function courseOf(selected) {
	const {measure, model: {memory, activity}} = selected;
	const isPart = measure.figure in WHOLE_OF;
	return {
		measure: isPart ? UNFREED : measure.figure in activity.figures ? measure : PEAK,
		cellKeys: keyOf => selected.cellKeys((cell, site) =>
			isPart && !memory.totals[measure.figure][cell] ? -1 : keyOf(cell, site)),
	};
}

class TimeView {
	/**
	 * @param {Address} address
	 * @param {ReportData} report
	 * @param {Tasks} tasks
	 */
	constructor(address, report, tasks) {
		this.address = address;
		this.report = report;
		this.tasks = tasks;
		this.timeline = new Timeline(address, 210, 'The measure over time');
		this.footprint = new Timeline(address, 130, 'Resident memory over time');
		this.panel = new Panel('timeline', '');
		this.explanation = html('p', {id: 'explanation', class: 'muted'});
		this.panel.body.append(this.timeline.element, this.explanation);
		this.footprintPanel = new Panel('footprint', 'Resident memory, and what could explain it');
		this.footprintPanel.hint.textContent = 'Of all processes and stacks.';
		this.footprintPanel.body.append(this.footprint.element);
	}

	/** @param {Selected} selected */
	show(selected) {
		const {address, panel, report} = this;
		const {memory, activity} = selected.model;
		const course = courseOf(selected);
		const {measure} = course;
		const kinds = /** @type {TaskKind[]} */ (['process', 'thread', 'test'])
			.filter(kind => this.tasks.ids(kind).length > 1);
		const kind = kinds.find(each => each === address.get('bands'));
		/** @type {[number, number] | null} */
		const range = selected.isRanged ?
			[activity.edges[selected.first], activity.edges[selected.end]] : null;
		panel.title.textContent = `${MEMORY_KINDS[memory.name].label} over time`;
		panel.hint.textContent =
			`${(measure === PEAK ? PEAK : selected.measure).course}. Drag to select a range.`;
		panel.controls.replaceChildren(...!kinds.length ? [] : [address.choice('bands',
			['line', ...kinds].map(each => [each, `By ${each}`]), kind || 'line')]);
		this.timeline.show({
			edges: activity.edges,
			series: [...this.bands(selected, course, kind), ...subjectSeries(selected, course)],
			isBytes: !!measure.isBytes,
			peak: measure === PEAK && selected.totals.peak_bytes ?
				{timeNs: selected.peakNs, bytes: selected.totals.peak_bytes} : null,
			range,
		});
		this.explanation.replaceChildren(...explainSelection(selected, this.tasks));
		this.footprint.show({edges: [0, ...report.timeline.map(point => point.time_ns)],
			series: this.footprintSeries(), isBytes: true, peak: null, range});
	}

	/** @type {(selected: Selected, course: Course, kind: TaskKind | undefined) => Series[]} */
	bands(selected, {measure, cellKeys}, kind) {
		const {address, tasks} = this;
		const {memory, stacks, activity, lineOfSite} = selected.model;
		const owners = cellKeys((cell, site) =>
			kind ? tasks.idOfCell(kind, memory.cells, cell) : lineOfSite[site]);
		const largest = largestOwners(selected, measure, owners,
			kind ? tasks.idLimit : stacks.frameCount);
		const bandOfCell = cellKeys(cell =>
			largest.includes(owners[cell]) ? largest.indexOf(owners[cell]) : largest.length);
		/** @type {Series[]} */
		const bands = [...largest.map((id, band) => ({
			label: kind ? tasks.name(kind, id) : stacks.lineLabel(id),
			color: `var(--band-${band})`,
			values: [],
			pick: () => address.set(kind ? tasks.changes(kind, id) : subjectChanges('line', id)),
		})), {label: 'Others', color: 'var(--rest)', values: []}];
		activity.replay(measure, selected.track, bandOfCell, bands.length,
			sums => bands.forEach((band, i) => band.values.push(sums[i])));
		return bands.filter(band => band.values.some(Boolean));
	}

	/** @returns {Series[]} */
	footprintSeries() {
		const {timeline, memories} = this.report;
		const valuesOf = (/** @type {string} */ name) =>
			timeline.map(point => point[`${name}_bytes`]);
		const residentPeak = Math.max(0, ...valuesOf('resident'));
		const kinds = memories.map(({name}) => {
			const values = valuesOf(name);
			// What is mostly not resident, as a vast reservation, would flatten the rest.
			const startsHidden = name !== 'heap' && residentPeak > 0 &&
				Math.max(...values) > 4 * residentPeak;
			return {...MEMORY_KINDS[name], values, isLine: true, startsHidden};
		});
		const resident = {label: 'Resident', color: 'var(--text)', values: valuesOf('resident'),
			isLine: true, isDashed: true};
		return residentPeak ? [resident, ...kinds] : kinds;
	}
}

/**
 * Picks those that reach the highest in the selected range, so that a spike has an owner. They are
 * returned by area, which puts the steady ones at the bottom.
 * @type {(selected: Selected, measure: Measure, owners: Int32Array, count: number) => number[]}
 */
function largestOwners({model, track, first, end}, measure, owners, count) {
	const ids = [...new Set(owners)].filter(id => id >= 0);
	const heights = new Float64Array(count);
	const areas = new Float64Array(count);
	model.activity.replay(measure, track, owners, count, (sums, slice) => {
		for (const id of ids) {
			areas[id] += sums[id];
			if (slice >= first && slice < end)
				heights[id] = Math.max(heights[id], sums[id]);
		}
	});
	return ids.filter(id => areas[id])
		.sort((a, b) => heights[b] - heights[a] || areas[b] - areas[a]).slice(0, MAX_BANDS)
		.sort((a, b) => areas[b] - areas[a]);
}

/** @type {(selected: Selected, course: Course) => Series[]} */
function subjectSeries(selected, {measure, cellKeys}) {
	const {subject, model: {stacks, activity}} = selected;
	if (!subject)
		return [];
	const passes = selected.subjectSites();
	/** @type {number[]} */
	const values = [];
	activity.replay(measure, selected.track, cellKeys((_, site) => passes[site] - 1), 1,
		([sum]) => values.push(sum));
	const name = subject.isLine ? stacks.lineLabel(subject.frame) :
		stacks.frame(subject.frame).name;
	return [{label: `Through ${name}`, color: 'var(--text)', values, isLine: true}];
}
