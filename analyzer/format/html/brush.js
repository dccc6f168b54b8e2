// Selects a range of a timeline's steps, with the pointer or the keys.

/** A pointer that moves less than this has clicked. */
const BRUSH_MIN_PX = 4;

class Brush {
	/**
	 * @param {Timeline} timeline
	 * @param {Address} address
	 */
	constructor(timeline, address) {
		const {plot} = timeline;
		this.timeline = timeline;
		this.address = address;
		/** @type {{x: number, target: EventTarget | null} | null} Where a drag began. */
		this.start = null;
		/** Whether Shift and an arrow move the range's first step, rather than its last. */
		this.movesFirst = false;
		plot.onpointerdown = event => {
			if (event.button)
				return;
			this.start = {x: event.clientX, target: event.target};
			plot.setPointerCapture(event.pointerId);
		};
		plot.onpointermove = event => {
			const step = this.stepAt(event.clientX);
			if (this.start && this.isDrag(event))
				timeline.shade(this.rangeOf(this.stepAt(this.start.x), step));
			showTooltip(timeline.describe(step), event.clientX, event.clientY);
		};
		plot.onpointerup = event => this.release(event);
		plot.onpointercancel = () => {
			this.start = null;
			timeline.shade(timeline.content.range);
		};
		plot.onpointerleave = plot.onblur = hideTooltip;
		plot.onkeydown = event => this.press(event);
	}

	/** @param {PointerEvent} event */
	isDrag(event) {
		return !!this.start && Math.abs(event.clientX - this.start.x) >= BRUSH_MIN_PX;
	}

	/** @param {(edge: number) => boolean} isPassed Returns the step of the last edge that is. */
	stepPast(isPassed) {
		return this.timeline.content.edges.slice(1, -1).filter(isPassed).length;
	}

	/** @param {number} clientX */
	stepAt(clientX) {
		const x = clientX - this.timeline.plot.getBoundingClientRect().left;
		return this.stepPast(edge => this.timeline.x(edge) <= x);
	}

	/** @type {(one: number, other: number) => [number, number]} */
	rangeOf(one, other) {
		const {edges} = this.timeline.content;
		return [edges[Math.min(one, other)], edges[Math.max(one, other) + 1]];
	}

	/** @param {PointerEvent} event */
	release(event) {
		const {start, timeline, address} = this;
		const isDrag = this.isDrag(event);
		this.start = null;
		if (!start)
			return;
		const series = timeline.seriesOfShape.get(start.target);
		const [from, to] = this.rangeOf(this.stepAt(start.x), this.stepAt(event.clientX));
		timeline.shade(timeline.content.range);
		if (isDrag)
			address.set({from, to});
		else if (series && series.pick)
			series.pick();
		else if (timeline.content.range)
			address.set({from: null, to: null});
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const {edges, range, peak} = this.timeline.content;
		const count = edges.length - 1;
		const move = {ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -count,
			End: count}[event.key];
		if (event.key === 'Escape' && range) {
			event.preventDefault();
			this.address.set({from: null, to: null});
		}
		if (!move || event.altKey)
			return;
		event.preventDefault();
		// The first key starts from the peak.
		const [fromNs, toNs] = range || (peak ? [peak.timeNs, peak.timeNs + 1] : [0, 1]);
		const ends = [this.stepPast(edge => edge <= fromNs), this.stepPast(edge => edge < toNs)];
		const [anchor, moving] = this.movesFirst ? ends.reverse() : ends;
		const isStart = !range && Math.abs(move) === 1 && !event.shiftKey;
		const step = Math.max(0, Math.min(count - 1, moving + (isStart ? 0 : move)));
		const [from, to] = this.rangeOf(event.shiftKey ? anchor : step, step);
		this.movesFirst = event.shiftKey && step < anchor;
		this.address.set({from, to}, 'range');
		const {left, top} = this.timeline.plot.getBoundingClientRect();
		showTooltip(this.timeline.describe(step), left + this.timeline.x(edges[step + 1]), top);
	}
}
