#include "analyzer/report/analysis.h"

#include <malloc.h>

#include "analyzer/heap/replay_thread.h"
#include "analyzer/report/report_build.h"
#include "analyzer/report/test_code.h"

struct analysis {
	struct analysis_options options;
	struct symbolizer *symbolizer;
	struct reader *reader;
	struct model *model;
	/** NULL where the model takes records directly. */
	struct replay_thread *replay;
	struct call_log calls;
	struct resolver *resolver;
	struct keepers *keepers;
	struct id_map line_groups;
	GArray *group_stacks;
	struct report report;
};

/* A helper that two lines call makes two groups: one may run in every window, and one rarely. */
static uint32_t group_by_line(struct resolver *resolver, uint32_t stack, void *data)
{
	struct id_map *groups = data;
	struct blame blame = resolver_blame(resolver, stack);
	const struct report_frame *caller = blame.line ? blame_next_other_function(&blame) : NULL;

	return id_map_intern(groups,
			     id_pair(blame.line ? blame.line->line_id : ID_NONE,
				     caller ? caller->line_id : ID_NONE),
			     groups->count);
}

static uint32_t stack_classify(uint32_t stack, void *data)
{
	struct analysis *analysis = data;
	const struct analysis_options *options = &analysis->options;

	if (!resolver_selects(analysis->resolver, stack))
		return GROUP_EXCLUDED;
	if (!options->selection.begin_event)
		return 0;

	uint32_t group = options->group(analysis->resolver, stack, options->group_data);

	while (group >= analysis->group_stacks->len)
		g_array_append_val(analysis->group_stacks, stack);
	return group;
}

static bool stack_is_tests_own(uint32_t stack, void *analysis)
{
	return test_code_owns(((struct analysis *)analysis)->resolver, stack);
}

static void record_take(const struct record *record, void *data)
{
	struct analysis *analysis = data;

	call_log_take(&analysis->calls, record);
	/* From here on the model needs names, which only this thread may look up. */
	if (G_UNLIKELY(record->kind != RECORD_OP) &&
	    (record->kind == RECORD_CENSUS ||
	     (record->kind == RECORD_EVENT && record_begins_test(record))))
		g_clear_pointer(&analysis->replay, replay_thread_destroy);
	if (analysis->replay)
		replay_thread_take(analysis->replay, record);
	else
		model_take(record, analysis->model);
}

static void run_take(struct trace_thread *thread, const struct wire_op *ops, size_t count,
		     void *data)
{
	struct analysis *analysis = data;

	if (analysis->replay && analysis->calls.has_begun) {
		replay_thread_take_run(analysis->replay, thread, ops, count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		const struct record record = record_from_run(thread, &ops[i]);

		record_take(&record, analysis);
	}
}

static void module_expect(const struct module *module, void *symbolizer)
{
	symbolizer_expect(symbolizer, module);
}

struct analysis *analysis_create(const struct analysis_options *options,
				 struct symbolizer *symbolizer)
{
	struct analysis *analysis = g_new0(struct analysis, 1);
	struct selection selection = options->selection;

	analysis->options = *options;
	if (!options->group) {
		analysis->options.group = group_by_line;
		analysis->options.group_data = &analysis->line_groups;
	}
	if (selection.begin_event || options->resolver.functions || options->resolver.modules)
		selection.classify = stack_classify;
	selection.is_tests_own = stack_is_tests_own;
	selection.classify_data = analysis;
	selection.shares_cells = options->is_live;
	analysis->symbolizer = symbolizer;
	call_log_init(&analysis->calls, &selection);
	analysis->model = model_create(&selection);
	if (selection_is_blind(&selection) && !options->is_live)
		analysis->replay = replay_thread_create(analysis->model);
	analysis->reader = reader_create(
		&(struct reader_options){.handler = record_take,
					 .data = analysis,
					 .run_handler = analysis->replay ? run_take : NULL,
					 .takes_censuses = true});

	struct stack_table *stacks = reader_stacks(analysis->reader);

	/* Without a filter, nearly every module that is on a stack will be needed. */
	if (analysis->replay) {
		stacks->on_module = module_expect;
		stacks->on_module_data = symbolizer;
	}
	analysis->resolver = resolver_create(&options->resolver, stacks, symbolizer);
	analysis->keepers =
		keepers_create(analysis->reader, analysis->resolver, options->suppressions);
	model_set_namer(analysis->model, &(struct census_namer){keepers_name_root, keepers_excuse,
								analysis->keepers});
	analysis->group_stacks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
	g_clear_pointer(&analysis->replay, replay_thread_destroy);
	if (analysis->report.profile)
		report_deinit(&analysis->report);
	keepers_destroy(analysis->keepers);
	resolver_destroy(analysis->resolver);
	symbolizer_destroy(analysis->symbolizer);
	reader_destroy(analysis->reader);
	call_log_deinit(&analysis->calls);
	model_destroy(analysis->model);
	id_map_clear(&analysis->line_groups);
	g_array_unref(analysis->group_stacks);
	g_free(analysis);
}

struct reader *analysis_reader(struct analysis *analysis)
{
	return analysis->reader;
}

const struct profile *analysis_profile(const struct analysis *analysis)
{
	return model_profile(analysis->model);
}

struct resolver *analysis_resolver(struct analysis *analysis)
{
	return analysis->resolver;
}

static bool stack_is_selected(uint32_t stack, void *resolver)
{
	/* This checks that kernel symbols are of the traced boot, before any names a frame. */
	frame_cursor_at_event(resolver, stack);
	return resolver_selects(resolver, stack);
}

const struct report *analysis_finish(struct analysis *analysis)
{
	g_clear_pointer(&analysis->replay, replay_thread_destroy);
	stack_table_seal(reader_stacks(analysis->reader));
	resolver_refresh(analysis->resolver);
	call_log_finish(&analysis->calls, stack_is_selected, analysis->resolver);
	analysis->report = (struct report){
		.profile = model_finish(analysis->model),
		.calls = &analysis->calls,
		.reader = analysis->reader,
		.facts = reader_facts(analysis->reader),
		.resolver = analysis->resolver,
		.group_stacks = analysis->group_stacks,
	};
	/* The tables of blocks are free by now, but in a heap that only the replay used. */
	malloc_trim(0);
	report_build(&analysis->report, analysis->keepers, analysis->options.suppressions);
	symbolizer_expect_no_more(analysis->symbolizer);
	return &analysis->report;
}
