/* The guards of C++'s local statics, whose initializers are one-time set-up to a test. */
#pragma once

/** From now on each such initializer is marked. Call it when a test begins. */
void guards_start_marking(void);
