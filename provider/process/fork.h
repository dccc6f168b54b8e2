/*
 * Follows fork, so that the child gets a record of its own. Fork handlers, unlike a wrapper of
 * fork(), also see the forks of daemon() and forkpty(). A child that bypasses them finds that the
 * kernel has wiped its phase, and records nothing.
 */
#pragma once

/**
 * Registers our fork handlers, once. They hold locks that a thread in malloc may wait for, so they
 * must be inside the program's handlers, and they may allocate, so outside the allocator's.
 */
void fork_register_handlers(void);
