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

/**
 * @param {Run} run
 * @param {string} prefix Tells the runs of a diff apart.
 */
function showWarnings(run, prefix) {
	const place = byId('warnings');
	const sampled = `All figures are estimates, from one sample per ${
		spellSize(run.sampleBytes)} on average.`;
	for (const text of run.sampleBytes ? [...run.warnings, sampled] : run.warnings)
		place.append(html('p', {class: 'warning'}, prefix + text));
	const notes = [...run.notes, ...run.libraryNotes];
	if (!notes.length)
		return;
	const gist = `${prefix}${spellCountOf(notes.length, 'note')}: ${
		notes[0].split('\n')[0]}`;
	place.append(html('details', {class: 'notes'}, html('summary', {class: 'clip'}, gist),
		...notes.map(text => html('p', {}, text))));
}

/** The totals, which are buttons that pick the measure as those in the toolbar are. */
class MeasurePicker {
	/** @param {(measure: number) => void} change */
	constructor(change) {
		this.choice = choice('Measure', MEASURES.map(measure => measure.label), change);
		this.cards = html('div', {id: 'cards'}, ...MEASURES.map((measure, i) =>
			button('', () => change(i), {class: 'card', title: measure.meaning})));
	}

	/**
	 * @param {number} measure
	 * @param {{value: string, remark: string, tone?: string}[]} totals
	 */
	show(measure, totals) {
		pressOnly(this.choice, measure);
		pressOnly(this.cards, measure);
		totals.forEach((total, i) => this.cards.children[i].replaceChildren(
			html('span', {}, MEASURES[i].label),
			html('strong', {class: total.tone || ''}, total.value),
			html('span', {class: 'muted'}, total.remark)));
	}
}
