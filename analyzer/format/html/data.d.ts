// What format_html.c and diff_html.c put in the page. It is private to the page, and may change.
// A missing index is -1. Figures have the names that they have in the JSON report.

/** In the file it is `{packed: BASE64}`, until packed.js has unpacked it. */
type List = number[];

/** `measure` is that of `--by`, or empty. */
type PageData =
	| {kind: 'report'; measure: string; report: ReportData}
	| {kind: 'diff'; measure: string; diff: DiffData};

interface Run {
	title: string;
	durationNs: number;
	complete: boolean;
	sampleBytes: number;
	/** How many windows were counted, or -1 if the report is not of windows. */
	windows: number;
	warnings: string[];
	notes: string[];
	libraryNotes: string[];
	stacks: StackData;
}

interface StackData {
	/** By node of the tree: how far before it its caller is, and its frame. */
	nodeDistances: List;
	nodeFrames: List;
	/** Rows of: name, file, line, module, flags. All but line and flags index `strings`. */
	frames: List;
	strings: string[];
}

interface ReportData extends Run {
	processes: TracedProcess[];
	threads: TracedThread[];
	tests: string[];
	/** When `live_bytes` and `pinned_bytes` were taken, as in "at the end". */
	moment: string;
	/** Bucket 0 holds the value 0, and bucket i the values from 2^(i-1) to below 2^i. */
	sizes: Bucket[];
	lifetimes: Bucket[];
	/** As in the JSON report. */
	timeline: Record<string, number>[];
	/** The heap comes first. */
	memories: Memory[];
	findings: Finding[];
	/** Only with `--source`. */
	sources?: SourceFile[];
}

interface TracedProcess {
	id: number;
	pid: number;
	name: string;
	host: string;
	residentBytes: number;
	hasCensus: boolean;
}

interface TracedThread {
	id: number;
	process: number;
	tid: number;
	name: string;
}

interface Bucket {
	blocks: number;
	bytes: number;
}

interface SiteTable {
	/**
	 * By site: its innermost node, its blamed frame, the string that names what that called, and
	 * how many stacks are folded into it, which is 0 for a whole one.
	 */
	sites: {nodes: List; blamed: List; throughs: List; folded: List};
	/** A cell is one site on one thread, in one test or in none. */
	cells: {sites: List; threads: List; tests: List};
	/** By figure and then by cell, over the whole trace. */
	totals: Record<string, List>;
}

interface Memory extends SiteTable {
	name: string;
	suppressedBytes: number;
	unfreedUncertain: boolean;
	activity: ActivityData;
}

/** analyzer/heap/activity.h explains slices, views and tracks. */
interface ActivityData {
	/** When each slice begins, and then when the last one ends. */
	edges: number[];
	change: Sparse;
	/** By view. Each is given less that of the next wider view, within a test or without. */
	excess: Sparse[];
	/** Those figures that are known by the time of allocation. */
	figures: Record<string, Sparse>;
	/** Rows of: process, thread, test. */
	tracks: List;
	/** By track in place of cell: how long after the slice's start its high came, if it rose. */
	highs: Sparse;
}

/** Amounts by slice and cell. */
interface Sparse {
	/** By slice: how many items it has. */
	counts: List;
	/** By item: its cell, less that of the item before it in its slice. */
	steps: List;
	amounts: List;
}

interface Finding {
	kind: string;
	/** Whether the text report would lead with it. */
	isTelling: boolean;
	/** What a window is called. */
	noun?: string;
	/** When resident memory was split, what to do about it, and whether free heap is the cause. */
	moment?: string;
	advice?: string;
	isPinned?: boolean;
	rows: FindingRow[];
}

/** It is about a line, a process or a test. */
interface FindingRow extends Partial<Culprit> {
	figures: Record<string, number>;
	process?: number;
	test?: number;
	/** Whether it allocates in every window, and the windows in which it does if they are few. */
	isInEvery?: boolean;
	examples?: number[];
	/** The root that keeps its blocks, and what to say after their line, as in ", through X". */
	keeper?: string;
	way?: string;
}

/** A stack, the frame that it is blamed on, and the string that names what that called. */
interface Culprit {
	node: number;
	frame: number;
	through: number;
}

interface SourceFile {
	/** Indexes the strings. */
	file: number;
	/** Whether it was changed after its module was built. */
	isNewer: boolean;
	lines: [number, string][];
}

interface DiffData {
	before: DiffRun;
	after: DiffRun;
	separator: string;
	paths: {key: string; place: string}[];
}

interface DiffRun extends Run, SiteTable {
	pathOfSite: List;
}
