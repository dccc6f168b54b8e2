/* GLib and Babeltrace kill a process that runs out of memory with a signal. This ends it well. */
#pragma once

/** From now on, running out of memory gives one line, no partial output file, and @status. */
void out_of_memory_catch(int status);

/** Each further thread calls this first. Does nothing without the above. */
void out_of_memory_catch_in_thread(void);
