#include "analyzer/report/thin_wrapper.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/report/function_name.h"

/* Globs for the last part of a name, in any case. */
#define ALLOCATOR "@(malloc|calloc|zalloc|realloc|memalign|strdup|strndup|memdup)"
#define NAMED_AS_ALLOCATOR "*" ALLOCATOR "?([0-9nz]|_n|_usable|_internal|array|array_n)"
#define NAMED_FOR_A_PURPOSE \
	"?(*_)@(create|open|init|load|read|parse|build|insert|push|append|add|lookup|find|test)*"

static bool name_is(const char *glob, const char *name)
{
	return !fnmatch(glob, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* Most names fail this, which is much faster than matching them with ALLOCATOR. */
static bool name_may_be_allocators(const char *name)
{
	return strcasestr(name, "alloc") || strcasestr(name, "dup") || strcasestr(name, "memalign");
}

bool thin_wrapper_is(const struct frame *frame, const char *name)
{
	if (!name || frame->is_generated || frame->is_kernel)
		return false;

	const char *tail = function_name_tail(name, 1);
	uint8_t traits = frame->signature;
	bool takes_size = traits & SIGNATURE_TAKES_SIZE;

	if (g_str_has_prefix(tail, "operator new"))
		return true;
	if (!(traits & SIGNATURE_IS_KNOWN))
		return name_may_be_allocators(tail) && name_is(NAMED_AS_ALLOCATOR, tail) &&
		       !name_is(NAMED_FOR_A_PURPOSE, tail);
	/* A C++ allocator's. */
	if (!strcmp(tail, "allocate"))
		return takes_size;
	if (!(traits & (SIGNATURE_RETURNS_UNTYPED | SIGNATURE_RETURNS_BYTES)))
		return false;
	if (name_may_be_allocators(tail) &&
	    (name_is("*" ALLOCATOR "*", tail) || (takes_size && name_is("*alloc*", tail))))
		return true;
	/* What takes data or returns an opaque handle does more than allocate. */
	return takes_size && traits & SIGNATURE_RETURNS_UNTYPED &&
	       !(traits & SIGNATURE_TAKES_DATA) && !name_is(NAMED_FOR_A_PURPOSE, tail);
}
