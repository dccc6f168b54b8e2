/*
 * LTTng finds its thread-local data through the loader, which may then take a lock that dlopen
 * holds. From an allocation inside dl_iterate_phdr(), whose lock dlopen wants next, that is a
 * deadlock. Libraries that came with the program have their data at a fixed distance from each
 * thread's pointer, so LTTng's are given a look-up that needs no loader.
 */
#pragma once

#include "base/elf_image.h"

/** At the start, for each of the tracer's libraries. Does nothing where it cannot be done. */
void tracer_tls_rebind(const struct elf_image *image);
