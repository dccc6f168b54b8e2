// The top of the page: what was traced, the warnings, the theme, and a card for each measure.

function setUpTheme() {
	const root = document.documentElement.dataset;
	const system = matchMedia('(prefers-color-scheme: dark)');
	const follow = () => root.theme = system.matches ? 'dark' : 'light';
	follow();
	system.onchange = follow;
	byId('theme').onclick = () => root.theme = root.theme === 'dark' ? 'light' : 'dark';
}

/** @type {(title: string, facts: string[]) => void} */
function showSubject(title, facts) {
	document.title = `${title} – ustack`;
	byId('title').textContent = byId('title').title = title;
	byId('facts').textContent = facts.join(' · ');
}

/** @param {Run} run */
function runFacts(run) {
	return [
		...run.windows < 0 ? [] : [`counted in ${spellCountOf(run.windows, 'window')}`],
		run.complete ? 'no events lost' : 'INCOMPLETE',
	];
}

/** @param {SiteTable[]} tables Returns a note if any of their stacks are folded. */
function foldingNotes(tables) {
	const counts = tables.flatMap(table => table.sites.folded);
	const folded = sumOf(counts);
	const all = folded + counts.filter(count => !count).length;
	return !folded ? [] : [`To keep this page small, ${spellCount(folded)} of ${
		spellCountOf(all, 'stack')} are folded.\nThey are the lightest. Each keeps its outer ` +
		'frames and its blamed line, so the figures of lines, threads and tests are exact. A ' +
		'search or a function\'s view cannot see the frames that [folded] stands for. --top 0 ' +
		'keeps every stack, and a filter such as --function leaves room for those that pass it.'];
}

/**
 * @param {Run} run
 * @param {SiteTable[]} tables
 * @param {string} prefix Tells the runs of a diff apart.
 */
function showWarnings(run, tables, prefix) {
	const place = byId('warnings');
	const sampled = `All figures are estimates, from one sample per ${
		spellSize(run.sampleBytes)} on average.`;
	for (const text of run.sampleBytes ? [...run.warnings, sampled] : run.warnings)
		place.append(html('p', {class: 'warning'}, prefix + text));
	const notes = [...foldingNotes(tables), ...run.notes, ...run.libraryNotes];
	if (!notes.length)
		return;
	const gist = `${prefix}${spellCountOf(notes.length, 'note')}: ${
		notes[0].split('\n')[0]}`;
	place.append(html('details', {class: 'notes'}, html('summary', {class: 'clip'}, gist),
		...notes.map(text => html('p', {}, text))));
}

/**
 * The totals, which are buttons that pick the measure.
 * @param {Address} address
 * @param {Measure} current
 * @param {{measure: Measure, value: string, exact: string, remark: string, tone?: string}[]} totals
 */
function measureCards(address, current, totals) {
	return totals.map(({measure, value, exact, remark, tone}) => fill(
		button('', () => address.set({measure: measure.name})),
		{'class': 'card', 'title': measure.meaning, 'data-key': measure.name,
			'aria-pressed': measure === current},
		[html('span', {}, measure.label), html('strong', {class: tone || '', title: exact}, value),
			html('span', {class: 'muted'}, remark)]));
}
