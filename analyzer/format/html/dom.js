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
	const node = html('button', {'type': 'button', 'data-key': label, ...attributes}, label);
	node.onclick = act;
	return node;
}

/**
 * Buttons of which one is pressed.
 * @param {string} name
 * @param {[string, string][]} options Each value with its label.
 * @param {string} current
 * @param {(value: string) => void} change
 */
function choice(name, options, current, change) {
	return html('div', {'class': 'choice', 'role': 'group', 'aria-label': name},
		...options.map(([value, label]) =>
			button(label, () => change(value), {'aria-pressed': value === current})));
}

/**
 * Drawing replaces elements. The keyboard's focus goes to the new one with the same `data-key`.
 * @param {() => void} draw
 */
function keepingFocus(draw) {
	const old = /** @type {HTMLElement} */ (document.activeElement || document.body);
	const part = old.closest('[id]');
	draw();
	if (old.isConnected || !part)
		return;
	const keyed = /** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll('[data-key]'));
	const heir = [...keyed].find(node => node.dataset.key === old.dataset.key);
	if (heir) {
		heir.focus({preventScroll: true});
	} else {
		part.setAttribute('tabindex', '-1');
		/** @type {HTMLElement} */ (part).focus({preventScroll: true});
	}
}

/** A section with a title, a line of explanation and controls. */
class Panel {
	/**
	 * @param {string} id
	 * @param {string} title
	 */
	constructor(id, title) {
		this.title = html('h2', {}, title);
		this.hint = html('span', {class: 'hint'});
		this.controls = html('div', {class: 'controls'});
		this.body = html('div');
		this.element = html('section', {id},
			html('div', {class: 'bar'}, this.title, this.hint, this.controls), this.body);
	}

	/** @param {string} reason */
	showNothing(reason) {
		this.body.replaceChildren(html('p', {class: 'empty'}, reason));
	}
}
