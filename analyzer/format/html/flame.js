// A flame graph, drawn from the top down, with zoom, search and inversion.

/** Of the whole width. Narrower boxes show when the user zooms in. */
const FLAME_MIN_WIDTH = 0.003;
const FLAME_MIN_LABEL_WIDTH = 0.02;
const FLAME_MAX_BOXES = 4000;
/** Rough, since measuring the page in the middle of drawing it is slow. */
const FLAME_LETTER_PX = 7.5;
const FLAME_MAX_PX = 1500;

/**
 * @typedef {object} FlameContent
 * @property {Paths} paths
 * @property {ArrayLike<number>} values
 * @property {string} hint
 * @property {(box: HTMLElement, node: FlameNode) => void} paint
 * @property {(node: FlameNode, total: number) => Node[]} describe
 * @property {(query: string) => boolean[]} match By name.
 */

class Flame {
	/** @param {Node[]} controls */
	constructor(...controls) {
		this.isInverted = false;
		this.query = '';
		/** @type {{content: FlameContent, tree: FlameTree, zoomed: FlameNode} | null} */
		this.view = null;
		/** @type {Map<EventTarget | null, FlameNode>} */
		this.boxes = new Map();
		this.found = html('span', {id: 'found', class: 'muted', role: 'status'});
		this.reset = button('Reset zoom', () => this.view && this.zoom(this.view.tree.root));
		const invert = toggle('Invert', 'Start from the functions that allocate', on => {
			this.isInverted = on;
			if (this.view)
				this.show(this.view.content);
		});
		this.panel = new Panel('flame', 'Flame graph', this.found, this.reset, invert,
			...controls);
		this.panel.body.className = 'flame';
		this.panel.body.onclick = event => {
			const node = this.boxes.get(event.target);
			if (node)
				this.zoom(node).focus();
		};
		this.panel.body.onkeydown = event => {
			if (event.key === 'Escape')
				this.reset.click();
		};
		attachTooltip(this.panel.body, event => this.describe(event.target));
	}

	/** @param {EventTarget | null} box */
	describe(box) {
		const node = this.boxes.get(box);
		if (!node || !this.view)
			return [];
		return [html('b', {class: 'code'}, this.view.content.paths.names[node.name] || 'all'),
			...this.view.content.describe(node, this.view.tree.root.value)];
	}

	/** @param {FlameContent} content */
	show(content) {
		const old = this.view;
		const tree = new FlameTree(content.paths, content.values, this.isInverted);
		const keepsZoom = old && old.tree.isInverted === this.isInverted &&
			old.content.paths === content.paths;
		this.view = {content, tree, zoomed: tree.root};
		this.zoom(keepsZoom ? tree.find(old.zoomed) : tree.root);
	}

	/**
	 * @param {FlameNode} target
	 * @returns {HTMLElement} Its box.
	 */
	zoom(target) {
		const {panel, view} = this;
		if (!view)
			return panel.body;
		view.zoomed = target;
		this.reset.disabled = !target.parent;
		this.boxes.clear();
		hideTooltip();
		const above = lineage(target).map(node => this.level(view.content,
			[{node, left: 0, width: 1}], node === target ? '' : 'above'));
		panel.body.replaceChildren(...above);
		let spans = [{node: target, left: 0, width: 1}];
		while ((spans = spansBelow(view.tree, spans)).length &&
			this.boxes.size < FLAME_MAX_BOXES)
			panel.body.append(this.level(view.content, spans, ''));
		panel.hint.textContent = view.content.hint +
			(spans.length ? ' Zoom in to see deeper levels.' : '');
		if (!target.value)
			panel.showNothing('There is nothing to show by this measure.');
		this.search(this.query);
		return /** @type {HTMLElement} */ (above[above.length - 1].firstChild);
	}

	/** @type {(content: FlameContent, spans: Span[], style: string) => HTMLElement} */
	level(content, spans, style) {
		const room = Math.min(innerWidth, FLAME_MAX_PX) / FLAME_LETTER_PX;
		return html('div', {class: 'level'}, ...spans.map(({node, left, width}) => {
			const name = content.paths.names[node.name] || 'all';
			const isWide = width >= FLAME_MIN_LABEL_WIDTH;
			const box = html('button', {
				'class': `clip ${style}`,
				'style': `left: ${100 * left}%; width: ${100 * width}%`,
				'aria-label': name,
				'tabindex': isWide ? 0 : -1,
			}, isWide ? fitName(name, width * room) : '');
			content.paint(box, node);
			this.boxes.set(box, node);
			return box;
		}));
	}

	/** @param {string} query */
	search(query) {
		this.query = query;
		if (!this.view)
			return;
		const {content, tree} = this.view;
		const matches = query ? content.match(query) : [];
		for (const [box, node] of this.boxes)
			/** @type {Element} */ (box).classList.toggle('match', !!matches[node.name]);
		this.found.textContent =
			query && `${spellShare(tree.matchedValue(matches), tree.root.value)} matches`;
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

/** @typedef {{node: FlameNode, left: number, width: number}} Span */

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
