/* A program whose allocator is inside it, where no preloaded library can stand in front. */
#include <stddef.h>
#include <string.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);
void *malloc(size_t size);
void free(void *block);

void *malloc(size_t size)
{
	return __libc_malloc(size);
}

void free(void *block)
{
	__libc_free(block);
}

int main(int argc, char **argv)
{
	char *volatile copy = strdup(argv[argc - 1]);

	free(copy);
	return 0;
}
