/*
 * What `ustack record` asks of a guest that it has loaded into a running process. It makes one of
 * the process's threads call the guest's entry point. Both ends come from one build.
 */
#pragma once

#include <stdint.h>

#define ATTACH_ENTRY_NAME "ustack_guest_control"
#define ATTACH_SETTINGS_BYTES 2048
/** Among the settings: the path of the guest, to preload into the programs that children start. */
#define ATTACH_LIBRARY_VARIABLE "USTACK_GUEST"

enum attach_command {
	ATTACH_START,
	ATTACH_STOP,
};

struct attach_request {
	/** The recording's. */
	uint64_t token;
	/** An enum attach_command. The rest is for ATTACH_START. */
	uint32_t command;
	/** The collector's memory, which the caller closes. If -1, @settings say where it is. */
	int32_t rings_fd;
	uint32_t follows_children;
	/** The program began during the recording, and should have been seen from its start. */
	uint32_t is_overdue;
	/** In place of the environment: NAME=VALUE strings, up to an empty one. */
	char settings[ATTACH_SETTINGS_BYTES];
};

enum attach_answer {
	/** Also if it was so already. */
	ATTACH_DONE,
	/** The calling thread or another is inside the guest. Ask again. */
	ATTACH_NOT_NOW,
	/** Another recording has the process. */
	ATTACH_TAKEN,
	ATTACH_NO_RINGS,
	/** The kernel would not let it change the tables of addresses. */
	ATTACH_CANNOT_REBIND,
};

/** Returns an enum attach_answer. The calling thread holds the dynamic loader's locks. */
int ustack_guest_control(const struct attach_request *request);
