/* Paths in a copy of another machine's files, where an absolute link must not lead out of the copy.
 */
#pragma once

/**
 * Returns where @path leads if @root is taken for the root folder, with every link followed. The
 * result starts at that root, and need not exist. The caller frees it.
 */
char *sysroot_follow(const char *root, const char *path);
