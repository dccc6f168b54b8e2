/*
 * Downloads from the debuginfod servers in DEBUGINFOD_URLS. The client library is loaded only here,
 * since it brings an HTTP and TLS stack that would slow every start.
 */
#pragma once

#include <glib.h>

/** @timeout_s limits each download; 0 picks the default. Fails without servers or the library. */
struct debug_server *debug_server_create(unsigned timeout_s, GError **error);
void debug_server_destroy(struct debug_server *server);

/** Each returns the path of a file in the client's cache, which the caller frees, or NULL. */
char *debug_server_fetch_debug_file(struct debug_server *server, const char *build_id,
				    GError **error);
char *debug_server_fetch_binary(struct debug_server *server, const char *build_id, GError **error);
