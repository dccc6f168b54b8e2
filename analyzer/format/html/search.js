// The search: its box, and what a query matches.

const SEARCH_HELP = 'Part of a function, a file or a module; file.c:12 for one line; ' +
	'"name" for exactly that function';

/**
 * By frame: whether the query matches it.
 * @type {(stacks: Stacks, query: string) => Uint8Array}
 */
function matchFrames(stacks, query) {
	const exact = /^"(.+)"$/.exec(query);
	const [, text, line] = /^(.*?[^:]):(\d+)$/.exec(query) || ['', query, ''];
	const part = text.toLowerCase();
	// Folders count only where the query has one, or the project's name would match all of it.
	const pathHas = stacks.strings.map(path =>
		(part.includes('/') ? path : baseName(path)).toLowerCase().includes(part));
	const nameHas = stacks.strings.map(name =>
		exact ? name === exact[1] : name.toLowerCase().includes(part));
	return Uint8Array.from({length: stacks.frameCount}, (_, frame) => {
		const [name, file, number, module] = stacks.row(frame);
		if (line)
			return Number(number === Number(line) && (pathHas[file] || nameHas[name]));
		return Number(nameHas[name] || !exact && (pathHas[file] || pathHas[module]));
	});
}

class SearchBox {
	/** @param {Address} address */
	constructor(address) {
		const label = 'Search functions and files';
		this.address = address;
		this.input = html('input', {'id': 'search', 'type': 'search', 'placeholder': label,
			'aria-label': label, 'title': SEARCH_HELP});
		this.found = html('span', {id: 'found', class: 'muted', role: 'status'});
		this.element = html('div', {class: 'search'}, this.found, this.input);
		this.isPending = false;
		// Keys that come faster than the page can follow make one search.
		this.input.oninput = () => {
			if (this.isPending)
				return;
			this.isPending = true;
			requestAnimationFrame(() => {
				this.isPending = false;
				address.set({search: this.input.value.trim()}, 'search');
			});
		};
		addEventListener('keydown', event => {
			if (event.key !== '/' || event.target === this.input)
				return;
			event.preventDefault();
			this.input.select();
			this.input.focus();
		});
	}

	/** @param {string} result Shown while there is a query. */
	show(result) {
		const query = this.address.get('search');
		if (!this.isPending && this.input.value.trim() !== query)
			this.input.value = query;
		this.found.textContent = query && result;
	}
}
