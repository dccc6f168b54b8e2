// A report's processes, threads and tests: their names, and which of them the address selects.

/** @typedef {'process' | 'thread' | 'test'} TaskKind */

class Tasks {
	/** @param {ReportData} report */
	constructor({processes, threads, tests}) {
		this.processes = new Map(processes.map(process => [process.id, process]));
		this.threads = new Map(threads.map(thread => [thread.id, thread]));
		this.tests = tests;
		this.hasHosts = processes.some(process => process.host !== processes[0].host);
		/** Every id of any kind is below this. */
		this.idLimit = threads.reduce((limit, {id, process}) =>
			Math.max(limit, id + 1, process + 1), tests.length);
		this.processOfThread = new Int32Array(this.idLimit);
		for (const thread of threads)
			this.processOfThread[thread.id] = thread.process;
	}

	/** @param {TaskKind} kind */
	ids(kind) {
		return [...{process: this.processes, thread: this.threads, test: this.tests}[kind].keys()];
	}

	/** @type {(kind: TaskKind, cells: SiteTable['cells'], cell: number) => number} */
	idOfCell(kind, {threads, tests}, cell) {
		if (kind === 'test')
			return tests[cell];
		return kind === 'thread' ? threads[cell] : this.processOfThread[threads[cell]];
	}

	/** @type {(kind: TaskKind, id: number) => string} */
	name(kind, id) {
		const thread = this.threads.get(id);
		const process = this.processes.get(id);
		if (kind === 'test')
			return this.tests[id];
		if (kind === 'thread' && thread)
			return `${thread.name || 'thread'} (${thread.tid})`;
		if (!process)
			return 'unknown process';
		return `${process.name || 'process'} (${process.pid})` +
			(this.hasHosts ? ` on ${process.host}` : '');
	}

	/** @type {(address: Address, hasTests: boolean) => Track} */
	readTrack(address, hasTests) {
		const thread = this.threads.get(address.number('thread'));
		const process = this.processes.get(address.number('process'));
		return {
			process: thread ? thread.process : process ? process.id : -1,
			thread: thread ? thread.id : -1,
			test: hasTests && address.values.has('test') ?
				this.tests.indexOf(address.get('test')) : -1,
		};
	}

	/** @type {(track: Track, thread: number, test: number) => boolean} */
	isInTrack(track, thread, test) {
		return (track.test < 0 || track.test === test) &&
			(track.thread < 0 || track.thread === thread) &&
			(track.process < 0 || track.process === this.processOfThread[thread]);
	}

	/** @type {(kind: TaskKind, id: number) => Changes} What selects it, or all for -1. */
	changes(kind, id) {
		if (kind === 'test')
			return {test: id < 0 ? null : this.tests[id], memory: null};
		return {thread: null, [kind]: id < 0 ? null : id};
	}
}
