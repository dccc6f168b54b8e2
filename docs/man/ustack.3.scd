ustack(3)

# NAME

ustack - mark windows and tests, report pool blocks and take stacks for ustack

# SYNOPSIS

```
#include <ustack/ustack.h>

void ustack_window_begin(const char *name);
void ustack_window_end(const char *name);

void ustack_test_begin(const char *name);
void ustack_test_end(void);
void ustack_setup_begin(void);
void ustack_setup_end(void);

void ustack_pool_alloc(const void *pool, const void *block,
                       size_t size);
void ustack_pool_free(const void *pool, const void *block);
void ustack_pool_clear(const void *pool);

void ustack_capture(struct ustack_stack *stack);

USTACK_TP_ARGS
USTACK_TP_FIELDS
ustack_tracepoint(provider, name, ...);
```

# DESCRIPTION

The header serves C and C++, and nothing needs linking. Unless ustack traces the
program, a mark or a pool call is one test of a pointer. All functions are safe
from any thread, and leave _errno_ alone.

## Windows

*ustack_window_begin*() and *ustack_window_end*() bound a window on the calling
thread, for the option *--window* of *ustack*(1). The _name_ is copied at once.
Pairs nest, and the outermost is the window.

## Tests

*ustack_test_begin*() and *ustack_test_end*() bound a test, on all threads of
the process. *ustack report* then lists the tests, and *ustack check* judges
each by its own figures. The _name_ is copied at once. Pairs nest, and the
outermost is the test.

With these frameworks, include a header in one file of the test program, after
the framework's own, and it makes the calls:

- *<ustack/gtest.h>* for GoogleTest
- *<ustack/catch2.h>* for Catch2. With v2, use the file that has *main*().
- *<ustack/doctest.h>* for doctest

No test pays for what the calling thread allocates between
*ustack_setup_begin*() and *ustack_setup_end*(). Put them around one-time set-up
that the first test to need it happens to run. The initializers of local statics
and *call_once* need no marks.

## Pools

These report the blocks of an allocator that carves up memory of its own. Such
blocks are listed apart from the heap, and are never sampled. _pool_ is any
address that stands for the pool.

Call *ustack_pool_alloc*() after taking _block_ from _pool_. Call
*ustack_pool_free*() before giving it back, while no other thread can have it.
Both ignore a null _block_. Call *ustack_pool_clear*() before giving all of a
pool's blocks back at once.

## Stacks

*ustack_capture*() fills _stack_ with the caller's stack:

```
struct ustack_stack {
    uint64_t frames[USTACK_DEPTH];  /* 32 */
    uint8_t depth;
    uint8_t stop;
};
```

_frames_ holds _depth_ return addresses, innermost first, then zeroes. _stop_ is
0 if the stack is whole; *ustack-events*(7) lists its other values. Without the
provider _depth_ is 0 and _stop_ is *USTACK_STOP_MISSING*.

## Tracepoints

To give an LTTng tracepoint of your own a stack, put *USTACK_TP_ARGS* first
among its arguments and *USTACK_TP_FIELDS* among its fields. Fire it with
*ustack_tracepoint*(), which takes the remaining arguments. The stack is taken
only while the event is enabled, and has no frames without the provider. Record
it with *ustack record --event* 'store:\*'. *ustack print* and the Babeltrace
filter name its frames.

To make the *ip* context the stack's first frame, define *LTTNG_UST_TP_IP_PARAM*
as *ustack_ip* in the tracepoint provider's header.

# EXAMPLES

```
#define LTTNG_UST_TP_IP_PARAM ustack_ip
#include <ustack/ustack.h>

LTTNG_UST_TRACEPOINT_EVENT(store, ref,
    LTTNG_UST_TP_ARGS(USTACK_TP_ARGS, int, count),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(int, count, count)
        USTACK_TP_FIELDS))

ustack_tracepoint(store, ref, count);
```

# SEE ALSO

*ustack*(1), *ustack-events*(7), *lttng-ust*(3)
