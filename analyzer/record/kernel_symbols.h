/* Keeps the names of a trace's kernel frames, whose addresses mean nothing after a reboot. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** Writes those of the finished trace in @folder beside it. Does nothing if it has none. */
bool kernel_symbols_save(const char *folder, GError **error);
