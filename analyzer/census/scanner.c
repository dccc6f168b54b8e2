#include "analyzer/census/scanner.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "analyzer/base/proc_files.h"
#include "analyzer/base/text_file.h"
#include "analyzer/census/process_roots.h"
#include "analyzer/census/thread_roots.h"
#include "analyzer/census/word_scan.h"

#define MAX_LIBRARY_DATA_BYTES (16 << 20)
/* Operations' times come from the cycle counter, so the census keeps this far from any. */
#define TIME_MARGIN_US 300
#define MAX_SETTLING_ROUNDS 200
/* On a busy machine a thread that has been resumed may not get a processor at once. */
#define FIRST_ROUND_US 100
#define MAX_ROUND_US 10000
/* A thread in realloc may be waiting for a lock that a stopped one holds. */
#define ROUNDS_BETWEEN_RELEASES 8

struct scanner {
	char *folder;
	GHashTable *files;
};

struct census_job {
	struct scanner *scanner;
	pid_t pid;
	uint64_t exiting_thread;
	GArray *threads;
	struct census_guide guide;
	/** Whether a thread would not leave realloc. */
	bool is_moving;
	GError *error;
};

struct scanner *scanner_create(const char *trace_folder, GError **error)
{
	g_autofree char *folder = g_build_filename(trace_folder, CENSUS_FOLDER_NAME, NULL);

	if (mkdir(folder, ACCESSPERMS) && errno != EEXIST) {
		text_refuse(error, "cannot make %s: %s", folder, g_strerror(errno));
		return NULL;
	}

	struct scanner *scanner = g_new0(struct scanner, 1);

	scanner->folder = g_steal_pointer(&folder);
	scanner->files = module_files_create();
	return scanner;
}

void scanner_destroy(struct scanner *scanner)
{
	g_hash_table_unref(scanner->files);
	g_free(scanner->folder);
	g_free(scanner);
}

static bool guide_search(const struct process_memory *memory, const struct memory_region *region,
			 struct census_guide *guide)
{
	size_t bytes = MIN(region->end - region->start, MAX_LIBRARY_DATA_BYTES);
	g_autofree uint64_t *words = g_malloc(bytes);
	size_t count = process_memory_read(memory, region->start, words, bytes) / sizeof(*words);

	for (size_t i = 0; i + 1 < count; i++)
		if (words[i] == CENSUS_GUIDE_MAGIC &&
		    words[i + 1] == region->start + i * sizeof(*words))
			return process_memory_read(memory, words[i + 1], guide, sizeof(*guide)) ==
			       sizeof(*guide);
	return false;
}

static bool guide_find(const struct process_memory *memory, struct census_guide *guide)
{
	for (guint i = 0; i < memory->regions->len; i++) {
		const struct memory_region *region = memory_region_at(memory, i);

		if (region->is_writable && !region->is_shared &&
		    strstr(region->path, "libustack") && guide_search(memory, region, guide) &&
		    guide->instance)
			return true;
	}
	return false;
}

/* The last number of `NSpid` is the one that the process knows itself by. */
static bool guide_is_own(const struct census_guide *guide, pid_t pid)
{
	g_autofree char *pattern = g_strdup_printf("^NSpid:.*\\t%" PRIu64 "$", guide->pid);
	g_autofree char *text = proc_read(pid, "status", NULL);

	return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

bool scanner_recognizes(pid_t pid, uint64_t token)
{
	g_autoptr(GArray) tids = proc_threads(pid);
	struct census_guide guide;

	/* A first thread that has ended shows no memory. */
	for (guint i = 0; i < tids->len; i++) {
		g_autoptr(ProcessMemory) memory =
			process_memory_open(g_array_index(tids, pid_t, i), false, NULL);

		if (memory && memory->regions->len)
			return guide_find(memory, &guide) && guide.token == token &&
			       guide_is_own(&guide, pid);
	}
	return false;
}

static bool clock_is_ours(pid_t tid)
{
	g_autofree char *theirs = proc_read(tid, "timens_offsets", NULL);
	g_autofree char *ours = NULL;

	g_file_get_contents("/proc/self/timens_offsets", &ours, NULL, NULL);
	return !g_strcmp0(theirs, ours) && !g_getenv("LTTNG_UST_CLOCK_PLUGIN");
}

static void awaited_set(const struct census_job *job, const struct seized_thread *thread,
			bool is_awaited)
{
	uint64_t address = thread->registers.thread_pointer + job->guide.awaited_offset;

	process_vm_writev(thread->tid, &(struct iovec){&is_awaited, 1}, 1,
			  &(struct iovec){(void *)(uintptr_t)address, 1}, 1, 0);
}

/* Lets each thread that is in realloc run to its end. Returns whether there was one. */
static bool movers_resume(const struct census_job *job, const struct process_memory *memory)
{
	bool has_movers = false;

	for (guint i = 0; i < job->threads->len; i++) {
		struct seized_thread *thread = stopped_thread_at(job->threads, i);

		if (thread_byte_read(memory, thread, job->guide.moving_offset)) {
			has_movers = true;
			awaited_set(job, thread, true);
			stopped_thread_resume(thread);
		}
	}
	return has_movers;
}

/* In the middle of realloc a block is in neither place, and all that it points to looks leaked. */
static bool reallocs_await(struct census_job *job, const struct process_memory *memory)
{
	gulong round_us = FIRST_ROUND_US;
	bool is_settled = true;

	for (int round = 1; is_settled && round <= MAX_SETTLING_ROUNDS; round++) {
		job->is_moving = movers_resume(job, memory);
		if (!job->is_moving)
			break;
		for (guint i = 0; !(round % ROUNDS_BETWEEN_RELEASES) && i < job->threads->len; i++)
			if (stopped_thread_at(job->threads, i)->is_stopped)
				stopped_thread_resume(stopped_thread_at(job->threads, i));
		g_usleep(round_us);
		round_us = MIN(2 * round_us, MAX_ROUND_US);
		is_settled = stopped_threads_settle(job->pid, job->threads, &job->error);
	}
	for (guint i = 0; i < job->threads->len; i++) {
		const struct seized_thread *thread = stopped_thread_at(job->threads, i);

		if (thread_byte_read(memory, thread, job->guide.awaited_offset) == true)
			awaited_set(job, thread, false);
	}
	return is_settled;
}

static struct process_memory *memory_open(struct census_job *job, bool counts_pages)
{
	pid_t tid = stopped_thread_at(job->threads, 0)->tid;
	g_autoptr(ProcessMemory) memory = process_memory_open(tid, counts_pages, &job->error);

	if (!memory)
		return NULL;
	if (!guide_find(memory, &job->guide) || !guide_is_own(&job->guide, job->pid))
		text_refuse(&job->error, "this release's library is not recording it");
	else if (job->guide.sample_bytes)
		text_refuse(&job->error, "it is sampled, so most of its blocks are unknown");
	else if (!clock_is_ours(tid))
		text_refuse(&job->error,
			    "it has a clock of its own, by a time namespace or a plugin");
	return job->error ? NULL : g_steal_pointer(&memory);
}

static bool census_write(struct census_job *job, const struct process_modules *modules,
			 int64_t time_us, FILE *out)
{
	const struct census_guide *guide = &job->guide;
	g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(struct census_module));
	struct census_header header = {
		.instance = guide->instance,
		.time_ns = time_us * 1000,
		.flags = (job->exiting_thread ? 0 : CENSUS_IS_RUNNING) |
			 (guide->fork_count > CENSUS_MAX_FORKS || job->is_moving
				  ? CENSUS_HAS_UNSEEN_BLOCKS
				  : 0),
		.fork_count = MIN(guide->fork_count, CENSUS_MAX_FORKS),
	};
	struct census_writer writer;
	g_auto(MemoryPlan) plan;

	memory_plan_init(&plan);
	memcpy(header.forks, guide->forks, sizeof(header.forks));
	header.flags |= process_roots_mark(&plan, modules, guide);
	thread_roots_mark(&plan, modules, guide, job->threads, job->exiting_thread);
	memory_plan_flatten(&plan);
	for (guint i = 0; i < modules->list->len; i++) {
		const struct process_module *module = process_module_at(modules, i);
		struct census_module name = {module->path, module->build_id};

		g_array_append_val(names, name);
	}
	census_writer_begin(&writer, out, &header, names);

	bool is_scanned = word_scan_run(&plan, modules, guide->earlier_free, &writer, &job->error);
	struct thread_registers registers;

	census_writer_end(&writer);
	/* The memory of a process that has been killed reads as if it had never been written. */
	return is_scanned && (registers_read(modules->memory->tid, &registers) ||
			      text_refuse(&job->error, "it was killed during the census"));
}

static void census_save(struct census_job *job, const struct process_modules *modules,
			int64_t time_us)
{
	g_autofree char *name = g_strdup_printf(".%d-%016" PRIx64, job->pid, job->guide.instance);
	g_autofree char *draft = g_build_filename(job->scanner->folder, name, NULL);
	g_autofree char *path = g_build_filename(job->scanner->folder, name + 1, NULL);
	FILE *out = fopen(draft, "wbe");
	bool is_saved = out && census_write(job, modules, time_us, out) && !ferror(out);

	if (out && !fclose(out) && is_saved && !rename(draft, path))
		return;
	if (!job->error)
		text_refuse(&job->error, "cannot write %s: %s", path, g_strerror(errno));
	unlink(draft);
}

static void stopped_process_scan(struct census_job *job)
{
	g_autoptr(ProcessMemory) first_look = memory_open(job, false);

	if (!first_look || !reallocs_await(job, first_look))
		return;

	int64_t time_us = g_get_monotonic_time() + TIME_MARGIN_US;
	g_autoptr(ProcessMemory) memory = memory_open(job, true);
	struct process_modules modules;

	if (!memory)
		return;
	process_modules_init(&modules, memory, job->guide.loader_state, job->scanner->files);
	modules.tracer = process_modules_find(&modules, job->guide.own_address);
	modules.allocator = process_modules_find(&modules, job->guide.allocator);
	census_save(job, &modules, time_us);
	process_modules_deinit(&modules);

	int64_t left_us = time_us + TIME_MARGIN_US - g_get_monotonic_time();

	if (left_us > 0)
		g_usleep(left_us);
}

static void *job_run(void *data)
{
	struct census_job *job = data;

	if (!job->exiting_thread && !stopped_threads_await_chance(job->pid, &job->error))
		return NULL;
	job->threads = stopped_threads_seize(job->pid, &job->error);
	if (job->threads) {
		stopped_process_scan(job);
		stopped_threads_release(job->threads);
	}
	return NULL;
}

bool census_take(struct scanner *scanner, pid_t pid, uint64_t exiting_thread, GError **error)
{
	struct census_job job = {.scanner = scanner, .pid = pid, .exiting_thread = exiting_thread};
	GThread *thread = g_thread_try_new("ustack-census", job_run, &job, error);

	if (!thread)
		return false;
	g_thread_join(thread);
	if (job.error)
		g_propagate_error(error, job.error);
	return !job.error;
}
