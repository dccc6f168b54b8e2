/* Reaches the allocator through wrappers, look-alikes and parts. Each block has a size of its own.
 */
#include <cstdlib>
#include <cstring>

#define FRAME __attribute__((noinline))

extern "C" void part_in_tree(), part_in_library(), part_beside();

static void *volatile kept;
static volatile size_t used;

/* Only its types give it away. */
FRAME void *grab(size_t bytes)
{
	void *block = malloc(bytes);

	used = used + bytes;
	return block;
}

static inline void *must_grab(size_t bytes)
{
	void *block = grab(bytes);

	if (!block)
		abort();
	return block;
}

FRAME char *shop_strdup(const char *text)
{
	char *copy = strdup(text);

	used = used + 1;
	return copy;
}

struct Crate {
	char goods[103];

	FRAME static void *operator new(size_t bytes)
	{
		void *block = malloc(bytes);

		used = used + bytes;
		return block;
	}
};

/* These three only look like wrappers. */
FRAME Crate *crate_alloc(size_t extra)
{
	return static_cast<Crate *>(kept = malloc(sizeof(Crate) + extra));
}

FRAME void *shelf_open(size_t width)
{
	return kept = malloc(width + 100);
}

FRAME void *slot_at(size_t index)
{
	return kept = malloc(106 + index);
}

FRAME static void stock()
{
	kept = grab(101);
	kept = must_grab(102);
	kept = new Crate;
	kept = shop_strdup("twelve bytes");
	kept = crate_alloc(1);
	kept = shelf_open(5);
	kept = slot_at(0);
}

FRAME static void mixed(const char *text)
{
	for (int i = 0; i < 4; i++)
		kept = i ? grab(1000) : strndup(text, 2);
}

int main(int, char **arguments)
{
	stock();
	mixed(arguments[0]);
	part_in_tree();
	part_in_library();
	part_beside();
	return !kept;
}
