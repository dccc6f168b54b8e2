/* Reads from a function's types whether it takes a size and returns raw memory. */
#pragma once

#include <elfutils/libdw.h>
#include <stdint.h>

/** Returns bits of enum signature_trait. @function lists the parameters as they were written. */
uint8_t dwarf_signature(Dwarf_Die *function);
