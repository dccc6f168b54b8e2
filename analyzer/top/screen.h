/* The standings on a terminal, and the keys that steer them. */
#pragma once

#include "analyzer/top/standings.h"

/** Takes the terminal over. Returns NULL if it is of an unknown kind. */
struct screen *screen_create(enum standing_order order, GError **error);
/** Gives the terminal back as it was. */
void screen_destroy(struct screen *screen);

/** Takes @standings, and shows them unless the user has paused. */
void screen_offer(struct screen *screen, struct standings *standings);

/** Handles the keys that are waiting. Returns false if one asks to quit. */
bool screen_take_keys(struct screen *screen);

/** Call it on SIGWINCH. */
void screen_resize(void);

/** @status is one printable line, which stands above the keys. */
void screen_draw(struct screen *screen, const char *status);
