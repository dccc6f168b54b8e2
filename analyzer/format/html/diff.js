// The page of `ustack diff`: call paths in red where they grew, and in blue where they shrank.

/** @param {DiffData} diff Returns its paths, whose steps index `names`. */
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

/** One of the two runs, summed by call path. */
class DiffSide {
	/**
	 * @param {DiffRun} run
	 * @param {number} pathCount
	 */
	constructor(run, pathCount) {
		this.run = run;
		this.stacks = new Stacks(run.stacks);
		this.pathOfCell = Int32Array.from(run.cells.sites, site => run.pathOfSite[site]);
		this.all = tally(run.totals, this.pathOfCell, pathCount);
		this.pathCount = pathCount;
	}

	/** @param {string} query Returns the sums of the stacks that match, and the names that do. */
	search(query) {
		const {stacks, run: {totals, cells, sites}} = this;
		if (!query)
			return {sums: this.all, names: []};
		const matches = matchFrames(stacks, query);
		const counts = stacks.countUpwards(matches);
		const keys = this.pathOfCell.map((path, cell) =>
			counts[sites.nodes[cells.sites[cell]]] ? path : -1);
		return {
			sums: tally(totals, keys, this.pathCount),
			names: [...matches.keys()].filter(frame => matches[frame])
				.map(frame => stacks.frame(frame).name),
		};
	}
}

class DiffPage {
	/**
	 * @param {DiffData} diff
	 * @param {string} measure
	 */
	constructor(diff, measure) {
		const {before, after} = diff;
		this.diff = diff;
		this.openingMeasure = measure;
		this.measures = MEASURES.filter(({figure, course, isMinor}) =>
			course && !isMinor && figure in before.totals && figure in after.totals);
		this.address = new Address(() => this.draw());
		this.paths = diffPaths(diff);
		this.sides = [before, after].map(run => new DiffSide(run, diff.paths.length));
		this.choices = html('div', {class: 'controls'});
		this.search = new SearchBox(this.address);
		this.cards = html('div', {id: 'cards'});
		this.flame = new Flame(this.address);
		this.table = new Table();
		this.changes = new Panel('changes', 'Changes');

		const titles = new Set([before.title, after.title].map(title => title || 'trace'));
		showSubject([...titles].join(' → '), [
			`before: ${[spellDuration(before.durationNs), ...runFacts(before)].join(', ')}`,
			`after: ${[spellDuration(after.durationNs), ...runFacts(after)].join(', ')}`,
		]);
		showWarnings(before, [before], 'Before: ');
		showWarnings(after, [after], 'After: ');
		byId('toolbar').append(this.choices, this.search.element);
		byId('main').append(this.cards, this.flame.panel.element, this.changes.element);
	}

	draw() {
		const {address, measures, sides} = this;
		const measure = findMeasure(measures, address.get('measure'), this.openingMeasure, 'bytes');
		const found = sides.map(side => side.search(address.get('search')));
		const [before, after] = found.map(({sums}) => sums[measure.figure]);
		const shares = sides.map((side, i) =>
			(side.run.sites.folded.some(Boolean) ? 'at least ' : '') +
			spellShare(sumOf(i ? after : before), sumOf(side.all[measure.figure])));
		this.choices.replaceChildren(address.choice('measure',
			measures.map(({name, label}) => [name, label]), measure.name));
		this.search.show(`${shares[0]} matches before, ${shares[1]} after`);
		this.cards.replaceChildren(...measureCards(address, measure, measures.map(each => {
			const [old, now] = found.map(({sums}) => sumOf(sums[each.figure]));
			const spell = spellerOf(each);
			return {measure: each, value: spellChange(now - old, spell),
				exact: spellCount(now - old), remark: `${spell(old)} → ${spell(now)}`,
				tone: toneOf(now - old)};
		})));
		this.showFlame(measure, before, after, new Set(found.flatMap(({names}) => names)));
		this.showTable(measure, before, after);
	}

	/**
	 * @param {Measure} measure
	 * @param {ArrayLike<number>} before By path.
	 * @param {ArrayLike<number>} after
	 * @param {Set<string>} matches
	 */
	showFlame(measure, before, after, matches) {
		const {names} = this.paths;
		const spell = spellerOf(measure);
		const sides = (/** @type {FlameNode} */ node) =>
			[sumOver(node.members, before), sumOver(node.members, after)];
		this.flame.show({
			paths: this.paths,
			keys: Int32Array.from(names.keys()),
			// So that a path that has vanished still shows.
			values: Float64Array.from(before, (value, i) => Math.max(value, after[i])),
			hint: `Red grew and blue shrank. Width is ${measure.meaning}, in each path's ` +
				'larger run.',
			controls: [],
			name: key => names[key],
			paint: (box, node) => {
				const [old, now] = sides(node);
				box.classList.add('change');
				box.classList.toggle('picked', matches.has(names[node.key]));
				box.style.setProperty('--fill', changeFill(old, now));
			},
			describe: node => {
				const [old, now] = sides(node);
				return [tooltipRow('Before', spell(old)), tooltipRow('After', spell(now)),
					tooltipRow('Change', spellChange(now - old, spell))];
			},
		});
	}

	/** @type {(measure: Measure, before: ArrayLike<number>, after: ArrayLike<number>) => void} */
	showTable(measure, before, after) {
		const {paths, separator} = this.diff;
		const spell = spellerOf(measure);
		const rows = [...paths.keys()].filter(i => before[i] !== after[i]);
		this.changes.hint.textContent =
			`In ${measure.meaning}, by the chain of your own functions.`;
		if (!rows.length) {
			this.changes.showNothing(this.address.get('search') ? 'No change matches the search.' :
				'No call path changed by this measure.');
			return;
		}
		this.changes.body.replaceChildren(this.table.element);
		this.table.show({
			noun: 'call path',
			rows,
			name: row => paths[row].key,
			describe: row => this.describe(row),
			open: row => [html('p', {class: 'code'}, paths[row].key.split(separator).join(' → '))],
			columns: [
				{label: 'Before', spell, value: row => before[row]},
				{label: 'After', spell, value: row => after[row]},
				{label: 'Change', spell, value: row => after[row] - before[row], isChange: true},
			],
			lead: 'Change',
		});
	}

	/** @param {number} path */
	describe(path) {
		const {key, place} = this.diff.paths[path];
		const [name, ...callers] = key.split(this.diff.separator).reverse();
		const [before, after] = this.sides.map(side => side.all.allocations[path]);
		const remarks = [!before ? 'new' : !after ? 'gone' : '', place && `see ${place}`,
			callers.length && `from ${callers.join(' ← ')}`];
		return [
			html('div', {class: 'code clip'}, name),
			html('div', {class: 'chain clip'}, remarks.filter(Boolean).join(' · ')),
		];
	}
}
