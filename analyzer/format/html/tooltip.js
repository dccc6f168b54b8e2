// The one tooltip, which follows the pointer.

const TOOLTIP_GAP = 14;

/**
 * @param {HTMLElement | SVGElement} node
 * @param {(event: MouseEvent) => Node[]} describe Returns nothing where there is nothing to say.
 */
function attachTooltip(node, describe) {
	const tip = byId('tooltip');
	node.onmouseleave = hideTooltip;
	node.onmousemove = event => {
		tip.replaceChildren(...describe(event));
		tip.hidden = !tip.firstChild;
		tip.style.left = tip.style.top = '0';
		tip.style.left = `${besidePointer(event.clientX, tip.offsetWidth, innerWidth)}px`;
		tip.style.top = `${besidePointer(event.clientY, tip.offsetHeight, innerHeight)}px`;
	};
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
