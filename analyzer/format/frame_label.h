/* What graphs and exports call a frame. All of it is printable. */
#pragma once

#include "analyzer/report/resolver.h"

/** Appends the function's short name, or for lack of one its module and address. */
void frame_label_append(GString *text, const struct report_frame *frame);

/** What stands above the outermost frame of @stack if frames are missing there, or NULL. */
const char *stack_root_label(const struct resolver *resolver, uint32_t stack);
