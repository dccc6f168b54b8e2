// The view of one function or line, at the foot of the window: callers, callees and source.

const CALLS_SHOWN = 50;
const SOURCE_MARGIN = 8;

/** @typedef {ReturnType<typeof sumCalls>} CallSums */

class CodeView {
	/**
	 * @param {Address} address
	 * @param {ReportData} report
	 */
	constructor(address, report) {
		this.address = address;
		this.sources = report.sources;
		this.panel = new Panel('code', '');
		this.panel.title.className = 'code clip';
		this.panel.body.className = 'parts';
		addEventListener('keydown', event => {
			if (this.panel.element.hidden || event.defaultPrevented)
				return;
			if (event.key === 'Escape') {
				this.close();
			} else if (event.key === 'v' && !event.ctrlKey && !event.metaKey &&
				!(/** @type {Element} */ (event.target)).matches('input, select')) {
				/** @type {HTMLElement} */ (this.panel.controls.firstChild).focus();
			}
		});
	}

	close() {
		this.address.set(subjectChanges('line', null));
	}

	/** @param {Selected} selected */
	show(selected) {
		const {panel, address} = this;
		const {subject, measure, model: {stacks}} = selected;
		panel.element.hidden = !subject;
		document.documentElement.classList.toggle('has-code', !!subject);
		if (!subject)
			return;
		const {name, place, module, line} = stacks.frame(subject.frame);
		const sums = sumCalls(selected, subject);
		const isOneLine = subject.isLine && line > 0;
		panel.title.textContent = panel.title.title =
			isOneLine ? stacks.lineLabel(subject.frame) : name;
		panel.hint.replaceChildren(`${measure.label}: `,
			html('b', {title: spellCount(sums.total)}, spellerOf(measure)(sums.total)),
			`${selected.foldedTotal ? ' outside folded frames' : ''}, ${
				spellShare(sums.total, selected.total)} of the selection · ${baseName(module)}`);
		panel.controls.replaceChildren(
			button('Only its stacks', () => address.set({search: isOneLine ? place : `"${name}"`})),
			...!isOneLine ? [] : [button('Whole function',
				() => address.set(subjectChanges('function', subject.frame)))],
			button('Close', () => this.close(), {title: 'Escape'}));
		const callees = this.calls(selected, 'function', sums.callees, sums.total);
		if (sums.innermost)
			callees.unshift(callRow(measure, html('i', {}, sums.skipsLibraries ?
				'a library or the allocator' : 'the allocator'), sums.innermost, sums.total));
		const source = this.source(selected, subject, sums);
		const callers = this.calls(selected, 'line', sums.callers, sums.total);
		panel.body.replaceChildren(callList('callers', 'Called from', callers),
			callList('callees', 'Calls', callees), source);
		const current = /** @type {HTMLElement | null} */ (source.querySelector('.leading'));
		const listing = source.querySelector('.listing');
		if (current && listing)
			listing.scrollTop = current.offsetTop - listing.clientHeight / 2;
	}

	/**
	 * @param {Selected} selected
	 * @param {'function' | 'line'} kind
	 * @param {FrameSums} sums
	 * @param {number} total
	 */
	calls({measure, model: {stacks}}, kind, sums, total) {
		const ranked = sums.ranked();
		const rest = ranked.length - CALLS_SHOWN;
		const rows = ranked.slice(0, CALLS_SHOWN).map(({frame, value}) => {
			const label = kind === 'line' ? stacks.lineLabel(frame) : stacks.frame(frame).name;
			const link = button(label, () => this.address.set(subjectChanges(kind, frame)),
				{class: 'link clip', title: `${label}\n${stacks.frame(frame).module}`});
			return callRow(measure, stacks.isMark(frame) ? html('i', {}, label) : link, value,
				total);
		});
		return rest > 0 ? [...rows, html('li', {class: 'muted'}, `and ${rest} more`)] : rows;
	}

	/** @type {(selected: Selected, subject: Subject, sums: CallSums) => HTMLElement} */
	source({measure, model: {stacks}}, subject, sums) {
		const {file, line: pickedLine} = stacks.frame(subject.frame);
		const source = (this.sources || []).find(each => stacks.strings[each.file] === file);
		const remark = sourceRemark(file, this.sources, source);
		const part = html('div', {class: 'source'},
			html('h3', {class: 'clip', title: file}, baseName(file) || 'Source'),
			...remark ? [html('p', {class: 'muted'}, remark)] : []);
		/** @type {Map<number, number>} By line number. */
		const frames = new Map();
		sums.body.forEach((isIn, frame) => {
			if (isIn && stacks.frame(frame).line)
				frames.set(stacks.frame(frame).line, stacks.lineOf[frame]);
		});
		if (!frames.size)
			return part;
		const known = [...frames.keys()];
		const texts = new Map((source ? source.lines : []).filter(([number]) =>
			known.some(line => Math.abs(line - number) <= SOURCE_MARGIN)));
		const heaviest = sums.lines.ranked()[0];
		const leading = subject.isLine || !heaviest ? pickedLine :
			stacks.frame(heaviest.frame).line;
		const numbers = [...new Set([...known, ...texts.keys()])].sort((a, b) => a - b);
		const rows = numbers.map((number, i) => {
			const frame = frames.get(number);
			const figures = [sums.lines, sums.blamed].map(({entries}) => {
				const {value} = frame !== undefined && entries.get(frame) || {value: 0};
				return html('td', {title: spellCount(value)},
					value ? spellerOf(measure)(value) : '');
			});
			const link = frame === undefined ? String(number) : button(String(number),
				() => this.address.set(subjectChanges('line', frame)), {class: 'link'});
			const row = html('tr', {'aria-current': subject.isLine && number === pickedLine},
				...figures, html('td', {class: 'muted'}, link),
				html('td', {}, texts.get(number) || ''));
			row.classList.toggle('leading', number === leading);
			row.classList.toggle('after-gap', !!source && i > 0 && numbers[i - 1] < number - 1);
			return row;
		});
		const head = ['Through', 'Blamed', 'Line', ''].map(label => html('th', {}, label));
		return fill(part, {}, [html('div', {class: 'listing'}, html('table', {class: 'code'},
			html('thead', {}, html('tr', {}, ...head)), html('tbody', {}, ...rows)))]);
	}
}

/** @type {(file: string, sources?: SourceFile[], source?: SourceFile) => string} */
function sourceRemark(file, sources, source) {
	if (!file)
		return 'Its module has no debug information, so its lines are unknown.';
	if (!sources)
		return 'Source text is left out, since pages get shared. ustack report --source adds it.';
	if (!source)
		return 'The page lacks this file: it is the system\'s, was unreadable, or did not fit.';
	return source.isNewer ? 'This file is newer than its module, so its lines may have moved.' : '';
}

/** @type {(measure: Measure, name: Node, value: number, total: number) => HTMLElement} */
function callRow(measure, name, value, total) {
	return html('li', {style: `--share: ${100 * value / total}%`},
		html('span', {class: 'figure', title: spellCount(value)}, spellerOf(measure)(value)), name);
}

/** @type {(kind: string, title: string, rows: Node[]) => HTMLElement} */
function callList(kind, title, rows) {
	return html('div', {class: `calls ${kind}`}, html('h3', {}, title),
		rows.length ? html('ol', {class: 'code'}, ...rows) :
			html('p', {class: 'muted'}, 'Nothing, in this selection.'));
}
