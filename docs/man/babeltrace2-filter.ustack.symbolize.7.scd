babeltrace2-filter.ustack.symbolize(7)

# NAME

babeltrace2-filter.ustack.symbolize - add named call stacks to a trace's events

# SYNOPSIS

*babeltrace2* _TRACE_ *-c filter.ustack.symbolize* [*-p* _PARAMETERS_]

# DESCRIPTION

This Babeltrace 2 filter adds the payload field *stack* to each event that has
one of the following. The trace needs the *vpid* context, and the module events
of *ustack-events*(7) or LTTng's state dump.

- A *frames* array or sequence of return addresses, with or without *depth*,
  *truncated* and *stop*.
- The contexts *callstack_kernel* or *callstack_user*. Kernel frames come first.
- Otherwise an *ip* context, which gives one frame, except in events that only
  describe processes and modules.

*stack* has an entry for each frame, innermost first, with inlined calls
expanded. A member that is unknown is "-". If a stack from the kernel's tracer
ends early, all members of its last entry are "...".

*bin*
	The module, and the return address as its file numbers it: libfoo.so+0x1234,
	or in the kernel [dm_thin_pool]@0xffffffffc04de855.

*func*
	The demangled function, or in the kernel do_waker+0x5 [dm_thin_pool].

*src*
	The line of the call, such as foo.c:12.

Packed batches become per-call events, in time order and in one more stream,
*ustack-expanded*. Their *stack* has the full depth, and their *frames* the first
32. The events *batch*, *stacks* and *watermark* are dropped.

The collector of *ustack record* emits its events late and from its own process.
The filter moves those to *ustack-expanded* too, with the time, *vpid* and *vtid*
that they are about. If the trace is incomplete, that stream ends with a
*ustack:notice* for each reason, so that a saved copy is incomplete too.

Every other event and field passes through unchanged, and so does an event that
already has a field called *stack*.

*babeltrace2 --begin* trims before any filter runs, and so cuts off modules and
stacks. Put *-c filter.utils.trimmer -p 'begin="12:00:05"'* after this filter
instead.

# INITIALIZATION PARAMETERS

All are optional. All but the last mean what the options of the same names do in
*ustack*(1).

*debug-dir* (string, or array of strings)

*sysroot*, *kallsyms* (string)

*debuginfod* (boolean), *debuginfod-timeout* (integer)

*full-path*=yes (boolean)
	Write whole paths in *bin* and *src*.

# PORTS

One input port, *in*, whose messages must be in time order, and one output port,
*out*.

# SAVING THE NAMES

```
babeltrace2 trace -c filter.ustack.symbolize -p full-path=yes \\
    -c sink.ctf.fs -p 'path="named-trace"'
```

*ustack*(1) reads such a trace with the same totals, and takes the saved names for
each module whose debug data it cannot find. Its stacks are then 32 frames deep,
and kernel events still need their symbols. Without *full-path*, only a function's
name can tell your code from that of a system header.

Babeltrace 2.0 writes CTF 1.8, and Babeltrace 2.1 writes CTF 2. If the input is
CTF 1.8, the sink's parameter ctf-version="1" makes 2.1 write a trace that 2.0 can
read. Babeltrace 2.1.1 writes unreadable CTF 2 when two channels share a clock.
So there the filter gives *ustack-expanded*, and every channel but the first, a
nameless copy of the clock.

# SEE ALSO

*ustack*(1), *ustack-events*(7), *babeltrace2-sink.ustack.report*(7),
*babeltrace2*(1)
