#include "analyzer/trace/process.h"

#define MANY_THREADS 1024

static guint process_hash(const void *key)
{
	const struct trace_process *process = key;

	return g_direct_hash(process->host) ^ (guint)process->pid;
}

static gboolean process_equal(const void *left, const void *right)
{
	const struct trace_process *a = left;
	const struct trace_process *b = right;

	return a->pid == b->pid && a->host == b->host;
}

void process_release(struct process *process)
{
	g_clear_pointer(&process->code.space, address_space_destroy);
	object_list_deinit(&process->code.objects);
	packed_stacks_deinit(&process->code.stacks);
}

static void thread_destroy(void *item)
{
	struct thread *thread = item;

	g_queue_clear_full(&thread->queue.batches, g_free);
	g_free(thread->queue.reader);
	g_free(thread);
}

static void process_destroy(void *item)
{
	struct process *process = item;

	process_release(process);
	g_clear_pointer(&process->queue.parked, g_ptr_array_unref);
	g_hash_table_unref(process->threads_by_id);
	g_ptr_array_unref(process->threads);
	g_clear_pointer(&process->spare_threads, g_ptr_array_unref);
	g_free(process);
}

void process_set_init(struct process_set *set, struct stack_table *stacks)
{
	*set = (struct process_set){
		.stacks = stacks,
		.all = g_ptr_array_new_with_free_func(process_destroy),
		.live = g_hash_table_new(process_hash, process_equal),
		.newest = g_hash_table_new(process_hash, process_equal),
		.strings = g_string_chunk_new(4096),
	};
}

void process_set_deinit(struct process_set *set)
{
	g_hash_table_unref(set->live);
	g_hash_table_unref(set->newest);
	g_ptr_array_unref(set->all);
	g_string_chunk_free(set->strings);
}

static struct process *table_find(GHashTable *table, const struct process_key *key)
{
	return g_hash_table_lookup(table,
				   &(struct trace_process){.host = key->host, .pid = key->pid});
}

struct process *process_set_find_newest(struct process_set *set, const struct process_key *key)
{
	return table_find(set->newest, key);
}

struct process *process_set_find(struct process_set *set, const struct process_key *key)
{
	struct process *process = table_find(set->live, key);
	uint64_t pid_ns = key->pid_ns;

	while (process && pid_ns && process->shown.pid_ns && process->shown.pid_ns != pid_ns)
		process = process->namesake;
	if (process && pid_ns)
		process->shown.pid_ns = pid_ns;
	return process;
}

struct process *process_set_add(struct process_set *set, const struct process_key *key)
{
	struct process *process = g_new0(struct process, 1);

	process->shown = (struct trace_process){
		.index = NO_INDEX,
		.host = key->host,
		.pid = key->pid,
		.pid_ns = key->pid_ns,
		.name = "",
		.path = "",
	};
	process->threads = g_ptr_array_new_with_free_func(thread_destroy);
	process->threads_by_id = g_hash_table_new(NULL, NULL);
	process->code.space = address_space_create(set->stacks, key->pid);
	process->tally.known_until_ns = TIME_MIN_NS;
	process->queue.watermark.time_ns = process->queue.newest_ns = TIME_MIN_NS;
	packed_stacks_init(&process->code.stacks, set->stacks, key->pid);
	process->namesake = g_hash_table_lookup(set->live, process);
	g_hash_table_add(set->live, process);
	g_hash_table_add(set->newest, process);
	g_ptr_array_add(set->all, process);
	return process;
}

void process_set_close(struct process_set *set, struct process *process)
{
	struct process *first = g_hash_table_lookup(set->live, process);
	struct process **link = &first;

	while (*link != process)
		link = &(*link)->namesake;
	*link = process->namesake;
	if (first)
		g_hash_table_add(set->live, first);
	else
		g_hash_table_remove(set->live, process);
	process->is_closed = true;
}

const char *process_set_intern(struct process_set *set, const char *text)
{
	return g_string_chunk_insert_const(set->strings, text);
}

static struct thread *thread_add(struct process *process, int32_t tid)
{
	GPtrArray *spare = process->spare_threads;
	struct thread *used =
		spare && spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : NULL;
	struct thread *thread = used ?: g_new(struct thread, 1);

	*thread = (struct thread){
		.shown = {used ? used->shown.index : NO_INDEX, &process->shown, tid, ""},
		.newest_name = "",
	};
	g_ptr_array_add(process->threads, thread);
	g_hash_table_insert(process->threads_by_id, GINT_TO_POINTER(tid), thread);
	return thread;
}

struct thread *process_thread(struct process *process, int32_t tid)
{
	return g_hash_table_lookup(process->threads_by_id, GINT_TO_POINTER(tid))
		       ?: thread_add(process, tid);
}

struct thread *process_thread_at(struct process *process, int32_t tid, int64_t time_ns)
{
	struct thread *thread = process_thread(process, tid);

	while (thread->namesake && time_ns < thread->since_ns)
		thread = thread->namesake;
	return thread;
}

static bool thread_is_idle(const struct thread *thread, int64_t before_ns)
{
	return thread->heard_ns < before_ns && !thread->queue.batches.length;
}

void process_forget_threads(struct process *process, int64_t before_ns)
{
	GPtrArray *threads = process->threads;

	if (threads->len < MANY_THREADS)
		return;
	if (!process->spare_threads)
		process->spare_threads = g_ptr_array_new_with_free_func(thread_destroy);
	for (guint i = threads->len; i-- > 0;) {
		struct thread *thread = threads->pdata[i];
		void *id = GINT_TO_POINTER(thread->shown.tid);

		if (thread->namesake && thread_is_idle(thread->namesake, before_ns))
			thread->namesake = NULL;
		if (!thread_is_idle(thread, before_ns))
			continue;
		if (g_hash_table_lookup(process->threads_by_id, id) == thread)
			g_hash_table_remove(process->threads_by_id, id);
		g_ptr_array_add(process->spare_threads, g_ptr_array_steal_index_fast(threads, i));
	}
}

struct thread *process_thread_of_serial(struct process *process, int32_t tid, uint32_t serial,
					int64_t time_ns)
{
	struct thread *newest = process_thread(process, tid);

	if (!newest->serial)
		newest->serial = serial;
	for (struct thread *known = newest; known; known = known->namesake)
		if (!serial || known->serial == serial)
			return known;

	struct thread *thread = thread_add(process, tid);

	thread->serial = serial;
	thread->namesake = newest;
	thread->since_ns = time_ns;
	return thread;
}
