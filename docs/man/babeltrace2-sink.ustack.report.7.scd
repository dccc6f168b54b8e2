babeltrace2-sink.ustack.report(7)

# NAME

babeltrace2-sink.ustack.report - write a heap report from a trace

# SYNOPSIS

*babeltrace2* _TRACE_ *-c sink.ustack.report* [*-p* _PARAMETERS_]

# DESCRIPTION

This Babeltrace 2 sink writes the report of *ustack report* when its input ends.
It reads both forms of *ustack-events*(7) and names frames itself, so it needs
no filter before it.

# INITIALIZATION PARAMETERS

All are optional, and mean what the options of the same names do in *ustack*(1).

*output* (string)
	The file to write. The default is standard output.

*format*, *by*, *sysroot*, *kallsyms* (string)

*top*, *slowest*, *skip*, *debuginfod-timeout* (integer)

*stacks*, *source*, *debuginfod* (boolean)

*within*, *window*, *from*, *to*, *at*, *blame* (string)

*also-thread*, *thread*, *process*, *test*, *function*, *module*, *own*,
*wrapper*, *not-own*, *not-wrapper*, *suppressions*, *debug-dir* (string, or
array of strings)

# PORTS

One input port, *in*, whose messages must be in time order.

# EXAMPLES

```
babeltrace2 trace -c sink.ustack.report \\
    -p 'format=json,output="heap.json",thread=[audio,mixer]'
```

# SEE ALSO

*ustack*(1), *babeltrace2-filter.ustack.symbolize*(7), *babeltrace2*(1)
