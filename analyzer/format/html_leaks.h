/* The findings of a census, for an HTML report. Each writes nothing where it has no rows. */
#pragma once

#include "analyzer/format/html_finding.h"

/** Leaked structures, by the line of their first blocks. */
void html_leaks_write(const struct html_finding_writer *writer);
/** Reachable blocks, by the root that keeps them and their line. */
void html_keepers_write(const struct html_finding_writer *writer);
