// The page of `ustack report`: lays out its views, and draws them all from the one selection.

/**
 * Takes away the figures that would only crowd the page, unless `--by` asked for them.
 * @type {(report: ReportData, measure: string) => void}
 */
function dropIdleFigures({memories: [{totals}], findings}, measure) {
	if (measure !== 'pinned' && !findings.some(finding => finding.isPinned))
		delete totals.pinned_bytes;
	if (measure !== 'maybe-leaked' && !sumOf(totals.maybe_leaked_bytes || []))
		delete totals.maybe_leaked_bytes;
}

class ReportPage {
	/**
	 * @param {ReportData} report
	 * @param {string} measure
	 */
	constructor(report, measure) {
		const address = this.address = new Address(() => this.draw());
		const stacks = new Stacks(report.stacks);
		const tasks = this.tasks = new Tasks(report);
		dropIdleFigures(report, measure);
		this.models = report.memories.map(memory => new MemoryModel(memory, stacks));
		this.moment = report.moment;
		this.cards = html('div', {id: 'cards'});
		this.flame = new Flame(address);
		const findings = new FindingsView(address, report.findings, tasks);
		const time = new TimeView(address, report, tasks);
		const sites = new SitesView(address);
		const processes = new TasksView(address, tasks, 'process', 'Processes');
		const threads = new TasksView(address, tasks, 'thread', 'Threads');
		const code = new CodeView(address, report);
		this.views = [new Toolbar(address, report, tasks), findings, time, sites, processes,
			threads, code];
		this.openingMeasure = measure || (findings.leader ? findings.leader.kind.measure : '');

		showSubject(report.title || 'Heap report', [
			spellDuration(report.durationNs),
			spellCountOf(report.processes.length, 'process'),
			spellCountOf(report.threads.length, 'allocating thread'),
			...runFacts(report),
		]);
		showWarnings(report, report.memories, '');
		const panels = [time.panel, this.flame.panel, sites.panel, processes.panel, threads.panel,
			time.footprintPanel];
		panels.splice(findings.leader ? 0 : panels.indexOf(processes.panel), 0, findings.panel);
		byId('main').append(this.cards, ...panels.map(panel => panel.element),
			html('div', {class: 'pair'},
				histogramPanel('sizes', 'Sizes', 'Of all heap blocks, as requested.',
					report.sizes, spellSize),
				histogramPanel('lifetimes', 'Lifetimes', 'Of all freed heap blocks.',
					report.lifetimes, spellDuration)),
			code.panel.element);
	}

	draw() {
		const {address, models, tasks} = this;
		const model = models.find(({memory}) => memory.name === address.get('memory'));
		const selected = new Selected(address, model || models[0], tasks, this.openingMeasure);
		this.cards.replaceChildren(...totalCards(address, selected, this.moment));
		this.flame.show(reportFlame(address, selected));
		for (const view of this.views)
			view.show(selected);
	}
}
