/* Asks the kernel which file is mapped at an address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Under tables_lock. The answer holds whatever the working directory has been since. */
bool mapped_path_find(uintptr_t address, char *path, size_t size);
