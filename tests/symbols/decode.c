/*
 * Reads the output of `objdump -d --insn-width=15`. Prints each instruction that ustack's decoder
 * reads otherwise, and then how many it agrees on.
 */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/symbols/instruction.h"

#define MAX_BYTES 15
/* objdump joins this to the instruction after it. */
#define FWAIT 0x9b

static bool text_agrees(const struct instruction *instruction, const char *text)
{
	char target[sizeof(" ffffffffffffffff ")];

	g_snprintf(target, sizeof(target), " %" PRIx64 " ", instruction->target);
	if (instruction->kind == INSTRUCTION_JUMP ||
	    (g_str_has_prefix(text, "lea ") && strstr(text, "(%rip)")))
		return strstr(text, target);
	if (instruction->kind == INSTRUCTION_INDIRECT_JUMP)
		return strstr(text, "jmp") && strchr(text, '*');
	return *text != 'j';
}

int main(void)
{
	g_autofree char *line = NULL;
	size_t room = 0, agreed = 0;

	while (getline(&line, &room, stdin) > 0) {
		char *rest, *text = strrchr(line, '\t');
		uint64_t address = g_ascii_strtoull(line, &rest, 16);
		uint8_t bytes[MAX_BYTES] = {0};
		size_t length = 0;
		struct instruction instruction;

		if (!g_str_has_prefix(rest, ":\t") || text == rest + 1 || strstr(text, "(bad)"))
			continue;
		for (rest++; length < MAX_BYTES && g_ascii_isxdigit(rest[1]) && rest < text;)
			bytes[length++] = g_ascii_strtoull(rest, &rest, 16);
		if (*bytes == FWAIT)
			continue;
		if (instruction_decode(bytes, sizeof(bytes), address, &instruction) &&
		    instruction.length == length && text_agrees(&instruction, text + 1))
			agreed++;
		else
			fputs(line, stdout);
	}
	printf("%zu\n", agreed);
	return 0;
}
