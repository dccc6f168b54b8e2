#include "analyzer/collector/rings_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* `ulimit -f` holds for a memfd too, however little of it is ever touched. */
static uint32_t slots_allowed(void)
{
	struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

	getrlimit(RLIMIT_FSIZE, &limit);
	if (limit.rlim_cur >= shared_slot_offset(SHARED_MAX_SLOTS))
		return SHARED_MAX_SLOTS;
	return (limit.rlim_cur - MIN(limit.rlim_cur, SHARED_HEADER_BYTES)) / SHARED_SLOT_BYTES /
	       64 * 64;
}

static void *part_map(const struct rings_file *file, size_t offset, size_t bytes)
{
	void *part = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, (off_t)offset);

	return part == MAP_FAILED ? NULL : part;
}

bool rings_file_create(struct rings_file *file, uint64_t token, bool is_blocking, GError **error)
{
	*file = (struct rings_file){
		.fd = memfd_create(SHARED_FILE_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING),
		.slot_count = slots_allowed(),
	};
	/* Shrunk, it would fault in the program. */
	if (file->fd < 0 || ftruncate(file->fd, (off_t)shared_slot_offset(file->slot_count)) ||
	    fcntl(file->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) ||
	    !(file->header = part_map(file, 0, sizeof(*file->header)))) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "cannot make the rings' memory: %s", g_strerror(errno));
		return false;
	}
	file->slots = g_new0(struct shared_ring *, file->slot_count);
	file->header->token = token;
	file->header->is_blocking = is_blocking;
	file->header->recorder_pid = getppid();
	shared_life_begin(&file->header->collector_life);
	return true;
}

/* The header stays mapped: its mutex is on this thread's list of robust ones. */
void rings_file_deinit(struct rings_file *file)
{
	for (uint32_t slot = 0; file->slots && slot < file->slot_count; slot++)
		if (file->slots[slot])
			munmap(file->slots[slot], SHARED_SLOT_BYTES);
	g_free(file->slots);
	if (file->fd >= 0)
		close(file->fd);
}

struct shared_ring *rings_file_slot(struct rings_file *file, uint32_t slot)
{
	if (!file->slots[slot])
		file->slots[slot] = part_map(file, shared_slot_offset(slot), SHARED_SLOT_BYTES);
	return file->slots[slot];
}

void rings_file_release(struct rings_file *file, uint32_t slot, bool frees_pages)
{
	if (frees_pages)
		fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  (off_t)shared_slot_offset(slot), SHARED_SLOT_BYTES);
	memset(file->slots[slot], 0, sizeof(struct shared_ring));
	__atomic_fetch_and(&file->header->claimed[slot / 64], ~(1ULL << slot % 64),
			   __ATOMIC_RELEASE);
}
