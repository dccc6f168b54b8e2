// The page of `ustack diff`: call paths in red where they grew, and in blue where they shrank.

/**
 * @param {DiffData} diff
 * @returns {Paths}
 */
function diffPaths({paths, separator}) {
	/** @type {Map<string, number>} */
	const numbers = new Map();
	const starts = new Int32Array(paths.length + 1);
	/** @type {number[]} */
	const steps = [];
	paths.forEach(({key}, i) => {
		for (const name of key.split(separator)) {
			if (!numbers.has(name))
				numbers.set(name, numbers.size);
			steps.push(Number(numbers.get(name)));
		}
		starts[i + 1] = steps.length;
	});
	return {starts, steps: Int32Array.from(steps), names: [...numbers.keys()]};
}

/** @type {(before: number, after: number) => string} */
function changeFill(before, after) {
	const change = Math.abs(after - before) / Math.max(before, after);
	const strength = change ? 0.12 + 0.88 * Math.sqrt(change) : 0;
	return `rgb(var(--${after > before ? 'more' : 'less'}-fill) / ${strength.toFixed(2)})`;
}

class DiffPage {
	/**
	 * @param {DiffData} diff
	 * @param {number} measure
	 */
	constructor(diff, measure) {
		this.diff = diff;
		this.measure = measure;
		this.query = '';
		this.paths = diffPaths(diff);
		this.before = MEASURES.map((_, i) => Float64Array.from(diff.paths, p => p.before[i]));
		this.after = MEASURES.map((_, i) => Float64Array.from(diff.paths, p => p.after[i]));
		this.picker = new MeasurePicker(index => this.setMeasure(index));
		this.flame = new Flame();
		this.table = new Table();
		this.changes = new Panel('changes', 'Changes');
	}

	start() {
		const {before, after} = this.diff;
		const titles = new Set([before.title, after.title].map(title => title || 'trace'));
		showSubject([...titles].join(' → '), [
			`before: ${[spellDuration(before.durationNs), ...runFacts(before)].join(', ')}`,
			`after: ${[spellDuration(after.durationNs), ...runFacts(after)].join(', ')}`,
		]);
		showWarnings(before, 'Before: ');
		showWarnings(after, 'After: ');
		byId('toolbar').append(this.picker.choice, searchBox(query => {
			this.query = query;
			this.flame.search(query);
			this.showTable();
		}));
		byId('main').append(this.picker.cards, this.flame.panel.element, this.changes.element);
		this.setMeasure(this.measure);
	}

	/** @param {number} measure */
	setMeasure(measure) {
		const [before, after] = [tallyTotals(this.before), tallyTotals(this.after)];
		this.measure = measure;
		this.picker.show(measure, MEASURES.map(({spell}, i) => ({
			value: spellChange(after[i] - before[i], spell),
			remark: `${spell(before[i])} → ${spell(after[i])}`,
			tone: toneOf(after[i] - before[i]),
		})));
		this.showFlame();
		this.table.sortBy(2);
		this.showTable();
	}

	showFlame() {
		const [before, after] = [this.before[this.measure], this.after[this.measure]];
		const {spell, meaning} = MEASURES[this.measure];
		const sides = (/** @type {FlameNode} */ node) =>
			[sumOver(node.members, before), sumOver(node.members, after)];
		this.flame.show({
			paths: this.paths,
			// So that a path that has vanished still shows.
			values: before.map((value, i) => Math.max(value, after[i])),
			hint: `Red grew and blue shrank. Width is ${meaning}, in each path's larger run.`,
			match: query => this.paths.names.map(name => name.toLowerCase().includes(query)),
			paint: (box, node) => {
				const [old, now] = sides(node);
				box.classList.add('change');
				box.style.setProperty('--fill', changeFill(old, now));
			},
			describe: node => {
				const [old, now] = sides(node);
				return [tooltipRow('Before', spell(old)), tooltipRow('After', spell(now)),
					tooltipRow('Change', spellChange(now - old, spell))];
			},
		});
	}

	showTable() {
		const {paths, separator} = this.diff;
		const [before, after] = [this.before[this.measure], this.after[this.measure]];
		const {spell, meaning} = MEASURES[this.measure];
		const rows = [...paths.keys()].filter(i => before[i] !== after[i] && (!this.query ||
			`${paths[i].key}\n${paths[i].place}`.toLowerCase().includes(this.query)));
		this.changes.hint.textContent = `In ${meaning}, by the chain of your own functions.`;
		if (!rows.length) {
			this.changes.showNothing(this.query ? 'No change matches the search.' :
				'No call path changed by this measure.');
			return;
		}
		this.changes.body.replaceChildren(this.table.element);
		this.table.show({
			noun: 'call path',
			rows,
			name: row => paths[row].key,
			describe: row => this.describe(paths[row]),
			open: row => [html('p', {class: 'code'},
				paths[row].key.split(separator).join(' → '))],
			columns: [
				{label: 'Before', spell, value: row => before[row]},
				{label: 'After', spell, value: row => after[row]},
				{label: 'Change', spell, value: row => after[row] - before[row],
					isChange: true},
			],
		});
	}

	/** @param {DiffPath} path */
	describe({key, place, before, after}) {
		const [name, ...callers] = key.split(this.diff.separator).reverse();
		const state = !before[ALLOCATIONS] ? 'new' : !after[ALLOCATIONS] ? 'gone' : '';
		const remarks = [state, place && `see ${place}`,
			callers.length && `from ${callers.join(' ← ')}`];
		return [
			html('div', {class: 'code clip'}, name),
			html('div', {class: 'chain clip'}, remarks.filter(Boolean).join(' · ')),
		];
	}
}
