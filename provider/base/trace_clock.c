#include "base/trace_clock.h"

__typeof__(clock_gettime) *trace_clock_source = clock_gettime;
