// The tree under a flame graph. A node is split only when it is drawn, so the cost follows what
// is on the screen rather than the number of stacks.

/**
 * Call paths, outermost first. Path i is the steps from starts[i] up to starts[i + 1].
 * @typedef {object} Paths
 * @property {Int32Array} starts
 * @property {Int32Array} steps Indexes into names.
 * @property {string[]} names
 *
 * @typedef {object} FlameNode
 * @property {number} name -1 at the root.
 * @property {number} depth
 * @property {number} value
 * @property {Int32Array} members The paths that pass through it.
 * @property {FlameNode | null} parent
 * @property {FlameNode[] | null} children
 */

class FlameTree {
	/**
	 * @param {Paths} paths
	 * @param {ArrayLike<number>} values By path.
	 * @param {boolean} isInverted
	 */
	constructor(paths, values, isInverted) {
		this.paths = paths;
		this.values = values;
		this.isInverted = isInverted;
		/** By name: scratch room for split(), all zeroes between calls. */
		this.counts = new Int32Array(paths.names.length);
		const members = new Int32Array(values.length).map((_, i) => i)
			.filter(i => values[i] > 0);
		this.root = this.node(-1, members, null);
	}

	/** @type {(name: number, members: Int32Array, parent: FlameNode | null) => FlameNode} */
	node(name, members, parent) {
		const depth = parent ? parent.depth + 1 : 0;
		const value = sumOver(members, this.values);
		return {name, depth, value, members, parent, children: null};
	}

	/** @type {(path: number, depth: number) => number} */
	step(path, depth) {
		const {starts, steps} = this.paths;
		if (depth >= starts[path + 1] - starts[path])
			return -1;
		return steps[this.isInverted ? starts[path + 1] - 1 - depth : starts[path] + depth];
	}

	/** @param {FlameNode} node */
	children(node) {
		if (!node.children)
			node.children = this.split(node).sort((a, b) => b.value - a.value);
		return node.children;
	}

	/**
	 * A counting sort of the node's members, in place, by their next step.
	 * @param {FlameNode} node
	 */
	split(node) {
		const {counts} = this;
		const old = node.members.slice();
		const next = old.map(path => this.step(path, node.depth));
		const names = [];
		for (const name of next)
			if (name >= 0 && !counts[name]++)
				names.push(name);
		let end = 0;
		const parts = names.map(name => {
			const part = node.members.subarray(end, end + counts[name]);
			counts[name] = end;
			end += part.length;
			return part;
		});
		for (let i = 0; i < old.length; i++)
			node.members[next[i] < 0 ? end++ : counts[next[i]]++] = old[i];
		return names.map((name, i) => {
			counts[name] = 0;
			return this.node(name, parts[i], node);
		});
	}

	/**
	 * Follows the names of a node of another tree, as far as they lead in this one.
	 * @param {FlameNode} other
	 */
	find(other) {
		let node = this.root;
		for (const {name} of lineage(other).slice(1)) {
			const child = this.children(node).find(each => each.name === name);
			if (!child)
				break;
			node = child;
		}
		return node;
	}

	/**
	 * The value of the paths that have a matching name. Each counts once.
	 * @param {boolean[]} matches By name.
	 */
	matchedValue(matches) {
		const {starts, steps} = this.paths;
		return sumOver(this.root.members.filter(path => {
			for (let at = starts[path]; at < starts[path + 1]; at++)
				if (matches[steps[at]])
					return true;
			return false;
		}), this.values);
	}
}

/** @type {(members: Int32Array, values: ArrayLike<number>) => number} */
function sumOver(members, values) {
	let sum = 0;
	for (let i = 0; i < members.length; i++)
		sum += values[members[i]];
	return sum;
}

/** @param {FlameNode} node The last of the list, which starts at the root. */
function lineage(node) {
	const nodes = [node];
	for (let above = node.parent; above; above = above.parent)
		nodes.push(above);
	return nodes.reverse();
}
