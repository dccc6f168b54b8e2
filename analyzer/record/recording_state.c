#include "analyzer/record/recording_state.h"

#include "analyzer/record/deadline.h"

void recording_tell(const struct recording *recording, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	recording->options->notify(message);
}

void recording_note_loss(struct recording *recording, const char *kind, const char *message)
{
	manifest_add_problem(recording->manifest, kind, true, "%s", message);
	recording->summary->verdict = VERDICT_INCOMPLETE;
	recording_tell(recording, "warning: %s", message);
}

void recording_note_failure(struct recording *recording, const char *kind, const char *cause)
{
	/* The consumer daemon dies, without a word, of a file that reaches the limit. */
	const char *hint = buffer_limits_measure().file_bytes == UINT64_MAX
				   ? ""
				   : " (was `ulimit -f` reached?)";
	g_autofree char *message = g_strdup_printf("the trace ends early: %s%s", cause, hint);

	recording->summary->failed = true;
	recording_note_loss(recording, kind, message);
}

int64_t recording_deadline_after(uint64_t ns)
{
	return ns == RECORDING_FOREVER ? DEADLINE_NEVER
				       : g_get_monotonic_time() + (int64_t)(ns / 1000);
}

struct preload_settings recording_settings(const struct recording *recording)
{
	const struct recording_options *options = recording->options;

	return (struct preload_settings){
		.token = recording->token,
		.sample_bytes = options->sample_bytes,
		.free_stacks = options->free_stacks,
		.census_socket = recording->census ? census_desk_name(recording->census) : NULL,
		.blocking = !options->no_block,
		.events = options->events,
		.rings_path = recording->collector_path ? recording->collector.rings_path : NULL,
		.door = recording->collector_path ? recording->collector.door : NULL,
	};
}
