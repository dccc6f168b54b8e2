/* Numbers as people read them. The macros' results last until the end of the full expression. */
#pragma once

#include <stdint.h>

struct spelling {
	char text[80];
};

/** "43,344" */
struct spelling spell_count(uint64_t count);
/** "1 block", "2 blocks", "2 processes" */
struct spelling spell_count_of(uint64_t count, const char *noun);
/** "96 B", "1.21 MiB" */
struct spelling spell_size(uint64_t bytes);
/** "310 ns", "4.10 ms" */
struct spelling spell_duration(uint64_t ns);
/** "42%". Says "0%" and "100%" only where they are exact. */
struct spelling spell_share(uint64_t part, uint64_t whole);

#define COUNT(count) (spell_count(count).text)
#define COUNT_OF(count, noun) (spell_count_of(count, noun).text)
#define SIZE(bytes) (spell_size(bytes).text)
#define DURATION(ns) (spell_duration(ns).text)
#define SHARE(part, whole) (spell_share(part, whole).text)
