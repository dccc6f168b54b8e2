// Blocks by powers of two, of their size or of their lifetime.

const HISTOGRAM_TICKS = 6;

/**
 * @param {string} id
 * @param {string} title
 * @param {string} hint
 * @param {Bucket[]} buckets
 * @param {(value: number) => string} spell
 */
function histogramPanel(id, title, hint, buckets, spell) {
	const used = buckets.flatMap((bucket, i) => bucket.blocks || bucket.bytes ? [i] : []);
	// Bucket 0 takes in all below the first that is used, which a clock may be too coarse for.
	const first = used[0] ? used[0] : (used[1] || 1) - 1;
	const shown = buckets.slice(first, used[used.length - 1] + 1);
	shown[0] = buckets[used[0]];
	const floor = (/** @type {number} */ i) => i || used[0] ? 2 ** (first + i - 1) : 0;

	/** @param {keyof Bucket} key */
	const draw = key => {
		panel.controls.replaceChildren(choice(title, [['blocks', 'Blocks'], ['bytes', 'Bytes']],
			key, value => keepingFocus(() => draw(/** @type {keyof Bucket} */ (value)))));
		const top = Math.max(1, ...shown.map(bucket => bucket[key]));
		const total = shown.reduce((sum, bucket) => sum + bucket[key], 0);
		const every = Math.ceil(shown.length / HISTOGRAM_TICKS);
		panel.body.replaceChildren(html('div', {class: 'histogram'}, ...shown.map((bucket, i) => {
			const height = bucket[key] ? `max(2px, ${100 * bucket[key] / top}%)` : '0';
			const column = html('div', {class: 'bucket', tabindex: 0},
				html('div', {class: 'fill', style: `height: ${height}`}),
				html('span', {class: 'tick'}, i % every ? '' : dropZeroes(spell(floor(i)))));
			attachTooltip(column, () => [
				html('b', {}, `${spell(floor(i))} to under ${spell(floor(i + 1))}`),
				tooltipRow('Blocks', spellCount(bucket.blocks)),
				tooltipRow('Bytes', spellSize(bucket.bytes)),
				tooltipRow(`Share of ${key}`, spellShare(bucket[key], total)),
			]);
			return column;
		})));
	};
	const panel = new Panel(id, title);
	panel.hint.textContent = hint;
	if (used.length)
		draw('blocks');
	else
		panel.showNothing('There are no such blocks.');
	return panel.element;
}
