// The report's table of processes, or of threads.

class TasksView {
	/**
	 * @param {Address} address
	 * @param {Tasks} tasks
	 * @param {'process' | 'thread'} kind
	 * @param {string} title
	 */
	constructor(address, tasks, kind, title) {
		this.address = address;
		this.tasks = tasks;
		this.kind = kind;
		this.table = new Table(10);
		this.panel = new Panel(title.toLowerCase(), title);
		this.panel.hint.textContent = 'Click one to select it, and again to select all. ' +
			'Peak is its share of the selection\'s peak.';
		this.panel.body.append(this.table.element);
	}

	/** @param {Selected} selected */
	show(selected) {
		const {address, tasks, kind} = this;
		const keys = selected.cellKeys(cell =>
			tasks.idOfCell(kind, selected.model.memory.cells, cell));
		const sums = tally(selected.byCell, keys, tasks.idLimit);
		const picked = selected.track[kind];
		const hasOwners = kind === 'thread' && tasks.processes.size > 1;
		this.table.show({
			noun: kind,
			rows: tallyKeys(sums),
			name: id => tasks.name(kind, id),
			describe: id => [html('div', {class: 'code'}, tasks.name(kind, id),
				html('span', {class: 'muted'},
					hasOwners ? ` in ${tasks.name('process', tasks.processOfThread[id])}` : ''))],
			columns: [
				...selected.columns(address, sums),
				...selected.query ? [] : [this.ownPeakColumn(selected, keys)],
				...kind === 'process' ? [this.residentColumn()] : [],
			],
			lead: selected.measure.label,
			pick: id => address.set(tasks.changes(kind, id === picked ? -1 : id)),
			isPicked: id => id === picked,
		});
	}

	/** @type {(selected: Selected, keys: Int32Array) => Column} */
	ownPeakColumn({model, track, first, end}, keys) {
		const peaks = new Float64Array(this.tasks.idLimit);
		// Each row is a track of its own, and any id picks the view that they share.
		const view = {...track, [this.kind]: 0};
		model.activity.replay(PEAK, view, keys, peaks.length, (sums, slice) => {
			for (let id = 0; slice >= first && slice < end && id < peaks.length; id++)
				peaks[id] = Math.max(peaks[id], sums[id]);
		});
		return {label: 'Own peak', value: id => peaks[id], spell: spellSize};
	}

	/** @returns {Column} */
	residentColumn() {
		return {
			label: 'Most resident',
			isSpare: true,
			value: id => (this.tasks.processes.get(id) || {residentBytes: 0}).residentBytes,
			spell: bytes => bytes ? spellSize(bytes) : '–',
		};
	}
}
