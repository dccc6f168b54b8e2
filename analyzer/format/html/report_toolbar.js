// The report's toolbar, which shows the whole selection and can change each part of it.

class Toolbar {
	/**
	 * @param {Address} address
	 * @param {ReportData} report
	 * @param {Tasks} tasks
	 */
	constructor(address, report, tasks) {
		this.address = address;
		this.memories = report.memories;
		this.search = new SearchBox(address);
		this.choices = html('div', {class: 'controls'});
		this.range = html('div', {class: 'controls'});
		/** @type {[TaskKind, string][]} */
		const kinds = [['process', 'All processes'], ['thread', 'All threads'],
			['test', 'In tests or not']];
		this.lists = kinds.map(([kind, all]) => {
			const list = html('select', {'id': kind, 'aria-label': kind},
				html('option', {value: -1}, all));
			for (const id of tasks.ids(kind))
				list.append(html('option', {value: id}, tasks.name(kind, id)));
			list.onchange = () => address.set(tasks.changes(kind, Number(list.value)));
			list.hidden = list.length <= (kind === 'test' ? 1 : 2);
			return {kind, list, isNeedless: list.hidden};
		});
		byId('toolbar').append(this.choices, ...this.lists.map(({list}) => list), this.range,
			this.search.element);
	}

	/** @param {Selected} selected */
	show(selected) {
		const {address, memories} = this;
		const {memory, activity: {edges}} = selected.model;
		this.choices.replaceChildren(
			...memories.length < 2 ? [] : [address.choice('memory',
				memories.map(({name}) => [name, MEMORY_KINDS[name].label]), memory.name)],
			address.choice('measure', selected.measures
				.filter(measure => !measure.isMinor || measure === selected.measure)
				.map(({name, label}) => [name, label]), selected.measure.name));
		for (const {kind, list, isNeedless} of this.lists) {
			list.value = String(selected.track[kind]);
			list.hidden = isNeedless && selected.track[kind] < 0;
			list.classList.toggle('narrowed', selected.track[kind] >= 0);
		}
		this.range.replaceChildren(...!selected.isRanged ? [] : [button(
			`${spellRange(edges[selected.first], edges[selected.end])} ×`,
			() => address.set({from: null, to: null}),
			{'id': 'range', 'aria-pressed': true, 'title': 'Select the whole trace again'})]);
		const isPartial = selected.foldedTotal && selected.total < selected.unsearchedTotal;
		this.search.show(`${isPartial ? 'at least ' : ''}${
			spellShare(selected.total, selected.unsearchedTotal)} matches`);
	}
}
