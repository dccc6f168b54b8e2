/* Asks the kernel which file is mapped at an address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "loader/elf_image.h"

/** Under tables_lock. The answer holds whatever the working directory has been since. */
bool mapped_path_find(uintptr_t address, char *path, size_t size);

/** Under tables_lock: whether @address is in an executable mapping, to which it sets @code. */
bool mapped_code_find(uintptr_t address, struct range *code);
