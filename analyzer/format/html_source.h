/* Source text for an HTML report: the lines around its frames, and no others. */
#pragma once

#include "analyzer/format/html_stacks.h"

/** Writes the member `sources`, for the frames that @stacks has numbered. */
void html_source_write(struct json_writer *json, struct html_stacks *stacks);
