// The lists that the analysis made of the whole trace, such as growth and tests, a tab each.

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
			...kind.noun === 'process' || kind.noun === 'test' ?
				this.taskRows(selected, kind.noun, rows) : this.lineRows(selected, kind, rows),
		});
	}

	/** @type {(selected: Selected, kind: FindingKind, rows: FindingRow[]) => RowHandlers} */
	lineRows({subject, model: {stacks}}, {remark}, rows) {
		const culprits = /** @type {Culprit[]} */ (rows);
		return {
			name: row => rows[row].keeper || placeKey(stacks, culprits[row].frame),
			describe: row => {
				const {keeper, way} = rows[row];
				if (!keeper)
					return describeCulprit(stacks, culprits[row], remark && remark(rows[row]),
						callee => `largest stack calls ${callee}`);
				const origin = `keeps blocks from ${stacks.lineLabel(culprits[row].frame)}${way}`;
				return [html('div', {class: 'code clip', title: keeper},
					html('span', {class: 'place'}, keeper)),
				html('div', {class: 'chain clip', title: origin}, origin)];
			},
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
