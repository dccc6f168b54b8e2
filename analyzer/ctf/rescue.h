/* Makes a temporary copy of a damaged CTF trace, with the packets that Babeltrace still accepts. */
#pragma once

#include "analyzer/ctf/ctf_folder.h"
#include "analyzer/ctf/ctf_source.h"

/** Sets @folder's `copy`, and warns of what is left out. Fails if the copy cannot be read either.
 */
bool rescue_folder(struct reader *reader, const bt_component_class_source *class,
		   struct ctf_folder *folder, GError **error);
