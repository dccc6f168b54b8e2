#include "base/assertion.h"

#include <string.h>
#include <unistd.h>

#include "base/system.h"

void assertion_fail(const char *message)
{
	SYSTEM_CALL(SYS_write, STDERR_FILENO, message, strlen(message));
	__builtin_trap();
}
