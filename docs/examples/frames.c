/* Draws frames out of a pool of its own, and tells ustack of both. */
#include <stdio.h>
#include <stdlib.h>
#include <ustack/ustack.h>

struct arena {
	char bytes[4096];
	size_t used;
};

static void *arena_take(struct arena *arena, size_t size)
{
	void *block = arena->bytes + arena->used;

	arena->used += size;
	ustack_pool_alloc(arena, block, size);
	return block;
}

static void arena_reset(struct arena *arena)
{
	ustack_pool_clear(arena);
	arena->used = 0;
}

static void draw(struct arena *arena, int frame)
{
	char *label = arena_take(arena, 32);
	char *volatile scratch = malloc(100); /* Should have come from the arena. */

	snprintf(label, 32, "frame %d", frame);
	free(scratch);
}

int main(void)
{
	static struct arena arena;

	for (int frame = 0; frame < 200; frame++) {
		ustack_window_begin("frame");
		draw(&arena, frame);
		ustack_window_end("frame");
		arena_reset(&arena);
	}
	return 0;
}
