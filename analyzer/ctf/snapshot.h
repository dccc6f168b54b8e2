/* What a ring buffer overwrote before its snapshot. Babeltrace tells only of gaps after that. */
#pragma once

#include "analyzer/ctf/ctf_folder.h"

/** Warns if the snapshots among @folders, which are struct ctf_folder, lack their start. */
void snapshots_review(struct reader *reader, const GPtrArray *folders);
