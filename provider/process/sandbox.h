/* Gets ready for a seccomp filter, which may kill the process for any system call of ours. */
#pragma once

/** Call it before the program's request for a filter reaches the kernel. Sets `is_sandboxed`. */
void sandbox_expect(void);
