// The tree under a flame graph. A node is split only when it is drawn, so the cost follows what
// is on the screen rather than the number of stacks.

/**
 * Call paths, outermost first. Path i is the steps from starts[i] up to starts[i + 1].
 * @typedef {object} Paths
 * @property {Int32Array} starts
 * @property {Int32Array} steps
 *
 * @typedef {object} FlameNode
 * @property {number} key What its paths' steps have in common. -1 at the root.
 * @property {number} depth
 * @property {number} value
 * @property {Int32Array} members The paths that pass through it.
 * @property {FlameNode | null} parent
 * @property {FlameNode[] | null} children
 */

class FlameTree {
	/**
	 * @param {Paths} paths
	 * @param {Int32Array} keys By step. Steps with one key share a node. None is above the length.
	 * @param {ArrayLike<number>} values By path.
	 * @param {boolean} isInverted
	 */
	constructor(paths, keys, values, isInverted) {
		this.paths = paths;
		this.keys = keys;
		this.values = values;
		this.isInverted = isInverted;
		/** By key: scratch room for split(), all zeroes between calls. */
		this.counts = new Int32Array(keys.length);
		const members = new Int32Array(values.length).map((_, i) => i)
			.filter(i => values[i] > 0);
		this.root = this.node(-1, members, null);
	}

	/** @type {(key: number, members: Int32Array, parent: FlameNode | null) => FlameNode} */
	node(key, members, parent) {
		const depth = parent ? parent.depth + 1 : 0;
		const value = sumOver(members, this.values);
		return {key, depth, value, members, parent, children: null};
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
		const next = old.map(path => {
			const step = this.step(path, node.depth);
			return step < 0 ? -1 : this.keys[step];
		});
		const found = [];
		for (const key of next)
			if (key >= 0 && !counts[key]++)
				found.push(key);
		let end = 0;
		const parts = found.map(key => {
			const part = node.members.subarray(end, end + counts[key]);
			counts[key] = end;
			end += part.length;
			return part;
		});
		for (let i = 0; i < old.length; i++)
			node.members[next[i] < 0 ? end++ : counts[next[i]]++] = old[i];
		return found.map((key, i) => {
			counts[key] = 0;
			return this.node(key, parts[i], node);
		});
	}

	/** @param {number[]} keys Followed from the root, as far as they lead. */
	find(keys) {
		let node = this.root;
		for (const key of keys) {
			const child = this.children(node).find(each => each.key === key);
			if (!child)
				break;
			node = child;
		}
		return node;
	}

	/**
	 * Whether one of the steps that a node stands for is marked.
	 * @type {(node: FlameNode, marks: Uint8Array | null) => boolean}
	 */
	has(node, marks) {
		return !!marks && node.depth > 0 &&
			node.members.some(path => marks[this.step(path, node.depth - 1)]);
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
