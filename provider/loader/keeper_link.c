#include "loader/keeper_link.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "base/lock.h"
#include "base/self.h"
#include "base/settings.h"
#include "base/system.h"
#include "loader/modules.h"
#include "wire/keeper_protocol.h"

/* The socket's queue may be as short as 10 offers. */
#define MAX_WAIT_S 1

/* Its secret is 0 without a keeper, and once it has failed to take an offer. */
static struct keeper_address keeper;

/* Under tables_lock. */
static bool thread_has_own_filters(void)
{
	/* Not on the stack, which may be small. */
	static char status[4096];
	int fd = file_open("/proc/thread-self/status");
	long length = fd < 0 ? 0 : SYSTEM_CALL(SYS_read, fd, status, sizeof(status) - 1);

	if (fd >= 0)
		file_close(fd);
	if (length <= 0)
		return true;
	status[length] = '\0';
	return keeper_seccomp_filters(status) > keeper.seccomp_filters;
}

static void descriptor_send(enum keeper_offer_kind kind, int fd, const char *name)
{
	int link = SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (link < 0)
		return;

	const struct timeval wait = {.tv_sec = MAX_WAIT_S};
	struct keeper_offer offer = {keeper.secret, kind, SYSTEM_CALL(SYS_getpid)};
	struct iovec parts[] = {{&offer, sizeof(offer)}, {(void *)name, strlen(name)}};
	struct sockaddr_un socket_name;
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(fd))];
	} rights = {.bytes = {0}};
	const struct msghdr message = {
		.msg_name = &socket_name,
		.msg_namelen = keeper_socket_name(keeper.secret, &socket_name),
		.msg_iov = parts,
		.msg_iovlen = LENGTH_OF(parts),
		.msg_control = &rights,
		.msg_controllen = sizeof(rights),
	};
	long sent;

	rights.header.cmsg_len = CMSG_LEN(sizeof(fd));
	rights.header.cmsg_level = SOL_SOCKET;
	rights.header.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&rights.header), &fd, sizeof(fd));
	SYSTEM_CALL(SYS_setsockopt, link, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof(wait));
	sent = SYSTEM_CALL(SYS_sendmsg, link, &message, MSG_NOSIGNAL);
	if (sent < 0 && sent != -EINTR)
		keeper.secret = 0;
	file_close(link);
}

/* Under tables_lock. */
static void file_offer(enum keeper_offer_kind kind, const char *path, int flags)
{
	int fd = keeper.secret && !thread_has_own_filters()
			 ? SYSTEM_CALL(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC)
			 : -1;

	if (fd < 0)
		return;
	descriptor_send(kind, fd, path);
	file_close(fd);
}

static bool mounts_are_private(void)
{
	struct stat status = {0};

	return !SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, "/proc/thread-self/ns/mnt", &status, 0) &&
	       status.st_ino != keeper.mount_namespace;
}

static void module_offer(const struct link_map *map, bool has_private_mounts)
{
	const char *name = *map->l_name ? map->l_name : (const char *)getauxval(AT_EXECFN);

	/* The vDSO's name has no slash. */
	if (!name || (*map->l_name && !strchr(name, '/')) ||
	    (!has_private_mounts && keeper_path_is_systems(name)))
		return;
	file_offer(KEEPER_MODULE, *map->l_name ? name : "/proc/thread-self/exe",
		   O_RDONLY | O_NONBLOCK);
}

void keeper_link_start(void)
{
	const char *text = setting_find(KEEPER_VARIABLE);
	uint64_t *numbers[] = {&keeper.secret, &keeper.seccomp_filters, &keeper.mount_namespace};

	for (size_t i = 0; text && *text && i < LENGTH_OF(numbers); i++) {
		char *end;

		*numbers[i] = strtoull(text, &end, 16);
		text = end + (*end == ',');
	}
	if (!keeper.secret)
		return;

	bool has_private_mounts = mounts_are_private();

	lock_take(&tables_lock);
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct elf_image image;

		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
		    image_role(&image) == FRAME_PROGRAM)
			module_offer(map, has_private_mounts);
	}
	lock_release(&tables_lock);
}

/*
 * dlopen calls calloc for each library's symbol versions, when all are on the loader's list and
 * before _dl_find_object() knows any. At other times the list may be losing entries.
 */
void keeper_link_offer_loading(void)
{
	/* The newest library of the present dlopen that was offered. */
	static const struct link_map *offered;

	if (!keeper.secret || LOAD_RELAXED(is_sandboxed) || _r_debug.r_state != RT_ADD) {
		STORE_RELAXED(offered, NULL);
		return;
	}
	lock_take(&tables_lock);

	const struct link_map *first = NULL;

	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		if (map == offered || (map->l_ld && link_map_at((uintptr_t)map->l_ld)))
			first = NULL;
		else if (!first)
			first = map;
	}
	for (bool has_private_mounts = first && mounts_are_private(); first;
	     first = first->l_next) {
		module_offer(first, has_private_mounts);
		STORE_RELAXED(offered, first);
	}
	lock_release(&tables_lock);
}

void keeper_link_offer_perf_map(void)
{
	static int32_t offered_pid;

	if (!keeper.secret || LOAD_RELAXED(is_sandboxed))
		return;
	lock_take(&tables_lock);
	if (offered_pid != own_pid)
		file_offer(KEEPER_PERF_MAP_FOLDER, "/tmp", O_PATH | O_DIRECTORY);
	offered_pid = own_pid;
	lock_release(&tables_lock);
}
