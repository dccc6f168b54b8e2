/* What the guest's outlet has beyond record/outlet.h, for recordings of a running process. */
#pragma once

#include <stdbool.h>

/** Under tables_lock, once the rings are in use and the tables are empty. */
void outlet_start_late(bool follows_children);

/** From now on the hooks only forward. */
void outlet_stop(void);
