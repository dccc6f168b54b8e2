/*
 * Reads records and keeps a title of each, which leaves the heap full of holes. With `trim` it then
 * gives them back, and with `tidy` it frees the titles too.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define RECORDS 1000
#define RECORD_BYTES 64000
#define TITLE_BYTES 500

static char *records[RECORDS], *titles[RECORDS];

static void read_record(int i)
{
	records[i] = memset(malloc(RECORD_BYTES), 1, RECORD_BYTES);
}

static void keep_title(int i)
{
	titles[i] = memset(malloc(TITLE_BYTES), 1, TITLE_BYTES);
}

int main(int argc, char **argv)
{
	const struct timespec rest = {0, 300000000};
	const char *mode = argc > 1 ? argv[1] : "";

	for (int i = 0; i < RECORDS; i++) {
		read_record(i);
		keep_title(i);
	}
	nanosleep(&rest, NULL);
	for (int i = 0; i < RECORDS; i++)
		free(records[i]);
	if (!strcmp(mode, "tidy")) {
		for (int i = 0; i < RECORDS - 1; i++)
			free(titles[i]);
		return 0;
	}
	if (!strcmp(mode, "trim"))
		malloc_trim(0);
	nanosleep(&rest, NULL);
	return 0;
}
