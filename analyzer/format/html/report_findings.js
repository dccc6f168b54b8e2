// The lists that the analysis made of the whole trace, such as growth and tests, a tab each.

/**
 * @typedef {object} FindingKind
 * @property {string} label
 * @property {string} hint
 * @property {'line' | 'process' | 'test'} noun What one row is.
 * @property {string} measure What the page opens with, if it opens on this.
 * @property {[string, string, (value: number) => string][]} columns Figure, label and spelling.
 * The first one sorts the rows. Any other is left out if it is all zeroes.
 * @property {(row: FindingRow) => string} [remark]
 */

/** @type {(row: FindingRow, noun: string) => string} */
function windowRemark({isInEvery, examples = [], figures}, noun) {
	const {min, max, windows, allocations} = figures;
	if (isInEvery)
		return `EVERY ${noun.toUpperCase()}: ${spellCount(min)}${
			max > min ? ` to ${spellCount(max)}` : ''} a ${noun}`;
	return `${allocations ? '' : 'only frees, '}in ${examples.length ?
		`${noun}${windows > 1 ? 's' : ''} ${examples.join(', ')}` : spellCountOf(windows, noun)}`;
}

/** @type {Record<string, (finding: Finding) => FindingKind>} */
const FINDING_KINDS = {
	failed: () => ({
		label: 'Failed allocations',
		hint: 'Calls that returned no memory. They are what explains a bad_alloc.',
		noun: 'line',
		measure: 'peak',
		columns: [['largest_failed_bytes', 'Largest', spellSize],
			['failed_allocations', 'Failed calls', spellCount]],
	}),
	resident: ({moment, isPinned}) => ({
		label: 'Resident memory',
		hint: `Its parts ${moment}. Free heap is what the allocator holds; the rest is code, ` +
			'static data, stacks and the headers of blocks.',
		noun: 'process',
		measure: isPinned ? 'pinned' : 'peak',
		columns: [['total_bytes', 'Resident', spellSize],
			['heap_live_bytes', 'Live heap', spellSize], ['heap_free_bytes', 'Free heap', spellSize],
			['mapped_bytes', 'Mapped', spellSize], ['other_bytes', 'The rest', spellSize]],
	}),
	windows: ({noun = ''}) => ({
		label: `In each ${noun}`,
		hint: `Lines that allocate or free inside a ${noun}.`,
		noun: 'line',
		measure: 'allocations',
		columns: [['windows', `${noun[0].toUpperCase()}${noun.slice(1)}s`, spellCount],
			['allocations', 'Allocations', spellCount], ['allocated_bytes', 'Bytes', spellSize],
			['frees', 'Frees', spellCount], ['unfreed_blocks', 'Unfreed blocks', spellCount]],
		remark: row => windowRemark(row, noun),
	}),
	tests: () => ({
		label: 'Tests',
		hint: 'Each test\'s own allocations, in its costliest run. Click one to select it.',
		noun: 'test',
		measure: 'allocations',
		columns: [['allocations', 'Allocations', spellCount],
			['allocated_bytes', 'Bytes', spellSize], ['peak_bytes', 'Own peak', spellSize],
			['unfreed_bytes', 'Unfreed', spellSize], ['runs', 'Runs', spellCount]],
	}),
	growth: () => ({
		label: 'Growth',
		hint: 'Lines that held more and more as the program ran.',
		noun: 'line',
		measure: 'peak',
		columns: [['bytes_per_second', 'A second', spellSize], ['from_bytes', 'From', spellSize],
			['to_bytes', 'To', spellSize]],
	}),
};

class FindingsView {
	/**
	 * @param {Address} address
	 * @param {Finding[]} findings
	 * @param {Tasks} tasks
	 */
	constructor(address, findings, tasks) {
		this.address = address;
		this.tasks = tasks;
		this.tabs = findings.map(finding =>
			({finding, kind: FINDING_KINDS[finding.kind](finding),
				table: new Table(finding.kind === 'windows' ? 15 : 5)}));
		/** The most telling, if any is. */
		this.leader = this.tabs.find(({finding}) => finding.isTelling);
		this.panel = new Panel('findings', '');
		this.panel.element.hidden = !findings.length;
	}

	/** @param {Selected} selected */
	show(selected) {
		const {address, panel, tabs} = this;
		const tab = tabs.find(({finding}) => finding.kind === address.get('finding')) ||
			this.leader || tabs[0];
		if (!tab)
			return;
		const {finding: {rows, advice}, kind, table} = tab;
		const isNarrowed = selected.isRanged || Object.values(selected.track).some(id => id >= 0);
		panel.title.textContent = kind.label;
		panel.hint.textContent =
			kind.hint + (isNarrowed ? ' These figures are of the whole trace.' : '');
		panel.controls.replaceChildren(...tabs.length < 2 ? [] : [address.choice('finding',
			tabs.map(each => [each.finding.kind, each.kind.label]), tab.finding.kind)]);
		panel.body.replaceChildren(...advice ? [html('p', {class: 'warning advice'}, advice)] : [],
			table.element);
		table.show({
			noun: kind.noun,
			rows: [...rows.keys()].filter(i =>
				rows[i].node === undefined || selected.hasNode(Number(rows[i].node))),
			columns: kind.columns
				.filter(([figure], i) => !i || rows.some(row => row.figures[figure]))
				.map(([figure, label, spell]) =>
					({label, spell, value: row => rows[row].figures[figure]})),
			lead: kind.columns[0][1],
			...kind.noun === 'line' ? this.lineRows(selected, kind, rows) :
				this.taskRows(selected, kind.noun, rows),
		});
	}

	/** @type {(selected: Selected, kind: FindingKind, rows: FindingRow[]) => RowHandlers} */
	lineRows({subject, model: {stacks}}, {remark}, rows) {
		const culprits = /** @type {Culprit[]} */ (rows);
		return {
			name: row => placeKey(stacks, culprits[row].frame),
			describe: row => describeCulprit(stacks, culprits[row], remark && remark(rows[row])),
			open: row => [listFrames(this.address, stacks, culprits[row], 'Its largest stack')],
			pick: (row, isOpen) =>
				this.address.set(subjectChanges('line', isOpen ? culprits[row].frame : null)),
			isPicked: row => !!subject && subject.marks[culprits[row].frame] > 0,
		};
	}

	/** @type {(selected: Selected, kind: 'process' | 'test', rows: FindingRow[]) => RowHandlers} */
	taskRows({track}, kind, rows) {
		const {address, tasks} = this;
		const ids = rows.map(row => Number(row[kind]));
		return {
			name: row => tasks.name(kind, ids[row]),
			describe: row => [html('div', {class: 'code clip'}, tasks.name(kind, ids[row]))],
			pick: row => address.set(tasks.changes(kind, ids[row] === track[kind] ? -1 : ids[row])),
			isPicked: row => ids[row] === track[kind],
		};
	}
}

/** @typedef {Pick<TableContent, 'name' | 'describe' | 'open' | 'pick' | 'isPicked'>} RowHandlers */
