/*
 * liblttng-ust 2.13 to 2.15 finds its thread-local data through the loader, which may then take a
 * lock that dlopen holds. From an allocation inside dl_iterate_phdr(), whose lock dlopen wants
 * next, that is a deadlock. The loader also takes that chance to free the data of libraries since
 * unloaded. Libraries that came with the program have their data at a fixed distance from each
 * thread's pointer, so LTTng's are given a look-up that needs no loader.
 */
#pragma once

#include "loader/elf_image.h"

/** At the start, for each of the tracer's libraries. */
void tracer_tls_rebind(const struct elf_image *image);
