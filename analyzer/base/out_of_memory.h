/* GLib, Babeltrace and libdw each end a process that runs out of memory. This ends it well. */
#pragma once

/** From now on, running out of memory gives one line, no partial output file, and @status. */
void out_of_memory_catch(int status);

/** Each further thread calls this first. Does nothing without the above. */
void out_of_memory_catch_in_thread(void);

/**
 * For a failure that damaged input or a lack of memory may have caused. Where failures are caught
 * and memory is nearly used up, it ends the process, so that the input is not called damaged.
 */
void out_of_memory_rule_out(void);
