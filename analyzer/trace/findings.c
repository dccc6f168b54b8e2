#include "analyzer/trace/findings.h"

#include <inttypes.h>
#include <string.h>

#define MAX_SPELLED_OUT 5
#define MAX_NOTICES 50
#define MAX_KIND_LENGTH 40

/* What may be missing because of a finding. */
enum lack {
	LACKS_NOTHING,
	/** Something, but not the free of a block that the trace shows. */
	LACKS_SOME,
	LACKS_ANY,
};

static const struct {
	const char *kind;
	enum lack lack;
	uint64_t spelled_out;
} table[FINDING_COUNT] = {
	[FINDING_EVENTS_LOST] = {"events-lost", LACKS_ANY, MAX_SPELLED_OUT},
	[FINDING_OPERATIONS_LOST] = {"events-lost", LACKS_ANY, MAX_SPELLED_OUT},
	[FINDING_DAMAGE] = {"damaged-trace", LACKS_ANY, MAX_SPELLED_OUT},
	[FINDING_DAMAGED_EVENTS] = {"damaged-trace", LACKS_ANY, MAX_SPELLED_OUT},
	[FINDING_BAD_INDEX] = {"damaged-index", LACKS_NOTHING, MAX_SPELLED_OUT},
	[FINDING_MISSING_STACKS] = {"missing-stacks", LACKS_SOME, MAX_SPELLED_OUT},
	[FINDING_MISSING_MODULES] = {"missing-modules", LACKS_NOTHING, MAX_SPELLED_OUT},
	[FINDING_MISSING_CONTEXT] = {"missing-context", LACKS_NOTHING, MAX_SPELLED_OUT},
	[FINDING_LATE] = {"unseen-beginning", LACKS_SOME, MAX_SPELLED_OUT},
	[FINDING_UNFINISHED] = {"unfinished-process", LACKS_ANY, MAX_SPELLED_OUT},
	[FINDING_UNTRACED_PROGRAM] = {"untraced-program", LACKS_SOME, MAX_SPELLED_OUT},
	[FINDING_DELAYED] = {"delayed-operations", LACKS_NOTHING, MAX_SPELLED_OUT},
	[FINDING_DISORDER] = {"unordered-operations", LACKS_ANY, MAX_SPELLED_OUT},
	[FINDING_NOTICE] = {"notice", LACKS_NOTHING, MAX_NOTICES},
	[FINDING_LOSSY_NOTICE] = {"notice", LACKS_ANY, MAX_NOTICES},
};

void findings_init(struct findings *findings)
{
	*findings = (struct findings){0};
	warning_list_init(&findings->warnings);
	warning_list_init(&findings->gaps);
}

void findings_deinit(struct findings *findings)
{
	warning_list_deinit(&findings->warnings);
	warning_list_deinit(&findings->gaps);
}

static void finding_note(struct findings *findings, enum finding finding, const char *kind,
			 struct trace_process *process, const char *message)
{
	guint before = findings->warnings.items->len;

	if (process && table[finding].lack == LACKS_ANY)
		process->may_lack_operations = true;
	if (findings->counts[finding] >= table[finding].spelled_out) {
		findings->counts[finding]++;
		return;
	}

	g_autofree char *text =
		!process ? g_strdup(message)
		: *process->name
			? g_strdup_printf("%s (pid %d): %s", process->name, process->pid, message)
			: g_strdup_printf("pid %d: %s", process->pid, message);

	warning_list_add(&findings->warnings, kind, "%s", text);
	if (table[finding].lack != LACKS_NOTHING)
		warning_list_add(&findings->gaps, kind, "%s", text);
	findings->counts[finding] += findings->warnings.items->len - before;
}

void findings_add(struct findings *findings, enum finding finding, struct trace_process *process,
		  const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	finding_note(findings, finding, table[finding].kind, process, message);
}

void findings_relay(struct findings *findings, struct trace_process *process, const char *kind,
		    bool lossy, const char *message)
{
	enum finding finding = lossy ? FINDING_LOSSY_NOTICE : FINDING_NOTICE;
	size_t length = strspn(kind, G_CSET_a_2_z G_CSET_DIGITS "-");
	bool is_kind = length && length <= MAX_KIND_LENGTH && !kind[length];

	finding_note(findings, finding, is_kind ? kind : table[finding].kind, process, message);
}

void findings_finish(struct findings *findings)
{
	for (int finding = 0; finding < FINDING_COUNT; finding++)
		if (findings->counts[finding] > table[finding].spelled_out)
			warning_list_add(&findings->warnings, table[finding].kind,
					 "%" PRIu64 " more warnings of the kind %s are left out",
					 findings->counts[finding] - table[finding].spelled_out,
					 table[finding].kind);
}
