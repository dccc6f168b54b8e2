/* A library of reference-counted objects. */
#pragma once

struct object {
	long references;
};

long object_ref(struct object *object, long amount);
/** Takes a reference, three calls further in. */
long object_share(struct object *object, long (*back)(struct object *));
long object_hold(struct object *object);
long count_down(long passes, void (*done)(void));
