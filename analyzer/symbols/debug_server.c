#include "analyzer/symbols/debug_server.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#define CLIENT_LIBRARY "libdebuginfod.so.1"
#define DEFAULT_TIMEOUT_S 30
/* A silent server must not cost the limit once for each of a hundred modules. */
#define MAX_TIMEOUTS 2

typedef int (*client_find)(void *client, const char *build_id, int zero_for_text, char **path);

struct debug_server {
	void *client;
	client_find find_debug_file;
	client_find find_binary;
	void (*end)(void *client);
	unsigned timeout_s;
	unsigned timeouts;
};

struct debug_server *debug_server_create(unsigned timeout_s, GError **error)
{
	const char *urls = g_getenv("DEBUGINFOD_URLS");

	if (!urls || !urls[0]) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			    "debuginfod was asked for, but DEBUGINFOD_URLS names no server");
		return NULL;
	}

	void *library = dlopen(CLIENT_LIBRARY, RTLD_NOW);
	void *(*begin)(void) = library ? (void *(*)(void))dlsym(library, "debuginfod_begin") : NULL;
	void *client = begin ? begin() : NULL;

	if (!client) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
			    "debuginfod needs " CLIENT_LIBRARY
			    ": install the package libdebuginfod1");
		return NULL;
	}

	struct debug_server *server = g_new0(struct debug_server, 1);

	server->client = client;
	server->find_debug_file = (client_find)dlsym(library, "debuginfod_find_debuginfo");
	server->find_binary = (client_find)dlsym(library, "debuginfod_find_executable");
	server->end = (void (*)(void *))dlsym(library, "debuginfod_end");
	server->timeout_s = timeout_s ? timeout_s : DEFAULT_TIMEOUT_S;

	/* Stopping a download from its progress callback would be cached as "no such file". */
	g_autofree char *limit = g_strdup_printf("%u", server->timeout_s);

	g_setenv("DEBUGINFOD_MAXTIME", limit, true);
	return server;
}

void debug_server_destroy(struct debug_server *server)
{
	if (!server)
		return;
	server->end(server->client);
	g_free(server);
}

static char *fetch(struct debug_server *server, client_find find, const char *build_id,
		   GError **error)
{
	char *path = NULL;

	if (server->timeouts >= MAX_TIMEOUTS) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
			    "not asked, after %d downloads ran out of time", MAX_TIMEOUTS);
		return NULL;
	}

	int result = find(server->client, build_id, 0, &path);

	if (result >= 0) {
		close(result);
		return path;
	}
	if (result == -ETIME) {
		server->timeouts++;
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
			    "not done within %u s (--debuginfod-timeout)", server->timeout_s);
	} else {
		g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(-result),
				    result == -ENOENT ? "no server has it" : g_strerror(-result));
	}
	return NULL;
}

char *debug_server_fetch_debug_file(struct debug_server *server, const char *build_id,
				    GError **error)
{
	return fetch(server, server->find_debug_file, build_id, error);
}

char *debug_server_fetch_binary(struct debug_server *server, const char *build_id, GError **error)
{
	return fetch(server, server->find_binary, build_id, error);
}
