#include "guest/inheritance.h"

#include <fcntl.h>
#include <string.h>

#include "base/settings.h"
#include "base/system.h"
#include "guest/shared_ring.h"
#include "record/outlet.h"
#include "wire/attach_request.h"

#define PRELOAD "LD_PRELOAD="
/* The copy is made on a stack that may be small. ustack attaches to a child that misses out. */
#define MAX_WORDS 1024

#define FOR_EACH_STRING(entry, strings) \
	for (const char *(entry) = (strings); *(entry); (entry) += strlen(entry) + 1)

static const char *bequest;

void inheritance_set(const char *strings)
{
	STORE_RELEASE(bequest, strings);
}

static bool variable_is_replaced(const char *variable, const char *strings)
{
	FOR_EACH_STRING (entry, strings)
		if (!strncmp(variable, entry, strcspn(entry, "=") + 1))
			return true;
	return !strncmp(variable, PRELOAD, strlen(PRELOAD));
}

size_t inheritance_extend(char *const envp[], char **room, size_t room_words)
{
	const char *strings = LOAD_ACQUIRE(bequest);
	const char *library = strings ? setting_find(ATTACH_LIBRARY_VARIABLE) : NULL;
	const char *others = "";
	size_t count = 0, entries = 2;

	/* The loader would complain of a library that it cannot find, as in a container. */
	if (!library || !outlet_is_wanted() || !shared_rings_are_read() ||
	    SYSTEM_CALL(SYS_faccessat, AT_FDCWD, library, R_OK))
		return 0;
	for (; envp && envp[count]; count++)
		if (!strncmp(envp[count], PRELOAD, strlen(PRELOAD)))
			others = envp[count] + strlen(PRELOAD);
	FOR_EACH_STRING (entry, strings)
		entries++;

	size_t words =
		count + entries + (sizeof(PRELOAD) + strlen(library) + strlen(others)) / 8 + 1;

	if (words > (room ? room_words : MAX_WORDS))
		return 0;
	if (!room)
		return words;

	char *preload = (char *)(room + count + entries);
	char *end = stpcpy(preload, PRELOAD);

	if (!strstr(others, library))
		end = stpcpy(stpcpy(end, library), *others ? ":" : "");
	memcpy(end, others, strlen(others) + 1);
	*room++ = preload;
	FOR_EACH_STRING (entry, strings)
		*room++ = (char *)entry;
	for (size_t i = 0; i < count; i++)
		if (!variable_is_replaced(envp[i], strings))
			*room++ = envp[i];
	*room = NULL;
	return words;
}
