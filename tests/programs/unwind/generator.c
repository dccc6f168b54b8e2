/* Runs x86-64 code that it has generated, and writes a perf map for it. Prints its pid. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))

void __register_frame(void *frames);
void __deregister_frame(void *frames);

/* Each calls its fourth argument. */
typedef void generated(int, int, int, void (*target)(void));

static const char with_frame_pointer[] = "\x55\x48\x89\xe5\xff\xd1\x5d\xc3";
static const char like_cpython[] = "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3";
/* push %rbp; or $-1, %rbp; call *%rcx; pop %rbp; ret */
static const char without_frame_pointer[] = "\x55\x48\x83\xcd\xff\xff\xd1\x5d\xc3";

static struct __attribute__((packed, aligned(8))) {
	uint32_t cie_bytes, cie_id;
	/* No augmentation. The CFA is rsp + 16, with the return address and rbp below it. */
	uint8_t cie[16];
	uint32_t fde_bytes, cie_distance;
	uint64_t start, size;
	uint32_t end;
} table = {20, 0, {1, 0, 1, 0x78, 16, 0x0c, 7, 16, 0x90, 1, 0x86, 2}, 20, 28, 0, 16, 0};

static void *volatile kept;
static size_t bytes = 40;
static char *page;
static FILE *map;

FRAME static void take(void)
{
	kept = malloc(bytes);
}

FRAME static void run(const char *code)
{
	bytes++;
	for (int i = 0; i < 3; i++)
		((generated *)code)(0, 0, 0, take);
	kept = NULL;
}

static char *emit(const char *code, const char *name)
{
	page += 16;
	fprintf(map, "%lx 10 %s\n", (unsigned long)page, name);
	return strncpy(page, code, 16);
}

int main(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (!map || page == MAP_FAILED)
		return 1;
	fputs("not an entry\nffffffffffffffff 10 wraps around\n", map);
	run(emit(with_frame_pointer, "JS:~paint /srv/app/main.js:3:14"));
	fprintf(map, "0x%lx 0x10 JS:*paint /srv/app/main.js:3:14\n", (unsigned long)page);
	run(emit(like_cpython, "py::Shelf.fill:/srv/app/shelf.py"));
	run(emit(with_frame_pointer, "void app.Store.add(int, java.lang.String)"));
	run(emit(with_frame_pointer, "earlier"));
	fprintf(map, "%lx 8 later\n", (unsigned long)page);

	table.start = (uintptr_t)emit(without_frame_pointer, "query");
	__register_frame(&table);
	run(page);
	__deregister_frame(&table);
	memset(&table, 0xff, sizeof(table));
	run(page);

	page += 16;
	fprintf(map, "%lx 10 cut sho", (unsigned long)page);
	run(memcpy(page, with_frame_pointer, sizeof(with_frame_pointer)));
	printf("%d\n", getpid());
	return fclose(map);
}
