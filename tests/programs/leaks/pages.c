/* Uses the part of pvalloc's blocks that lies beyond the size that it asked for. */
#include <malloc.h>

static void **holder;
static char *middle;

int main(void)
{
	holder = pvalloc(10);
	holder[400] = malloc(100);
	middle = (char *)pvalloc(30) + 2000;
}
