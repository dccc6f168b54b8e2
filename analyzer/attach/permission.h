/* Works out why the kernel has refused ptrace, and what the user can do about it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct ptrace_facts {
	/** The process that traces it already, or 0. */
	pid_t tracer;
	/** kernel.yama.ptrace_scope, or 0 without Yama. */
	int yama_scope;
	bool is_root;
	/** Whether ustack has CAP_SYS_PTRACE. */
	bool has_capability;
	/** Whether all of the process's user and group ids are ustack's. */
	bool is_same_user;
	/** It has capabilities that ustack lacks, or is not dumpable. */
	bool is_privileged;
};

/** Returns the cause and the remedy, which the caller frees. */
char *permission_advice(const struct ptrace_facts *facts);

/** Sets @error to the advice for the thread @tid, and returns false. */
bool permission_explain(pid_t tid, GError **error);
