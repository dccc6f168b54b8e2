#include "lttng/environment.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler.h"
#include "lttng/workarounds.h"

extern void *__libc_stack_end;

static const char *const names[] = {
	"HOME",
	"LTTNG_HOME",
	"LTTNG_UST_APP_PATH",
	"LTTNG_UST_REGISTER_TIMEOUT",
	"LTTNG_UST_CLOCK_PLUGIN",
	"LTTNG_UST_GETCPU_PLUGIN",
};

static struct kept_setting {
	char *place;
	size_t size;
	char copy[256];
} settings[LENGTH_OF(names)];

void environment_keep(void)
{
	for (size_t i = 0; i < LENGTH_OF(names); i++) {
		struct kept_setting *setting = &settings[i];
		char *value = getenv(names[i]);

		/* Only the kernel's strings, above the main stack, are sure to stay mapped. */
		if (!value || (uintptr_t)value < (uintptr_t)__libc_stack_end)
			continue;

		bool fits = strlen(value) < sizeof(setting->copy);

		workaround_check(
			fits, false,
			"a process that sets its title may lose the children that it forks");
		if (!fits)
			continue;
		setting->place = value;
		setting->size = strlen(value) + 1;
		memcpy(setting->copy, value, setting->size);
	}
}

void environment_swap(void)
{
	for (struct kept_setting *setting = settings; setting < settings + LENGTH_OF(names);
	     setting++) {
		for (size_t i = 0; i < setting->size; i++) {
			char there = setting->place[i];

			if (there != setting->copy[i]) {
				setting->place[i] = setting->copy[i];
				setting->copy[i] = there;
			}
		}
	}
}
