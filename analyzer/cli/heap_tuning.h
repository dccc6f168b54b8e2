/* Sets up the command's own heap, since page faults would be a tenth of a report's time. */
#pragma once

/** Call it before any other thread is started. */
void heap_tune_for_reading(void);
void heap_tune_for_reporting(void);
