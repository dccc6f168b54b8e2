/* Stands in for attach.c on other architectures than x86-64. */
#include "analyzer/attach/attach.h"

bool attach_check(G_GNUC_UNUSED pid_t pid, GError **error)
{
	return attach_fail(error, ATTACH_ERROR_FAILED,
			   "that works on x86-64 only; launch it with libustack.so in LD_PRELOAD");
}

bool attach_send(pid_t pid, G_GNUC_UNUSED const char *library,
		 G_GNUC_UNUSED const struct attach_request *request, G_GNUC_UNUSED int patience_ms,
		 int64_t *pause_us, GError **error)
{
	*pause_us = 0;
	return attach_check(pid, error);
}
