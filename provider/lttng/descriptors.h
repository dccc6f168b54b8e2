/*
 * LTTng's file descriptors, and ours. They are moved up, so that the program gets the numbers that
 * it would untraced, and marked, so that a program which closes everything leaves them open.
 * liblttng-ust 2.13 to 2.15 aborts when it finds one of its own closed, and its liblttng-ust-fd.so
 * does not cover close_range() or closefrom().
 */
#pragma once

#include <stdbool.h>

/** Descriptors from here on cannot be marked. */
#define DESCRIPTORS_MAX_MARKED 65536

/** Call it while there is one thread: growing the table with more costs the kernel milliseconds. */
void descriptors_make_room(void);

/** Returns the descriptor that replaces @fd, which is @fd itself if there is no room. */
int descriptor_move_up(int fd);

void descriptor_protect(int fd, bool is_protected);
bool descriptor_is_protected(int fd);

/** Moves up and protects a descriptor of the provider's own. Passes a negative @fd through. */
int descriptor_adopt(int fd);
void descriptor_disown(int fd);
bool descriptor_is_own(int fd);

/** The first protected descriptor from @fd on, or -1. */
int descriptor_next_protected(unsigned fd);
