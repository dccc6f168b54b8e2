// The report's table of lines, or of sites, with the user's line first.

const CALLERS_SHOWN = 6;
const STACKS_SHOWN = 5;

/**
 * What the user has chosen to look at.
 * @typedef {object} Focus
 * @property {Memory} memory
 * @property {number} measure
 * @property {string} query
 * @property {(thread: number) => boolean} hasThread
 * @property {Tally} sums By site, of those threads.
 * @property {number[]} totals
 */

class SitesView {
	/** @param {Stacks} stacks */
	constructor(stacks) {
		this.stacks = stacks;
		this.table = new Table();
		this.isByLine = true;
		/** @type {Focus | null} */
		this.focus = null;
		this.panel = new Panel('sites', 'Sites', choice('Rows', ['By line', 'By stack'], i => {
			this.isByLine = !i;
			if (this.focus)
				this.show(this.focus);
		}));
		this.panel.body.append(this.table.element);
	}

	/** @param {Focus} focus */
	show(focus) {
		const {memory, query} = focus;
		const sites = this.matchingSites(focus);
		const rowOfSite = new Int32Array(focus.sums[0].length).fill(-1);
		const weights = focus.sums[focus.measure];
		/** By row: its site with the most. */
		const leaders = new Int32Array(rowOfSite.length).fill(-1);
		for (const site of sites) {
			const row = rowOfSite[site] = this.isByLine ? siteOf(memory, site).line : site;
			if (leaders[row] < 0 || weights[site] > weights[leaders[row]])
				leaders[row] = site;
		}
		const sums = tally(memory, rowOfSite.length,
			(site, thread) => focus.hasThread(thread) ? rowOfSite[site] : -1);
		this.focus = focus;
		this.panel.hint.textContent =
			query ? 'Only the stacks that match the search.' : 'Click a row for its stacks.';
		this.table.show({
			noun: this.isByLine ? 'line' : 'stack',
			rows: tallyKeys(sums),
			name: row => this.stacks.frame(siteOf(memory, leaders[row]).blamed).place
				.replace(/\d+$/, digits => digits.padStart(10, '0')),
			describe: row => this.describe(memory, leaders[row]),
			columns: tallyColumns(sums, focus.totals),
			open: row => this.open(focus, sites.filter(site => rowOfSite[site] === row)),
		});
	}

	/** @param {Focus} focus */
	matchingSites({memory, query, sums}) {
		if (!query)
			return tallyKeys(sums);
		const frames = this.stacks.matchFrames(query);
		const matches = this.stacks.countUpwards(frame => frames[frame]);
		return tallyKeys(sums).filter(site => matches[siteOf(memory, site).node]);
	}

	/** @type {(memory: Memory, site: number) => Node[]} */
	describe(memory, site) {
		const {stacks} = this;
		const {node, blamed, through} = siteOf(memory, site);
		const {name, place, source} = stacks.frame(blamed);
		const frames = stacks.stack(node);
		const callers = frames.slice(frames.indexOf(blamed) + 1)
			.filter(frame => stacks.isOwn(frame) || !stacks.isOwn(blamed))
			.map(frame => stacks.frame(frame).name)
			.filter((caller, i, all) => caller !== (i ? all[i - 1] : name));
		const chain = callers.slice(0, CALLERS_SHOWN).join(' ← ') +
			(callers.length > CALLERS_SHOWN ? ' ← …' : '');
		return [
			html('div', {class: 'code clip', title: `${name}\n${source}`},
				html('span', {class: 'place'}, place), name),
			html('div', {class: 'chain clip'},
				`calls ${stacks.strings[through]}${chain && ` · from ${chain}`}`),
		];
	}

	/** @type {(focus: Focus, sites: number[]) => Node[]} */
	open({memory, measure, sums}, sites) {
		const weights = sums[measure];
		const {label, spell} = MEASURES[measure];
		const rest = sites.length - STACKS_SHOWN;
		const lists = sites.sort((a, b) => weights[b] - weights[a]).slice(0, STACKS_SHOWN)
			.map(site => html('div', {class: 'stack'},
				html('b', {}, `${label}: ${spell(weights[site])}`),
				html('ol', {class: 'code'}, ...this.frameItems(memory, site))));
		return rest <= 0 ? lists : [...lists, html('p', {class: 'muted'},
			`${spellCountOf(rest, 'more stack')}. "By stack" lists them all.`)];
	}

	/** @type {(memory: Memory, site: number) => Node[]} */
	frameItems(memory, site) {
		const {node, blamed} = siteOf(memory, site);
		const frames = this.stacks.stack(node);
		const blamedAt = frames.indexOf(blamed);
		return frames.map((frame, i) => {
			const {name, source, isInlined} = this.stacks.frame(frame);
			const item = html('li', {}, name,
				html('span', {class: 'muted'}, source + (isInlined ? ' (inlined)' : '')));
			item.classList.toggle('own', this.stacks.isOwn(frame));
			item.classList.toggle('blamed', i === blamedAt);
			return item;
		});
	}
}
