/*
 * Notices that a module has gone. The loader frees a module's link map after unmapping it and
 * before it lets another load, so that free is the one moment to drop what is cached about the
 * addresses. It also covers libc's own unloads, which never pass through dlclose().
 */
#pragma once

/** Call it with each block that the loader frees, whether or not a session is listening. */
void unload_notice(const void *block);

/** After dlclose(). With a malloc in the executable, the loader's frees never reach a hook. */
void unloads_catch_up(void);
