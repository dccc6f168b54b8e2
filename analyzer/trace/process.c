#include "analyzer/trace/process.h"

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
	g_clear_pointer(&process->space, address_space_destroy);
	g_clear_pointer(&process->stream, bt_stream_put_ref);
	object_list_deinit(&process->objects);
	packed_stacks_deinit(&process->stacks);
}

static void thread_destroy(void *item)
{
	struct thread *thread = item;

	g_queue_clear_full(&thread->batches, g_free);
	g_free(thread->ops);
	g_free(thread);
}

static void process_destroy(void *item)
{
	struct process *process = item;

	process_release(process);
	g_clear_pointer(&process->parked, g_ptr_array_unref);
	g_hash_table_unref(process->threads);
	g_free(process);
}

void process_set_init(struct process_set *set, struct stack_table *stacks)
{
	*set = (struct process_set){
		.stacks = stacks,
		.all = g_ptr_array_new_with_free_func(process_destroy),
		.live = g_hash_table_new(process_hash, process_equal),
		.strings = g_string_chunk_new(4096),
	};
}

void process_set_deinit(struct process_set *set)
{
	g_hash_table_unref(set->live);
	g_ptr_array_unref(set->all);
	g_string_chunk_free(set->strings);
}

struct process *process_set_find(struct process_set *set, const char *host, uint64_t pid_ns,
				 int32_t pid)
{
	struct trace_process key = {.host = host, .pid = pid};
	struct process *process = g_hash_table_lookup(set->live, &key);

	while (process && pid_ns && process->shown.pid_ns && process->shown.pid_ns != pid_ns)
		process = process->namesake;
	if (process && pid_ns)
		process->shown.pid_ns = pid_ns;
	return process;
}

struct process *process_set_add(struct process_set *set, const char *host, uint64_t pid_ns,
				int32_t pid)
{
	struct process *process = g_new0(struct process, 1);

	process->shown = (struct trace_process){
		.index = NO_INDEX,
		.host = host,
		.pid = pid,
		.name = "",
		.path = "",
	};
	process->shown.pid_ns = pid_ns;
	process->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_destroy);
	process->space = address_space_create(set->stacks, pid);
	process->known_until_ns = process->watermark_ns = TIME_MIN_NS;
	packed_stacks_init(&process->stacks, set->stacks, pid);
	process->namesake = g_hash_table_lookup(set->live, process);
	g_hash_table_add(set->live, process);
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

struct thread *process_thread(struct process *process, int32_t tid)
{
	struct thread *thread = g_hash_table_lookup(process->threads, GINT_TO_POINTER(tid));

	if (thread)
		return thread;
	thread = g_new0(struct thread, 1);
	thread->shown = (struct trace_thread){NO_INDEX, &process->shown, tid, ""};
	thread->newest_name = "";
	g_hash_table_insert(process->threads, GINT_TO_POINTER(tid), thread);
	return thread;
}
