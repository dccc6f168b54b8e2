/* The report for people: what was traced, what could not be seen, and the lists. */
#include <inttypes.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/calls.h"
#include "analyzer/format/leak_list.h"
#include "analyzer/format/test_list.h"
#include "analyzer/format/text.h"
#include "analyzer/format/text_mappings.h"
#include "analyzer/format/text_resident.h"
#include "analyzer/report/moments.h"

#define MAX_COMMAND_LENGTH 60
#define MAX_THREAD_NAMES 6
#define DEFAULT_PROCESSES 5
/* In a shorter run that ends, rising memory is just the program doing its work. */
#define MIN_GROWTH_NS 1000000000

static const struct report_process *process_at(const GArray *processes, guint index)
{
	return &g_array_index(processes, struct report_process, index);
}

static uint64_t offset_ns(const struct report *report, int64_t time_ns)
{
	return (uint64_t)time_ns - (uint64_t)report->profile->begin_ns;
}

static void subject_append(GString *text, const struct report *report)
{
	const char *name = report->facts->command;

	if (!name && report->processes->len)
		name = process_at(report->processes, 0)->process->name;
	if (!name || !*name)
		return;
	printable_append(text, name);
	if (g_utf8_strlen(text->str, -1) > MAX_COMMAND_LENGTH) {
		g_string_truncate(text, g_utf8_offset_to_pointer(text->str, MAX_COMMAND_LENGTH) -
						text->str);
		g_string_append(text, "...");
	}
	g_string_append(text, ": ");
}

static void windows_append(GString *text, const struct windows *windows)
{
	g_autofree char *noun = text_window_noun(windows);
	const GPtrArray *names = windows->thread_names;

	g_string_append(text, COUNT_OF(windows->count, noun));
	if (windows->skipped)
		g_string_append_printf(text, " (%s skipped)", COUNT(windows->skipped));
	for (guint i = 0; i < MIN(names->len, MAX_THREAD_NAMES); i++) {
		g_string_append(text, i ? ", " : " on ");
		printable_append(text, names->pdata[i]);
	}
	if (names->len > MAX_THREAD_NAMES)
		g_string_append(text, " and other threads");
}

static void heading_print(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autoptr(GString) text = g_string_new(NULL);

	subject_append(text, report);
	if (profile->windows)
		windows_append(text, profile->windows);
	else
		g_string_append_printf(text, "%s, %s, %s",
				       DURATION(offset_ns(report, profile->end_ns)),
				       COUNT_OF(report->processes->len, "process"),
				       COUNT_OF(report->threads->len, "allocating thread"));
	fprintf(out, "%s; %s\n", text->str,
		report->complete ? "no events lost" : "INCOMPLETE, see the warnings");
	if (report->sample_bytes)
		fprintf(out, "All figures are estimates, from %s, one per %s on average.\n",
			COUNT_OF(profile->recorded_allocations, "sample"),
			SIZE(report->sample_bytes));
}

static bool unfreed_is_uncertain(const struct site_table *table)
{
	for (guint i = 0; i < table->sites->len; i++)
		if (site_at(table, i)->is_unfreed_uncertain)
			return true;
	return false;
}

static void totals_print(FILE *out, const struct site_table *table)
{
	const struct figures *total = &table->total;

	fprintf(out, "%s (%s); peak %s; %s %s", COUNT_OF(total->allocations, "allocation"),
		SIZE(total->allocated_bytes), SIZE(total->peak_bytes), SIZE(total->unfreed_bytes),
		unfreed_is_uncertain(table) ? "not seen freed" : "unfreed");
	if (total->unfreed_blocks)
		fprintf(out, " in %s", COUNT_OF(total->unfreed_blocks, "block"));
	if (table->suppressed_blocks)
		fprintf(out, ", besides %s suppressed", SIZE(table->suppressed_bytes));
	fputc('\n', out);
}

static void title_print(FILE *out, const struct report *report, const struct site_table *table,
			enum measure measure)
{
	const struct figures *total = &table->total;

	switch (measure) {
	case MEASURE_PEAK:
		fprintf(out, "PEAK: %s, %s after the start\n", SIZE(total->peak_bytes),
			DURATION(offset_ns(report, table->ledger->peak_ns)));
		break;
	case MEASURE_MAYBE_LEAKED:
		fprintf(out,
			"MAYBE LEAKED: %s in %s that only pointers into a block's middle lead to\n",
			SIZE(total->maybe_leaked_bytes),
			COUNT_OF(total->maybe_leaked_blocks, "block"));
		break;
	case MEASURE_UNFREED:
	case MEASURE_UNFREED_BY_PROGRAM:
		fprintf(out, "UNFREED: %s in %s, %s\n", SIZE(measure_of(total, measure)),
			COUNT_OF(total->unfreed_blocks -
					 (measure == MEASURE_UNFREED ? 0 : total->runtime_blocks),
				 "block"),
			unfreed_is_uncertain(table)
				? "but the trace may lack their frees: not certain leaks"
				: "still allocated at exit");
		break;
	case MEASURE_ALLOCATIONS:
		fprintf(out, "ALLOCATIONS: %s\n", COUNT(total->allocations));
		break;
	case MEASURE_BYTES:
		fprintf(out, "BYTES: %s allocated in all\n", SIZE(total->allocated_bytes));
		break;
	case MEASURE_LIVE:
		fprintf(out, "LIVE: %s in %s %s\n", SIZE(total->live_bytes),
			COUNT_OF(total->live_blocks, "block"), moment_spell(report, 0).text);
		break;
	case MEASURE_PINNED:
		fprintf(out,
			"PINNED: %s of free heap, which these lines' live blocks keep resident\n",
			SIZE(total->pinned_bytes));
		break;
	case MEASURE_FAILED:
		fprintf(out, "FAILED: %s returned no memory\n",
			COUNT_OF(total->failed_allocations, "call"));
		break;
	default:
		fprintf(out, "TEMPORARY: %s, freed by their thread's next allocator call\n",
			COUNT(total->temporary));
	}
}

static void section_print(FILE *out, const struct report *report, enum memory_kind kind,
			  enum measure measure, const struct format_options *options)
{
	static const char *const prefixes[MEMORY_KIND_COUNT] = {
		[MEMORY_HEAP] = "",
		[MEMORY_POOLS] = "POOL ",
	};
	const struct site_table *table = &report->memory[kind];

	if (measure == MEASURE_LEAKED) {
		if (kind == MEMORY_HEAP)
			leak_list_print_leaked(out, report, options);
		return;
	}
	if (measure == MEASURE_UNFREED && kind == MEMORY_HEAP && !options->has_measure) {
		/* The sections on leaks and keepers have listed all of it. */
		if (report->leaks.has_census && !report->leaks.gaps.items->len)
			return;
		measure = MEASURE_UNFREED_BY_PROGRAM;
	}
	if (!measure_of(&table->total, measure) && measure != MEASURE_LIVE)
		return;
	fprintf(out, "\n%s", prefixes[kind]);
	title_print(out, report, table, measure);
	text_print_ranking(out, report, table, measure, options);
}

static void sections_print(FILE *out, const struct report *report, enum memory_kind kind,
			   const struct format_options *options)
{
	for (enum measure measure = 0; measure < MEASURE_END; measure++)
		if (options->has_measure ? measure == options->measure
					 : measure < MEASURE_COUNT && measure != MEASURE_BYTES)
			section_print(out, report, kind, measure, options);
}

static int process_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct report_process *)left)->own_peak_bytes;
	uint64_t b = ((const struct report_process *)right)->own_peak_bytes;

	return (a < b) - (a > b);
}

static void processes_print(FILE *out, const struct report *report,
			    const struct format_options *options)
{
	g_autoptr(GArray) processes = g_array_copy(report->processes);
	g_auto(TextTable) table = text_table_make("lrrrr");
	guint count = MIN(processes->len, text_top(options, DEFAULT_PROCESSES));
	struct figures rest = {0};
	bool has_hosts = false;

	g_array_sort(processes, process_compare);
	for (guint i = 0; i < processes->len; i++)
		has_hosts |= g_strcmp0(process_at(processes, i)->process->host,
				       process_at(processes, 0)->process->host) != 0;
	text_table_add(&table, "PROCESSES\tpid\town peak\tallocations\tunfreed");
	for (guint i = 0; i < count; i++) {
		const struct report_process *entry = process_at(processes, i);
		g_autofree char *name = printable_dup(entry->process->name);
		g_autofree char *host = printable_dup(has_hosts ? entry->process->host : "");

		text_table_add(&table, "  %s%s%s\t%" PRId32 "\t%s\t%s\t%s", name,
			       has_hosts ? " on " : "", host, entry->process->pid,
			       SIZE(entry->own_peak_bytes), COUNT(entry->figures.allocations),
			       entry->process->end == PROCESS_EXECED
				       ? "(exec)"
				       : SIZE(entry->figures.unfreed_bytes));
	}
	for (guint i = count; i < processes->len; i++)
		figures_add(&rest, &process_at(processes, i)->figures);
	if (count < processes->len)
		text_table_add(&table, "  %s more\t\t\t%s\t%s", COUNT(processes->len - count),
			       COUNT(rest.allocations), SIZE(rest.unfreed_bytes));
	fputc('\n', out);
	text_table_print(&table, out);
}

bool text_growth_is_telling(const struct report *report)
{
	for (guint i = 0; i < report->processes->len; i++) {
		enum process_end end = process_at(report->processes, i)->process->end;

		if (end == PROCESS_UNFINISHED || end == PROCESS_SIGNALLED ||
		    end == PROCESS_VANISHED)
			return true;
	}
	return offset_ns(report, report->profile->end_ns) >= MIN_GROWTH_NS;
}

static void heap_print(FILE *out, const struct report *report, const struct format_options *options)
{
	if (report->profile->windows && !options->has_measure) {
		text_print_windows(out, report, options);
		return;
	}
	if (report->processes->len > 1)
		processes_print(out, report, options);
	sections_print(out, report, MEMORY_HEAP, options);
	if (!options->has_measure && text_growth_is_telling(report))
		text_print_growth(out, report, options);
}

static void wrappers_print(FILE *out, const GPtrArray *wrappers)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = 0; i < wrappers->len; i++)
		printable_append(g_string_append(names, i ? ", " : ""), wrappers->pdata[i]);
	if (wrappers->len)
		fprintf(out,
			"note: callers are blamed in place of the thin wrapper%s %s; "
			"--not-wrapper FUNC undoes that\n",
			wrappers->len > 1 ? "s" : "", names->str);
}

static void notes_print(FILE *out, const struct report *report)
{
	g_autofree char *libraries = printable_dup(report->library_summary->str);
	const GPtrArray *wrappers = report_heap(report)->thin_wrappers;

	if (report->notes.items->len || *libraries || wrappers->len || leak_list_has_notes(report))
		fputc('\n', out);
	leak_list_print_notes(out, report);
	wrappers_print(out, wrappers);
	text_print_warnings(out, "note", &report->notes);
	if (*libraries)
		fprintf(out, "note: %s\n", libraries);
}

/* What explains a lack of memory comes first. */
static void lead_print(FILE *out, const struct report *report, const struct format_options *options)
{
	bool is_wanted = !options->has_measure || options->measure == MEASURE_LIVE;

	if (is_wanted && text_print_resident(out, report))
		section_print(out, report, MEMORY_HEAP, MEASURE_PINNED, options);
	if (!options->has_measure)
		section_print(out, report, MEMORY_HEAP, MEASURE_FAILED, options);
}

static void leaks_print(FILE *out, const struct report *report,
			const struct format_options *options)
{
	section_print(out, report, MEMORY_HEAP, MEASURE_LEAKED, options);
	section_print(out, report, MEMORY_HEAP, MEASURE_MAYBE_LEAKED, options);
	leak_list_print_keepers(out, report, options);
}

static void text_write(const struct report *report, const struct format_options *options, FILE *out)
{
	const struct profile *profile = report->profile;
	const struct site_table *pools = &report->memory[MEMORY_POOLS];

	heading_print(out, report);
	if (profile->recorded_allocations && (!profile->windows || profile->windows->count))
		totals_print(out, report_heap(report));
	leak_list_print_totals(out, report);
	if (report->warnings.items->len)
		fputc('\n', out);
	text_print_warnings(out, "warning", &report->warnings);
	if (!options->has_measure)
		leaks_print(out, report, options);
	lead_print(out, report, options);
	calls_print_text(out, report, options);
	test_list_print_text(out, report, options);
	heap_print(out, report, options);
	if (profile->windows && profile->windows->slowest->len)
		text_print_slowest(out, report);
	if (pools->sites->len) {
		fputs("\nIn pools, apart from the heap: ", out);
		totals_print(out, pools);
		sections_print(out, report, MEMORY_POOLS, options);
	}
	text_print_mappings(out, report, options);
	notes_print(out, report);
}

const struct format format_text = {
	.name = "text", .write = text_write, .has_warnings = true, .has_any_measure = true};
