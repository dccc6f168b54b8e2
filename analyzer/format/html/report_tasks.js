// The report's processes and threads: their tables, and which one the page is narrowed to.

/** @typedef {'process' | 'thread'} TaskKind */

class Tasks {
	/**
	 * @param {ReportData} report
	 * @param {() => void} change Called when the user picks one, or lets it go.
	 */
	constructor({processes, threads}, change) {
		this.change = change;
		this.processes = new Map(processes.map(process => [process.id, process]));
		this.threads = new Map(threads.map(thread => [thread.id, thread]));
		this.hasHosts = processes.some(process => process.host !== processes[0].host);
		this.processOfThread = new Int32Array(
			threads.reduce((count, thread) => Math.max(count, thread.id + 1), 0));
		for (const thread of threads)
			this.processOfThread[thread.id] = thread.process;
		/** @type {{kind: TaskKind, id: number} | null} */
		this.picked = null;
		this.chip = button('', () => this.pick(null),
			{'id': 'only', 'aria-pressed': true, 'title': 'Show all again'});
		this.tables = {process: new Table(), thread: new Table()};
		this.elements = [this.panel('process', 'Processes'), this.panel('thread', 'Threads')];
	}

	/** @type {(kind: TaskKind, title: string) => HTMLElement} */
	panel(kind, title) {
		const panel = new Panel(title.toLowerCase(), title);
		panel.hint.textContent =
			'Click one to narrow the totals, the flame graph and the sites to it.';
		panel.body.append(this.tables[kind].element);
		return panel.element;
	}

	/** @type {(kind: TaskKind, id: number) => string} */
	name(kind, id) {
		const thread = this.threads.get(id);
		const process = this.processes.get(id);
		if (kind === 'thread' && thread)
			return `${thread.name || 'thread'} (${thread.tid})`;
		if (!process)
			return 'unknown process';
		return `${process.name || 'process'} (${process.pid})` +
			(this.hasHosts ? ` on ${process.host}` : '');
	}

	/** @param {number} thread */
	has(thread) {
		const {picked} = this;
		return !picked ||
			picked.id === (picked.kind === 'thread' ? thread : this.processOfThread[thread]);
	}

	/** @param {{kind: TaskKind, id: number} | null} task */
	pick(task) {
		this.picked = task;
		this.change();
		if (task)
			scrollTo(0, 0);
	}

	/** @param {Memory} memory */
	show(memory) {
		const {picked, processOfThread} = this;
		this.chip.hidden = !picked;
		this.chip.textContent =
			picked && `Only ${picked.kind} ${this.name(picked.kind, picked.id)} ×`;
		const count = processOfThread.reduce((most, id) => Math.max(most, id + 1), 0);
		this.showTable('process', tally(memory, count, (_, thread) => processOfThread[thread]),
			[this.processColumn('Heap peak', 'ownPeakBytes'),
				this.processColumn('Resident', 'residentBytes')]);
		this.showTable('thread',
			tally(memory, processOfThread.length, (_, thread) => thread), []);
	}

	/** @type {(label: string, key: 'ownPeakBytes' | 'residentBytes') => Column} */
	processColumn(label, key) {
		return {
			label,
			value: id => (this.processes.get(id) || {[key]: 0})[key],
			spell: bytes => bytes ? spellSize(bytes) : '–',
		};
	}

	/** @type {(kind: TaskKind, sums: Tally, more: Column[]) => void} */
	showTable(kind, sums, more) {
		const picked = this.picked && this.picked.kind === kind ? this.picked.id : -1;
		const hasOwners = kind === 'thread' && this.processes.size > 1;
		this.tables[kind].show({
			noun: kind,
			rows: tallyKeys(sums),
			name: id => this.name(kind, id),
			describe: id => [html('div', {class: 'code clip'}, this.name(kind, id),
				html('span', {class: 'muted'}, hasOwners ?
					` in ${this.name('process', this.processOfThread[id])}` : ''))],
			columns: [...tallyColumns(sums, tallyTotals(sums)), ...more],
			pick: id => this.pick(id === picked ? null : {kind, id}),
			picked,
		});
	}
}
