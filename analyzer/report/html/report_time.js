// The report's timeline: one kind of memory in bands, beside resident memory and the other kinds.

/** @type {Record<string, {label: string, color: string}>} */
const MEMORY_KINDS = {
	heap: {label: 'Heap', color: 'var(--accent)'},
	pools: {label: 'Pools', color: 'var(--muted)'},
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
		this.timeline = new Timeline();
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
	}

	/** @param {Memory} memory */
	show(memory) {
		const bytes = Math.max(0, ...memory.history.slices.map(slice => slice.maxBytes));
		this.memory = memory;
		this.panel.title.textContent = `${MEMORY_KINDS[memory.name].label} over time`;
		this.panel.hint.textContent = 'Of all threads. Click the legend to show or hide.';
		this.panel.body.replaceChildren(this.timeline.element);
		this.timeline.show({
			durationNs: this.report.durationNs,
			series: [...this.bands(), ...this.lines(bytes)],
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

	/**
	 * @param {number} peakBytes
	 * @returns {Series[]}
	 */
	lines(peakBytes) {
		const {timeline, memories} = this.report;
		const times = timeline.map(point => point.time_ns);
		const resident = timeline.map(point => point.resident_bytes);
		const residentPeak = Math.max(0, ...resident);
		const others = memories.filter(memory => memory !== this.memory).map(({name}) => {
			const values = timeline.map(point => point[`${name}_bytes`]);
			// What is mostly not resident, as a vast reservation, would flatten the rest.
			const isHidden = Math.max(...values) > 4 * Math.max(residentPeak, peakBytes);
			return {...MEMORY_KINDS[name], times, values, isLine: true, isHidden};
		});
		if (!residentPeak)
			return others;
		return [...others, {
			label: 'Resident',
			color: 'var(--text)',
			times,
			values: resident,
			isLine: true,
			isDashed: true,
			isHidden: peakBytes > 0 && residentPeak > 20 * peakBytes &&
				residentPeak < ORDINARY_RESIDENT_BYTES,
		}];
	}
}

/** Any program has this much, so it is no news, and would only hide a small heap. */
const ORDINARY_RESIDENT_BYTES = 16 << 20;
