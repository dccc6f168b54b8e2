// usage: node page.js
// Keeps one browser for all of html.bats. It reads a scenario's name from the FIFO `requests`,
// plays it on NAME.html, and writes "ok" or what went wrong to the FIFO `replies`. No name ends it.
'use strict';

const assert = require('assert').strict;
const fs = require('fs').promises;
const {withBrowser} = require('./browser');

const scenarios = {
	...require('./page_views'),
	...require('./page_selection'),
	...require('./page_figures'),
};

async function play(page, name) {
	page.problems = [];
	try {
		await page.open(`${name}.html`);
		await scenarios[name](page);
		assert.deepEqual(page.problems, []);
		return 'ok';
	} catch (error) {
		return [error.stack, ...page.problems].join('\n');
	}
}

withBrowser(async page => {
	for (let name; (name = (await fs.readFile('requests', 'utf8')).trim());)
		await fs.writeFile('replies', await play(page, name));
}).catch(error => {
	console.error(error);
	process.exitCode = 1;
});
