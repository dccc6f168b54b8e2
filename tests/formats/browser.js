// Drives headless Chromium through its DevTools pipe. Clicks and keys are real input events.
'use strict';

const {spawn} = require('child_process');
const {once} = require('events');
const fs = require('fs');
const os = require('os');
const path = require('path');
const {pathToFileURL} = require('url');

const FLAGS = [
	'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
	'--disable-background-networking', '--disable-component-update', '--disable-dev-shm-usage',
	'--remote-debugging-pipe', ...process.getuid() === 0 ? ['--no-sandbox'] : [],
];

const SHIFT = 8;
const KEY_CODES = {Tab: 9, Enter: 13, Escape: 27, ArrowDown: 40};

class Browser {
	constructor() {
		this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'ustack-browser-'));
		this.child = spawn(process.env.CHROMIUM || 'chromium',
			[...FLAGS, `--user-data-dir=${this.profile}`], {
				stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
				env: {...process.env, HOME: this.profile},
			});
		// Its helpers outlive it for a moment, and write to the profile. They share this pipe.
		this.child.stderr.pipe(process.stderr);
		this.exited = once(this.child, 'close');
		this.replies = [];
		/** Exceptions, blocked content, and requests for anything but the page. */
		this.problems = [];
		let pending = '';
		this.child.stdio[4].setEncoding('utf8').on('data', chunk => {
			const messages = (pending + chunk).split('\0');
			pending = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({id, result, error, method, params}) {
		if (id)
			this.replies[id - 1](error ? Promise.reject(new Error(error.message)) : result);
		else if (method === 'Page.loadEventFired' && this.loaded)
			this.loaded();
		else if (method === 'Runtime.exceptionThrown')
			this.problems.push(params.exceptionDetails.exception.description);
		else if (method === 'Log.entryAdded' && params.entry.level === 'error')
			this.problems.push(params.entry.text);
		else if (method === 'Network.requestWillBeSent' && params.type !== 'Document')
			this.problems.push(`fetched ${params.request.url}`);
	}

	send(method, params = {}) {
		return new Promise(resolve => {
			const message = {id: this.replies.push(resolve), method, params};
			message.sessionId = this.session;
			this.child.stdio[3].write(`${JSON.stringify(message)}\0`);
		});
	}

	async start() {
		const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
		const target = await this.send('Target.attachToTarget', {targetId, flatten: true});
		this.session = target.sessionId;
		for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
			await this.send(`${domain}.enable`);
	}

	async resize(width, height = 900) {
		await this.send('Emulation.setDeviceMetricsOverride',
			{width, height, deviceScaleFactor: 1, mobile: false});
		await this.settle();
	}

	async open(file, {theme = 'light', width = 1280, height = 900} = {}) {
		await this.resize(width, height);
		await this.send('Emulation.setEmulatedMedia',
			{features: [{name: 'prefers-color-scheme', value: theme}]});
		await this.load('Page.navigate', {url: pathToFileURL(file).href});
	}

	/** Sends a command that loads a page, and waits until that has drawn itself. */
	async load(method, params) {
		const loaded = new Promise(resolve => this.loaded = resolve);
		await this.send(method, params);
		await loaded;
		await this.evaluate(async () => {
			while (document.readyState !== 'complete' || document.querySelector('[aria-busy]'))
				await new Promise(requestAnimationFrame);
		});
		await this.settle();
	}

	/** Goes to a selection as a link would, or one step back without one. */
	async go(selection) {
		await this.evaluate(fragment => new Promise(done => {
			addEventListener('hashchange', done, {once: true});
			if (fragment === null)
				history.back();
			else if (location.hash === fragment)
				done();
			else
				location.hash = fragment;
		}).then(() => {}), selection ? `#&${new URLSearchParams(selection)}` : null);
	}

	async selection() {
		return Object.fromEntries(
			new URLSearchParams(await this.evaluate(() => location.hash.slice(1))));
	}

	async evaluate(action, ...values) {
		const {result, exceptionDetails} = await this.send('Runtime.evaluate', {
			expression: `(${action})(...${JSON.stringify(values)})`,
			returnByValue: true,
			awaitPromise: true,
		});
		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	settle() {
		return this.evaluate(() =>
			new Promise(done => requestAnimationFrame(() => setTimeout(done))));
	}

	texts(selector) {
		return this.evaluate(wanted =>
			[...document.querySelectorAll(wanted)].map(node => node.textContent), selector);
	}

	/** The exact figures of the matches, which their titles begin with. */
	figures(selector) {
		return this.evaluate(wanted => [...document.querySelectorAll(wanted)]
			.map(node => parseInt(node.title.replace(/,(?=\d)/g, ''))), selector);
	}

	/** Moves the pointer to the first match of the selector that has the text. */
	async hover(selector, text = '') {
		const point = await this.evaluate((wanted, part) => {
			const node = [...document.querySelectorAll(wanted)]
				.find(each => each.textContent.includes(part));
			if (!node)
				throw new Error(`no ${wanted} has "${part}"`);
			node.scrollIntoView({block: 'center'});
			const {x, y, width, height} = node.getBoundingClientRect();
			return {x: x + width / 2, y: y + height / 2};
		}, selector, text);
		await this.settle();
		await this.send('Input.dispatchMouseEvent', {type: 'mouseMoved', ...point});
		return point;
	}

	async click(selector, text) {
		const point = await this.hover(selector, text);
		await this.drag(point, point);
	}

	async drag(from, to) {
		for (const [type, point] of
			[['mousePressed', from], ['mouseMoved', to], ['mouseReleased', to]])
			await this.send('Input.dispatchMouseEvent',
				{type, button: 'left', clickCount: 1, ...point});
		await this.settle();
	}

	/** A key is named as in a KeyboardEvent, and may have "Shift+" in front. */
	async press(...names) {
		for (const name of names) {
			const key = name.replace('Shift+', '');
			const event = {key, modifiers: key === name ? 0 : SHIFT,
				windowsVirtualKeyCode: KEY_CODES[key]};
			await this.send('Input.dispatchKeyEvent',
				{type: 'keyDown', text: key === 'Enter' ? '\r' : undefined, ...event});
			await this.send('Input.dispatchKeyEvent', {type: 'keyUp', ...event});
		}
		await this.settle();
	}

	async type(selector, text) {
		await this.click(selector);
		await this.send('Input.insertText', {text});
		await this.settle();
	}

	async stop() {
		this.session = undefined;
		this.send('Browser.close');
		await this.exited;
		fs.rmSync(this.profile, {recursive: true, force: true, maxRetries: 10});
	}
}

/** Runs the steps in a browser of their own. */
exports.withBrowser = async steps => {
	const browser = new Browser();
	await browser.start();
	try {
		await steps(browser);
	} finally {
		await browser.stop();
	}
};
