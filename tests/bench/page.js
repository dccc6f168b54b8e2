// usage: node page.js FILE
// Prints the seconds until an HTML report is drawn, and the most that a change of selection takes.
'use strict';

const {withBrowser} = require('../formats/browser');

const SELECTIONS = [{measure: 'allocations'}, {search: 'right'}, {invert: 1}, {from: 1e8}];

async function seconds(action) {
	const begin = process.hrtime.bigint();
	await action();
	return Number(process.hrtime.bigint() - begin) / 1e9;
}

withBrowser(async page => {
	const opening = await seconds(() => page.open(process.argv[2]));
	let slowest = 0;
	for (const selection of SELECTIONS)
		slowest = Math.max(slowest,
			await seconds(() => page.go(selection).then(() => page.settle())));
	console.log(`${opening}, ${slowest}`);
}).catch(error => {
	console.error(error);
	process.exitCode = 1;
});
