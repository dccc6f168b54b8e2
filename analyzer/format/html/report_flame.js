// What the report's flame graph shows of a selection.

const FLAME_LINES_TOLD = 5;

/** @type {(address: Address, selected: Selected) => FlameContent} */
function reportFlame(address, selected) {
	const {measure, subject, matches, foldedTotal, model: {stacks}} = selected;
	const isByLine = !!address.get('lines');
	const spell = spellerOf(measure);
	return {
		paths: selected.model.paths(selected.isOwnOnly),
		keys: isByLine ? stacks.callOf : stacks.functionOf,
		values: selected.values,
		hint: `Width is ${measure.meaning}. Your own code is in colour.` + (!foldedTotal ? '' :
			` Folded stacks have ${spellShare(foldedTotal, selected.unsearchedTotal)} of that.`),
		controls: [
			address.toggle('own', 'Own code only', 'Leave out library frames', {zoom: null}),
			address.toggle('lines', 'Split by line', 'Give each line of a function its own box',
				{zoom: null}),
		],
		name: frame => stacks.frame(frame).name,
		place: (node, tree) => {
			const lineAt = (/** @type {number} */ path) =>
				stacks.callOf[tree.step(path, node.depth - 1)];
			const first = lineAt(node.members[0]);
			const {name, place, file} = stacks.frame(first);
			if (file && node.members.some(path => lineAt(path) !== first))
				return baseName(file);
			return name.startsWith(place) ? '' : place;
		},
		paint: (box, node, tree) => {
			// Neighbours differ a little, and a function always looks the same.
			const shade = node.parent ? stacks.row(node.key)[0] * 0.618 % 1 : 0;
			box.style.setProperty('--shade', shade.toFixed(2));
			box.classList.toggle('own', !!node.parent && stacks.isOwn(node.key));
			box.classList.toggle('match', tree.has(node, matches));
			box.classList.toggle('picked', tree.has(node, subject && subject.marks));
		},
		describe: (node, tree) => [
			html('p', {class: 'muted'}, node.parent ? baseName(stacks.frame(node.key).module) : ''),
			tooltipRow('Share', spellShare(node.value, tree.root.value)),
			tooltipRow(measure.label, spell(node.value)),
			...linesOfBox(stacks, node, tree).map(([frame, value]) =>
				tooltipRow(`at ${stacks.frame(frame).place}`, spell(value))),
		],
		pick: node => subjectChanges(isByLine ? 'line' : 'function',
			node.parent && !stacks.isMark(node.key) ? node.key : null),
	};
}

/**
 * The heaviest source lines that a box stands for, each with its value.
 * @type {(stacks: Stacks, node: FlameNode, tree: FlameTree) => [number, number][]}
 */
function linesOfBox(stacks, node, tree) {
	/** @type {Map<number, number>} */
	const sums = new Map();
	for (const path of node.parent ? node.members : []) {
		const frame = stacks.callOf[tree.step(path, node.depth - 1)];
		sums.set(frame, (sums.get(frame) || 0) + tree.values[path]);
	}
	return [...sums].filter(([frame]) => stacks.frame(frame).line).sort((a, b) => b[1] - a[1])
		.slice(0, FLAME_LINES_TOLD);
}
