/*
 * Babeltrace refuses a whole trace for one bad packet header or a file that is cut short. This
 * finds such damage, and makes a temporary trace of the packets that it still accepts.
 */
#pragma once

#include "analyzer/ctf/ctf_folder.h"
#include "analyzer/ctf/ctf_source.h"

/**
 * Leaves in @folders those that can be opened, themselves or through a copy, and warns of the
 * damage. Fails if there were some and none is left.
 */
bool salvage_folders(struct reader *reader, const bt_component_class_source *class,
		     GPtrArray *folders, GError **error);
