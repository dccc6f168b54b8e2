#include "analyzer/trace/census_schedule.h"

struct due_moment {
	int64_t time_ns;
	struct process *process;
};

static void moment_destroy(void *item)
{
	struct census_moment *moment = item;

	g_free(moment->path);
	g_free(moment);
}

static void subject_destroy(void *item)
{
	struct census_subject *subject = item;

	g_ptr_array_unref(subject->moments);
	g_free(subject);
}

void census_schedule_init(struct census_schedule *schedule)
{
	*schedule = (struct census_schedule){
		.subjects =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, subject_destroy, NULL),
		.due = g_sequence_new(g_free),
		.next_ns = INT64_MAX,
	};
	warning_list_init(&schedule->faults);
}

void census_schedule_deinit(struct census_schedule *schedule)
{
	g_hash_table_unref(schedule->subjects);
	g_sequence_free(schedule->due);
	warning_list_deinit(&schedule->faults);
}

static struct census_subject *subject_intern(struct census_schedule *schedule, uint64_t instance)
{
	struct census_subject *subject = g_hash_table_lookup(schedule->subjects, &instance);

	if (!subject) {
		subject = g_new0(struct census_subject, 1);
		subject->instance = instance;
		subject->moments = g_ptr_array_new_with_free_func(moment_destroy);
		g_hash_table_add(schedule->subjects, subject);
	}
	return subject;
}

static struct census_moment *moment_add(struct census_subject *subject, uint64_t time_ns)
{
	struct census_moment *moment = g_new0(struct census_moment, 1);

	moment->time_ns = time_ns;
	g_ptr_array_add(subject->moments, moment);
	return moment;
}

static const struct census_moment *fork_inherit(struct census_schedule *schedule,
						const struct census_fork *fork)
{
	struct census_subject *parent = subject_intern(schedule, fork->instance);
	struct census_moment *found = NULL;

	for (guint i = parent->moments->len; !found && i--;) {
		struct census_moment *moment = parent->moments->pdata[i];

		if (!moment->path && moment->time_ns == fork->time_ns)
			found = moment;
	}
	if (!found && parent->is_announced)
		return NULL;
	found = found ?: moment_add(parent, fork->time_ns);
	found->heirs++;
	return found;
}

static void file_load(struct census_schedule *schedule, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(CensusFile) file = census_file_open(path, true, &error);

	if (!file) {
		warning_list_add(&schedule->faults, "damaged-census", "%s", error->message);
		return;
	}

	struct census_subject *subject = subject_intern(schedule, file->header.instance);

	if (subject->census || subject->is_announced)
		return;

	struct census_moment *census = moment_add(subject, file->header.time_ns);

	subject->census = census;
	census->path = g_strdup(path);
	census->flags = file->header.flags;
	census->fork_count = file->header.fork_count;
	for (uint32_t i = 0; i < census->fork_count; i++)
		census->forks[i] = fork_inherit(schedule, &file->header.forks[i]);
}

void census_schedule_load(struct census_schedule *schedule, const char *folder)
{
	g_autofree char *below = g_build_filename(folder, CENSUS_FOLDER_NAME, NULL);
	g_autoptr(GDir) entries = g_dir_open(below, 0, NULL);

	schedule->is_wanted |= entries != NULL;
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(below, name, NULL);

		/* A file has a dot in front for as long as it is being written. */
		if (*name != '.')
			file_load(schedule, path);
	}
}

static int moment_compare(const void *left, const void *right)
{
	uint64_t a = (*(struct census_moment *const *)left)->time_ns;
	uint64_t b = (*(struct census_moment *const *)right)->time_ns;

	return (a > b) - (a < b);
}

static int due_compare(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
	int64_t a = ((const struct due_moment *)left)->time_ns;
	int64_t b = ((const struct due_moment *)right)->time_ns;

	return (a > b) - (a < b);
}

void census_schedule_announce(struct census_schedule *schedule, struct process *process,
			      const struct trace_clock *clock)
{
	struct census_subject *subject =
		g_hash_table_lookup(schedule->subjects, &process->life.instance);

	if (!subject || subject->is_announced)
		return;
	subject->is_announced = true;
	subject->is_late = process->life.is_late;
	process->shown.census = subject;
	/* It sends no watermarks while it is being scanned, however long that takes. */
	process->queue.watermark.running = 1;
	g_ptr_array_sort(subject->moments, moment_compare);
	for (guint i = 0; i < subject->moments->len; i++) {
		const struct census_moment *moment = subject->moments->pdata[i];
		struct due_moment due = {trace_clock_ns(clock, moment->time_ns), process};

		if (moment == subject->census)
			subject->census_ns = due.time_ns;
		g_sequence_insert_sorted(schedule->due, g_memdup2(&due, sizeof(due)), due_compare,
					 NULL);
		schedule->next_ns = MIN(schedule->next_ns, due.time_ns);
	}
}

void census_schedule_add_due(struct census_schedule *schedule, struct timeline *timeline,
			     int64_t until_ns, int64_t now_ns)
{
	while (!g_sequence_is_empty(schedule->due)) {
		GSequenceIter *first = g_sequence_get_begin_iter(schedule->due);
		const struct due_moment *due = g_sequence_get(first);

		schedule->next_ns = due->time_ns;
		if (due->time_ns > until_ns)
			return;
		if (!due->process->is_closed)
			timeline_add(timeline,
				     &(struct record){.kind = RECORD_CENSUS,
						      .time_ns = MIN(due->time_ns, now_ns),
						      .process = &due->process->shown});
		g_sequence_remove(first);
	}
	schedule->next_ns = INT64_MAX;
}

void census_schedule_close(const struct process *process)
{
	struct census_subject *subject = process->shown.census;

	if (!subject || !subject->census)
		return;
	/* A per-call process holds nothing back, and has no watermarks. */
	if (process->life.end == PROCESS_RUNNING && !process_is_batched(process))
		subject->is_followed = subject->census->flags & CENSUS_IS_RUNNING;
	else
		subject->is_followed = process->tally.known_until_ns >= subject->census_ns;
}
