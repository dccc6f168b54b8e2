/*
 * Functions without unwind data or a frame pointer, in which rbp looks like one. Each follows a
 * true prologue, so that only the look at the stack can tell. Build it with frame pointers.
 */
#include <stdlib.h>

#define FRAME __attribute__((noipa))

typedef void relay(void (*target)(void), const void *value);

relay honest, leaves_rbp, sets_rbp, calls_leaves_rbp;

__asm__(".text\n"
	".macro function name; .type \\name, @function; \\name:; .endm\n"
	".macro end name; .size \\name, . - \\name; .endm\n"
	"function honest; push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret; end honest\n"
	"function calls_leaves_rbp; push %rbp; mov %rsp, %rbp; call leaves_rbp; pop %rbp; ret\n"
	"end calls_leaves_rbp\n"
	"function leaves_rbp; push %rax; call *%rdi; pop %rax; ret; end leaves_rbp\n"
	"function sets_rbp; push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret; end sets_rbp\n");

static void *volatile kept;
static size_t bytes;
static const void *after_a_call;

FRAME static void take(void)
{
	kept = malloc(bytes);
}

FRAME static void return_address_note(void)
{
	after_a_call = __builtin_return_address(0);
}

FRAME static void directly(void)
{
	bytes = 21;
	honest(take, NULL);
	bytes = 22;
	leaves_rbp(take, NULL);
	calls_leaves_rbp(take, NULL);
	kept = NULL;
}

FRAME static void indirectly(relay *volatile function, const void *value)
{
	function(take, value);
	kept = NULL;
}

int main(void)
{
	static const unsigned char data[] = {0xff, 0xd0, 0};
	static const void *outside_the_stack[2];
	void (*volatile call)(relay *, const void *) = indirectly;
	void (*volatile note)(void) = return_address_note;

	note();
	outside_the_stack[1] = after_a_call;

	/* Records that return to no call, to a call that is only data, and to an old true call. */
	const void *records[][2] = {{0, take}, {0, data + 2}, {0, after_a_call}};

	directly();
	bytes = 23;
	call(honest, NULL);
	bytes = 22;
	call(leaves_rbp, NULL);
	bytes = 24;
	call(sets_rbp, (void *)8);
	call(sets_rbp, outside_the_stack);
	call(sets_rbp, (char *)records - 4096);
	for (int i = 0; i < 3; i++)
		call(sets_rbp, records[i]);
	return kept != NULL;
}
