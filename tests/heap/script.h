/* Feeds the heap model records that a test makes up. */
#pragma once

#include "analyzer/heap/model.h"

#define SCRIPT_PROCESSES 2
/** Thread i belongs to process i / SCRIPT_THREADS_EACH. */
#define SCRIPT_THREADS_EACH 3
#define SCRIPT_THREADS (SCRIPT_PROCESSES * SCRIPT_THREADS_EACH)

struct script {
	struct model *model;
	struct trace_process processes[SCRIPT_PROCESSES];
	struct trace_thread threads[SCRIPT_THREADS];
	/** Each record comes a microsecond after the last. */
	int64_t time_ns;
};

typedef struct script Script;

/** @selection may be NULL. */
struct script *script_create(const struct selection *selection);
void script_destroy(struct script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_destroy)

/** Fills in @record's time, thread and process, and delivers it. */
void script_record(struct script *script, int thread, struct record record);
void script_op(struct script *script, int thread, uint32_t stack, struct wire_op op);
void script_malloc(struct script *script, int thread, uint32_t stack, uint64_t ptr, uint64_t size);
void script_free(struct script *script, int thread, uint64_t ptr);
void script_event(struct script *script, int thread, const char *name);
void script_end(struct script *script, int process, enum process_end end);

/** The sums over the cells of @stack. */
struct figures stack_figures(const struct ledger *ledger, uint32_t stack);
