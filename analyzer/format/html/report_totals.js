// The report's cards, and the line that says what they are the totals of.

/** @type {(address: Address, selected: Selected, moment: string) => HTMLElement[]} */
function totalCards(address, selected, moment) {
	const {totals, first, end, model: {memory, activity: {edges}}} = selected;
	const count = totals.allocations;
	const noun = ['heap', 'pools'].includes(memory.name) ? 'block' : 'mapping';
	/** @type {Record<string, string>} */
	const remarks = {
		peak: `${selected.query ? 'its share, ' : ''}at ${spellDuration(selected.peakNs)}`,
		unfreed: `in ${spellCountOf(totals.unfreed_blocks || 0, noun)}` +
			(totals.runtime_bytes ? `; the runtimes keep ${spellSize(totals.runtime_bytes)}` : '') +
			(memory.unfreedUncertain ? '; frees may be missing' : '') +
			(memory.suppressedBytes ? '; more is suppressed' : ''),
		allocations: `${spellCount(Math.round(count * 1e9 / (edges[end] - edges[first])))
		} a second`,
		bytes: `${spellSize(count && totals.allocated_bytes / count)} a ${noun} on average`,
		temporary: memory.name === 'heap' ?
			`${spellShare(totals.temporary, count)} of allocations` : 'counted for the heap only',
		leaked: 'leaked_blocks' in totals ? `in ${spellCountOf(totals.leaked_blocks, noun)}` : '',
		'maybe-leaked': 'only pointed into',
		failed: 'calls that returned no memory',
		live: moment,
		pinned: `free heap, ${moment}`,
	};
	return measureCards(address, selected.measure,
		MEASURES.filter(({figure, isMinor}) => !isMinor && figure in memory.totals).map(measure => {
			const total = totals[measure.figure];
			return total === undefined ?
				{measure, value: '–', exact: '', remark: 'not known for this selection'} :
				{measure, value: spellerOf(measure)(total), exact: spellCount(total),
					remark: remarks[measure.name] || ''};
		}));
}

/**
 * Says what a narrowed selection's figures mean, and which options give the same in any format.
 * @type {(selected: Selected, tasks: Tasks) => (Node | string)[]}
 */
function explainSelection({track, isRanged, first, end, peakNs, model}, tasks) {
	const {edges} = model.activity;
	const process = tasks.processes.get(track.process);
	const thread = tasks.threads.get(track.thread);
	const options = [
		...process ? [`--process ${process.pid}`] : [],
		...thread ? [`--thread ${thread.tid}`] : [],
		...track.test < 0 ? [] : [`--test '${tasks.tests[track.test].replace(/'/g, "'\\''")}'`],
	];
	const code = (/** @type {string[]} */ ...more) =>
		html('code', {class: 'code'}, [...options, ...more].join(' '));
	if (!isRanged)
		return options.length ? ['Peak is this selection\'s own (', code(), ').'] : [];
	return ['Peak is what was held at the range\'s highest moment (',
		code(`--at ${peakNs}ns`), '). Other figures are of the blocks allocated in it (',
		code(`--from ${edges[first]}ns --to ${edges[end]}ns`), ').'];
}
