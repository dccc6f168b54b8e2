/*
 * Has a borrowed thread load the guest and call it. The library and the collector's memory go in as
 * descriptors, through a socket pair, so that no namespace or change of user stands in the way.
 */
#pragma once

#include "analyzer/attach/borrowed_thread.h"
#include "provider/wire/attach_request.h"

struct guest_loader {
	const char *library;
	/** The guest's entry point, if the process has this very build loaded. Otherwise 0. */
	uint64_t entry;
	/** Whether the process finds this build under the name @library. */
	bool sees_library;
	/** A copy of the library in memory. */
	int copy_fd;
};

/** Does all that can be done before the thread is stopped. Deinit either way. */
bool guest_loader_init(struct guest_loader *loader, const struct remote_process *process,
		       const char *library, GError **error);
void guest_loader_deinit(struct guest_loader *loader);

/** @request has our own descriptor of the memory. */
bool guest_loader_ask(const struct guest_loader *loader, struct borrowed_thread *thread,
		      struct attach_request request, GError **error);
