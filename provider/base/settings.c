#include "base/settings.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

extern void *__libc_stack_end;

struct tracer_settings settings;
static const char *replacement;
static bool is_loaded;

static const struct {
	const char *name;
	uint64_t *value;
	bool is_size;
} variables[] = {
	{"USTACK_TOKEN", &settings.token, false},
	{"USTACK_SAMPLE", &settings.sample_bytes, true},
	{"USTACK_FREE_STACKS", &settings.free_stacks, false},
	{"USTACK_FAST_CLOCK", &settings.fast_clock, false},
	{"USTACK_STALL_MS", &settings.stall_ms, false},
};

/* Reads digits onto the end of *@number. Returns how many, or -1 on overflow. */
static int digits_read(const char **text, uint64_t *number)
{
	int count = 0;

	for (; **text >= '0' && **text <= '9'; ++*text, count++)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, **text - '0', number))
			return -1;
	return count;
}

/* Reads what may follow a size's whole number: "", "K", ".5 MiB", "gb". */
static bool size_finish(const char *text, uint64_t *number)
{
	static const char units[] = "kmg";
	int decimals = 0;

	if (*text == '.') {
		text++;
		decimals = digits_read(&text, number);
	}
	text += strspn(text, " ");

	const char *unit = *text ? strchr(units, *text | ' ') : NULL;

	if (unit) {
		if (__builtin_mul_overflow(*number, 1ULL << (10 * (unit - units + 1)), number))
			return false;
		text += strcasecmp(text + 1, "ib") ? 1 : 2;
	}
	for (int i = 0; i < decimals; i++)
		*number /= 10;
	return decimals >= 0 && (unit || !decimals) && (!*text || !strcasecmp(text, "b"));
}

const char *setting_find(const char *name)
{
	/* The kernel starts a program with its argc, argv and environment on the stack. */
	char **start = __libc_stack_end;
	size_t length = strlen(name);

	for (const char *entry = replacement; entry && *entry; entry += strlen(entry) + 1)
		if (!strncmp(entry, name, length) && entry[length] == '=')
			return entry + length + 1;
	if (replacement || getauxval(AT_SECURE))
		return NULL;
	for (char **entry = environ ?: start + (uintptr_t)*start + 2; *entry; entry++)
		if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
			return *entry + length + 1;
	return NULL;
}

void settings_load(void)
{
	if (is_loaded)
		return;
	is_loaded = true;
	for (size_t i = 0; i < LENGTH_OF(variables); i++) {
		const char *text = setting_find(variables[i].name);
		uint64_t number = 0;

		if (!text || !*text)
			continue;
		if (digits_read(&text, &number) > 0 &&
		    (variables[i].is_size ? size_finish(text, &number) : !*text))
			*variables[i].value = number;
		else
			settings.malformed = variables[i].name;
	}
}

void settings_replace(const char *strings)
{
	replacement = strings;
	settings = (struct tracer_settings){0};
	is_loaded = false;
	settings_load();
}
