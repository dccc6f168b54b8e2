/*
 * How a traced process hands its files to `ustack record`, which keeps copies in the trace. It
 * sends descriptors, because a path may be gone, or mean another file, by the time it is read.
 * Each offer is one datagram with one descriptor, and gets no answer.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/** Holds three hexadecimal numbers with commas between: those of struct keeper_address. */
#define KEEPER_VARIABLE "USTACK_KEEPER"

struct keeper_address {
	/** Its low half names the socket, which every user can see and write to. */
	uint64_t secret;
	/** Those of `record`. A process with more filters might be killed for opening a socket. */
	uint64_t seccomp_filters;
	/** The inode of its mount namespace. In another, even the system's files may differ. */
	uint64_t mount_namespace;
};

enum keeper_offer_kind {
	/** The descriptor is a module's file, and the loader's name for it follows the offer. */
	KEEPER_MODULE,
	/** The process runs generated code, and the descriptor is its /tmp. */
	KEEPER_PERF_MAP_FOLDER,
};

struct keeper_offer {
	uint64_t secret;
	uint32_t kind;
	/** As the process itself sees it. */
	int32_t pid;
};

/** Sets @name to the abstract socket for @secret, and returns its length. */
static inline socklen_t keeper_socket_name(uint64_t secret, struct sockaddr_un *name)
{
	static const char prefix[] = "\0ustack-keeper-";
	char *at = name->sun_path + sizeof(prefix) - 1;

	name->sun_family = AF_UNIX;
	memcpy(name->sun_path, prefix, sizeof(prefix) - 1);
	for (int shift = 28; shift >= 0; shift -= 4)
		*at++ = "0123456789abcdef"[secret >> shift & 15];
	return at - (char *)name;
}

/** From the text of /proc/PID/status. Before Linux 5.9 that says only whether there are any. */
static inline uint64_t keeper_seccomp_filters(const char *status)
{
	const char *line = strstr(status, "\nSeccomp_filters:") ?: strstr(status, "\nSeccomp:");

	return line ? strtoul(strchr(line, ':') + 1, NULL, 10) : 0;
}

/** Whether a distribution's packages own @path, so that a rebuild does not change it. */
static inline bool keeper_path_is_systems(const char *path)
{
	static const char *const roots[] = {"/usr/lib", "/usr/bin/",  "/usr/sbin/", "/lib/",
					    "/lib64/",  "/bin/",      "/sbin/",     "/opt/ros/",
					    "/opt/rh/", "/nix/store/"};

	for (size_t i = 0; i < sizeof(roots) / sizeof(*roots); i++)
		if (!strncmp(path, roots[i], strlen(roots[i])))
			return true;
	return false;
}
