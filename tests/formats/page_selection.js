// Scenarios for the one selection, on the page of bazaar.c.
'use strict';

const assert = require('assert').strict;

const LINES = '#sites .entry .code';
const PEAK = '.card[data-key=peak] strong';

/** Presses Tab until the focus is on a match of the selector. */
async function tabTo(page, selector) {
	for (let tries = 0; tries < 200; tries++) {
		await page.press('Tab');
		if (await page.evaluate(wanted => document.activeElement.matches(wanted), selector))
			return;
	}
	assert.fail(`Tab never reaches ${selector}`);
}

module.exports = {
	async namesakes(page) {
		for (const [nth, module, size] of [[0, 'libstall.so', '29.3'], [1, 'bazaar', '19.5']]) {
			await page.go({invert: 1, search: 'haggle', measure: 'unfreed'});
			await page.hover(`#flame .level:nth-child(2) button:nth-child(${nth + 1})`);
			assert.match((await page.texts('#tooltip'))[0],
				new RegExp(`^haggle${module}Share.*Unfreed${size} KiB`));
		}
	},

	async spike(page) {
		await page.go({measure: 'peak'});
		assert.match((await page.texts('#timeline .legend button')).join(), /flash_sale/);
		const {x, y} = await page.hover('circle.peak');
		await page.drag({x: x - 9, y: y + 30}, {x: x + 9, y: y + 30});
		assert.match((await page.texts(LINES))[0], /flash_sale$/);
		assert.equal((await page.figures('#sites td.share'))[0], 400000);

		const selection = await page.selection();
		// A stall in the recorded run can push the spike to either end of the chart.
		await page.go({measure: 'peak',
			...Number(selection.from) ? {from: 0, to: selection.from} : {from: selection.to}});
		assert.doesNotMatch((await page.texts(LINES)).join(), /flash_sale/);
		await page.go();
		await page.load('Page.reload');
		assert.deepEqual(await page.selection(), selection);
		assert.equal((await page.texts('#range')).length, 1);
		assert.match((await page.texts(LINES))[0], /flash_sale$/);
	},

	async child(page) {
		await page.go({measure: 'peak'});
		const [share, , , , , , ownPeak] =
			await page.figures('#processes .entry:last-child td[title]');
		assert(share === 0 && ownPeak > 0);
		await page.click('#processes .entry:last-child');
		assert.deepEqual(await page.figures(PEAK), [ownPeak]);
		assert((await page.texts('.level button')).length > 5);
		await page.click('#sites .entry');
		for (const width of [900, 400]) {
			await page.resize(width);
			assert(await page.evaluate(() => {
				const name = document.querySelector('#processes .entry .code');
				const line = document.querySelector('#sites .entry .code');
				return name.clientWidth > 100 && line.clientWidth > 150 &&
					document.documentElement.scrollWidth <= innerWidth;
			}));
		}
	},

	async sorting(page) {
		await page.go({measure: 'peak'});
		await page.click('#sites .entry', 'stock_cloth');
		await page.click('#sites th button', 'Allocations');
		const headings = await page.texts('#sites .stack > b');
		const counts = headings.map(text => Number(/^Allocations: (\d+)$/.exec(text)[1]));
		assert(counts.length > 1);
		assert.deepEqual(counts, [...counts].sort((a, b) => b - a));
		assert.deepEqual(await page.texts('.card[aria-pressed=true] span:first-child'),
			['Allocations']);
	},

	async keyboard(page) {
		await tabTo(page, '#test');
		await page.press('ArrowDown');
		assert.equal((await page.selection()).test, 'Market.<i>Fair\'s</i>');
		await tabTo(page, '#timeline .plot');
		await page.press('Home', 'ArrowRight');
		const step = await page.selection();
		await page.press('Shift+End');
		assert(step.from > 0 && (await page.selection()).from === step.from);
		assert(Number((await page.selection()).to) > 20 * step.from);
		await page.go();
		assert.equal((await page.selection()).from, undefined);

		await tabTo(page, '.level button');
		await page.press('ArrowDown', 'ArrowDown', 'Enter');
		assert.equal((await page.selection()).zoom.split('.').length, 2);
		await page.press('v');
		await tabTo(page, '.callees button');
		await page.press('Enter', 'Escape');
		assert.equal((await page.selection()).function, undefined);
		await page.press('/');
		await tabTo(page, '#sites .entry');
		await page.press('ArrowDown', 'Enter');
		assert.equal((await page.texts('#code h2'))[0].replace(' ', ''),
			(await page.texts(LINES))[1]);
	},

	async nonsense(page) {
		const whole = await page.figures('.card strong');
		await page.go({measure: 'x', memory: 'x', process: 99, thread: -1, test: 'x', line: 1e9,
			from: 1e15, to: 'x', zoom: '7.x..9', bands: 'x', finding: 'constructor'});
		assert.deepEqual(await page.figures('.card strong'), whole);
	},

	async cycles(page) {
		assert.deepEqual(await page.texts('#cards + section h2'), ['In each cycle']);
		const [every, once] = await page.texts('#findings .entry .chain');
		assert.match(every, /^EVERY CYCLE: 1 a cycle · largest stack calls malloc · from main/);
		assert.match(once, /^in cycle \d+ · largest stack calls malloc · from open_gates/);
	},
};
