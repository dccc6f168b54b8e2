/*
 * A process that was attached to has nothing of ustack's in its environment. Where its descendants
 * are wanted, the programs that it starts are given the guest and its settings, as a command is.
 */
#pragma once

#include <stddef.h>

/** @settings are as in struct attach_request, and must last. NULL passes nothing on. */
void inheritance_set(const char *settings);

/** For struct outlet. */
size_t inheritance_extend(char *const envp[], char **room, size_t room_words);
