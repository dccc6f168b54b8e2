// Builds elements. Strings only ever become text nodes, so no name from a trace can be markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, String(value));
	node.append(...children);
	return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function html(tag, attributes = {}, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => SVGElement} */
function svg(tag, attributes, ...children) {
	const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
	return fill(node, attributes, children);
}

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {(label: string, act: () => void, attributes?: Attributes) => HTMLButtonElement} */
function button(label, act, attributes = {}) {
	const node = html('button', {type: 'button', ...attributes}, label);
	node.onclick = act;
	return node;
}

/** @type {(label: string, hint: string, change: (on: boolean) => void) => HTMLElement} */
function toggle(label, hint, change) {
	const node = button(label, () => {
		const on = node.getAttribute('aria-pressed') !== 'true';
		node.setAttribute('aria-pressed', String(on));
		change(on);
	}, {'aria-pressed': false, 'title': hint});
	return node;
}

/** @type {(group: Element, index: number) => void} */
function pressOnly(group, index) {
	[...group.children].forEach((node, i) =>
		node.setAttribute('aria-pressed', String(i === index)));
}

/**
 * Buttons of which one is pressed.
 * @param {string} name
 * @param {string[]} labels
 * @param {(index: number) => void} change
 */
function choice(name, labels, change) {
	const group = html('div', {'class': 'choice', 'role': 'group', 'aria-label': name});
	group.append(...labels.map((label, i) => button(label, () => {
		pressOnly(group, i);
		change(i);
	})));
	pressOnly(group, 0);
	return group;
}

/** A section with a title, a line of explanation and controls. */
class Panel {
	/**
	 * @param {string} id
	 * @param {string} title
	 * @param {Node[]} controls
	 */
	constructor(id, title, ...controls) {
		this.title = html('h2', {}, title);
		this.hint = html('span', {class: 'hint'});
		this.body = html('div');
		this.element = html('section', {id},
			html('div', {class: 'bar'}, this.title, this.hint, ...controls), this.body);
	}

	/** @param {string} reason */
	showNothing(reason) {
		this.body.replaceChildren(html('p', {class: 'empty'}, reason));
	}
}

/** @param {(query: string) => void} change Gets the query in lower case. */
function searchBox(change) {
	const label = 'Search functions and files';
	const input = html('input',
		{'id': 'search', 'type': 'search', 'placeholder': label, 'aria-label': label});
	let isPending = false;
	// Keys that come faster than the page can follow make one search.
	input.oninput = () => {
		if (isPending)
			return;
		isPending = true;
		requestAnimationFrame(() => {
			isPending = false;
			change(input.value.trim().toLowerCase());
		});
	};
	return input;
}
