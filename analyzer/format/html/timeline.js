// A chart of bytes over time: stacked bands, lines over them, and a mark at the peak.

const CHART = {left: 66, right: 12, top: 24, bottom: 22};

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} color
 * @property {number[]} times
 * @property {(number | null)[]} values Null where unknown.
 * @property {boolean} [isLine] Otherwise it is a band. All bands have the same times.
 * @property {boolean} [isDashed]
 * @property {boolean} [isHidden] The user changes it, in the legend.
 *
 * @typedef {object} TimelineContent
 * @property {number} durationNs
 * @property {Series[]} series
 * @property {{timeNs: number, bytes: number}} [peak]
 */

/**
 * A round step that cuts the range into about that many parts.
 * @type {(range: number, count: number, base: number) => number}
 */
function roundStep(range, count, base) {
	const rough = Math.max(1, range / count);
	const unit = base ** Math.floor(Math.log(rough) / Math.log(base));
	const steps = [1, 2, 5, 10, 20, 50, 100, 200, 500];
	return unit * (steps.find(step => step * unit >= rough) || base);
}

/** @param {Series} series */
function swatch(series) {
	return html('span',
		{class: series.isLine ? 'swatch thin' : 'swatch', style: `background: ${series.color}`});
}

class Timeline {
	/** @param {number} height */
	constructor(height) {
		this.height = height;
		this.element = html('div');
		/** @type {TimelineContent} */
		this.content = {durationNs: 1, series: []};
		this.width = 0;
		this.topBytes = 1;
		this.plot = html('div', {style: `height: ${this.height}px`});
		new ResizeObserver(() => this.draw()).observe(this.plot);
	}

	/** @param {TimelineContent} content */
	show(content) {
		this.content = content;
		const legend = content.series.map(series => {
			const entry = button('', () => {
				series.isHidden = !series.isHidden;
				entry.setAttribute('aria-pressed', String(!series.isHidden));
				this.draw();
			}, {'aria-pressed': !series.isHidden, 'title': series.label});
			entry.append(swatch(series), html('span', {class: 'clip'}, series.label));
			return entry;
		});
		this.element.replaceChildren(this.plot, html('div', {class: 'legend'}, ...legend));
		this.draw();
	}

	/** @param {number} ns */
	x(ns) {
		const room = this.width - CHART.left - CHART.right;
		return CHART.left + room * ns / (this.content.durationNs || 1);
	}

	/** @param {number} bytes */
	y(bytes) {
		const room = this.height - CHART.top - CHART.bottom;
		return CHART.top + room * (1 - bytes / this.topBytes);
	}

	/** @type {(times: number[], values: (number | null)[]) => string} */
	points(times, values) {
		return values.map((value, i) => value === null ? '' :
			`${this.x(times[i]).toFixed(1)},${this.y(value).toFixed(1)}`).join(' ');
	}

	draw() {
		const shown = this.content.series.filter(series => !series.isHidden);
		this.width = this.plot.clientWidth;
		if (!this.width)
			return;
		this.topBytes = Math.max(1, this.content.peak ? this.content.peak.bytes : 0,
			...shown.flatMap(series => series.values.map(Number)));
		const cursor = svg('line', {class: 'cursor', y1: CHART.top, y2: this.y(0)});
		const chart = svg('svg', {'width': '100%', 'height': this.height, 'role': 'img',
			'aria-label': 'Memory over time'}, ...this.axes(),
		...this.bands(shown.filter(series => !series.isLine)),
		...shown.filter(series => series.isLine).map(series => svg('polyline', {
			'class': 'trace',
			'points': this.points(series.times, series.values),
			'stroke': series.color,
			'stroke-dasharray': series.isDashed ? '5 4' : 'none',
		})), ...this.peakMark());
		attachTooltip(chart, event => {
			const x = event.clientX - chart.getBoundingClientRect().left;
			const share = (x - this.x(0)) / (this.width - CHART.right - this.x(0));
			const ns = Math.min(1, Math.max(0, share)) * this.content.durationNs;
			chart.append(fill(cursor, {x1: this.x(ns), x2: this.x(ns)}, []));
			return describeMoment(shown, ns);
		});
		chart.addEventListener('mouseleave', () => cursor.remove());
		this.plot.replaceChildren(chart);
	}

	axes() {
		const {durationNs} = this.content;
		const parts = [];
		const byteStep = roundStep(this.topBytes, this.height / 32, 1024);
		const timeStep = roundStep(durationNs, this.width / 110, 1000);
		for (let bytes = 0; bytes <= this.topBytes; bytes += byteStep) {
			const y = this.y(bytes);
			parts.push(
				svg('line', {class: 'grid', x1: this.x(0), x2: this.x(durationNs),
					y1: y, y2: y}),
				svg('text', {'x': CHART.left - 8, 'y': y + 4, 'text-anchor': 'end'},
					dropZeroes(spellSize(bytes))));
		}
		for (let ns = 0; ns <= durationNs && this.x(ns) < this.width - 24; ns += timeStep)
			parts.push(svg('text',
				{'x': this.x(ns), 'y': this.height - 5, 'text-anchor': 'middle'},
				ns ? dropZeroes(spellDuration(ns)) : '0'));
		return parts;
	}

	/**
	 * Each band is filled down to the axis, behind those below it, which leaves no seams.
	 * @param {Series[]} bands
	 */
	bands(bands) {
		/** @type {number[]} */
		let tops = [];
		return bands.map(({times, values, color}) => {
			tops = values.map((value, i) => Number(value) + (tops[i] || 0));
			const points = this.points([0, ...times, times[times.length - 1]],
				[0, ...tops, 0]);
			return svg('polygon', {points, fill: color});
		}).reverse();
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
}

/** @type {(shown: Series[], ns: number) => Node[]} */
function describeMoment(shown, ns) {
	return [html('b', {}, spellDuration(ns)), ...shown.flatMap(series => {
		const value = series.values[series.times.findIndex(time => time >= ns)];
		return value ? [tooltipRow(series.label, spellSize(value), swatch(series))] : [];
	})];
}
