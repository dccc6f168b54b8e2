// usage: node page.js SCENARIO FILE
// Uses a page as a person would. html.bats makes the pages.
'use strict';

const assert = require('assert').strict;
const {withBrowser} = require('./browser');

const LINES = '#sites .entry .code';

const background = (page, selector) => page.evaluate(wanted => {
	const style = getComputedStyle(document.querySelector(wanted));
	const colors = `${style.backgroundImage} ${style.backgroundColor}`;
	return colors.match(/\d+/g).slice(0, 3).map(Number);
}, selector);

async function flame(page) {
	await page.hover('#flame button', 'hang_painting');
	assert.match((await page.texts('#tooltip'))[0], /hang_painting.*Peak97.7 KiB/);
	await page.click('#flame button', 'hang_painting');
	assert(!(await page.texts('.level button')).includes('guard_rooms'));
	await page.click('#flame button', 'Reset zoom');
	assert((await page.texts('.level button')).includes('guard_rooms'));
	await page.click('#flame button', 'Invert');
	assert.deepEqual(await page.texts('.level:nth-child(2) button'),
		['hang_painting', 'guard_rooms', 'forge']);
	await page.click('#toolbar button', 'Temporary');
	assert.deepEqual(await page.texts('.level:nth-child(2) button'), ['sell_tickets']);
	await page.click('#flame button', 'Own code only');
	assert.equal((await page.texts('.level button'))[2], 'main');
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
}

async function tasks(page) {
	await page.click('#threads .entry', '<b>guard\\x1b[1m');
	assert.equal((await page.texts('.card strong'))[2], '7');
	assert.equal((await page.texts(LINES)).length, 1);
	await page.click('#only');
	await page.click('#processes .entry', 'gallery');
	assert.equal((await page.texts('.card strong'))[4], '4,950');
	await page.click('#only');
}

async function charts(page) {
	assert.match((await page.texts('text.peak'))[0], /^peak 127 KiB at /);
	assert.match((await page.texts('.legend button')).join(), /hang_painting/);
	assert((await page.texts('.legend button')).includes('Resident'));
	const bands = (await page.texts('polygon')).length;
	await page.click('.legend button', 'hang_painting');
	assert.equal((await page.texts('polygon')).length, bands - 1);
	await page.hover('#sizes .bucket');
	assert.match((await page.texts('#tooltip'))[0], /^16 B to under 32 BBlocks4,950/);
	assert((await page.texts('#lifetimes .bucket')).length);
	await page.click('#toolbar button', 'Anonymous maps');
	assert.equal((await page.texts('.card strong'))[0], '1.00 MiB');
	await page.click('#toolbar button', 'Heap');
}

const scenarios = {
	async report(page) {
		for (const part of [flame, sites, tasks, charts])
			await part(page);
		await page.type('#search', 'GUARD_');
		assert.deepEqual(await page.texts('.match'), ['guard_rooms']);
		assert.deepEqual(await page.texts('#found'), ['16.1% matches']);
		assert.equal((await page.texts(LINES)).length, 1);
		assert((await background(page, 'body'))[0] > 200);
		await page.click('#theme');
		assert((await background(page, 'body'))[0] < 50);
	},

	async diff(page) {
		const [red, , littleBlue] = await background(page, '[aria-label=hang_painting]');
		const [littleRed, , blue] = await background(page, '[aria-label=sell_tickets]');
		assert(red > littleBlue && blue > littleRed);
		await page.click('#toolbar button', 'Allocations');
		assert.deepEqual(await page.texts('#changes td:last-child'), ['−3,289', '+200']);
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

	async large(page) {
		await page.click('#sites button', 'By stack');
		assert.match((await page.texts('#sites .footer'))[0], /^15 of 131,072 stacks/);
		await page.click('#flame button', 'Invert');
		await page.type('#search', 'right');
		assert.deepEqual(await page.texts('#found'), ['>99.9% matches']);
		assert((await page.texts('main *')).length < 6000);
	},
};

withBrowser(async page => {
	await page.open(process.argv[3]);
	await scenarios[process.argv[2]](page);
}).catch(error => {
	console.error(error);
	process.exitCode = 1;
});
