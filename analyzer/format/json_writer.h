/* Streams JSON. Any bytes make a valid string: what is not UTF-8 becomes U+FFFD. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/** Start it as `{.out = out}`. Each @key is NULL inside an array and at the top. */
struct json_writer {
	FILE *out;
	int depth;
	bool needs_comma;
};

/** @bracket is one of `{[`, or of `}]`. */
void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);

/** A NULL @text is written as null. `</` and `<!` are escaped, to stand in HTML too. */
void json_string(struct json_writer *json, const char *key, const char *text);
void json_number(struct json_writer *json, const char *key, uint64_t number);
void json_signed(struct json_writer *json, const char *key, int64_t number);
void json_bool(struct json_writer *json, const char *key, bool value);
