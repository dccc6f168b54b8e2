#pragma once

/** Calls @target by way of relay_inner(). */
void relay_outer(void (*target)(void));
