// The report's table of lines, or of stacks, with the user's line first.

const STACKS_SHOWN = 5;

/** @type {(table: SiteTable, site: number) => Culprit} */
function culpritOf({sites}, site) {
	return {node: sites.nodes[site], frame: sites.blamed[site], through: sites.throughs[site]};
}

/** @type {(table: SiteTable, site: number) => string} */
function foldedRemark({sites}, site) {
	return sites.folded[site] ? spellCountOf(sites.folded[site], 'folded stack') : '';
}

class SitesView {
	/** @param {Address} address */
	constructor(address) {
		this.address = address;
		this.table = new Table();
		this.panel = new Panel('sites', 'Sites');
		this.panel.body.append(this.table.element);
	}

	/** @param {Selected} selected */
	show(selected) {
		const {address, panel} = this;
		const {values, subject, model: {memory, stacks, lineOfSite, siteCount}} = selected;
		const noun = address.get('rows') === 'stack' ? 'stack' : 'line';
		const rowOfSite = noun === 'line' ? lineOfSite : lineOfSite.map((_, site) => site);
		const rowCount = noun === 'line' ? stacks.frameCount : siteCount;
		const sums = tally(selected.bySite, rowOfSite, rowCount);
		const sites = tallyKeys(selected.bySite);
		const passes = selected.subjectSites();
		/** By row: its site with the most, and whether it has one through the subject. */
		const leaders = new Int32Array(rowCount).fill(-1);
		const isPicked = new Uint8Array(rowCount);
		for (const site of sites) {
			const row = rowOfSite[site];
			if (leaders[row] < 0 || values[site] > values[leaders[row]])
				leaders[row] = site;
			isPicked[row] |= passes[site];
		}
		/** By row: whether some of its measure is from another callee than its leader's. */
		const callsMore = new Uint8Array(rowCount);
		const {throughs} = memory.sites;
		for (const site of sites)
			if (values[site] && throughs[site] !== throughs[leaders[rowOfSite[site]]])
				callsMore[rowOfSite[site]] = 1;
		const frameOf = (/** @type {number} */ row) => memory.sites.blamed[leaders[row]];
		panel.hint.textContent = subject ?
			'Marked rows have a stack through what you picked.' : 'Click a row for its stacks.';
		panel.controls.replaceChildren(
			address.choice('rows', [['line', 'By line'], ['stack', 'By stack']], noun));
		this.table.show({
			noun,
			rows: tallyKeys(sums),
			name: row => placeKey(stacks, frameOf(row)),
			describe: row => describeCulprit(stacks, culpritOf(memory, leaders[row]),
				noun === 'stack' ? foldedRemark(memory, row) : '',
				callee => `calls ${callee}${callsMore[row] ? ' and more' : ''}`),
			columns: selected.columns(address, sums),
			lead: selected.measure.label,
			open: row => this.open(selected, sites.filter(site => rowOfSite[site] === row)),
			pick: (row, isOpen) =>
				address.set(subjectChanges('line', isOpen ? frameOf(row) : null)),
			isPicked: row => isPicked[row] > 0,
		});
	}

	/** @type {(selected: Selected, sites: number[]) => Node[]} */
	open({measure, values, model: {memory, stacks}}, sites) {
		const rest = sites.length - STACKS_SHOWN;
		const lists = sites.sort((a, b) => values[b] - values[a]).slice(0, STACKS_SHOWN)
			.map(site => listFrames(this.address, stacks, culpritOf(memory, site),
				[`${measure.label}: ${spellerOf(measure)(values[site])}`,
					foldedRemark(memory, site)].filter(Boolean).join(', in ')));
		return rest <= 0 ? lists : [...lists, html('p', {class: 'muted'},
			`${spellCountOf(rest, 'more stack')}. "By stack" lists them all.`)];
	}
}
