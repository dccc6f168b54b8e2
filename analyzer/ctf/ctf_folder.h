/* Finds the CTF traces below the paths that a user gives, and the recordings they belong to. */
#pragma once

#include "analyzer/ctf/reader_state.h"

/** In a salvaged copy, the later pieces of a stream file have this and an offset after its name. */
#define PIECE_SEPARATOR "+"

/** A stream that ends inside a packet, so that its last event may be only partly there. */
struct cut_stream {
	uint64_t class_id;
	uint64_t id;
};

/** A folder with a `metadata` file. */
struct ctf_folder {
	/** As messages name it. */
	char *path;
	/** A temporary folder with what could be salvaged, which is read instead; or NULL. */
	char *copy;
	/** Of struct cut_stream. */
	GArray *cut_streams;
	/** NULL in a hand-made session. */
	const struct manifest *manifest;
	/** Whether its packets start as LTTng's do, so that their headers can be checked. */
	bool has_known_headers;
	/** Roughly how many packets it has. */
	uint64_t packets;
};

/**
 * Returns the struct ctf_folder below the NULL-terminated @paths, each once, and gives @reader
 * their manifests. Fails on a path that has neither a trace nor a manifest. Freeing the array
 * removes their copies.
 */
GPtrArray *ctf_folders_find(struct reader *reader, const char *const *paths, GError **error);

/** Returns the sorted names of the stream files in the folder @path. */
GPtrArray *stream_files_list(const char *path);

/** Returns 0 if there is no such file. */
uint64_t stream_file_bytes(const char *folder, const char *name);

/**
 * Returns the struct indexed_packet of the stream @name, or NULL where neither an index nor the
 * headers tell where all of them are.
 */
GArray *ctf_folder_packets(const struct ctf_folder *folder, const char *name);

/** Removes a temporary folder that holds only files and links. */
void flat_folder_remove(const char *path);

static inline const char *ctf_folder_input(const struct ctf_folder *folder)
{
	return folder->copy ?: folder->path;
}
