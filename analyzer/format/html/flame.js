// A flame graph, drawn from the top down. Its zoom and its direction are in the address.

/** Of the whole width. Narrower boxes show when the user zooms in. */
const FLAME_MIN_WIDTH = 0.003;
const FLAME_MIN_LABEL_WIDTH = 0.02;
const FLAME_MAX_BOXES = 4000;
/** Levels are drawn as the user scrolls, down to this many below the top one in view. */
const FLAME_LEVELS_AHEAD = 48;
const FLAME_LEVEL_PX = 20;
/** Above a zoomed box, all but the root and this many callers become one row. */
const FLAME_CALLERS_SHOWN = 2;
/** Rough, since measuring the page in the middle of drawing it is slow. */
const FLAME_LETTER_PX = 7.5;
const FLAME_MAX_PX = 1500;

/**
 * @typedef {object} FlameContent
 * @property {Paths} paths
 * @property {Int32Array} keys By step: the key of its box.
 * @property {ArrayLike<number>} values By path.
 * @property {string} hint
 * @property {Node[]} controls
 * @property {(key: number) => string} name
 * @property {(node: FlameNode, tree: FlameTree) => string} [place] Shown where there is room.
 * @property {(box: HTMLElement, node: FlameNode, tree: FlameTree) => void} paint
 * @property {(node: FlameNode, tree: FlameTree) => Node[]} describe
 * @property {(node: FlameNode) => Changes} [pick] What else a click on it selects.
 *
 * @typedef {{node: FlameNode, left: number, width: number}} Span
 */

class Flame {
	/** @param {Address} address */
	constructor(address) {
		this.address = address;
		/** @type {Map<EventTarget | null, FlameNode>} */
		this.nodeOfBox = new Map();
		/** @type {Map<FlameNode | null, HTMLElement>} */
		this.boxOfNode = new Map();
		this.shownZoom = '';
		this.scrolledPx = 0;
		this.panel = new Panel('flame', 'Flame graph');
		this.panel.body.className = 'flame';
		this.panel.body.onkeydown = event => this.press(event);
	}

	/** @param {FlameContent} content */
	show(content) {
		const {address, panel} = this;
		const tree = new FlameTree(content.paths, content.keys, content.values,
			!!address.get('invert'));
		const zoom = address.get('zoom');
		const target = tree.find(zoom ? zoom.split('.').map(Number) : []);
		const reset = button('Reset zoom', () => address.set({zoom: null}));
		reset.disabled = !target.parent;
		panel.controls.replaceChildren(reset,
			address.toggle('invert', 'Invert', 'Start from the functions that allocate',
				{zoom: null}), ...content.controls);
		hideTooltip();
		if (zoom !== this.shownZoom)
			panel.body.scrollTop = this.scrolledPx = 0;
		this.shownZoom = zoom;
		this.draw(content, tree, target);
		if (!target.value)
			panel.showNothing('The selection has nothing by this measure.');
		panel.body.onclick = event => this.click(content, this.nodeOfBox.get(event.target));
		attachTooltip(panel.body, box => {
			const node = this.nodeOfBox.get(box);
			return !node ? [] : [html('b', {class: 'code'},
				node.parent ? content.name(node.key) : 'all'),
			...content.describe(node, tree)];
		});
	}

	/** @type {(content: FlameContent, tree: FlameTree, target: FlameNode) => void} */
	draw(content, tree, target) {
		const {body, hint} = this.panel;
		this.nodeOfBox.clear();
		this.boxOfNode.clear();
		const above = lineage(target);
		const hidden = above.splice(1, Math.max(0, above.length - FLAME_CALLERS_SHOWN - 3));
		const levels = above.map(node => this.level(content, tree, [{node, left: 0, width: 1}]));
		const boxes = [...this.boxOfNode.values()];
		boxes.slice(0, -1).forEach(box => box.classList.add('above'));
		boxes[boxes.length - 1].tabIndex = 0;
		if (hidden.length)
			boxes[1].textContent = `… ${spellCountOf(hidden.length + 1, 'more frame')}`;
		body.replaceChildren(...levels);

		let spans = spansBelow(tree, [{node: target, left: 0, width: 1}]);
		const extend = () => {
			const depth = this.scrolledPx / FLAME_LEVEL_PX + FLAME_LEVELS_AHEAD;
			const isFull = () => this.boxOfNode.size >= FLAME_MAX_BOXES;
			for (; spans.length && body.children.length < depth && !isFull();
				spans = spansBelow(tree, spans))
				body.append(this.level(content, tree, spans));
			hint.textContent =
				content.hint + (spans.length && isFull() ? ' Zoom in to see deeper levels.' : '');
		};
		extend();
		body.onscroll = () => {
			this.scrolledPx = body.scrollTop;
			extend();
		};
	}

	/** @type {(content: FlameContent, tree: FlameTree, spans: Span[]) => HTMLElement} */
	level(content, tree, spans) {
		const room = Math.min(innerWidth, FLAME_MAX_PX) / FLAME_LETTER_PX;
		return html('div', {class: 'level'}, ...spans.map(({node, left, width}) => {
			const name = node.parent ? content.name(node.key) : 'all';
			const spare = width * room - name.length - 2;
			const place = spare > 0 && node.parent && content.place && content.place(node, tree);
			const box = html('button', {
				'class': 'clip',
				'style': `left: ${100 * left}%; width: ${100 * width}%`,
				'aria-label': name,
				'data-key': `${node.depth} ${node.key}`,
				'tabindex': -1,
			}, width < FLAME_MIN_LABEL_WIDTH ? '' : fitName(name, width * room),
			...place && place.length < spare ? [html('small', {}, place)] : []);
			content.paint(box, node, tree);
			this.nodeOfBox.set(box, node);
			this.boxOfNode.set(node, box);
			return box;
		}));
	}

	/** @type {(content: FlameContent, node: FlameNode | undefined) => void} */
	click({pick}, node) {
		if (!node)
			return;
		const zoom = lineage(node).slice(1).map(({key}) => key).join('.');
		this.address.set({zoom, ...pick ? pick(node) : {}});
		// The graph has changed its height, and a function's view may cover the rest.
		this.panel.element.scrollIntoView({block: 'start'});
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const box = /** @type {HTMLElement} */ (event.target);
		const node = this.nodeOfBox.get(box);
		if (!node)
			return;
		const level = /** @type {Element} */ (box.parentElement);
		const [up, down] = [level.previousElementSibling, level.nextElementSibling];
		const next = /** @type {HTMLElement | null | undefined} */ ({
			ArrowLeft: box.previousElementSibling,
			ArrowRight: box.nextElementSibling,
			ArrowUp: this.boxOfNode.get(node.parent) || up && up.firstElementChild,
			ArrowDown: this.boxOfNode.get((node.children || [])[0]) ||
				down && down.firstElementChild,
		}[event.key]);
		if (event.key === 'Escape' && this.address.get('zoom'))
			this.address.set({zoom: null, ...subjectChanges('line', null)});
		else if (next === undefined)
			return;
		event.preventDefault();
		if (next)
			next.focus();
	}
}

/**
 * Drops namespaces and classes from the front until the name fits, for its end tells the most.
 * @type {(name: string, letters: number) => string}
 */
function fitName(name, letters) {
	while (name.length > letters && /::[^{]/.test(name))
		name = name.slice(name.indexOf('::') + 2);
	return name;
}

/** @type {(tree: FlameTree, spans: Span[]) => Span[]} */
function spansBelow(tree, spans) {
	const below = [];
	for (const span of spans) {
		let left = span.left;
		for (const node of tree.children(span.node)) {
			const width = span.width * node.value / span.node.value;
			if (width < FLAME_MIN_WIDTH)
				break;
			below.push({node, left, width});
			left += width;
		}
	}
	return below;
}
