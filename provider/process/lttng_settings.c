#include "process/lttng_settings.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

extern void *__libc_stack_end;

static const char *const names[] = {
	"HOME",
	"LTTNG_HOME",
	"LTTNG_UST_REGISTER_TIMEOUT",
	"LTTNG_UST_CLOCK_PLUGIN",
	"LTTNG_UST_GETCPU_PLUGIN",
};

static struct setting {
	char *place;
	size_t size;
	char copy[256];
} settings[COUNT_OF(names)];

void lttng_settings_keep(void)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct setting *setting = &settings[i];
		char *value = getenv(names[i]);

		/* Only the kernel's strings, above the main stack, are sure to stay mapped. */
		if (!value || (uintptr_t)value < (uintptr_t)__libc_stack_end ||
		    strlen(value) >= sizeof(setting->copy))
			continue;
		setting->place = value;
		setting->size = strlen(value) + 1;
		memcpy(setting->copy, value, setting->size);
	}
}

void lttng_settings_swap(void)
{
	for (struct setting *setting = settings; setting < settings + COUNT_OF(names); setting++) {
		for (size_t i = 0; i < setting->size; i++) {
			char there = setting->place[i];

			if (there != setting->copy[i]) {
				setting->place[i] = setting->copy[i];
				setting->copy[i] = there;
			}
		}
	}
}
