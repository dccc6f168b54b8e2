/* Every replaceable form of C++ operator new and operator delete, by its 64-bit mangled name. */
#pragma once

#include <stdbool.h>

/** X(name, whether it takes an alignment) */
#define OPERATORS_NEW(X)                            \
	X(_Znwm, false)                             \
	X(_Znam, false)                             \
	X(_ZnwmRKSt9nothrow_t, false)               \
	X(_ZnamRKSt9nothrow_t, false)               \
	X(_ZnwmSt11align_val_t, true)               \
	X(_ZnamSt11align_val_t, true)               \
	X(_ZnwmSt11align_val_tRKSt9nothrow_t, true) \
	X(_ZnamSt11align_val_tRKSt9nothrow_t, true)

#define OPERATORS_DELETE(X)                          \
	X(_ZdlPv, false)                             \
	X(_ZdaPv, false)                             \
	X(_ZdlPvm, false)                            \
	X(_ZdaPvm, false)                            \
	X(_ZdlPvRKSt9nothrow_t, false)               \
	X(_ZdaPvRKSt9nothrow_t, false)               \
	X(_ZdlPvSt11align_val_t, true)               \
	X(_ZdaPvSt11align_val_t, true)               \
	X(_ZdlPvmSt11align_val_t, true)              \
	X(_ZdaPvmSt11align_val_t, true)              \
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t, true) \
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t, true)

#define OPERATOR_ENUMERATOR(name, aligned) OPERATOR##name,
#define OPERATOR_STRING(name, aligned) #name,

enum operator_form {
	OPERATORS_NEW(OPERATOR_ENUMERATOR) OPERATORS_DELETE(OPERATOR_ENUMERATOR) OPERATOR_COUNT
};

static inline bool operator_is_new(enum operator_form form)
{
	return form < OPERATOR_ZdlPv;
}

static inline const char *operator_name(enum operator_form form)
{
	static const char *const names[] = {OPERATORS_NEW(OPERATOR_STRING)
						    OPERATORS_DELETE(OPERATOR_STRING)};

	return names[form];
}
