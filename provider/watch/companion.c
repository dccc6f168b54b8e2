/*
 * libustack-calls.so, which `ustack record` preloads only to watch functions. The loader runs its
 * constructor before all others, so that no call and no thread comes before the breakpoints. It
 * also holds the hooks that other recordings should not pay for.
 */
/* It would rename the functions that this file defines. */
#undef _FORTIFY_SOURCE
#include "watch/companion.h"

#include <dlfcn.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

/* Where glibc keeps the stack pointer in a jmp_buf, and how it scrambles it. */
#define SAVED_SP_INDEX 6
#define SCRAMBLE_ROTATION 17

#pragma weak ustack_calls_start

static const struct calls_services *services;

#define MASK_HOOKS(X) X(sigprocmask) X(pthread_sigmask)
#define JUMP_HOOKS(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)
#define WAIT_HOOKS(X)                                                                              \
	X(sigsuspend, (const sigset_t *mask), (mask))                                              \
	X(pselect,                                                                                 \
	  (int a, fd_set *b, fd_set *c, fd_set *d, const struct timespec *e,                       \
	   const sigset_t *mask),                                                                  \
	  (a, b, c, d, e, mask))                                                                   \
	X(ppoll, (struct pollfd * a, nfds_t b, const struct timespec *c, const sigset_t *mask),    \
	  (a, b, c, mask))                                                                         \
	X(__ppoll_chk,                                                                             \
	  (struct pollfd * a, nfds_t b, const struct timespec *c, const sigset_t *mask, size_t d), \
	  (a, b, c, mask, d))                                                                      \
	X(epoll_pwait, (int a, struct epoll_event *b, int c, int d, const sigset_t *mask),         \
	  (a, b, c, d, mask))                                                                      \
	X(epoll_pwait2,                                                                            \
	  (int a, struct epoll_event *b, int c, const struct timespec *d, const sigset_t *mask),   \
	  (a, b, c, d, mask))

void __longjmp_chk(jmp_buf target, int value);
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
		const sigset_t *mask, size_t bytes);

#define NEXT_DECLARE(name, ...) static __typeof__(name) *next_##name;
#define NEXT_FIND(name, ...) next_##name = (__typeof__(next_##name))dlsym(RTLD_NEXT, #name);

MASK_HOOKS(NEXT_DECLARE)
WAIT_HOOKS(NEXT_DECLARE)
JUMP_HOOKS(NEXT_DECLARE)

/* A sanitizer's runtime, or another library that asks to be first, may call a hook early. */
static void next_find(void)
{
	if (next___longjmp_chk)
		return;
	MASK_HOOKS(NEXT_FIND)
	WAIT_HOOKS(NEXT_FIND)
	JUMP_HOOKS(NEXT_FIND)
}

__attribute__((constructor)) static void companion_start(int argc, char **argv, char **environment)
{
	(void)argc;
	(void)argv;
	/* libc's own constructor is yet to do this. */
	if (!environ)
		environ = environment;
	next_find();
	if (ustack_calls_start)
		services = ustack_calls_start();
}

#define MASK_DEFINE(name)                                                           \
	USTACK_EXPORT int name(int how, const sigset_t *set, sigset_t *old)         \
	{                                                                           \
		next_find();                                                        \
		return services ? services->mask_change(next_##name, how, set, old) \
				: next_##name(how, set, old);                       \
	}

MASK_HOOKS(MASK_DEFINE)

#define WAIT_DEFINE(name, parameters, arguments)          \
	USTACK_EXPORT int name parameters                 \
	{                                                 \
		struct masked_wait wait;                  \
		next_find();                              \
		if (!services)                            \
			return next_##name arguments;     \
		mask = services->wait_begin(&wait, mask); \
		int result = next_##name arguments;       \
		services->wait_end(&wait);                \
		return result;                            \
	}

WAIT_HOOKS(WAIT_DEFINE)

static uintptr_t jump_sp(const jmp_buf target)
{
	uintptr_t saved = target->__jmpbuf[SAVED_SP_INDEX];
	uintptr_t key;

	__asm__("mov %%fs:0x30, %0" : "=r"(key));
	return (saved >> SCRAMBLE_ROTATION | saved << (64 - SCRAMBLE_ROTATION)) ^ key;
}

#define JUMP_DEFINE(name)                                     \
	USTACK_EXPORT void name(jmp_buf target, int value)    \
	{                                                     \
		next_find();                                  \
		if (services)                                 \
			services->jump_note(jump_sp(target)); \
		next_##name(target, value);                   \
		__builtin_unreachable();                      \
	}

JUMP_HOOKS(JUMP_DEFINE)
