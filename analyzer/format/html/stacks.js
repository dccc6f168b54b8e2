// Reads a run's frames and its tree of stacks.

const FRAME_FIELDS = 5;
const FRAME_RANK = 3;
const FRAME_INLINED = 4;
const FRAME_MARK = 8;

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf('/') + 1);
}

class Stacks {
	/** @param {StackData} data */
	constructor({nodeDistances, nodeFrames, frames, strings}) {
		/** By node. A caller comes before its callees, and is -1 for an outermost node. */
		this.callers = new Int32Array(nodeDistances).map((distance, node) => node - distance);
		this.nodeFrames = new Int32Array(nodeFrames);
		this.frames = frames;
		this.strings = strings;
		this.frameCount = frames.length / FRAME_FIELDS;
		/** In a program of the system's, all but the C and C++ libraries stands for own code. */
		this.ownRank = 1;
		for (let frame = 0; frame < this.frameCount; frame++)
			this.ownRank = Math.max(this.ownRank, this.flags(frame) & FRAME_RANK);
		/** By frame: the first frame of the same function, and of the same line of that. */
		this.functionOf = this.firstAlike(([name, file, , module]) => [name, file, module]);
		this.callOf = this.firstAlike(([name, file, line, module]) => [name, file, line, module]);
		/** Likewise for a line as the text report has it, which a header can put in two modules. */
		this.lineOf = this.firstAlike(([name, file, line, module]) =>
			[name, file, line, strings[file] ? 0 : module]);
	}

	/** @param {(row: number[]) => number[]} keyOf */
	firstAlike(keyOf) {
		/** @type {Map<string, number>} */
		const firsts = new Map();
		return new Int32Array(this.frameCount).map((_, frame) => {
			const key = keyOf(this.row(frame)).join();
			if (!firsts.has(key))
				firsts.set(key, frame);
			return Number(firsts.get(key));
		});
	}

	/** @param {number} frame */
	row(frame) {
		return this.frames.slice(frame * FRAME_FIELDS, (frame + 1) * FRAME_FIELDS);
	}

	/** @param {number} frame */
	flags(frame) {
		return this.frames[(frame + 1) * FRAME_FIELDS - 1];
	}

	/** @param {number} frame */
	isOwn(frame) {
		return (this.flags(frame) & FRAME_RANK) === this.ownRank;
	}

	/** @param {number} frame Whether it stands for frames that the page does not have. */
	isMark(frame) {
		return !!(this.flags(frame) & FRAME_MARK);
	}

	/** @param {number} index */
	frame(index) {
		const [name, file, line, module, flags] = this.row(index);
		const path = this.strings[file] || this.strings[module];
		const source = line ? `${path}:${line}` : path;
		return {
			name: this.strings[name],
			file: this.strings[file],
			line,
			source,
			place: baseName(source),
			module: this.strings[module],
			isInlined: !!(flags & FRAME_INLINED),
		};
	}

	/** @param {number} frame Returns "robot.cpp:61 label". */
	lineLabel(frame) {
		const {place, name} = this.frame(frame);
		return name.startsWith(place) ? name : `${place} ${name}`;
	}

	/** @param {number} node Returns its frames, innermost first. */
	stack(node) {
		const frames = [];
		for (; node >= 0; node = this.callers[node])
			frames.push(this.nodeFrames[node]);
		return frames;
	}

	/**
	 * The frames of each leaf's stack. One that has none of the user's keeps all that it has.
	 * @type {(leaves: number[], isOwnOnly: boolean) => Paths}
	 */
	paths(leaves, isOwnOnly) {
		const {callers, nodeFrames} = this;
		const all = new Uint8Array(this.frameCount).fill(1);
		const own = all.map((_, frame) => Number(isOwnOnly && this.isOwn(frame)));
		const kept = own.map((isOwn, frame) => Number(isOwn || this.isMark(frame)));
		const [depths, ownDepths, keptDepths] = [all, own, kept].map(set => this.countUpwards(set));
		const starts = new Int32Array(leaves.length + 1);
		leaves.forEach((node, i) =>
			starts[i + 1] = starts[i] + (ownDepths[node] ? keptDepths : depths)[node]);
		const steps = new Int32Array(starts[leaves.length]);
		leaves.forEach((leaf, i) => {
			const wanted = ownDepths[leaf] ? kept : all;
			for (let at = starts[i + 1], node = leaf; node >= 0; node = callers[node])
				if (wanted[nodeFrames[node]])
					steps[--at] = nodeFrames[node];
		});
		return {starts, steps};
	}

	/**
	 * By node: how many frames of its stack are marked.
	 * @param {Uint8Array} marks By frame.
	 */
	countUpwards(marks) {
		const {callers, nodeFrames} = this;
		const counts = new Int32Array(callers.length);
		for (let node = 0; node < counts.length; node++)
			counts[node] =
				marks[nodeFrames[node]] + (callers[node] < 0 ? 0 : counts[callers[node]]);
		return counts;
	}
}
