// Scenarios that use each view of a page as a person would.
'use strict';

const assert = require('assert').strict;

const LINES = '#sites .entry .code';

const background = (page, selector) => page.evaluate(wanted => {
	const style = getComputedStyle(document.querySelector(wanted));
	const colors = `${style.backgroundImage} ${style.backgroundColor}`;
	return colors.match(/\d+/g).slice(0, 3).map(Number);
}, selector);

const boxes = (page, selector = '.level button') => page.evaluate(wanted =>
	[...document.querySelectorAll(wanted)].map(box => box.getAttribute('aria-label')), selector);

async function flame(page) {
	await page.hover('#flame .level button', 'hang_painting');
	assert.match((await page.texts('#tooltip'))[0], /hang_painting.*Peak97.7 KiBat gallery.c:12/);
	await page.click('#flame .level button', 'hang_painting');
	assert(!(await boxes(page)).includes('guard_rooms'));
	await page.click('#code button', 'Close');
	await page.click('#flame button', 'Reset zoom');
	assert((await boxes(page)).includes('guard_rooms'));
	await page.click('#flame button', 'Invert');
	assert.deepEqual(await boxes(page, '.level:nth-child(2) button'),
		['hang_painting', 'guard_rooms', 'forge']);
	await page.click('#toolbar button', 'Temporary');
	assert.deepEqual(await boxes(page, '.level:nth-child(2) button'), ['sell_tickets']);
	await page.click('#flame button', 'Own code only');
	assert.equal((await boxes(page))[2], 'main');
	await page.click('.card', 'Peak');
}

async function sites(page) {
	assert.match((await page.texts(LINES))[0], /^gallery.c:\d+hang_painting$/);
	await page.click('#sites th button', 'Allocations');
	assert.match((await page.texts(LINES))[0], /sell_tickets/);
	await page.click('#sites th button', 'Allocations');
	assert.match((await page.texts(LINES)).pop(), /sell_tickets/);
	await page.click('#sites .entry', 'forge');
	assert.match((await page.texts('.blamed'))[0], /<!--<img src=x onerror=alert\(1\)>#.c:3/);
	assert.deepEqual(await page.texts('img'), []);
	await page.press('Escape');
}

async function tasks(page) {
	await page.click('#threads .entry', '<b>guard\\x1b[1m');
	assert.equal((await page.texts('.card strong'))[2], '7');
	assert.equal((await page.texts(LINES)).length, 1);
	await page.click('#threads .entry');
	await page.click('#processes .entry', 'gallery');
	assert.equal((await page.texts('.card strong'))[4], '4,950');
	await page.go({});
}

async function charts(page) {
	assert.match((await page.texts('text.peak'))[0], /^peak 127 KiB at /);
	assert.match((await page.texts('.legend button')).join(), /hang_painting/);
	assert((await page.texts('.legend button')).includes('Resident'));
	const bands = (await page.texts('polygon')).length;
	await page.click('.legend button', 'hang_painting');
	assert.equal((await page.texts('polygon')).length, bands - 1);
	assert.deepEqual(await page.texts('#timeline text.level'),
		['0', '5 KiB', '10 KiB', '15 KiB', '20 KiB', '25 KiB']);
	await page.click('.legend button', 'hang_painting');
	await page.hover('#sizes .bucket');
	assert.match((await page.texts('#tooltip'))[0], /^16 B to under 32 BBlocks4,950/);
	assert((await page.texts('#lifetimes .bucket')).length);
	await page.click('#toolbar button', 'Anonymous maps');
	assert.equal((await page.texts('.card strong'))[0], '1.00 MiB');
	await page.click('#toolbar button', 'Heap');
}

module.exports = {
	async report(page) {
		for (const part of [flame, sites, tasks, charts])
			await part(page);
		await page.type('#search', 'GUARD_');
		assert.deepEqual(await boxes(page, '.match'), ['guard_rooms']);
		assert.deepEqual(await page.texts('#found'), ['16.1% matches']);
		assert.equal((await page.texts(LINES)).length, 1);
		assert((await background(page, 'body'))[0] > 200);
		await page.click('#theme');
		assert((await background(page, 'body'))[0] < 50);
	},

	async search(page) {
		for (const view of [{}, {own: 1}, {lines: 1, invert: 1}]) {
			await page.go({search: 'gallery.c:12', measure: 'allocations', ...view});
			assert.deepEqual(await page.texts('#found'), ['2.0% matches']);
			assert.deepEqual(await boxes(page, '.match'), ['hang_painting']);
		}
		// Of main's calls, only the one at this line counts, and lines 47 and 48 are not line 4.
		await page.go({search: 'gallery.c:51', measure: 'allocations'});
		assert.deepEqual(await page.texts('#found'), ['0.02% matches']);
		await page.go({search: 'gallery.c:4'});
		assert.deepEqual(await page.texts('#found'), ['0% matches']);
	},

	async deep(page) {
		for (const level of [45, 60, 75, 90])
			await page.hover(`#flame .level:nth-child(${level})`);
		await page.click('#flame .level:nth-child(100) button');
		const isInView = await page.evaluate(() => {
			const child = document.querySelector('.level:nth-child(8) button');
			const {x, y} = child.getBoundingClientRect();
			return document.elementFromPoint(x + 5, y + 5) === child;
		});
		assert(isInView);
		assert.match((await page.texts('.level button'))[1], /^… 96 more frames$/);
	},

	async code(page) {
		await page.click('#flame .level button', 'descend');
		assert.deepEqual(await page.texts('.callers li'), ['8.79 KiBgallery.c:51 main']);
		assert.deepEqual(await page.texts('.callees li'), ['8.79 KiBforge']);
		assert.deepEqual(await page.texts('.source tbody tr'), ['8.79 KiB36', '8.79 KiB38']);
		assert.match((await page.texts('.source p'))[0], /--source/);
		assert(!(await page.texts('#data'))[0].includes('floors'));
		await page.click('.callers button');
		assert.deepEqual(await page.texts('#code h2'), ['gallery.c:51 main']);
		assert.deepEqual(await page.texts('#sites [aria-current=true] .code'),
			['<!--<img src=x onerror=alert(1)>#.c:3forge']);
		await page.click('#code button', 'Whole function');
		assert.equal((await page.texts('.callees li'))[0], '97.7 KiBhang_painting');
		await page.click('#code button', 'Only its stacks');
		assert.equal((await page.selection()).search, '"main"');

		await page.click('.callers button');
		await page.click('#flame button', 'Own code only');
		assert.deepEqual(await page.figures('#code .hint b'), await page.figures(
			'.card[data-key=peak] strong'));
	},

	async source(page) {
		await page.click('#sites .entry', 'hang_painting');
		assert.deepEqual(await page.texts('.source [aria-current=true] td'),
			['97.7 KiB', '97.7 KiB', '12', '    kept = malloc(1000);']);
		await page.click('#sites .entry', 'guard_rooms');
		await page.go({search: 'sell_tickets', measure: 'temporary'});
		await page.click('#flame [aria-label=main]');
		assert.match((await page.texts('.source'))[0], /"<b>guard\\x1b\[1m"/);
		assert.deepEqual(await page.texts('.source b'), []);
	},

	async diff(page) {
		const [red, , littleBlue] = await background(page, '[aria-label=hang_painting]');
		const [littleRed, , blue] = await background(page, '[aria-label=sell_tickets]');
		assert(red > littleBlue && blue > littleRed);
		await page.click('#toolbar button', 'Allocations');
		assert.deepEqual(await page.texts('#changes td:last-child'), ['−3,289', '+200']);
		await page.type('#search', 'gallery.c:12');
		assert.deepEqual(await page.texts('#found'), ['2.0% matches before, 15.2% after']);
		await page.load('Page.reload');
		assert.deepEqual(await page.texts('#changes td:last-child'), ['+200']);
	},

	async warnings(page) {
		const warnings = (await page.texts('#warnings .warning')).join();
		assert.match(warnings, /stripped/);
		assert.match(warnings, /estimates/);
	},

	async empty(page) {
		assert.match((await page.texts('#warnings'))[0], /no allocations/);
		assert.equal((await page.texts('.empty')).length, 3);
		await page.type('#search', 'main');
		assert.deepEqual(await page.texts('#found'), ['0% matches']);
	},

	async callees(page) {
		await page.go({measure: 'allocations'});
		assert.match((await page.texts('#sites .entry .chain')).join(), /alloc and more$/);
	},

	async large(page) {
		assert.match((await page.texts('.notes'))[0], /of 131,072 stacks are folded/);
		assert.deepEqual(await page.figures('.card[data-key=allocations] strong'), [131072]);
		assert.deepEqual(await page.figures('#sites td.share'), [65536 * 48, 65536 * 16]);
		await page.click('#sites button', 'By stack');
		assert.match((await page.texts('#sites .entry'))[0], /folded stack/);
		await page.click('#flame button', 'Invert');
		await page.type('#search', 'thicket.c:27');
		assert.deepEqual(await page.texts('#found'), ['at least 75.0% matches']);
		assert((await page.texts('main *')).length < 9000);
	},
};
