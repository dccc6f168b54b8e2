// How tables present a stack: by its blamed line with the callers, or frame by frame.

const CALLERS_SHOWN = 6;

/** @type {(stacks: Stacks, frame: number) => string} For sorting, with line 9 before line 10. */
function placeKey(stacks, frame) {
	return stacks.frame(frame).place.replace(/\d+$/, digits => digits.padStart(10, '0'));
}

/**
 * A row's figures may be of more stacks than the culprit's, so `tell` words what that one calls.
 * @type {(stacks: Stacks, culprit: Culprit, remark: string | undefined,
 *         tell: (callee: string) => string) => Node[]}
 */
function describeCulprit(stacks, {node, frame, through}, remark, tell) {
	const {name, place, source} = stacks.frame(frame);
	const frames = stacks.stack(node);
	const callers = frames.slice(frames.indexOf(frame) + 1)
		.filter(each => stacks.isOwn(each) || stacks.isMark(each) || !stacks.isOwn(frame))
		.map(each => stacks.frame(each).name)
		.filter((caller, i, all) => caller !== (i ? all[i - 1] : name));
	const chain = callers.slice(0, CALLERS_SHOWN).join(' ← ') +
		(callers.length > CALLERS_SHOWN ? ' ← …' : '');
	const callee = stacks.strings[through];
	const details = [remark, callee && tell(callee), chain && `from ${chain}`]
		.filter(Boolean).join(' · ');
	return [
		html('div', {class: 'code clip', title: `${name}\n${source}`},
			html('span', {class: 'place'}, place), name),
		html('div', {class: 'chain clip', title: details}, details),
	];
}

/**
 * A stack's frames, innermost first. A click on one picks its line.
 * @type {(address: Address, stacks: Stacks, culprit: Culprit, heading: string) => HTMLElement}
 */
function listFrames(address, stacks, culprit, heading) {
	const frames = stacks.stack(culprit.node);
	const blamedAt = frames.indexOf(culprit.frame);
	const items = frames.map((frame, i) => {
		const {name, source, isInlined} = stacks.frame(frame);
		const link = button(name, () => address.set(subjectChanges('line', frame)),
			{'class': 'link', 'data-key': `${culprit.node} ${i}`});
		const item = html('li', {}, stacks.isMark(frame) ? name : link,
			html('span', {class: 'muted'}, source + (isInlined ? ' (inlined)' : '')));
		item.classList.toggle('own', stacks.isOwn(frame));
		item.classList.toggle('blamed', i === blamedAt);
		return item;
	});
	return html('div', {class: 'stack'}, html('b', {}, heading),
		html('ol', {class: 'code'}, ...items));
}
