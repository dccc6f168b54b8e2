ustack(1)

# NAME

ustack - trace heap allocations with their call stacks, through LTTng

# SYNOPSIS

*ustack record* [_OPTION_]... *--* _CMD_ [_ARG_]...++
*ustack record* [_OPTION_]... *--pid* _PID_...++
*ustack top* [_OPTION_]... *--pid* _PID_ | *--* _CMD_ [_ARG_]...++
*ustack report* [_OPTION_]... _TRACE_...++
*ustack print* [_OPTION_]... _TRACE_...++
*ustack diff* [_OPTION_]... _BEFORE_ _AFTER_++
*ustack diff* [_OPTION_]... *--at* _TIME_ *--at* _TIME_ _TRACE_...++
*ustack baseline* [_OPTION_]... _TRACE_...++
*ustack check* [_OPTION_]... _TRACE_...++
*ustack bundle* [_OPTION_]... _TRACE_...++
*ustack* *--help* | *--version*

# DESCRIPTION

*ustack* records a program's allocations with their call stacks, and shows which
source lines allocated, held the peak and never freed. The program must be
dynamically linked. It needs no rebuild, and *-g* gives it files and lines.

A _TRACE_ is a folder that *ustack record* or an LTTng session wrote. Several,
or the chunks of a rotated one, are read as one. A _SIZE_ is written 4096, 512K,
10MB, '10 MiB' or 1.5g, and every unit is a power of 1024. A _DURATION_ or _TIME_
has one of the units ns, us, ms, s, min (or m) and h.

Every command takes *-h* or *--help*. Where an option that is not repeatable is
given twice, ustack refuses, or uses the last value and warns of the other.

# COMMANDS

## record

Runs _CMD_ in an LTTng session of its own, and records it and its descendants.
It starts a session daemon if none runs, and needs no privilege.

*-o*, *--output* _DIR_
	Write the trace to this new or empty folder. The default is
	ustack-_NAME_-_DATE_-_TIME_. Nothing is ever overwritten.

*--per-call*
	Write an event for each call, with 32 frames, instead of packed batches.
	This is much slower and larger.

*--sample* _SIZE_
	Record one allocation per _SIZE_ bytes on average. Reports are then
	estimates.

*--leaks*
	Take a census of each process's pointers when it exits, or when the recording
	ends first. Reports then tell leaked blocks from reachable ones, and name what
	keeps those.

*--free-stacks*
	Record the stacks of frees too. *--per-call* always does.

*--no-block*
	Lose events when a buffer is full, rather than make the program wait.

*--keep-size* _SIZE_
	Keep copies of the binaries that are not the system's in the trace, up to
	this size in all, so that names outlast a rebuild. The default is 256M, and
	0 keeps none.

*--bundle*
	Run *ustack bundle* on the finished trace.

*--event* _PATTERN_
	Also record these LTTng tracepoints, such as 'robot:\*'. Repeat the option,
	or separate patterns with commas.

*--probe* [_FILE_:]_FUNC_
	Record each call of a function, with its arguments and stack. Up to four
	functions, on x86-64.

*--probe-return* [_FILE_:]_FUNC_
	Likewise, and record what it returns.

*--slow* [_FILE_:]_FUNC_:_DURATION_
	Record calls that take this long. With the privilege for kernel stacks,
	record where they were stuck. Repeatable.

*--pid* _PID_
	Record a running process, until Ctrl-C or its end. It needs no preload,
	but the right to *ptrace*(2) it. Repeat the option, or give a list as
	*pidof*(8) or *pgrep*(1) prints it.

*--children*
	With *--pid*, also record its present and future descendants.

*--duration* _DURATION_
	Stop recording after this long. _CMD_ still runs to its end.

*--linger* _DURATION_|*forever*
	Follow descendants this long after _CMD_ ends. The default is 3s.

*--relay* _URL_
	Stream to *lttng-relayd*(8) at net://_HOST_[:_CONTROL_PORT_[:_DATA_PORT_]].

*--buffer-size* _SIZE_
	The size of LTTng's buffer for each CPU, rounded up to a power of two.

## top

Shows which lines hold, gain and churn the most while a program runs. The keys
*h*, *g* and *c* sort, Enter shows a line's stacks, *p* pauses and *q* quits.
Quitting leaves a _PID_ running, and sends SIGTERM to _CMD_. Takes the
SYMBOL OPTIONS.

*--pid* _PID_, *--children*, *--sample* _SIZE_
	As for *record*.

*-o*, *--output* _DIR_
	Keep the trace, in this new or empty folder.

*--duration* _DURATION_
	Quit after this long. It waits up to 5 s more for the first figures.

*--batch*
	Print plain text once a second, and once more at the end. This is implied
	without a terminal.

*--by* _ORDER_
	Sort by *held* (the default), *gain* or *churn*.

*-n*, *--top* _N_
	Print _N_ lines in a batch, and the three that lead each other order. The
	default is 10, and 0 prints all.

*--thread* _NAME_, *--process* _NAME_, *--function* _FUNC_, *--module* _NAME_
	Count only these, as for *report*.

*--own* _PATH_, *--not-own* _PATH_, *--wrapper* _FUNC_, *--not-wrapper* _FUNC_, *--blame* auto|plain
	Choose the line to blame, as for *report*.

## report

Shows who allocated, who held the peak, what was never freed and what keeps
growing. Takes the OUTPUT OPTIONS, SELECTION OPTIONS and SYMBOL OPTIONS.

*--source*
	Put the source text around each frame into an HTML report.

*--at* _TIME_|*end*
	Show what was live this long after the trace's first event, and the parts
	of resident memory then.

*--slowest* _N_
	Compare the _N_ longest windows with a typical one.

## print

Lists a trace's events with their stacks. Each has its local time, thread name,
pid and tid, and starts with _HOST_: if it is not from the first host. A last
line with "..." says why a stack ends early. Takes the SYMBOL OPTIONS.

*--event* _PATTERN_
	Show only events whose name matches. \* and ? are wildcards. Repeatable.

*--pid* _PID_
	Show only this process's events. Repeatable.

*--all*
	Also show the events that describe processes and modules.

## diff

Shows which call paths allocate more or less in _AFTER_ than in _BEFORE_. A call
path is the chain of your own functions, without lines, so the two may be of
different builds. If both have a census, it also compares leaked memory. Takes
the OUTPUT OPTIONS, SELECTION OPTIONS and SYMBOL OPTIONS.

*--at* _TIME_|*end*
	Given twice, compare what one trace held at these two times, as text or JSON.

## baseline

Writes down what a good run allocates, as text to commit. Takes the
SELECTION OPTIONS and SYMBOL OPTIONS.

*-o*, *--output* _FILE_
	Write to this file instead of standard output.

## check

Fails if a run allocates more than a baseline or a limit allows, and names the
line. Where the program marks its tests, as *ustack*(3) describes, it judges each
by its own figures. Takes the SELECTION OPTIONS and SYMBOL OPTIONS.

*--baseline* _FILE_
	Compare with this file, under the options that it was made with.

*--tolerance* _PERCENT_
	Allow this much more than the baseline. The default is 5%. It never allows
	another unfreed block.

*--tolerance-allocations* _N_
	Also allow each test or path this many allocations more.

*--tolerance-bytes* _SIZE_
	Also allow each test, path or total this many bytes more, unfreed ones
	included.

*--max-peak* _SIZE_, *--max-unfreed* _SIZE_, *--max-allocations* _N_
	Fail if that total is higher. Where the trace has tests, each has this limit.

*--max-leaked* _SIZE_
	Fail if the whole run leaks more, even where it has tests. It needs a trace
	from *record --leaks*.

*--forbid* _FUNC_
	Fail if anything allocates with _FUNC_ in its stack, inlined or not.
	Repeatable.

*-f*, *--format* _FORMAT_
	*text*, *github* for GitHub Actions' annotations, or *markdown*.

*--junit* _FILE_
	Also write the results as JUnit XML.

*--markdown* _FILE_
	Also write a summary in Markdown, for a pull request.

## bundle

Copies the binaries and debug data that name a trace's frames into
_TRACE_/debug, so that it reads the same after a rebuild or on another machine.
Takes the SYMBOL OPTIONS.

# OUTPUT OPTIONS

*-f*, *--format* _FORMAT_
	*text* (the default), *json* or *html*. *report* also writes *folded*,
	*pprof* and *massif*.

*-o*, *--output* _FILE_
	Replace this file, once the whole output is written. A device, a pipe or an
	open descriptor such as /dev/stderr is written to, and never replaced.

*-n*, *--top* _N_
	Show _N_ entries of each list. 0 shows all. A text report by default shows up
	to 8, and leaves out those below 1% except among the unfreed.

*--by* _MEASURE_
	Rank only by *peak*, *unfreed*, *allocations*, *bytes*, *temporary*, *live*
	(with *--at*), *pinned*, *failed*, or with a census *leaked* or *maybe-leaked*.
	A *diff* of two traces takes the first five, and except in HTML *leaked*.

*--stacks*
	Show the three largest stacks of each entry whole, or all of them with
	*--top 0*. A star marks your own frames. *diff* shows long paths whole.

# SELECTION OPTIONS

These select allocations, and the peak is that of the selected blocks. A free
from any thread at any time still ends a selected block. Repeat an option that
takes a name to allow more; different options must all hold. Names may be globs.

A _FUNC_ has no parameters or template arguments, and may lack leading scopes.
So step, Controller::step and 'robot::\*' all match robot::Controller::step(int).

*--within* _BEGIN_,_END_
	Count only what a thread does between these two events of its own.

*--window* _NAME_
	Likewise, between the marks of *ustack*(3) with this name.

*--skip* _N_
	Leave out the first _N_ windows of the trace, as a warm-up.

*--also-thread* _NAME_
	Count this thread too while a window of its process is open.

*--thread* _NAME_|_TID_, *--process* _NAME_|_PID_
	Count only these threads or processes. Here and for *--also-thread*, a thread
	goes by the name that it has at the time.

*--test* _GLOB_
	Count only what these tests themselves allocate. See *ustack*(3).

*--function* _FUNC_, *--module* _NAME_
	Count only stacks that pass through it.

*--from* _TIME_, *--to* _TIME_
	Count only this stretch, measured from the trace's first event.

*--own* _PATH_
	Take only these folders, files or modules as your code, such as src,
	'plugins/\*.cpp' or libsqlite3. An allocation is blamed on the innermost frame
	of your code, which by default is whatever
	is not the system's, a toolchain's, an SDK's or a bundled dependency's.

*--not-own* _PATH_
	Take these folders, files or modules as other people's code. It wins over
	*--own*.

*--wrapper* _FUNC_
	Blame this function's callers in its place. Thin wrappers such as
	*xmalloc* are found without it.

*--not-wrapper* _FUNC_
	Blame this function itself, though it looks like a thin wrapper.

*--blame* auto|plain
	With *plain*, do not look for thin wrappers, SDKs, interpreters and bundled
	dependencies.

*--suppressions* _FILE_
	Accept the unfreed memory that the file's leak:_PATTERN_ lines match, in
	LeakSanitizer's syntax.

# SYMBOL OPTIONS

A file is used only if its build ID is the traced one.

*--debug-dir* _DIR_
	Search _DIR_, to any depth, for binaries and debug files. They are found by
	build ID, so their names do not matter. Repeatable.

*--sysroot* _DIR_
	Look for the trace's paths, and for /usr/lib/debug, below _DIR_.

*--kallsyms* _FILE_
	Name kernel addresses from this copy of /proc/kallsyms: plain, gzip or xz.

*--debuginfod*
	Download missing files from the servers in *DEBUGINFOD_URLS*. This needs
	libdebuginfod.

*--debuginfod-timeout* _SECONDS_
	Give up on a download after this long. The default is 30. After two have
	timed out, no more are tried.

# EXIT STATUS

*record* exits as _CMD_ did, with 128 + _N_ if signal _N_ ended it, or with:

*125*
	Bad usage or a failed set-up, so _CMD_ did not run and no trace is left. Also
	if _CMD_ exited 0, but the disk or LTTng had failed, or a function to watch
	was never loaded.

*126*
	_CMD_ cannot be run.

*127*
	_CMD_ was not found.

With *--pid*, it exits 0 or 125. The other commands exit with:

*0*
	Success, perhaps with warnings. *top* exits 0 whatever _CMD_ did.

*1*
	*check*: a check failed.

*2*
	Bad usage, or a file that cannot be read or written. *baseline*: the trace
	cannot support one. *bundle*: a module's file was missing or had changed.
	*top*: it could not record.

*3*
	*check*: no verdict, because the trace is incomplete, sampled, unnamed or
	too short, or the program crashed.

# ENVIRONMENT

*DEBUGINFOD_URLS*
	The servers for *--debuginfod*. Alone it causes no download.

*LTTNG_HOME*, *HOME*
	Where the session daemon of a user other than root lives.

*TMPDIR*
	Holds that daemon if the home cannot, and the sound parts of a damaged
	trace while it is read.

*ustack-events*(7) lists the variables that *record* sets for _CMD_.

# FILES

_TRACE_/ustack-manifest
	The command, and any problem that *record* met.

_TRACE_/debug, _TRACE_/kallsyms
	Kept and bundled files, perf maps and kernel symbols. Readers use them unasked.

# EXAMPLES

Find who holds the peak:

```
ustack record -o trace -- ./server
ustack report --by peak trace
```

Fail a build that allocates more than a good one:

```
ustack baseline -o heap.baseline good-trace
ustack check --baseline heap.baseline trace
```

# SEE ALSO

*ustack*(3), *ustack-events*(7), *babeltrace2-filter.ustack.symbolize*(7),
*babeltrace2-sink.ustack.report*(7), *lttng*(1)

The manual is installed in share/doc/ustack below the prefix. Its guides/ show
how to do a task, and its reference/ has the rules behind these options.
