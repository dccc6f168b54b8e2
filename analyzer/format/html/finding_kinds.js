// What each list of findings is called, and which columns it has.

/**
 * @typedef {object} FindingKind
 * @property {string} label
 * @property {string} hint
 * @property {'line' | 'holding' | 'process' | 'test'} noun What one row is.
 * @property {string} measure What the page opens with, if it opens on this.
 * @property {[string, string, (value: number) => string][]} columns Figure, label and spelling.
 * The first one sorts the rows. Any other is left out if it is all zeroes.
 * @property {(row: FindingRow) => string} [remark]
 */

/** @type {(row: FindingRow, noun: string) => string} */
function windowRemark({isInEvery, examples = [], figures}, noun) {
	const {min, max, windows, allocations} = figures;
	if (isInEvery)
		return `EVERY ${noun.toUpperCase()}: ${spellCount(min)}${
			max > min ? ` to ${spellCount(max)}` : ''} a ${noun}`;
	return `${allocations ? '' : 'only frees, '}in ${examples.length ?
		`${noun}${windows > 1 ? 's' : ''} ${examples.join(', ')}` : spellCountOf(windows, noun)}`;
}

/** @type {Record<string, (finding: Finding) => FindingKind>} */
const FINDING_KINDS = {
	failed: () => ({
		label: 'Failed allocations',
		hint: 'Calls that returned no memory. They are what explains a bad_alloc.',
		noun: 'line',
		measure: 'peak',
		columns: [['largest_failed_bytes', 'Largest', spellSize],
			['failed_allocations', 'Failed calls', spellCount]],
	}),
	leaks: () => ({
		label: 'Leaks',
		hint: 'Blocks that nothing points to. A leaked structure is listed at its first block.',
		noun: 'line',
		measure: 'leaked',
		columns: [['bytes', 'Leaked', spellSize], ['blocks', 'Blocks', spellCount],
			['part_bytes', 'Indirectly', spellSize]],
		remark: ({figures: {blocks, part_blocks: indirect}}) => !indirect ? '' :
			`${spellCountOf(blocks - indirect, 'block')} holding ${spellCount(indirect)} more`,
	}),
	keepers: () => ({
		label: 'Kept by',
		hint: 'Unfreed blocks that the program can still reach, by their root and their line.',
		noun: 'holding',
		measure: 'unfreed',
		columns: [['bytes', 'Kept', spellSize], ['blocks', 'Blocks', spellCount],
			['part_bytes', 'Shared', spellSize]],
	}),
	resident: ({moment, isPinned}) => ({
		label: 'Resident memory',
		hint: `Its parts ${moment}. Free heap is what the allocator holds; the rest is code, ` +
			'static data, stacks and the headers of blocks.',
		noun: 'process',
		measure: isPinned ? 'pinned' : 'peak',
		columns: [['total_bytes', 'Resident', spellSize],
			['heap_live_bytes', 'Live heap', spellSize],
			['heap_free_bytes', 'Free heap', spellSize],
			['mapped_bytes', 'Mapped', spellSize], ['other_bytes', 'The rest', spellSize]],
	}),
	windows: ({noun = ''}) => ({
		label: `In each ${noun}`,
		hint: `Lines that allocate or free inside a ${noun}.`,
		noun: 'line',
		measure: 'allocations',
		columns: [['windows', `${noun[0].toUpperCase()}${noun.slice(1)}s`, spellCount],
			['allocations', 'Allocations', spellCount], ['allocated_bytes', 'Bytes', spellSize],
			['frees', 'Frees', spellCount], ['unfreed_blocks', 'Unfreed blocks', spellCount]],
		remark: row => windowRemark(row, noun),
	}),
	tests: () => ({
		label: 'Tests',
		hint: 'Each test\'s own allocations, in its costliest run. Click one to select it.',
		noun: 'test',
		measure: 'allocations',
		columns: [['allocations', 'Allocations', spellCount],
			['allocated_bytes', 'Bytes', spellSize], ['peak_bytes', 'Own peak', spellSize],
			['unfreed_bytes', 'Unfreed', spellSize], ['runs', 'Runs', spellCount]],
	}),
	growth: () => ({
		label: 'Growth',
		hint: 'Lines that held more and more as the program ran.',
		noun: 'line',
		measure: 'peak',
		columns: [['bytes_per_second', 'A second', spellSize], ['from_bytes', 'From', spellSize],
			['to_bytes', 'To', spellSize]],
	}),
};
