#include "analyzer/record/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "analyzer/record/daemon.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/private_folder.h"
#include "analyzer/record/record_error.h"

#define SYSTEM_RUN_FOLDER "/var/run/lttng"
#define LONGEST_SOCKET "/.lttng/ustconsumerd64/command"
#define MAX_HOME_BYTES (sizeof(((struct sockaddr_un *)NULL)->sun_path) - sizeof(LONGEST_SOCKET))
#define LOCK_TIMEOUT_MS 60000
/* Another daemon that is starting or ending keeps a new one from starting. */
#define START_ATTEMPTS 4
#define START_PAUSE_US 300000

struct lease {
	char *state_folder;
	char *session_name;
	/** The locked file that shows this recording to be alive, or -1. */
	int claim_fd;
};

/** Returns a descriptor whose closing unlocks, or -1 with errno set. */
static int file_lock(const struct lease *lease, const char *name, int timeout_ms)
{
	g_autofree char *path = g_build_filename(lease->state_folder, name, NULL);
	int64_t deadline = deadline_in(timeout_ms);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB)) {
		int cause = errno;

		if (cause != EWOULDBLOCK || !deadline_nap(deadline)) {
			close(fd);
			errno = cause;
			return -1;
		}
	}
	return fd;
}

static bool lock_fail(const struct lease *lease, GError **error)
{
	return record_fail(error, RECORD_ERROR_BROKEN_DAEMON, "cannot lock a file in %s: %s",
			   lease->state_folder,
			   errno == EWOULDBLOCK ? "another `ustack record` is stuck"
						: g_strerror(errno));
}

static void claim_remove(const struct lease *lease, const char *name)
{
	g_autofree char *path = g_build_filename(lease->state_folder, name, NULL);

	unlink(path);
}

static bool session_remove(const char *name)
{
	g_autoptr(GError) error = NULL;

	return session_destroy(name, &error) || record_error_is(error, RECORD_ERROR_NO_DAEMON);
}

struct sweep {
	unsigned living;
	unsigned dead;
};

/** Counts the other recordings, and destroys the sessions of those that were killed. */
static struct sweep claims_sweep(const struct lease *lease)
{
	g_autoptr(GDir) folder = g_dir_open(lease->state_folder, 0, NULL);
	struct sweep sweep = {0};
	const char *name;

	while (folder && (name = g_dir_read_name(folder))) {
		if (!g_str_has_prefix(name, LEASE_SESSION_PREFIX) ||
		    !strcmp(name, lease->session_name))
			continue;

		int fd = file_lock(lease, name, 0);

		if (fd < 0) {
			sweep.living++;
			continue;
		}
		sweep.dead++;
		if (session_remove(name))
			claim_remove(lease, name);
		close(fd);
	}
	return sweep;
}

/** Stops the daemon, with this recording's session, if it is ustack's and has no other use. */
static bool daemon_retire(const struct lease *lease, const struct sweep *sweep)
{
	g_autoptr(GError) error = NULL;
	uint64_t others = 0;

	if (!daemon_is_ours(lease->state_folder))
		return false;
	if (!session_count_others(lease->session_name, &others, &error) && sweep->living)
		return false;
	if (others && !sweep->living)
		daemon_hand_over(lease->state_folder);
	if (!others)
		daemon_stop(lease->state_folder);
	return !others;
}

static bool daemon_ensure(const struct lease *lease, GError **error)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(GError) cause = NULL;

		if (session_count_others(lease->session_name, NULL, &cause))
			return true;
		if (!record_error_is(cause, RECORD_ERROR_NO_DAEMON))
			return record_fail(error, RECORD_ERROR_BROKEN_DAEMON,
					   "lttng-sessiond needs a restart: %s", cause->message);
		g_clear_error(&cause);

		/* One that was killed may have left its consumer daemon. */
		daemon_stop(lease->state_folder);
		if (daemon_start(lease->state_folder, &cause))
			return true;
		if (attempt == START_ATTEMPTS ||
		    !record_error_is(cause, RECORD_ERROR_BROKEN_DAEMON)) {
			g_propagate_error(error, g_steal_pointer(&cause));
			return false;
		}
		g_usleep(START_PAUSE_US);
	}
}

static bool lease_set_up(struct lease *lease, const struct session_plan *plan, GError **error)
{
	session_pick_daemon();

	struct sweep sweep = claims_sweep(lease);

	/* Whatever killed a recording may have damaged its daemon too. */
	if (sweep.dead)
		daemon_retire(lease, &sweep);
	if (!daemon_ensure(lease, error))
		return false;
	lease->claim_fd = file_lock(lease, lease->session_name, 0);
	if (lease->claim_fd < 0)
		return lock_fail(lease, error);
	if (session_create(plan, error))
		return true;
	if (error && record_error_is(*error, RECORD_ERROR_BROKEN_DAEMON))
		g_prefix_error(error, "lttng-sessiond needs a restart: ");
	return false;
}

static void lease_clean_up(const struct lease *lease)
{
	struct sweep sweep = claims_sweep(lease);

	if (daemon_retire(lease, &sweep) || session_remove(lease->session_name))
		claim_remove(lease, lease->session_name);
	/* A daemon that was killed may have left its consumer daemon. */
	if (!daemon_is_ours(lease->state_folder))
		daemon_stop(lease->state_folder);
}

static void lease_free(struct lease *lease)
{
	if (lease->claim_fd >= 0)
		close(lease->claim_fd);
	g_free(lease->state_folder);
	g_free(lease->session_name);
	g_free(lease);
}

static struct lease *lease_acquire_in(const struct session_plan *plan, const char *run_folder,
				      GError **error)
{
	/* From LTTng 2.14 this variable moves any daemon's sockets. */
	const char *moved_folder = g_getenv("LTTNG_RUNDIR");
	struct lease *lease = g_new(struct lease, 1);

	*lease = (struct lease){
		.state_folder =
			g_build_filename(moved_folder ? moved_folder : run_folder, "ustack", NULL),
		.session_name = g_strdup(plan->name),
		.claim_fd = -1,
	};

	bool has_folder = (!mkdir(run_folder, getuid() ? 0700 : 0755) || errno == EEXIST) &&
			  !g_mkdir_with_parents(lease->state_folder, 0700);
	int lock_fd = has_folder ? file_lock(lease, "lock", LOCK_TIMEOUT_MS) : -1;
	bool ready = lock_fd >= 0 ? lease_set_up(lease, plan, error) : lock_fail(lease, error);

	if (!ready &&
	    (lease->claim_fd >= 0 || (lock_fd >= 0 && daemon_is_ours(lease->state_folder))))
		lease_clean_up(lease);
	if (lock_fd >= 0)
		close(lock_fd);
	if (!ready)
		g_clear_pointer(&lease, lease_free);
	return lease;
}

static struct lease *lease_acquire_at_home(const struct session_plan *plan, const char *home,
					   GError **error)
{
	if (!g_path_is_absolute(home) || strlen(home) > MAX_HOME_BYTES) {
		g_set_error(error, RECORD_ERROR, RECORD_ERROR_BROKEN_DAEMON,
			    "LTTng cannot put its sockets in '%s': LTTNG_HOME must be an absolute "
			    "path of at most %zu bytes",
			    home, MAX_HOME_BYTES);
		return NULL;
	}

	g_autofree char *run_folder = g_build_filename(home, ".lttng", NULL);

	/* The program inherits this, so its children find the daemon even if it changes HOME. */
	g_setenv("LTTNG_HOME", home, TRUE);
	return lease_acquire_in(plan, run_folder, error);
}

struct lease *lease_acquire(const struct session_plan *plan, const char *required_home,
			    GError **error)
{
	if (getuid() == 0)
		return lease_acquire_in(plan, SYSTEM_RUN_FOLDER, error);
	if (required_home)
		return lease_acquire_at_home(plan, required_home, error);

	const char *home = g_getenv(g_getenv("LTTNG_HOME") ? "LTTNG_HOME" : "HOME");
	g_autoptr(GError) cause = NULL;
	struct lease *lease = lease_acquire_at_home(plan, home ? home : "", &cause);

	if (lease)
		return lease;
	if (!record_error_is(cause, RECORD_ERROR_BROKEN_DAEMON)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return NULL;
	}

	g_autofree char *private_home = private_folder_make(error);

	return private_home ? lease_acquire_at_home(plan, private_home, error) : NULL;
}

char *lease_daemon_error(const struct lease *lease)
{
	return daemon_is_ours(lease->state_folder) ? daemon_first_error(lease->state_folder) : NULL;
}

void lease_release(struct lease *lease)
{
	int lock_fd = file_lock(lease, "lock", LOCK_TIMEOUT_MS);

	if (lock_fd >= 0) {
		lease_clean_up(lease);
		close(lock_fd);
	}
	lease_free(lease);
}
