/*
 * Babeltrace refuses a whole trace for one bad packet header or a file that is cut short. This
 * finds such damage, and decides for each trace whether it is read as it is, rescued or left out.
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
