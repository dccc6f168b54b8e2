// Compares pages with their traces' JSON reports. For `market` it generates seeded selections.
'use strict';

const assert = require('assert').strict;
const {execFileSync} = require('child_process');
const {basename} = require('path');

const SELECTIONS = 16;
/** In the order of the page's columns. */
const MEASURES = {peak: 'peak_bytes', unfreed: 'unfreed_bytes', blocks: 'unfreed_blocks',
	allocations: 'allocations', bytes: 'allocated_bytes', temporary: 'temporary'};
const SEARCHES = {
	'STOCK_': frame => /stock_/.test(frame.function),
	'"trade"': frame => frame.function === 'trade',
	'libstall': frame => /libstall/.test(frame.module),
	'bazaar.c:45': frame => /bazaar.c$/.test(frame.file) && frame.line === 45,
};

const report = (options, trace = 'market') => JSON.parse(execFileSync('ustack',
	['report', '--format', 'json', ...options.map(String), trace]));
const sum = (sites, figure) => sites.reduce((total, site) => total + site[figure], 0);

let seed = Number(process.env.SEED || 1);
const random = below => (seed = seed * 48271 % 2147483647) % below;
const oneOf = list => list[random(list.length)];

/** Returns a selection for the URL, and the options that mean the same, its range aside. */
async function generate(page, whole) {
	const selection = {measure: oneOf(Object.keys(MEASURES))};
	const options = [];
	const kind = oneOf(['', 'process', 'thread']);
	if (kind) {
		const [id, label] = oneOf(await page.evaluate(name => [...document.getElementById(name)]
			.slice(1).map(option => [option.value, option.text]), kind));
		selection[kind] = id;
		options.push(`--${kind}`, /\((\d+)\)$/.exec(label)[1]);
	}
	if (!random(3))
		options.push('--test', selection.test = oneOf(whole.tests).name);
	if (random(3)) {
		const busy = whole.timeline.filter((point, i, all) =>
			i && point.heap_bytes !== all[i - 1].heap_bytes);
		const ends = [oneOf(busy).time_ns, oneOf(busy).time_ns];
		selection.from = Math.min(...ends) - 1000;
		selection.to = Math.max(...ends);
	}
	if (!random(3))
		selection.search = oneOf(Object.keys(SEARCHES));
	return {selection, options};
}

/** The sites that match, each with its frames and its line's place. */
function sitesOf({sites, frames}, search) {
	return sites.map(site => {
		const stack = site.stack.map(frame => frames[frame]);
		const {file, line, module} = frames[site.blamed];
		return {...site, stack, place: line ? `${basename(file)}:${line}` : basename(module)};
	}).filter(site => !search || site.stack.some(SEARCHES[search]));
}

/** Returns the selection's sites by figure. The page snaps a range to its steps, and says how. */
async function expect(page, {selection, options}) {
	const said = (await page.texts('#explanation code')).join(' ');
	const [, at, from, to] = /--at (\S+).*--from (\S+) --to (\S+)/.exec(said) || [];
	if (at)
		assert(parseInt(from) <= selection.from && parseInt(at) >= parseInt(from) - 1 &&
			parseInt(at) < parseInt(to));
	const sites = sitesOf(report([...options, ...at ? ['--from', from, '--to', to] : []]),
		selection.search);
	const held = !at ? sites : sitesOf(report([...options, '--at', at]), selection.search)
		.map(site => ({...site, peak_bytes: site.live_bytes}));
	return figure => figure === 'peak_bytes' ? held : sites;
}

async function compare(page, measure, sitesFor) {
	const figures = Object.values(MEASURES);
	const sums = test => figures.map(figure => sum(sitesFor(figure).filter(test), figure));
	const totals = sums(() => true);
	for (const [name, figure] of Object.entries(MEASURES).filter(([each]) => each !== 'blocks'))
		assert.deepEqual(await page.figures(`.card[data-key=${name}] strong`),
			[totals[figures.indexOf(figure)]], name);

	// Two modules have the line of haggle(), and the table has it once.
	const places = await page.texts('#sites .entry .place');
	assert.deepEqual(await page.figures('#sites .entry td[title]'),
		places.flatMap(place => sums(site => site.place === place)));
	const processes = await page.figures('#processes .entry td:nth-child(5)');
	assert.equal(processes.reduce((a, b) => a + b, 0), totals[figures.indexOf('allocations')]);

	const figure = MEASURES[measure];
	const through = name => sum(
		sitesFor(figure).filter(({stack}) => stack.some(each => each.function === name)), figure);
	const width = await page.evaluate(() => [...document.querySelectorAll('[aria-label=trade]')]
		.reduce((total, box) => total + parseFloat(box.style.width), 0));
	assert(Math.abs(width - 100 * through('trade') / (sum(sitesFor(figure), figure) || 1)) < 1);
	if (!await page.evaluate(() => {
		const box = document.querySelector('[aria-label=stock_cloth]');
		return box && !box.click();
	}))
		return;
	assert.deepEqual(await page.figures('#code .hint b'), [through('stock_cloth')]);
}

module.exports = {
	async census(page) {
		const {summary, peak_ns: peakNs, processes: [{resident}]} = report([], 'spilt');
		const rows = '#findings .entry td[title]';
		assert.deepEqual(await page.texts('#cards + section h2'), ['Failed allocations']);
		assert.deepEqual(await page.texts(rows), ['4096 PiB', '1']);
		assert.deepEqual(await page.figures('.card[data-key=failed] strong'), [1]);

		await page.click('#findings button', 'Leaks');
		assert.deepEqual(await page.figures(rows), [3000, 3, 2000]);
		assert.match((await page.texts('#findings .entry'))[0], /spill1 block holding 2 more/);
		await page.click('#findings button', 'Kept by');
		assert.match((await page.texts('#findings .entry'))[0],
			/^reserve \(cellar.c:12\)keeps blocks from cellar.c:39 main4.88 KiB/);
		await page.go({finding: 'resident'});
		assert.deepEqual(await page.figures(rows), Object.values(resident).filter(Boolean));

		for (const range of [{}, {from: 0, to: peakNs + 1}]) {
			await page.go({measure: 'leaked', ...range});
			assert.deepEqual(await page.figures('.card[data-key=leaked] strong'),
				[summary.leaked_bytes]);
			assert.deepEqual(await page.texts('#timeline .legend button'), ['cellar.c:18 spill']);
		}
	},

	async figures(page) {
		const whole = report([]);
		await page.go({finding: 'tests'});
		assert.deepEqual(await page.figures('#findings .entry td:nth-child(4)'),
			whole.tests.sort((a, b) => b.summary.allocations - a.summary.allocations)
				.map(test => test.summary.peak_bytes));
		for (let i = 0; i < SELECTIONS; i++) {
			const generated = await generate(page, whole);
			await page.go(generated.selection);
			try {
				await compare(page, generated.selection.measure, await expect(page, generated));
			} catch (error) {
				error.stack += `\nin the selection ${JSON.stringify(generated)}`;
				throw error;
			}
		}
	},
};
