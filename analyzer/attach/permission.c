#include "analyzer/attach/permission.h"

#include <linux/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/attach/attach_error.h"
#include "analyzer/base/proc_files.h"

#define USE_SUDO "run the same command with sudo"

enum yama_scope {
	YAMA_DESCENDANTS = 1,
	YAMA_ADMIN,
	YAMA_NOBODY,
};

char *permission_advice(const struct ptrace_facts *facts)
{
	if (facts->tracer)
		return g_strdup_printf("process %d is tracing it, and there can be only one such; "
				       "detach that debugger or tracer first",
				       facts->tracer);
	if (facts->yama_scope >= YAMA_NOBODY)
		return g_strdup("no permission: kernel.yama.ptrace_scope is 3, which only a reboot "
				"undoes; restart the program under `ustack record --`, or with "
				"libustack.so in LD_PRELOAD");
	if (facts->has_capability)
		return g_strdup("no permission, even with CAP_SYS_PTRACE: run ustack on the host, "
				"outside any container, and look in the audit log for a refusal "
				"by SELinux or AppArmor");
	if (facts->is_root)
		return g_strdup("no permission: ustack lacks CAP_SYS_PTRACE; run it on the host, "
				"or start its container with `--cap-add SYS_PTRACE`");
	if (!facts->is_same_user)
		return g_strdup("no permission: it runs as another user or group; " USE_SUDO);
	if (facts->is_privileged)
		return g_strdup("no permission: it has capabilities, has changed its user, or has "
				"made itself undumpable; " USE_SUDO);
	if (facts->yama_scope)
		return g_strdup_printf("no permission: kernel.yama.ptrace_scope is %d; " USE_SUDO
				       ", or allow it until the next boot with `sudo sysctl "
				       "kernel.yama.ptrace_scope=0`",
				       facts->yama_scope);
	return g_strdup("no permission: a seccomp filter, SELinux or AppArmor forbids ptrace; run "
			"ustack on the host, outside any container, and with sudo");
}

/* The line has the real, effective and saved ids, and then one that does not count. */
static bool ids_are(const char *status, const char *key, uint64_t id)
{
	char *text = (char *)proc_status_find(status, key);

	for (int i = 0; i < 3; i++)
		if (g_ascii_strtoull(text, &text, 10) != id)
			return false;
	return true;
}

bool permission_explain(pid_t tid, GError **error)
{
	g_autofree char *status = proc_read(tid, "status", NULL);
	g_autofree char *own_status = proc_read(getpid(), "status", NULL);
	g_autofree char *memory_path = g_strdup_printf("/proc/%d/mem", tid);
	g_autofree char *scope = NULL;
	struct stat memory;

	if (!status || stat(memory_path, &memory))
		return attach_fail(error, ATTACH_ERROR_GONE, "it has ended");
	g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL);

	uint64_t own_capabilities = proc_status_number(own_status, "CapEff", 16);
	const struct ptrace_facts facts = {
		.tracer = (pid_t)proc_status_number(status, "TracerPid", 10),
		.yama_scope = scope ? g_ascii_digit_value(*scope) : 0,
		.is_root = !geteuid(),
		.has_capability = own_capabilities >> CAP_SYS_PTRACE & 1,
		.is_same_user =
			ids_are(status, "Uid", getuid()) && ids_are(status, "Gid", getgid()),
		/* The files of an undumpable process belong to root. */
		.is_privileged = memory.st_uid != getuid() ||
				 proc_status_number(status, "CapPrm", 16) & ~own_capabilities,
	};
	g_autofree char *advice = permission_advice(&facts);

	return attach_fail(error, ATTACH_ERROR_FAILED, "%s", advice);
}
