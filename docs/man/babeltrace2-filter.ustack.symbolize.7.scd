babeltrace2-filter.ustack.symbolize(7)

# NAME

babeltrace2-filter.ustack.symbolize - add named call stacks to a trace's events

# SYNOPSIS

*babeltrace2* _TRACE_ *-c filter.ustack.symbolize* [*-p* _PARAMETERS_]

# DESCRIPTION

This Babeltrace 2 filter adds the payload field *stack* to each event that has a
*frames* array or sequence, a *callstack_kernel* or *callstack_user* context, or
else an *ip* context. The trace needs the *vpid* context, and the module events
of *ustack-events*(7) or LTTng's state dump.

*stack* has an entry for each frame, innermost first, with inlined calls
expanded. A member that is unknown is "-".

*bin*
	The module and the return address, as libfoo.so+0x1234.

*func*
	The demangled function.

*src*
	The line of the call, as foo.c:12.

Packed batches become per-call events, in time order and in one more stream.
Every other event and field passes through unchanged.

*babeltrace2 --begin* trims before any filter runs, and so cuts off modules and
stacks. Put *filter.utils.trimmer* after this filter instead.

# INITIALIZATION PARAMETERS

All are optional.

*debug-dir*=_DIR_ (string, or array of strings)
	Search for binaries and debug files by build ID.

*sysroot*=_DIR_ (string)
	Look for the trace's paths below _DIR_.

*kallsyms*=_FILE_ (string)
	Name kernel addresses from this copy of /proc/kallsyms.

*debuginfod*=yes (boolean)
	Download missing files from the servers in *DEBUGINFOD_URLS*.

*debuginfod-timeout*=_SECONDS_ (integer)
	Give up on a download after this long. The default is 30.

*full-path*=yes (boolean)
	Write whole paths in *bin* and *src*.

# PORTS

One input port, *in*, whose messages must be in time order, and one output port,
*out*.

# EXAMPLES

Keep the names for a machine that lacks the binaries:

```
babeltrace2 trace -c filter.ustack.symbolize \\
    -c sink.ctf.fs -p 'path="named-trace"'
```

# SEE ALSO

*ustack*(1), *ustack-events*(7), *babeltrace2-sink.ustack.report*(7),
*babeltrace2*(1)
