// The report's timeline: one kind of memory in bands. Under it, resident memory beside every kind,
// on a scale of its own, since it can be far larger than the heap.

/** @type {Record<string, {label: string, color: string}>} */
const MEMORY_KINDS = {
	heap: {label: 'Heap', color: 'var(--accent)'},
	pools: {label: 'Pools', color: 'var(--band-2)'},
	anonymous: {label: 'Anonymous maps', color: 'var(--more)'},
	files: {label: 'Mapped files', color: 'var(--warning-edge)'},
	reserved: {label: 'Reserved', color: 'var(--muted)'},
};

class TimeView {
	/**
	 * @param {ReportData} report
	 * @param {Stacks} stacks
	 * @param {Tasks} tasks
	 */
	constructor(report, stacks, tasks) {
		this.report = report;
		this.stacks = stacks;
		this.tasks = tasks;
		this.memory = report.memories[0];
		this.timeline = new Timeline(210);
		this.footprint = new Timeline(130);
		/** @type {Owner[]} */
		const owners = ['line'];
		if (report.processes.length > 1)
			owners.push('process');
		if (report.threads.length > 1)
			owners.push('thread');
		this.owner = owners[0];
		const split = choice('Bands', owners.map(owner => `By ${owner}`), i => {
			this.owner = owners[i];
			this.show(this.memory);
		});
		this.panel = new Panel('timeline', '', ...owners.length > 1 ? [split] : []);
		this.panel.body.append(this.timeline.element,
			html('h3', {}, 'Resident memory, and what could explain it'), this.footprint.element);
		this.footprint.show({durationNs: report.durationNs, series: this.lines()});
	}

	/** @param {Memory} memory */
	show(memory) {
		const bytes = Math.max(0, ...memory.history.slices.map(slice => slice.maxBytes));
		this.memory = memory;
		this.panel.title.textContent = `${MEMORY_KINDS[memory.name].label} over time`;
		this.panel.hint.textContent = 'Of all threads. Click the legend to show or hide.';
		this.timeline.show({
			durationNs: this.report.durationNs,
			series: this.bands(),
			peak: {timeNs: memory.peakNs, bytes},
		});
	}

	/** @param {number} id */
	ownerName(id) {
		if (this.owner !== 'line')
			return this.tasks.name(this.owner, id);
		const {place, name} = this.stacks.frame(this.memory.lines[id]);
		return name.startsWith(place) ? name : `${place} ${name}`;
	}

	/** @returns {Series[]} */
	bands() {
		const {slices} = this.memory.history;
		const {owners, bytes} = this.memory.history[this.owner];
		const times = slices.map(slice => slice.timeNs);
		const bands = owners.map((id, band) => ({
			label: this.ownerName(id),
			color: `var(--band-${band})`,
			times,
			values: times.map((_, i) => bytes[i * owners.length + band]),
		}));
		const rest = slices.map((slice, i) =>
			bands.reduce((left, band) => left - band.values[i], slice.bytes));
		const brief = slices.map(slice => slice.maxBytes - slice.bytes);
		return [
			...bands,
			{label: 'Others', color: 'var(--rest)', times, values: rest},
			{label: 'Held briefly', color: 'var(--border)', times, values: brief},
		].filter(band => band.values.some(Boolean));
	}

	/** @returns {Series[]} */
	lines() {
		const {timeline, memories} = this.report;
		const times = timeline.map(point => point.time_ns);
		const valuesOf = (/** @type {string} */ name) =>
			timeline.map(point => point[`${name}_bytes`]);
		const residentPeak = Math.max(0, ...valuesOf('resident'));
		const kinds = memories.map(({name}) => {
			const values = valuesOf(name);
			// What is mostly not resident, as a vast reservation, would flatten the rest.
			const isHidden = name !== 'heap' && residentPeak > 0 &&
				Math.max(...values) > 4 * residentPeak;
			return {...MEMORY_KINDS[name], times, values, isLine: true, isHidden};
		});
		const resident = {label: 'Resident', color: 'var(--text)', times,
			values: valuesOf('resident'), isLine: true, isDashed: true};
		return residentPeak ? [resident, ...kinds] : kinds;
	}
}
