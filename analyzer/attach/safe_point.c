#include "analyzer/attach/safe_point.h"

#include <linux/futex.h>
#include <linux/rseq.h>
#include <pthread.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analyzer/attach/attach_error.h"

/* Enough for the saved registers, dlopen and the guest's start. */
#define MIN_STACK_BYTES (48 << 10)
/* The allocator and the loader call nothing that goes this deep. */
#define MAX_FRAMES 256

/* libc's functions that take a lock which is needed, or leave that to unnamed neighbours. */
static const char *const with_neighbours[] = {
	"fork",   "_Fork",   "vfork",        "__register_atfork",
	"exit",   "on_exit", "__cxa_atexit", "__cxa_finalize",
	"dlopen", "dlerror", "dlclose",      "dl_iterate_phdr",
};

/* Likewise, but their neighbours are what any thread starts or waits in. */
static const char *const alone[] = {
	"__lll_lock_wait_private",
	"pthread_create",
	"pthread_detach",
	"setuid",
	"seteuid",
	"setreuid",
	"setresuid",
	"setgid",
	"setegid",
	"setregid",
	"setresgid",
	"setgroups",
};

/* libc's allocator is one stretch of code, which has all of these. */
static const char *const allocator_names[] = {
	"__libc_malloc",   "__libc_free",    "__libc_realloc", "__libc_calloc",
	"__libc_memalign", "posix_memalign", "malloc_trim",    "malloc_info",
	"mallopt",         "mallinfo",       "malloc_stats",
};

/* Leaves out a symbol that a guest has pointed at its hook. */
static const struct remote_symbol *function_find(const struct remote_module *libc, const char *name)
{
	const struct remote_symbol *symbol = remote_symbol_find(libc, name);

	return symbol && remote_range_has(libc->range, symbol->range.start) ? symbol : NULL;
}

/* Takes in the unnamed code on either side, up to the next exported symbols. */
static struct remote_range range_widen(const struct remote_module *module,
				       struct remote_range range)
{
	struct remote_range wide = module->range;

	for (guint i = 0; i < module->symbols->len; i++) {
		struct remote_range other =
			g_array_index(module->symbols, struct remote_symbol, i).range;

		if (other.end <= range.start)
			wide.start = MAX(wide.start, other.end);
		if (other.start >= range.end)
			wide.end = MIN(wide.end, other.start);
	}
	return wide;
}

static void allocators_forbid(GArray *forbidden, const struct remote_process *process)
{
	const struct remote_module *libc = process->libc;
	struct remote_range allocator = {UINT64_MAX, 0};

	for (size_t i = 0; i < G_N_ELEMENTS(allocator_names); i++) {
		const struct remote_symbol *symbol = function_find(libc, allocator_names[i]);

		if (symbol) {
			allocator.start = MIN(allocator.start, symbol->range.start);
			allocator.end = MAX(allocator.end, symbol->range.end);
		}
	}
	allocator = range_widen(libc, allocator);
	g_array_append_val(forbidden, allocator);
	for (guint i = 0; i < process->modules->len; i++) {
		const struct remote_module *module = process->modules->pdata[i];

		/* Our own hooks may be entered again. */
		if (module != libc && remote_address(module, "malloc") &&
		    !remote_module_is_ustacks(module))
			g_array_append_val(forbidden, module->range);
	}
}

static void libc_forbid(GArray *forbidden, const struct remote_module *libc)
{
	for (size_t i = 0; i < G_N_ELEMENTS(with_neighbours); i++) {
		const struct remote_symbol *symbol = function_find(libc, with_neighbours[i]);
		struct remote_range range =
			symbol ? range_widen(libc, symbol->range) : (struct remote_range){0};

		g_array_append_val(forbidden, range);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(alone); i++) {
		const struct remote_symbol *symbol = function_find(libc, alone[i]);

		if (symbol)
			g_array_append_val(forbidden, symbol->range);
	}
}

/*
 * _dl_load_lock, _dl_load_write_lock and _dl_load_tls_lock have no symbols. They are the only
 * recursive mutexes in _rtld_global that stand side by side.
 */
static bool loader_locks_find(struct safe_points *points)
{
	const struct remote_process *process = points->process;
	struct remote_range range = remote_symbol_find(process->loader, "_rtld_global")->range;
	size_t bytes = range.end - range.start;
	g_autofree char *data = g_malloc(bytes);

	if (!remote_read(process, range.start, data, bytes))
		return false;
	for (size_t at = 0; at + LOADER_LOCK_COUNT * sizeof(pthread_mutex_t) <= bytes;
	     at += sizeof(uint64_t)) {
		const pthread_mutex_t *locks = (const pthread_mutex_t *)(data + at);
		int count = 0;

		while (count < LOADER_LOCK_COUNT &&
		       locks[count].__data.__kind == PTHREAD_MUTEX_RECURSIVE_NP &&
		       !locks[count].__data.__list.__prev && !locks[count].__data.__list.__next)
			count++;
		if (count < LOADER_LOCK_COUNT)
			continue;
		/* dlopen takes the third before the second. */
		points->loader_locks[0] = range.start + at;
		points->loader_locks[1] = range.start + at + 2 * sizeof(*locks);
		points->loader_locks[2] = range.start + at + sizeof(*locks);
		return true;
	}
	return false;
}

static pid_t thread_list(G_GNUC_UNUSED Dwfl *dwfl, G_GNUC_UNUSED void *data,
			 G_GNUC_UNUSED void **thread_data)
{
	return 0;
}

static bool thread_get(G_GNUC_UNUSED Dwfl *dwfl, G_GNUC_UNUSED pid_t tid, void *data,
		       void **thread_data)
{
	*thread_data = data;
	return true;
}

static bool word_read(G_GNUC_UNUSED Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
	const struct safe_points *points = data;

	return remote_read(points->process, address, word, sizeof(*word));
}

static bool registers_give(Dwfl_Thread *thread, void *data)
{
	const struct user_regs_struct *r = &((const struct safe_points *)data)->thread->registers;
	/* In the order of DWARF's numbers. */
	const Dwarf_Word words[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
				    r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
				    r->r12, r->r13, r->r14, r->r15, r->rip};

	return dwfl_thread_state_registers(thread, 0, G_N_ELEMENTS(words), words);
}

bool safe_points_init(struct safe_points *points, const struct remote_process *process,
		      bool must_load, GError **error)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = thread_list,
		.get_thread = thread_get,
		.memory_read = word_read,
		.set_initial_registers = registers_give,
	};

	*points = (struct safe_points){
		.process = process,
		.must_load = must_load,
		.forbidden = g_array_new(FALSE, FALSE, sizeof(struct remote_range)),
	};
	libc_forbid(points->forbidden, process->libc);
	g_array_append_val(points->forbidden, process->loader->range);
	if (must_load)
		allocators_forbid(points->forbidden, process);
	if (!loader_locks_find(points))
		return attach_fail(error,
				   remote_process_is_current(process) ? ATTACH_ERROR_FAILED
								      : ATTACH_ERROR_NOT_NOW,
				   "ustack does not know the locks of its dynamic loader; start "
				   "it under `ustack record --`");
	return dwfl_attach_state(process->dwfl, process->libc->elf, process->pid, &callbacks,
				 points) ||
	       attach_fail(error, ATTACH_ERROR_FAILED, "libdw says: %s", dwfl_errmsg(-1));
}

void safe_points_deinit(struct safe_points *points)
{
	g_clear_pointer(&points->forbidden, g_array_unref);
}

/* libc makes these under locks of its own. */
static bool call_may_be_locked(uint64_t number)
{
	return number == SYS_mmap || number == SYS_munmap || number == SYS_mprotect ||
	       number == SYS_madvise || number == SYS_futex || number == SYS_tgkill ||
	       number == SYS_rt_sigprocmask || number == SYS_clone || number == SYS_clone3;
}

struct stack_review {
	const struct safe_points *points;
	unsigned depth;
	/** The thread is running libc's code, which is known to be harmless only in a leaf. */
	bool must_be_leaf;
	const char *objection;
};

static int frame_review(Dwfl_Frame *frame, void *data)
{
	struct stack_review *review = data;
	const struct safe_points *points = review->points;
	bool is_interrupted;
	Dwarf_Addr address;

	if (!dwfl_frame_pc(frame, &address, &is_interrupted))
		return DWARF_CB_ABORT;
	address -= !is_interrupted;
	if (review->depth && is_interrupted)
		review->objection = "in a signal handler";
	if (review->depth == 1 && !remote_range_has(points->process->libc->range, address))
		review->must_be_leaf = false;
	for (guint i = 0; i < points->forbidden->len; i++)
		if (remote_range_has(g_array_index(points->forbidden, struct remote_range, i),
				     address))
			review->objection = "inside the allocator, the loader or the C library";
	return review->objection || ++review->depth == MAX_FRAMES ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static const char *frames_object(struct safe_points *points, const struct held_thread *thread)
{
	const struct user_regs_struct *registers = &thread->registers;
	bool is_in_plain_call =
		held_thread_was_waiting(thread) ||
		((int64_t)registers->orig_rax >= 0 && !call_may_be_locked(registers->orig_rax));
	struct stack_review review = {
		.points = points,
		.must_be_leaf = points->must_load && !is_in_plain_call &&
				remote_range_has(points->process->libc->range, registers->rip),
	};

	points->thread = thread;
	/* It may end early in generated code, which neither the allocator nor the loader calls. */
	dwfl_getthread_frames(points->process->dwfl, thread->tid, frame_review, &review);
	if (!review.objection && (review.must_be_leaf || !review.depth))
		return "inside the C library";
	return review.objection;
}

/* Nothing says where a coroutine's stack ends. A thread's own has its control block on top. */
static bool stack_has_room(const struct remote_process *process,
			   const struct user_regs_struct *registers)
{
	const struct remote_mapping *stack = remote_mapping_at(process, registers->rsp);

	return stack && (!strcmp(stack->path, "[stack]") ||
			 (registers->rsp - stack->range.start >= MIN_STACK_BYTES &&
			  registers->rsp < registers->fs_base &&
			  stack->range.end - registers->fs_base < MIN_STACK_BYTES));
}

/* glibc gives each of its threads a robust list. A child of vfork or of a raw clone has none. */
static bool is_settled_in_libc(const struct remote_process *process, pid_t tid)
{
	struct robust_list_head head;
	uint64_t address;
	size_t bytes;

	return syscall(SYS_get_robust_list, tid, &address, &bytes) ||
	       (remote_read(process, address, &head, sizeof(head)) && !head.list_op_pending);
}

/* The kernel aborts such a sequence only if it resumes the thread there itself. */
static bool is_in_restartable_sequence(const struct remote_process *process,
				       const struct held_thread *thread)
{
	struct __ptrace_rseq_configuration configuration = {0};
	struct rseq_cs sequence;
	uint64_t address;

	ptrace(PTRACE_GET_RSEQ_CONFIGURATION, thread->tid, sizeof(configuration), &configuration);
	return remote_read(process, configuration.rseq_abi_pointer + offsetof(struct rseq, rseq_cs),
			   &address, sizeof(address)) &&
	       remote_read(process, address, &sequence, sizeof(sequence)) &&
	       thread->registers.rip - sequence.start_ip < sequence.post_commit_offset;
}

/* They are recursive, so to take them would not show that this very thread holds them. */
static bool loader_is_busy(const struct safe_points *points)
{
	pthread_mutex_t lock;

	for (int i = 0; i < LOADER_LOCK_COUNT; i++)
		if (!remote_read(points->process, points->loader_locks[i], &lock, sizeof(lock)) ||
		    lock.__data.__lock)
			return true;
	return false;
}

const char *safe_points_object(struct safe_points *points, const struct held_thread *thread)
{
	const struct remote_process *process = points->process;

	if (loader_is_busy(points))
		return "kept out by the dynamic loader's lock";
	if (!stack_has_room(process, &thread->registers))
		return "on a small stack, or on a coroutine's";
	if (!is_settled_in_libc(process, thread->tid) ||
	    is_in_restartable_sequence(process, thread))
		return "inside the C library";
	return frames_object(points, thread);
}
