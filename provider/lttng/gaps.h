/* Keeps what outlet_note_gap() is told, and what lost children say, until it can be a notice. */
#pragma once

/** Adds a notice for each gap since the last call. */
void gaps_account(void);

/** Before a fork: shares a flag with the child, which has no other way to say that it is lost. */
void gaps_expect_child(void);
/** In a child that could not reach LTTng. */
void gaps_note_lost_child(void);
