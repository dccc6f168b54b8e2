/* A first look at a trace's `metadata` file, for what Babeltrace would hang on or not explain. */
#pragma once

#include <stdbool.h>

/** Whether the metadata in @folder is in packets, as LTTng writes it, and not plain text. */
bool metadata_file_has_packets(const char *folder);

/** Returns why the metadata in @folder is of no use, or NULL if only parsing it can tell. */
const char *metadata_file_fault(const char *folder);

/** What to say where it has no such fault, and Babeltrace refuses it all the same. */
#define METADATA_DAMAGED \
	"its `metadata` file is damaged or cut short, and no event can be read without it"
