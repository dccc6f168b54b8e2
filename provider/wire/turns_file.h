/* The memory in which the processes of one recording take turns. See provider/emit/turns.h. */
#pragma once

/** Holds a path below /proc, which leads to a memfd of this name and size. */
#define TURNS_VARIABLE "USTACK_TURNS"
/** Another layout takes another name. */
#define TURNS_FILE_NAME "ustack-turns-1"
#define TURNS_FILE_BYTES 16384
