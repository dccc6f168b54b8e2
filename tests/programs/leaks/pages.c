/* Uses the part of pvalloc's blocks that lies beyond the size that it asked for. */
#include <malloc.h>

static void **holder;
static char *middle, *lost;

int main(void)
{
	holder = pvalloc(10);
	holder[400] = malloc(100);
	middle = (char *)pvalloc(30) + 2000;
	/* glibc's own pointer to the free chunk after this one keeps nothing. */
	lost = valloc(7);
	lost = NULL;
}
