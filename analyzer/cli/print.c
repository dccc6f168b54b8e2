/* `ustack print`: a trace's events, each with its stack laid out like a debugger's backtrace. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "analyzer/base/output_file.h"
#include "analyzer/base/path.h"
#include "analyzer/base/printable.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/field_text.h"
#include "analyzer/cli/input.h"
#include "analyzer/cli/options.h"
#include "analyzer/report/backtrace.h"
#include "analyzer/trace/op_event.h"
#include "analyzer/trace/trace_clock.h"

/** Recursion shows this many equal frames before the rest are counted. */
#define MAX_EQUAL_FRAMES 3
/** The cache of finished backtraces is emptied at this size. */
#define MAX_CACHED_BYTES (64 << 20)

struct printer {
	gboolean shows_all;
	char **patterns;
	/** The processes to show, as a set. All if it is empty. */
	GHashTable *pids;

	struct backtracer backtracer;
	/** From a stack to its text. */
	GHashTable *texts;
	size_t cached_bytes;
	GString *line;
	/** The host of the first event shown. Any other is named. */
	const char *first_host;
	const char *op_names[WIRE_OP_COUNT];
	uint64_t printed;
};

static void frame_append(GString *out, guint number, const struct frame *frame)
{
	g_string_append_printf(out, "  #%-3u", number);
	if (frame->is_kernel && frame->function) {
		kernel_frame_append(out, frame);
		g_string_append_c(out, '\n');
		return;
	}
	printable_append(out, frame->function ?: "??");
	if (frame->file) {
		g_string_append(out, " at ");
		printable_append(out, frame->file);
		if (frame->line)
			g_string_append_printf(out, ":%" PRIu32, frame->line);
	}
	if (frame->inlined) {
		g_string_append(out, " (inlined)\n");
		return;
	}
	g_string_append(out, " (");
	if (frame->module && !frame->is_kernel) {
		printable_append(out, path_base(frame->module));
		g_string_append_c(out, '+');
	}
	g_string_append_printf(out, "0x%" PRIx64 ")\n", frame->address);
}

static void backtrace_append(GString *out, const struct backtrace *backtrace)
{
	static const char *const endings[WIRE_STOP_COUNT] = {
		[WIRE_STOP_DEPTH] = "cut: outer frames were not recorded",
		[WIRE_STOP_NO_UNWIND_INFO] = "stopped: the last frame has no unwind data",
		[WIRE_STOP_BAD_STACK] = "stopped: what follows is not a return address",
		[WIRE_STOP_MISSING] = "missing: the trace lacks this stack",
	};
	const GPtrArray *frames = backtrace->frames;

	for (guint i = 0; i < frames->len;) {
		guint end = i + 1;

		while (end < frames->len && frames->pdata[end] == frames->pdata[i])
			end++;
		frame_append(out, i, frames->pdata[i]);
		if (end - i > MAX_EQUAL_FRAMES) {
			g_string_append_printf(out, "      ... the same frame %u more times\n",
					       end - i - 1);
			i = end;
		} else {
			i++;
		}
	}
	if (endings[backtrace->stop])
		g_string_append_printf(out, "      ... %s\n", endings[backtrace->stop]);
}

static void stack_append(struct printer *printer, uint32_t stack)
{
	const char *text = g_hash_table_lookup(printer->texts, GUINT_TO_POINTER(stack));
	size_t start = printer->line->len;

	if (text) {
		g_string_append(printer->line, text);
		return;
	}
	backtrace_append(printer->line, backtracer_resolve(&printer->backtracer, stack));
	if (!backtracer_is_final(&printer->backtracer, stack))
		return;
	if (printer->cached_bytes > MAX_CACHED_BYTES) {
		g_hash_table_remove_all(printer->texts);
		printer->cached_bytes = 0;
	}
	printer->cached_bytes += printer->line->len - start;
	g_hash_table_insert(printer->texts, GUINT_TO_POINTER(stack),
			    g_strdup(printer->line->str + start));
}

static void time_append(GString *out, int64_t time_ns)
{
	int64_t fraction_ns = (time_ns % NS_PER_S + NS_PER_S) % NS_PER_S;
	time_t seconds = (time_ns - fraction_ns) / NS_PER_S;
	struct tm local = {0};

	localtime_r(&seconds, &local);
	g_string_append_printf(out, "[%02d:%02d:%02d.%09" PRId64 "] ", local.tm_hour, local.tm_min,
			       local.tm_sec, fraction_ns);
}

static void origin_append(struct printer *printer, const struct record *record)
{
	const struct trace_process *process = record->process;
	const struct trace_thread *thread = record->thread;
	const char *name = thread && *thread->name ? thread->name : process->name;

	if (!printer->first_host)
		printer->first_host = process->host;
	if (process->host != printer->first_host) {
		printable_append(printer->line, process->host);
		g_string_append_c(printer->line, ':');
	}
	printable_append(printer->line, name);
	g_string_append_printf(printer->line, "%s%d", *name ? " " : "", process->pid);
	if (thread)
		g_string_append_printf(printer->line, "/%d", thread->tid);
	g_string_append_c(printer->line, ' ');
}

static void op_append(GString *out, const struct wire_op *op)
{
	for (const struct op_field *field = op_events[op->type].fields; field->name; field++) {
		uint64_t value = op_member_value(op, field->member);

		if (field->notation == OP_HEXADECIMAL)
			g_string_append_printf(out, " %s=0x%" PRIx64, field->name, value);
		else if (field->notation == OP_SIGNED)
			g_string_append_printf(out, " %s=%" PRId64, field->name, (int64_t)value);
		else
			g_string_append_printf(out, " %s=%" PRIu64, field->name, value);
	}
}

/* Events that describe modules and threads, and operations that only serve the heap's replay. */
static bool record_is_bookkeeping(const struct record *record, const char *name)
{
	if (record->kind == RECORD_OP)
		return !op_events[record->op.type].has_frames;
	if (record->stack != STACK_NONE || record->label || record->call)
		return false;
	return g_str_has_prefix(name, "ustack:") ||
	       g_str_has_prefix(name, "lttng_ust_statedump:") ||
	       g_str_has_prefix(name, "lttng_ust_lib:") || g_str_has_prefix(name, "lttng_ust_dl:");
}

static bool record_is_selected(const struct printer *printer, const struct record *record,
			       const char *name)
{
	if (g_hash_table_size(printer->pids) &&
	    (!record->process ||
	     !g_hash_table_contains(printer->pids, GINT_TO_POINTER(record->process->pid))))
		return false;
	for (char **pattern = printer->patterns; pattern && *pattern; pattern++)
		if (g_pattern_match_simple(*pattern, name))
			return true;
	return !printer->patterns && (printer->shows_all || !record_is_bookkeeping(record, name));
}

/* Returns the fields that the line's start or the stack below it shows, or NULL. */
static const char *const *fields_hidden(const struct record *record, const bt_field *payload)
{
#define ORIGIN_FIELDS "pid", "pid_ns", "thread", "at"
	static const char *const stack_fields[] = {"frames", "depth", "truncated",
						   "stop",   "stack", NULL};
	static const char *const call_fields[] = {"tid",   "frames",      "stop",
						  "stack", ORIGIN_FIELDS, NULL};
	static const char *const origin_fields[] = {ORIGIN_FIELDS, NULL};

	if (record->call)
		return call_fields;
	if (payload && record->stack != STACK_NONE &&
	    bt_field_structure_borrow_member_field_by_name_const(payload, "frames"))
		return stack_fields;
	return g_str_has_prefix(record->event_name, "ustack:") ? origin_fields : NULL;
}

static void record_print(const struct record *record, void *data)
{
	struct printer *printer = data;
	GString *line = printer->line;

	if (record->kind != RECORD_OP && record->kind != RECORD_EVENT)
		return;

	const char *name = record->event_name ?: printer->op_names[record->op.type];

	if (!record_is_selected(printer, record, name))
		return;
	g_string_truncate(line, 0);
	time_append(line, record->time_ns);
	if (record->process)
		origin_append(printer, record);
	printable_append(line, name);
	if (record->kind == RECORD_OP) {
		op_append(line, &record->op);
	} else {
		const bt_field *payload = bt_event_borrow_payload_field_const(
			bt_message_event_borrow_event_const(record->message));

		payload_text_append(line, payload, fields_hidden(record, payload));
	}
	g_string_append_c(line, '\n');
	if (record->kernel_stack != STACK_NONE)
		stack_append(printer, record->kernel_stack);
	if (record->kernel_stack != STACK_NONE && record->stack != STACK_NONE)
		g_string_append(line, "  called from user space:\n");
	if (record->stack != STACK_NONE)
		stack_append(printer, record->stack);
	fwrite(line->str, 1, line->len, stdout);
	printer->printed++;
}

static bool traces_print(struct printer *printer, const struct input_options *input,
			 const char *const *paths, GError **error)
{
	struct reader_options options = {
		.handler = record_print, .data = printer, .keep_messages = true};
	g_autoptr(Reader) reader = reader_create(&options);
	g_autoptr(Symbolizer) symbolizer = input_symbolizer_create(input, paths, error);
	g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GString) line = g_string_new(NULL);
	g_auto(OutputFile) output = {0};

	if (!symbolizer || !output_file_open(&output, NULL, error))
		return false;
	printer->texts = texts;
	printer->line = line;
	for (int type = 0; type < WIRE_OP_COUNT; type++) {
		g_string_printf(line, "ustack:%s", op_events[type].name);
		printer->op_names[type] = g_intern_string(line->str);
	}
	backtracer_init(&printer->backtracer, symbolizer, reader_stacks(reader));

	/* On a terminal, or through a pager, the events themselves show the progress. */
	bool is_read = lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0
			       ? reader_read_paths(reader, paths, NULL, NULL, error)
			       : input_read(reader, paths, error);

	is_read = is_read && output_file_commit(&output, error);
	if (is_read) {
		input_print_warnings(reader_warnings(reader));
		backtracer_warn(&printer->backtracer);
	}
	if (is_read && !printer->printed)
		printable_warn("the trace has no event to show\n--all shows those that describe "
			       "processes and modules too.");
	backtracer_deinit(&printer->backtracer);
	return is_read;
}

static bool pids_read(char **words, GHashTable *pids, GError **error)
{
	for (char **word = words; word && *word; word++) {
		gint64 pid;

		if (!g_ascii_string_to_signed(*word, 10, G_MININT, G_MAXINT, &pid, NULL))
			return text_refuse(error, "--pid: '%s' is not a process id", *word);
		if (pid)
			g_hash_table_add(pids, GINT_TO_POINTER(pid));
	}
	return true;
}

static int print_run(int argc, char **argv)
{
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
	struct printer printer = {.pids = pids};
	g_auto(GStrv) pid_words = NULL;
	g_auto(InputOptions) input = {0};
	g_auto(GStrv) patterns = NULL;
	g_auto(GStrv) paths = NULL;
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	const GOptionEntry entries[] = {
		{"event", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
		 "Show only events whose name matches, as in 'ustack:*alloc' (repeatable)",
		 "PATTERN"},
		{"pid", 0, 0, G_OPTION_ARG_STRING_ARRAY, &pid_words,
		 "Show only this process's events (repeatable)", "PID"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &printer.shows_all,
		 "Also show the events that describe processes and modules", NULL},
		{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, "TRACE..."},
		{0},
	};

	g_option_context_set_summary(context, "List a trace's events with their stacks.");
	options_add(context, entries);
	input_options_register(&input, context);
	if (!options_parse(context, &argc, &argv, &error) || !pids_read(pid_words, pids, &error))
		return command_fail(error);
	if (!paths) {
		command_complain("name a trace: ustack print TRACE...");
		return EXIT_BAD_INPUT;
	}
	printer.patterns = patterns;
	return traces_print(&printer, &input, (const char *const *)paths, &error)
		       ? EXIT_OK
		       : command_fail(error);
}

const struct command print_command = {"print", "List a trace's events with their stacks",
				      print_run};
