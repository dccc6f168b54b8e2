ustack-events(7)

# NAME

ustack-events - the LTTng events and the environment of libustack.so

# SYNOPSIS

```
lttng enable-event -u 'ustack:*'
lttng add-context -u -t vpid -t vtid -t ip
lttng start
LD_PRELOAD=libustack.so PROGRAM
```

# DESCRIPTION

libustack.so stands in front of the allocator, and emits its calls with their
stacks. While no session enables its events it only forwards each call.

There are two forms. *ustack:\** has an event for each call, with 32 frames.
*ustack_packed:\** has batches of calls, with 512 frames; it is far smaller and
faster, and must be enabled as a whole. Sessions need the contexts *vpid* and
*vtid*.

A stack is a list of return addresses, innermost first. Its *stop* says where it
ends:

*0*
	At the outermost frame.

*1*
	At the depth limit.

*2*
	In code without unwind data.

*3*
	Where unwind data led outside the stack.

*4*
	At once: no stack could be taken.

# PER-CALL EVENTS

These are named *ustack:*_NAME_. All but the last three also have _frames_,
_depth_, _truncated_ and _stop_. A release is recorded before the real call, and
an acquisition after it. _ptr_ is 0 if an allocation failed.

*malloc* (size, ptr)
	Also operator new.

*free* (ptr)
	Also sized frees and operator delete. A null pointer has no event.

*calloc* (nmemb, size, ptr)

*realloc* (in_ptr, size, ptr)
	Also reallocarray.

*memalign* (alignment, size, ptr)
	Also valloc and pvalloc.

*posix_memalign* (out_ptr, alignment, size, result)

*aligned_alloc* (alignment, size, ptr)
	Also over-aligned operator new.

*mmap* (ptr, size, prot, flags), *munmap* (ptr, size), *mremap* (in_ptr, in_size, ptr, size)
	The program's own successful calls.

*pool_alloc* (pool, size, ptr), *pool_free* (pool, ptr)
	From *ustack*(3). Freeing _ptr_ 0 releases the whole pool.

*realloc_release* (ptr)
	Comes before the *realloc* of a block.

*unsampled*
	The call after this thread's last allocation was left out of the sample.

*replay* (tid)
	The next operations were made by _tid_ before tracing was ready. 0 ends
	that.

# PACKED EVENTS

These are named *ustack_packed:*_NAME_.
*babeltrace2-filter.ustack.symbolize*(7) turns them into per-call events.
Each event of this form also has _pid_, _pid_ns_, _thread_ and _at_, which say
whose it is and when it happened.

*stacks* (version, first_id, count, data, compressed, checksum)
	Defines stacks, before the first batch that uses them.

*batch* (version, tid, sequence, count, begin, data, compressed, checksum)
	Operations of the thread _tid_.

*watermark* (time)
	Operations up to _time_ can be put in order.

# EVENTS OF BOTH FORMS

*process* (version, instance, parent_pid, forked, late, pauses, sample_bytes, name, path, collected)
	Precedes a process's other events. Only the packed form has _collected_.

*process_end* (reason, status, emitted, path)
	An exit (0), a signal (1), an exec (2), or the last one taken back (3).
	From *ustack record*, also an end of unknown kind (4), or the end of the
	recording (5).

*spawn* (child_pid, path)
	A child of vfork, posix_spawn, system or popen runs this program.

*module* (id, bias, start, end, since, until, file_bytes, file_mtime_ns, build_id, path), *module_unload* (id)
	An executable or library, before its first frame.

*thread_name* (tid, name, serial)
	Before a thread's first operation, and at each rename.

*resident* (bytes)
	Resident memory, when it has changed.

*window_begin* (name), *window_end* (name)
	Marks from *ustack*(3). The window *ustack:setup* is one-time set-up.

*test_begin* (name), *test_end* (name)
	The bounds of a test, from *ustack*(3). An end's name is empty.

*notice* (kind, lossy, message)
	Something that the provider could not do.

*probe* (args), *probe_return* (value, duration_ns)
	From *ustack record --probe*. These and the next two also have _name_,
	_tid_, _frames_ and _stop_.

*slow_call* (duration_ns, sampled_ns), *slow_sample* (time_ns, count, blocked, preempted)
	From *ustack record --slow*: a call, and the kernel stacks within it.

*lttng regenerate statedump* makes each process send *process*, *module*,
*thread_name*, *notice* and *stacks* again.

# ENVIRONMENT

These are read once, at the start, and *ustack record* sets them itself. A setuid
or setgid program ignores them. A value that cannot be read is ignored, with the
warning *bad-setting*.

*USTACK_SAMPLE*=_SIZE_
	Record one allocation per _SIZE_ bytes on average, and the frees of those.
	_SIZE_ may end in K, M or G.

*USTACK_FREE_STACKS*=1
	Take the stacks of frees in the packed form too.

*USTACK_STALL_MS*=_N_
	Once an event has blocked for _N_ milliseconds, drop events until one
	gets through again. Without it, a dead consumer daemon costs a blocking
	timeout for each event. *record* sets it except with *--no-block*.

*USTACK_FAST_CLOCK*=1
	While only one thread records, and until the first window mark, read the
	x86-64 cycle counter and interpolate the times of packed operations. Leave
	it unset if times are compared with other tracepoints, as *--within* does.
	*record* sets it except with *--event*.

*USTACK_TOKEN*=_N_
	The value of the field _token_, which LTTng's filters see in every event. With
	the filter token == _N_, a session takes only these processes.

*USTACK_CALLS*, *USTACK_TURNS*, *USTACK_RINGS*, *USTACK_DOOR*, *USTACK_KEEPER*, *USTACK_CENSUS*, *USTACK_GUEST*
	These are private to *ustack record*, and lead to its sockets, shared memory
	and files. The headers in provider/wire of the source describe them.

*LTTNG_UST_ALLOW_BLOCKING*=1
	Wait for room in a channel that has a blocking timeout, rather than lose
	events. See *lttng-ust*(3).

# SEE ALSO

*ustack*(1), *ustack*(3), *lttng-enable-event*(1), *lttng-ust*(3)

trace-format.md, in share/doc/ustack below the prefix, defines each field and
the packed encoding.
