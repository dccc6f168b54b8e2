// A chart over time, in steps: stacked bands, lines over them, the peak and the selected range.

const CHART = {left: 66, right: 12, top: 24, bottom: 22};

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} color
 * @property {(number | null)[]} values By step. Null where unknown.
 * @property {boolean} [isLine] Otherwise it is a band.
 * @property {boolean} [isDashed]
 * @property {boolean} [startsHidden]
 * @property {() => void} [pick] What a click on it does.
 *
 * @typedef {object} TimelineContent
 * @property {number[]} edges When each step begins, and then when the last one ends.
 * @property {Series[]} series
 * @property {boolean} isBytes
 * @property {{timeNs: number, bytes: number} | null} peak
 * @property {[number, number] | null} range In nanoseconds.
 */

/** @param {Series} series */
function swatch(series) {
	return html('span',
		{class: series.isLine ? 'swatch thin' : 'swatch', style: `background: ${series.color}`});
}

class Timeline {
	/**
	 * @param {Address} address
	 * @param {number} height
	 * @param {string} name
	 */
	constructor(address, height, name) {
		this.height = height;
		/** @type {TimelineContent} */
		this.content = {edges: [0, 1], series: [], isBytes: true, peak: null, range: null};
		/** @type {Set<string>} The labels that the user has clicked an odd number of times. */
		this.toggled = new Set();
		/** @type {Map<EventTarget | null, Series>} */
		this.seriesOfShape = new Map();
		this.width = 0;
		this.top = 1;
		this.plot = html('div', {'class': 'plot', 'style': `height: ${height}px`, 'tabindex': 0,
			'role': 'application', 'aria-label': `${name}. Arrow keys select a step, and with ` +
				'Shift a range. Escape selects the whole trace.'});
		this.legend = html('div', {class: 'legend'});
		this.element = html('div', {}, this.plot, this.legend);
		/** Before the range, the range itself, and after it. */
		this.shades = ['shade', 'range', 'shade'].map(style =>
			svg('rect', {class: style, y: CHART.top}));
		this.brush = new Brush(this, address);
		new ResizeObserver(() => this.draw()).observe(this.plot);
	}

	/** @param {TimelineContent} content */
	show(content) {
		this.content = content;
		this.legend.replaceChildren(...content.series.map(series => fill(button('', () => {
			if (!this.toggled.delete(series.label))
				this.toggled.add(series.label);
			keepingFocus(() => this.show(content));
		}), {'aria-pressed': this.isShown(series), 'title': series.label, 'data-key': series.label},
		[swatch(series), html('span', {class: 'clip'}, series.label)])));
		this.draw();
	}

	/** @param {Series} series */
	isShown(series) {
		return this.toggled.has(series.label) === !!series.startsHidden;
	}

	get durationNs() {
		return this.content.edges[this.content.edges.length - 1] || 1;
	}

	/** @param {number} ns */
	x(ns) {
		const share = Math.min(1, ns / this.durationNs);
		return CHART.left + (this.width - CHART.left - CHART.right) * share;
	}

	/** @param {number} value */
	y(value) {
		return CHART.top + (this.height - CHART.top - CHART.bottom) * (1 - value / this.top);
	}

	/** @param {(number | null)[]} values */
	points(values) {
		return values.flatMap((value, step) => value === null ? [] : [step, step + 1].map(edge =>
			`${this.x(this.content.edges[edge]).toFixed(1)},${this.y(value).toFixed(1)}`))
			.join(' ');
	}

	draw() {
		const shown = this.content.series.filter(series => this.isShown(series));
		const lines = shown.filter(series => series.isLine);
		const bands = shown.filter(series => !series.isLine);
		/** @type {number[]} */
		let tops = [];
		const stacked = bands.map(({values}) =>
			tops = values.map((value, step) => Number(value) + (tops[step] || 0)));
		this.width = this.plot.clientWidth;
		if (!this.width)
			return;
		this.top = Math.max(1, ...tops, ...lines.flatMap(series => series.values.map(Number)));
		this.seriesOfShape.clear();
		// Each band is filled down to the axis, behind those below it, which leaves no seams.
		const shapes = bands.map((series, i) => {
			const shape = svg('polygon', {fill: series.color, points: `${this.x(0)},${this.y(0)} ${
				this.points(stacked[i])} ${this.x(this.durationNs)},${this.y(0)}`});
			this.seriesOfShape.set(shape, series);
			return shape;
		}).reverse();
		const traces = lines.map(series => svg('polyline', {
			'class': 'trace',
			'points': this.points(series.values),
			'stroke': series.color,
			'stroke-dasharray': series.isDashed ? '5 4' : 'none',
		}));
		const hasAllBands = this.content.series.every(each => each.isLine || this.isShown(each));
		this.shade(this.content.range);
		this.plot.replaceChildren(svg('svg', {width: '100%', height: this.height}, ...this.axes(),
			...shapes, ...traces, ...this.shades, ...hasAllBands ? this.peakMark() : []));
	}

	/** @param {[number, number] | null} range Dims all that is outside it. */
	shade(range) {
		const [fromNs, toNs] = range || [0, this.durationNs];
		[[0, fromNs], range || [0, 0], [toNs, this.durationNs]].forEach(([left, right], i) =>
			fill(this.shades[i], {x: this.x(left), width: Math.max(0, this.x(right) - this.x(left)),
				height: this.y(0) - CHART.top}, []));
	}

	axes() {
		const units = this.content.isBytes ? SIZE_UNITS : COUNT_UNITS;
		const levels = roundTicks(this.top, this.height / 32, units).flatMap(({value, label}) => [
			svg('line', {class: 'grid', x1: this.x(0), x2: this.x(this.durationNs),
				y1: this.y(value), y2: this.y(value)}),
			svg('text', {'class': 'level', 'x': CHART.left - 8, 'y': this.y(value) + 4,
				'text-anchor': 'end'}, label),
		]);
		const times = roundTicks(this.durationNs, this.width / 110, TIME_UNITS)
			.filter(({value}) => this.x(value) < this.width - 24).map(({value, label}) =>
				svg('text', {'x': this.x(value), 'y': this.height - 5, 'text-anchor': 'middle'},
					label));
		return [...levels, ...times];
	}

	peakMark() {
		if (!this.content.peak)
			return [];
		const {timeNs, bytes} = this.content.peak;
		const [x, y] = [this.x(timeNs), this.y(bytes)];
		const anchor = x < 160 ? 'start' : x > this.width - 110 ? 'end' : 'middle';
		return [
			svg('circle', {class: 'peak', cx: x, cy: y, r: 5}),
			svg('text', {'class': 'peak', x, 'y': y - 10, 'text-anchor': anchor},
				`peak ${spellSize(bytes)} at ${spellDuration(timeNs)}`),
		];
	}

	/** @param {number} step */
	describe(step) {
		const {edges, series, isBytes} = this.content;
		return [html('b', {}, spellRange(edges[step], edges[step + 1])),
			...series.flatMap(each => {
				const value = this.isShown(each) && each.values[step];
				return !value ? [] : [tooltipRow(each.label,
					isBytes ? spellSize(value) : spellCount(value), swatch(each))];
			})];
	}
}

/** @type {(fromNs: number, toNs: number) => string} With enough digits to tell its ends apart. */
function spellRange(fromNs, toNs) {
	const [from, to] = [spellDuration(fromNs), spellDuration(toNs)];
	return from === to ? `${spellDuration(toNs - fromNs)} from ${from}` : `${from} to ${to}`;
}
