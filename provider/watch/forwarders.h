/*
 * Stands between the allocator's hooks and the allocator, by taking the allocator's place in
 * `next`, so that the hooks themselves have nothing more to test. It times the calls that the plan
 * names, and tells the trap handler whose call the allocator is serving.
 */
#pragma once

void forwarders_install(void);
