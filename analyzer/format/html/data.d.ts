// What format_html.c and diff_html.c put in the page. It is private to the page, and may change.
// Long lists are flat: a row is some numbers in a row. A missing index is -1.

/** Peak, unfreed, allocations, bytes, temporary; then the unfreed blocks. */
type Figures = ArrayLike<number>;

type PageData =
	| {kind: 'report'; measure: number; report: ReportData}
	| {kind: 'diff'; measure: number; diff: DiffData};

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
}

interface ReportData extends Run {
	processes: TracedProcess[];
	threads: TracedThread[];
	/** Bucket 0 holds the value 0, and bucket i the values from 2^(i-1) to below 2^i. */
	sizes: Bucket[];
	lifetimes: Bucket[];
	/** As in the JSON report. */
	timeline: Record<string, number>[];
	/** The heap comes first. */
	memories: Memory[];
	/** Rows of: the calling node, a frame. */
	nodes: number[];
	/** Rows of: name, file, line, module, flags. All but line and flags index `strings`. */
	frames: number[];
	strings: string[];
}

interface TracedProcess {
	id: number;
	pid: number;
	name: string;
	host: string;
	ownPeakBytes: number;
	residentBytes: number;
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

interface Memory {
	name: string;
	peakNs: number;
	suppressedBytes: number;
	unfreedUncertain: boolean;
	/** Rows of: innermost node, line, blamed frame, the string that names what it called. */
	sites: number[];
	/** Rows of: site, thread, figures. */
	cells: number[];
	/** The frame of each line. */
	lines: number[];
	history: {slices: {timeNs: number; bytes: number; maxBytes: number}[]} & Record<Owner, Bands>;
}

type Owner = 'line' | 'process' | 'thread';

interface Bands {
	owners: number[];
	/** A row for each slice: what each owner held at its end. */
	bytes: number[];
}

interface DiffData {
	before: Run;
	after: Run;
	separator: string;
	paths: DiffPath[];
}

interface DiffPath {
	key: string;
	place: string;
	before: Figures;
	after: Figures;
}
