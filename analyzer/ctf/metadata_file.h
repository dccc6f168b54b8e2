/* A first look at a trace's `metadata` file, for what Babeltrace would hang on or not explain. */
#pragma once

#include <stdbool.h>

/** Whether LTTng wrote the metadata in @folder, rather than a tool that converted its trace. */
bool metadata_file_is_lttngs(const char *folder);

/** Returns why the metadata in @folder is of no use, or NULL if only parsing it can tell. */
const char *metadata_file_fault(const char *folder);

/** What to say where it has no such fault, and Babeltrace refuses it all the same. */
#define METADATA_DAMAGED \
	"its `metadata` file is damaged or cut short, and no event can be read without it"
