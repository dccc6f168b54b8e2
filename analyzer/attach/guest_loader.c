#include "analyzer/attach/guest_loader.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analyzer/attach/attach_error.h"
#include "provider/wire/shared_memory.h"

#define MAX_MESSAGE_BYTES 512
#define FRAME_ADDRESS(thread, member) ((thread)->frame + offsetof(struct trampoline_frame, member))
#define LIBC_CALL(thread, name, result, error, ...)                                 \
	borrowed_thread_call(thread, remote_address((thread)->process->libc, name), \
			     (uint64_t[BORROWED_ARGUMENTS]){__VA_ARGS__}, result, error)

/* In the order in which they are sent. */
enum sent_descriptor {
	SENT_RINGS,
	SENT_LIBRARY,
};

static uint64_t entry_find(const struct remote_process *process, GMappedFile *library)
{
	size_t bytes = g_mapped_file_get_length(library);
	Elf *elf = elf_memory(g_mapped_file_get_contents(library), bytes);
	const void *wanted, *id;
	ssize_t length = elf ? dwelf_elf_gnu_build_id(elf, &wanted) : 0;
	uint64_t entry = 0;

	for (guint i = 0; i < process->modules->len && !entry; i++) {
		const struct remote_module *module = process->modules->pdata[i];

		entry = remote_address(module, ATTACH_ENTRY_NAME);
		if (entry && length > 0 &&
		    (dwelf_elf_gnu_build_id(module->elf, &id) != length ||
		     memcmp(id, wanted, length) != 0))
			entry = 0;
	}
	elf_end(elf);
	return entry;
}

static bool file_is_same(const char *path, GMappedFile *library)
{
	struct stat status;
	g_autoptr(GMappedFile) file = !stat(path, &status) && S_ISREG(status.st_mode)
					      ? g_mapped_file_new(path, FALSE, NULL)
					      : NULL;
	size_t bytes = g_mapped_file_get_length(library);

	return file && g_mapped_file_get_length(file) == bytes &&
	       !memcmp(g_mapped_file_get_contents(file), g_mapped_file_get_contents(library),
		       bytes);
}

bool guest_loader_init(struct guest_loader *loader, const struct remote_process *process,
		       const char *library, GError **error)
{
	g_autoptr(GError) failure = NULL;
	/* Writable, though only in our copy, because libelf may want that. */
	int fd = open(library, O_RDONLY | O_CLOEXEC);
	g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, TRUE, &failure);
	g_autofree char *rooted = g_strdup_printf("/proc/%d/root%s", process->view, library);

	*loader = (struct guest_loader){.library = library, .copy_fd = -1};
	if (fd >= 0)
		close(fd);
	if (!file)
		return attach_fail(error, ATTACH_ERROR_FAILED, "%s: %s", library, failure->message);
	loader->entry = entry_find(process, file);
	if (loader->entry)
		return true;

	ssize_t bytes = (ssize_t)g_mapped_file_get_length(file);

	/* Where an older build came in under that name, dlopen would only find it again. */
	loader->sees_library = file_is_same(rooted, file);
	for (guint i = 0; i < process->modules->len; i++)
		if (remote_address(process->modules->pdata[i], ATTACH_ENTRY_NAME))
			loader->sees_library = false;
	loader->copy_fd = memfd_create(GUEST_FILE_NAME, MFD_CLOEXEC);
	return (loader->copy_fd >= 0 &&
		write(loader->copy_fd, g_mapped_file_get_contents(file), bytes) == bytes) ||
	       attach_fail(error, ATTACH_ERROR_FAILED, "cannot copy %s: %s", library,
			   g_strerror(errno));
}

void guest_loader_deinit(struct guest_loader *loader)
{
	if (loader->copy_fd >= 0)
		close(loader->copy_fd);
}

static bool descriptors_send(pid_t pid, int remote_socket, const int *descriptors, size_t count)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(TRAMPOLINE_DESCRIPTORS * sizeof(int))];
	} control = {.header = {CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
	struct msghdr message = {.msg_control = &control,
				 .msg_controllen = CMSG_SPACE(count * sizeof(int))};
	int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	int socket = pidfd < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, pidfd, remote_socket, 0);

	memcpy(CMSG_DATA(&control.header), descriptors, count * sizeof(int));

	bool is_sent = socket >= 0 && sendmsg(socket, &message, MSG_DONTWAIT) >= 0;

	if (socket >= 0)
		close(socket);
	if (pidfd >= 0)
		close(pidfd);
	return is_sent;
}

/* Leaves -1 in @received where they cannot be passed, as before Linux 5.6. Names may still do. */
static bool descriptors_pass(const struct guest_loader *loader, struct borrowed_thread *thread,
			     int rings_fd, int32_t *received, GError **error)
{
	const int sent[] = {[SENT_RINGS] = rings_fd, [SENT_LIBRARY] = loader->copy_fd};
	const struct msghdr message = {
		.msg_control = (void *)FRAME_ADDRESS(thread, control),
		.msg_controllen = CMSG_SPACE(sizeof(sent)),
	};
	const struct remote_process *process = thread->process;
	int32_t sockets[TRAMPOLINE_DESCRIPTORS];
	uint64_t result;

	if (!LIBC_CALL(thread, "socketpair", &result, error, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0,
		       FRAME_ADDRESS(thread, sockets)))
		return false;
	if ((int)result && borrowed_thread_errno(thread) == EMFILE)
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "it has no file descriptors to spare; raise its limit with "
				   "`prlimit --pid %d --nofile=N`",
				   process->pid);
	if ((int)result ||
	    !remote_read(process, FRAME_ADDRESS(thread, sockets), sockets, sizeof(sockets)) ||
	    !descriptors_send(process->pid, sockets[0], sent, loader->entry ? 1 : 2))
		return true;
	/* libc's recvmsg() would act on a pending cancellation. */
	if (!LIBC_CALL(thread, "syscall", &result, error, SYS_recvmsg, sockets[1],
		       borrowed_thread_push(thread, &message, sizeof(message)),
		       MSG_DONTWAIT | MSG_CMSG_CLOEXEC))
		return false;
	remote_read(process, FRAME_ADDRESS(thread, received), received, sizeof(sent));
	return true;
}

/* Sets *@handle, or else *@complaint to what dlerror() says. */
static bool library_open(struct borrowed_thread *thread, const char *path, uint64_t *handle,
			 char **complaint, GError **error)
{
	char text[MAX_MESSAGE_BYTES] = "";
	uint64_t address;

	if (!LIBC_CALL(thread, "dlopen", handle, error,
		       borrowed_thread_push(thread, path, strlen(path) + 1), RTLD_NOW))
		return false;
	if (*handle)
		return true;
	if (!LIBC_CALL(thread, "dlerror", &address, error, 0))
		return false;
	/* A read that meets the end of the heap still gives what comes before it. */
	remote_read(thread->process, address, text, sizeof(text) - 1);
	g_free(*complaint);
	*complaint = g_strescape(text, NULL);
	return true;
}

static bool library_load(const struct guest_loader *loader, struct borrowed_thread *thread,
			 uint64_t token, int fd, uint64_t *entry, GError **error)
{
	g_autofree char *complaint = NULL;
	g_autoptr(GString) path = g_string_new("/proc/thread-self/fd/");
	uint64_t handle = 0;

	/* The loader takes a name that it knows for the same file, so this one must be unique. */
	for (int bit = 0; bit < 32; bit++)
		g_string_append(path, token >> bit & 1 ? "./" : "/");
	g_string_append_printf(path, "%d", fd);
	/* By name if possible, since a debugger can then find it. */
	if (loader->sees_library &&
	    !library_open(thread, loader->library, &handle, &complaint, error))
		return false;
	if (!handle && fd >= 0 && !library_open(thread, path->str, &handle, &complaint, error))
		return false;
	if (!handle)
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "it cannot load the guest (%s); copy %s to the same path "
				   "below /proc/%d/root, readable by all",
				   complaint ?: "no descriptor can be passed to it",
				   loader->library, thread->process->pid);
	return LIBC_CALL(
		thread, "dlsym", entry, error, handle,
		borrowed_thread_push(thread, ATTACH_ENTRY_NAME, sizeof(ATTACH_ENTRY_NAME)));
}

static bool answer_check(enum attach_answer answer, GError **error)
{
	switch (answer) {
	case ATTACH_DONE:
		return true;
	case ATTACH_NOT_NOW:
		return attach_fail(error, ATTACH_ERROR_NOT_NOW,
				   "one of its threads stays inside ustack's hooks");
	case ATTACH_TAKEN:
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "another ustack is recording it; end that one first");
	case ATTACH_NO_RINGS:
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "it cannot map the collector's memory; raise its `ulimit -v` "
				   "or `ulimit -n` with prlimit, or run ustack in its container");
	default:
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "it may not change its own tables of addresses; start it under "
				   "`ustack record --`");
	}
}

bool guest_loader_ask(const struct guest_loader *loader, struct borrowed_thread *thread,
		      struct attach_request request, GError **error)
{
	int32_t received[TRAMPOLINE_DESCRIPTORS] = {-1, -1};
	uint64_t entry = loader->entry, answer;

	if (request.command == ATTACH_START &&
	    !descriptors_pass(loader, thread, request.rings_fd, received, error))
		return false;
	if (!entry &&
	    !library_load(loader, thread, request.token, received[SENT_LIBRARY], &entry, error))
		return false;
	request.rings_fd = received[SENT_RINGS];

	const uint64_t arguments[BORROWED_ARGUMENTS] = {
		borrowed_thread_push(thread, &request, sizeof(request))};

	return borrowed_thread_call(thread, entry, arguments, &answer, error) &&
	       answer_check((int)answer, error);
}
