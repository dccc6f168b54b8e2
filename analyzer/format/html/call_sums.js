// Sums a selection's measure around a function or a line: by caller, by callee and by source line.

/** Sums by frame, in which a stack counts once for a frame however often it recurses. */
class FrameSums {
	/** @param {Int32Array} keys By frame: the frame that it counts for. */
	constructor(keys) {
		this.keys = keys;
		/** @type {Map<number, {value: number, lastSite: number}>} */
		this.entries = new Map();
	}

	/** @type {(frame: number, site: number, value: number) => void} */
	add(frame, site, value) {
		const entry = this.entries.get(this.keys[frame]);
		if (!entry) {
			this.entries.set(this.keys[frame], {value, lastSite: site});
		} else if (entry.lastSite !== site) {
			entry.value += value;
			entry.lastSite = site;
		}
	}

	/** The largest first. */
	ranked() {
		return [...this.entries].map(([frame, {value}]) => ({frame, value}))
			.sort((a, b) => b.value - a.value);
	}
}

/**
 * @param {Selected} selected
 * @param {Subject} subject
 */
function sumCalls({values, model, isOwnOnly}, {frame, marks}) {
	const {stacks, memory} = model;
	// A library's function is in no path of own code.
	const skipsLibraries = isOwnOnly && stacks.isOwn(frame);
	const {starts, steps} = model.paths(skipsLibraries);
	const [name, file] = stacks.row(frame);
	/** By frame: whether it is in the subject's function. A picked line is shown amid that. */
	const body = marks.map((isMarked, each) => {
		const row = stacks.row(each);
		return Number(isMarked || stacks.functionOf[each] === stacks.functionOf[frame] ||
			row[0] === name && row[1] === file && marks[stacks.lineOf[each]]);
	});
	const sums = {
		total: 0,
		/** Of the stacks that end in it. */
		innermost: 0,
		callers: new FrameSums(stacks.lineOf),
		callees: new FrameSums(stacks.functionOf),
		lines: new FrameSums(stacks.lineOf),
		blamed: new FrameSums(stacks.lineOf),
		body,
		skipsLibraries,
	};
	for (let site = 0; site < values.length; site++) {
		const [value, first, last] = [values[site], starts[site], starts[site + 1] - 1];
		let isThrough = false;
		for (let at = first; value && at <= last; at++) {
			if (body[steps[at]])
				sums.lines.add(steps[at], site, value);
			if (!marks[steps[at]])
				continue;
			isThrough = true;
			if (at > first && !marks[steps[at - 1]])
				sums.callers.add(steps[at - 1], site, value);
			if (at === last)
				sums.innermost += value;
			else if (!marks[steps[at + 1]])
				sums.callees.add(steps[at + 1], site, value);
		}
		if (isThrough)
			sums.total += value;
		if (value && body[memory.sites.blamed[site]])
			sums.blamed.add(memory.sites.blamed[site], site, value);
	}
	return sums;
}
