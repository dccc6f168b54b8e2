#include "analyzer/trace/findings.h"

#include <inttypes.h>
#include <string.h>

#define MAX_SPELLED_OUT 5
#define MAX_NOTICES 50
#define MAX_KIND_LENGTH 40

static const struct {
	const char *kind;
	bool lossy;
	uint64_t spelled_out;
} table[FINDING_COUNT] = {
	[FINDING_EVENTS_LOST] = {"events-lost", true, MAX_SPELLED_OUT},
	[FINDING_OPERATIONS_LOST] = {"events-lost", true, MAX_SPELLED_OUT},
	[FINDING_DAMAGE] = {"damaged-trace", true, MAX_SPELLED_OUT},
	[FINDING_DAMAGED_EVENTS] = {"damaged-trace", true, MAX_SPELLED_OUT},
	[FINDING_BAD_INDEX] = {"damaged-index", false, MAX_SPELLED_OUT},
	[FINDING_MISSING_STACKS] = {"missing-stacks", true, MAX_SPELLED_OUT},
	[FINDING_MISSING_MODULES] = {"missing-modules", false, MAX_SPELLED_OUT},
	[FINDING_MISSING_CONTEXT] = {"missing-context", false, MAX_SPELLED_OUT},
	[FINDING_UNFINISHED] = {"unfinished-process", true, MAX_SPELLED_OUT},
	[FINDING_UNTRACED_PROGRAM] = {"untraced-program", true, MAX_SPELLED_OUT},
	[FINDING_DELAYED] = {"delayed-operations", false, MAX_SPELLED_OUT},
	[FINDING_DISORDER] = {"unordered-operations", true, MAX_SPELLED_OUT},
	[FINDING_NOTICE] = {"notice", false, MAX_NOTICES},
	[FINDING_LOSSY_NOTICE] = {"notice", true, MAX_NOTICES},
};

void findings_init(struct findings *findings)
{
	*findings = (struct findings){0};
	warning_list_init(&findings->warnings);
}

void findings_deinit(struct findings *findings)
{
	warning_list_deinit(&findings->warnings);
}

static void finding_note(struct findings *findings, enum finding finding, const char *kind,
			 struct trace_process *process, const char *message)
{
	guint before = findings->warnings.items->len;

	findings->lossy |= table[finding].lossy;
	/* Without its stack, an operation is still there to end a block. */
	if (process && table[finding].lossy && finding != FINDING_MISSING_STACKS)
		process->may_lack_operations = true;
	if (findings->counts[finding] >= table[finding].spelled_out) {
		findings->counts[finding]++;
		return;
	}
	if (!process)
		warning_list_add(&findings->warnings, kind, "%s", message);
	else if (*process->name)
		warning_list_add(&findings->warnings, kind, "%s (pid %d): %s", process->name,
				 process->pid, message);
	else
		warning_list_add(&findings->warnings, kind, "pid %d: %s", process->pid, message);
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
