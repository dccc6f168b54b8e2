/*
 * What a program can tell ustack: where its cycles and tests begin and end, what its pool allocator
 * hands out, and which of its own LTTng tracepoints should carry a call stack.
 *
 * Nothing needs linking. Unless libustack.so is loaded, each call is one test of a pointer. All
 * are safe from any thread, and leave errno alone. See ustack(3).
 */
#ifndef USTACK_USTACK_H
#define USTACK_USTACK_H

#include <stddef.h>
#include <stdint.h>

#if !defined(__PIC__)
#include <dlfcn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define USTACK_DEPTH 32
/* The `stop` of a stack that could not be taken. */
#define USTACK_STOP_MISSING 4

struct ustack_stack {
	/* Return addresses, innermost first, then zeroes. */
	uint64_t frames[USTACK_DEPTH];
	uint8_t depth;
	/* 0 if the stack is whole; otherwise why it is not, as in ustack's own events. */
	uint8_t stop;
};

/* The provider's one entry point, and its requests. Use the functions below instead. */
enum ustack_request {
	USTACK_REQUEST_WINDOW_BEGIN,
	USTACK_REQUEST_WINDOW_END,
	USTACK_REQUEST_POOL_ALLOC,
	USTACK_REQUEST_POOL_FREE,
	USTACK_REQUEST_CAPTURE,
	USTACK_REQUEST_TEST_BEGIN,
	USTACK_REQUEST_TEST_END
};

void ustack_request_v1(enum ustack_request request, const void *subject, const void *block,
		       size_t size) __attribute__((weak, visibility("default")));

#define USTACK_INLINE_ static __inline__ __attribute__((always_inline, artificial, unused))

#if defined(__PIC__)
#define ustack_entry_ ustack_request_v1
#else
/* Without position-independent code the linker would settle a weak reference as null. */
static __typeof__(ustack_request_v1) *ustack_entry_;

__attribute__((constructor(101))) static void ustack_find_entry_(void)
{
	*(void **)&ustack_entry_ = dlsym(NULL, "ustack_request_v1");
	if (!ustack_entry_ && dlerror())
		dlerror();
}
#endif

USTACK_INLINE_ void ustack_request_(enum ustack_request request, const void *subject,
				    const void *block, size_t size)
{
	if (__builtin_expect(ustack_entry_ != NULL, 0)) {
		ustack_entry_(request, subject, block, size);
		/* Keeps that from being a tail call, which would hide the caller. */
		__asm__ __volatile__("");
	}
}

/* Mark a window on the calling thread, for `ustack report --window NAME`. */
USTACK_INLINE_ void ustack_window_begin(const char *name)
{
	ustack_request_(USTACK_REQUEST_WINDOW_BEGIN, name, NULL, 0);
}

USTACK_INLINE_ void ustack_window_end(const char *name)
{
	ustack_request_(USTACK_REQUEST_WINDOW_END, name, NULL, 0);
}

/* Mark a test, on all threads of the process, for `ustack check`. */
USTACK_INLINE_ void ustack_test_begin(const char *name)
{
	ustack_request_(USTACK_REQUEST_TEST_BEGIN, name, NULL, 0);
}

USTACK_INLINE_ void ustack_test_end(void)
{
	ustack_request_(USTACK_REQUEST_TEST_END, NULL, NULL, 0);
}

#define USTACK_SETUP_WINDOW_ "ustack:setup"

/* Mark one-time set-up on the calling thread, which the test that runs it does not pay for. */
USTACK_INLINE_ void ustack_setup_begin(void)
{
	ustack_window_begin(USTACK_SETUP_WINDOW_);
}

USTACK_INLINE_ void ustack_setup_end(void)
{
	ustack_window_end(USTACK_SETUP_WINDOW_);
}

/* Call it after taking @block from @pool, which is any address that stands for the pool. */
USTACK_INLINE_ void ustack_pool_alloc(const void *pool, const void *block, size_t size)
{
	ustack_request_(USTACK_REQUEST_POOL_ALLOC, pool, block, size);
}

/* Call it before giving @block back, while no other thread can have it yet. */
USTACK_INLINE_ void ustack_pool_free(const void *pool, const void *block)
{
	if (block)
		ustack_request_(USTACK_REQUEST_POOL_FREE, pool, block, 0);
}

/* Call it before giving all of @pool's blocks back at once. */
USTACK_INLINE_ void ustack_pool_clear(const void *pool)
{
	ustack_request_(USTACK_REQUEST_POOL_FREE, pool, NULL, 0);
}

/* Takes the caller's stack. Without the provider it has no frames, and is marked as missing. */
USTACK_INLINE_ void ustack_capture(struct ustack_stack *stack)
{
	__builtin_memset(stack, 0, sizeof(*stack));
	stack->stop = USTACK_STOP_MISSING;
	ustack_request_(USTACK_REQUEST_CAPTURE, stack, NULL, 0);
}

/*
 * For a tracepoint provider of your own. Put USTACK_TP_ARGS first among an event's arguments and
 * USTACK_TP_FIELDS among its fields, and fire it with ustack_tracepoint(). To make the `ip` context
 * the stack's first frame, define LTTNG_UST_TP_IP_PARAM as ustack_ip in the provider's header.
 */
#define USTACK_TP_ARGS void *, ustack_ip, const struct ustack_stack *, ustack_stack

/* clang-format off */
#define USTACK_TP_FIELDS                                                                 \
	lttng_ust_field_unused(ustack_ip)                                                \
	lttng_ust_field_array_hex(uint64_t, frames, ustack_stack->frames, USTACK_DEPTH)  \
	lttng_ust_field_integer(uint8_t, depth, ustack_stack->depth)                     \
	lttng_ust_field_integer(uint8_t, truncated, ustack_stack->stop != 0)             \
	lttng_ust_field_integer(uint8_t, stop, ustack_stack->stop)
/* clang-format on */

/* As lttng_ust_tracepoint(). The stack is taken only while the event is enabled. */
#define ustack_tracepoint(provider, name, ...)                                              \
	do {                                                                                \
		if (lttng_ust_tracepoint_enabled(provider, name)) {                         \
			struct ustack_stack ustack_stack_;                                  \
			ustack_capture(&ustack_stack_);                                     \
			lttng_ust_do_tracepoint(provider, name,                             \
						(void *)(uintptr_t)ustack_stack_.frames[0], \
						&ustack_stack_, ##__VA_ARGS__);             \
		}                                                                           \
	} while (0)

#ifdef __cplusplus
}
#endif

#endif
