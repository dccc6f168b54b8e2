/* A folder that only this user can write, with a short and plain path that is the same each time.
 */
#pragma once

#include <glib.h>

/** The bytes that the dynamic loader does not take literally in LD_PRELOAD. */
#define PRELOAD_SPECIAL_BYTES " :$"

/** Returns the path of the folder, made if need be, for the caller to free. */
char *private_folder_make(GError **error);
