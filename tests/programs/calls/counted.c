#include "counted.h"

#include <pthread.h>
#include <stddef.h>

#define OPAQUE __attribute__((noipa))

static struct object loaded;

static inline long bounded(long amount)
{
	return amount > 1000 ? 1000 : amount;
}

/* Its first instruction belongs to an inlined call. */
OPAQUE long object_ref(struct object *object, long amount)
{
	amount = bounded(amount);
	return __atomic_add_fetch(&object->references, amount, __ATOMIC_RELAXED);
}

static OPAQUE long object_touch(struct object *object)
{
	return object_ref(object, 1) + 1;
}

OPAQUE long object_hold(struct object *object)
{
	return object_touch(object) + 1;
}

static OPAQUE long object_visit(struct object *object, long (*back)(struct object *))
{
	return back(object) + 1;
}

OPAQUE long object_share(struct object *object, long (*back)(struct object *))
{
	return object_visit(object, back) + 1;
}

/* Goes through its first instruction once for each of @passes, and then calls @done. */
__asm__(".text\n"
	".globl count_down\n"
	".type count_down, @function\n"
	"count_down: .cfi_startproc\n"
	"	dec %rdi\n"
	"	jnz count_down\n"
	"	push %rdi\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	call *%rsi\n"
	"	pop %rax\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	ret\n"
	".cfi_endproc\n"
	".size count_down, . - count_down\n"
	".previous\n");

static OPAQUE long library_greet(long number)
{
	return loaded.references += number;
}

static void *greeter_run(void *unused)
{
	library_greet(2);
	return unused;
}

__attribute__((constructor)) static void library_start(void)
{
	pthread_t thread;

	library_greet(1);
	pthread_create(&thread, NULL, greeter_run, NULL);
	pthread_join(thread, NULL);
}
