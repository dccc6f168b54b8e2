// The one tooltip, which follows the pointer or the keyboard's focus.

const TOOLTIP_GAP = 14;

/** @type {(content: Node[], x: number, y: number) => void} */
function showTooltip(content, x, y) {
	const tip = byId('tooltip');
	tip.replaceChildren(...content);
	tip.hidden = !tip.firstChild;
	tip.style.left = tip.style.top = '0';
	tip.style.left = `${besidePointer(x, tip.offsetWidth, innerWidth)}px`;
	tip.style.top = `${besidePointer(y, tip.offsetHeight, innerHeight)}px`;
}

/**
 * @param {HTMLElement} node
 * @param {(target: EventTarget | null) => Node[]} describe May return nothing.
 */
function attachTooltip(node, describe) {
	node.onmouseleave = hideTooltip;
	node.onmousemove = event => showTooltip(describe(event.target), event.clientX, event.clientY);
	node.addEventListener('focusout', hideTooltip);
	node.addEventListener('focusin', event => {
		const target = /** @type {Element} */ (event.target);
		const {left, bottom} = target.getBoundingClientRect();
		if (target.matches(':focus-visible'))
			showTooltip(describe(target), left, bottom);
	});
}

/** @type {(pointer: number, size: number, room: number) => number} */
function besidePointer(pointer, size, room) {
	const fits = pointer + size + 2 * TOOLTIP_GAP < room;
	return fits ? pointer + TOOLTIP_GAP : Math.max(0, pointer - size - TOOLTIP_GAP);
}

function hideTooltip() {
	byId('tooltip').hidden = true;
}

/** @type {(label: string, value: string, ...before: Node[]) => HTMLElement} */
function tooltipRow(label, value, ...before) {
	return html('div', {class: 'row'}, ...before, html('span', {class: 'clip'}, label),
		html('b', {}, value));
}
