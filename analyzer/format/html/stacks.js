// Reads a report's frames and its tree of stacks.

const FRAME_FIELDS = 5;
const FRAME_RANK = 3;
const FRAME_INLINED = 4;
const SITE_FIELDS = 4;

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf('/') + 1);
}

/** @type {(memory: Memory, site: number) => Record<'node'|'line'|'blamed'|'through', number>} */
function siteOf({sites}, site) {
	const at = site * SITE_FIELDS;
	return {node: sites[at], line: sites[at + 1], blamed: sites[at + 2], through: sites[at + 3]};
}

class Stacks {
	/** @param {ReportData} report */
	constructor({nodes, frames, strings}) {
		this.nodes = nodes;
		this.frames = frames;
		this.strings = strings;
		this.frameCount = frames.length / FRAME_FIELDS;
		/** In a program of the system's, all but the C and C++ libraries stands for own code. */
		this.ownRank = 1;
		for (let frame = 0; frame < this.frameCount; frame++)
			this.ownRank = Math.max(this.ownRank, this.rank(frame));
		/** By name: a frame that has it, and one of the user's own if there is one. */
		this.frameOfName = new Int32Array(strings.length).fill(-1);
		for (let frame = 0; frame < this.frameCount; frame++) {
			const name = frames[frame * FRAME_FIELDS];
			if (this.frameOfName[name] < 0 || this.isOwn(frame))
				this.frameOfName[name] = frame;
		}
		/** @type {Map<string, Paths>} */
		this.knownPaths = new Map();
		/** @type {string[]} By frame, filled at the first search. */
		this.searchTexts = [];
	}

	/** @param {number} frame */
	rank(frame) {
		return this.frames[frame * FRAME_FIELDS + 4] & FRAME_RANK;
	}

	/** @param {number} frame */
	isOwn(frame) {
		return this.rank(frame) === this.ownRank;
	}

	/** @param {number} index */
	frame(index) {
		const at = index * FRAME_FIELDS;
		const [name, file, line, module, flags] = this.frames.slice(at, at + FRAME_FIELDS);
		const path = this.strings[file] || this.strings[module] || '';
		const source = line ? `${path}:${line}` : path;
		return {
			name: index < 0 ? '[no stack]' : this.strings[name],
			source: index < 0 ? '' : source,
			place: index < 0 ? '' : baseName(source),
			module: this.strings[module] || '',
			isInlined: !!(flags & FRAME_INLINED),
		};
	}

	/** @param {number} node Returns its frames, innermost first. */
	stack(node) {
		const frames = [];
		for (; node >= 0; node = this.nodes[2 * node])
			frames.push(this.nodes[2 * node + 1]);
		return frames;
	}

	/**
	 * A path for each site. One that has none of the user's frames keeps all that it has.
	 * @type {(memory: Memory, isOwnOnly: boolean) => Paths}
	 */
	paths(memory, isOwnOnly) {
		const key = `${memory.name} ${isOwnOnly}`;
		const paths = this.knownPaths.get(key) || this.makePaths(memory, isOwnOnly);
		this.knownPaths.set(key, paths);
		return paths;
	}

	/** @type {(memory: Memory, isOwnOnly: boolean) => Paths} */
	makePaths({sites}, isOwnOnly) {
		const {nodes, frames} = this;
		const depths = this.countUpwards(() => true);
		const ownDepths = isOwnOnly ? this.countUpwards(frame => this.isOwn(frame)) : depths;
		const starts = new Int32Array(sites.length / SITE_FIELDS + 1);
		for (let site = 0; site < starts.length - 1; site++) {
			const node = sites[site * SITE_FIELDS];
			starts[site + 1] = starts[site] + (ownDepths[node] || depths[node]);
		}
		const steps = new Int32Array(starts[starts.length - 1]);
		for (let site = 0; site < starts.length - 1; site++) {
			let node = sites[site * SITE_FIELDS];
			const keepsAll = !isOwnOnly || !ownDepths[node];
			for (let at = starts[site + 1]; node >= 0; node = nodes[2 * node])
				if (keepsAll || this.isOwn(nodes[2 * node + 1]))
					steps[--at] = frames[nodes[2 * node + 1] * FRAME_FIELDS];
		}
		return {starts, steps, names: this.strings};
	}

	/**
	 * By node: how many frames of its stack pass the test. A node comes after its caller.
	 * @param {(frame: number) => boolean} test
	 */
	countUpwards(test) {
		const {nodes} = this;
		const counts = new Int32Array(nodes.length / 2);
		for (let node = 0; node < counts.length; node++)
			counts[node] = Number(test(nodes[2 * node + 1])) +
				(nodes[2 * node] < 0 ? 0 : counts[nodes[2 * node]]);
		return counts;
	}

	/** @param {string} query Returns, by frame, whether its name, file or module has it. */
	matchFrames(query) {
		for (let frame = this.searchTexts.length; frame < this.frameCount; frame++) {
			const {name, place, module} = this.frame(frame);
			this.searchTexts.push(`${name}\n${place}\n${baseName(module)}`.toLowerCase());
		}
		return this.searchTexts.map(text => text.includes(query));
	}

	/** @param {string} query Returns, by name, whether a frame of that name matches. */
	matchNames(query) {
		const names = this.strings.map(() => false);
		this.matchFrames(query).forEach((matches, frame) => {
			if (matches)
				names[this.frames[frame * FRAME_FIELDS]] = true;
		});
		return names;
	}
}
