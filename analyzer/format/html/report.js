// The page of `ustack report`: holds what the user has chosen, and keeps the views in step.

class ReportPage {
	/**
	 * @param {ReportData} report
	 * @param {number} measure
	 */
	constructor(report, measure) {
		this.report = report;
		this.memory = report.memories[0];
		this.measure = measure;
		this.query = '';
		this.isOwnOnly = false;
		this.stacks = new Stacks(report);
		this.tasks = new Tasks(report, () => this.update());
		this.time = new TimeView(report, this.stacks, this.tasks);
		this.sites = new SitesView(this.stacks);
		this.picker = new MeasurePicker(index => this.setMeasure(index));
		this.flame = new Flame(toggle('Own code only', 'Leave out library frames', on => {
			this.isOwnOnly = on;
			this.showFlame(this.focus());
		}));
	}

	start() {
		const {report} = this;
		showSubject(report.title || 'Heap report', [
			spellDuration(report.durationNs),
			spellCountOf(report.processes.length, 'process'),
			spellCountOf(report.threads.length, 'allocating thread'),
			...runFacts(report),
		]);
		showWarnings(report, '');
		byId('toolbar').append(...this.controls());
		byId('main').append(this.picker.cards, this.time.panel.element,
			this.flame.panel.element, this.sites.panel.element,
			html('div', {class: 'pair'},
				histogramPanel('sizes', 'Sizes', 'Of all heap blocks, as requested.',
					report.sizes, spellSize),
				histogramPanel('lifetimes', 'Lifetimes', 'Of all freed heap blocks.',
					report.lifetimes, spellDuration)),
			...this.tasks.elements);
		this.setMeasure(this.measure);
		this.time.show(this.memory);
	}

	controls() {
		const {memories} = this.report;
		const kinds = choice('Memory', memories.map(({name}) => MEMORY_KINDS[name].label), i => {
			this.memory = memories[i];
			this.time.show(this.memory);
			this.update();
		});
		const search = searchBox(query => {
			this.query = query;
			this.flame.search(query);
			this.sites.show(this.focus());
		});
		return [...memories.length > 1 ? [kinds] : [], this.picker.choice, this.tasks.chip,
			search];
	}

	/** @param {number} measure */
	setMeasure(measure) {
		this.measure = measure;
		for (const table of [this.sites.table, ...Object.values(this.tasks.tables)])
			table.sortBy(measure);
		this.update();
	}

	/** @returns {Focus} */
	focus() {
		const {memory, measure, query} = this;
		const hasThread = (/** @type {number} */ thread) => this.tasks.has(thread);
		const sums = tally(memory, memory.sites.length / SITE_FIELDS,
			(site, thread) => hasThread(thread) ? site : -1);
		return {memory, measure, query, hasThread, sums, totals: tallyTotals(sums)};
	}

	update() {
		const focus = this.focus();
		this.showTotals(focus);
		this.showFlame(focus);
		this.sites.show(focus);
		this.tasks.show(focus.memory);
	}

	/** @param {Focus} focus */
	showTotals({memory, measure, totals}) {
		const count = totals[ALLOCATIONS];
		const noun = ['heap', 'pools'].includes(memory.name) ? 'block' : 'mapping';
		const remarks = [
			`${this.tasks.picked ? 'its share, ' : ''}at ${spellDuration(memory.peakNs)}`,
			`in ${spellCountOf(totals[UNFREED_BLOCKS], noun)}` +
				(memory.unfreedUncertain ? '; frees may be missing' : '') +
				(memory.suppressedBytes ? '; more is suppressed' : ''),
			`${spellCount(Math.round(count * 1e9 / (this.report.durationNs || Infinity)))
			} a second`,
			`${spellSize(count && totals[BYTES] / count)} a ${noun} on average`,
			memory.name === 'heap' ? `${spellShare(totals[TEMPORARY], count)} of allocations` :
				'counted for the heap only',
		];
		this.picker.show(measure,
			MEASURES.map(({spell}, i) => ({value: spell(totals[i]), remark: remarks[i]})));
	}

	/** @param {Focus} focus */
	showFlame({memory, measure, sums}) {
		const {stacks} = this;
		this.flame.show({
			paths: stacks.paths(memory, this.isOwnOnly),
			values: sums[measure],
			hint: `Width is ${MEASURES[measure].meaning}. Your own code is in colour.`,
			match: query => stacks.matchNames(query),
			paint: (box, {name}) => {
				// Neighbours differ a little, and a function always looks the same.
				const shade = (name + 1) * 0.618 % 1;
				if (name >= 0 && stacks.isOwn(stacks.frameOfName[name]))
					box.classList.add('own');
				box.style.setProperty('--shade', shade.toFixed(2));
			},
			describe: (node, total) => [
				html('p', {class: 'muted'},
					node.name < 0 ? '' : baseName(
						stacks.frame(stacks.frameOfName[node.name]).module)),
				tooltipRow('Share', spellShare(node.value, total)),
				tooltipRow(MEASURES[measure].label, MEASURES[measure].spell(node.value)),
			],
		});
	}
}
