#include "analyzer/record/shared_daemon.h"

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

struct shared_daemon {
	char *state_folder;
	char *session_name;
	/** The locked file that shows this recording to be alive, or -1. */
	int claim_fd;
};

/** Returns a descriptor whose closing unlocks, or -1 with errno set. */
static int file_lock(const struct shared_daemon *daemon, const char *name, int timeout_ms)
{
	g_autofree char *path = g_build_filename(daemon->state_folder, name, NULL);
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

static bool lock_fail(const struct shared_daemon *daemon, GError **error)
{
	return record_fail(error, RECORD_ERROR_BROKEN_DAEMON, "cannot lock a file in %s: %s",
			   daemon->state_folder,
			   errno == EWOULDBLOCK ? "another `ustack record` is stuck"
						: g_strerror(errno));
}

static void claim_remove(const struct shared_daemon *daemon, const char *name)
{
	g_autofree char *path = g_build_filename(daemon->state_folder, name, NULL);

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
static struct sweep claims_sweep(const struct shared_daemon *daemon)
{
	g_autoptr(GDir) folder = g_dir_open(daemon->state_folder, 0, NULL);
	struct sweep sweep = {0};
	const char *name;

	while (folder && (name = g_dir_read_name(folder))) {
		if (!g_str_has_prefix(name, SHARED_DAEMON_SESSION_PREFIX) ||
		    !strcmp(name, daemon->session_name))
			continue;

		int fd = file_lock(daemon, name, 0);

		if (fd < 0) {
			sweep.living++;
			continue;
		}
		sweep.dead++;
		if (session_remove(name))
			claim_remove(daemon, name);
		close(fd);
	}
	return sweep;
}

/** Stops the daemon, with this recording's session, if it is ustack's and has no other use. */
static bool daemon_retire(const struct shared_daemon *daemon, const struct sweep *sweep)
{
	g_autoptr(GError) error = NULL;
	uint64_t others = 0;

	if (!daemon_is_ours(daemon->state_folder))
		return false;
	if (!session_count_others(daemon->session_name, &others, &error) && sweep->living)
		return false;
	if (others && !sweep->living)
		daemon_hand_over(daemon->state_folder);
	if (!others)
		daemon_stop(daemon->state_folder);
	return !others;
}

static bool daemon_ensure(const struct shared_daemon *daemon, GError **error)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(GError) cause = NULL;

		if (session_count_others(daemon->session_name, NULL, &cause))
			return true;
		if (!record_error_is(cause, RECORD_ERROR_NO_DAEMON))
			return record_fail(error, RECORD_ERROR_BROKEN_DAEMON,
					   "lttng-sessiond needs a restart: %s", cause->message);
		g_clear_error(&cause);

		/* One that was killed may have left its consumer daemon. */
		daemon_stop(daemon->state_folder);
		if (daemon_start(daemon->state_folder, &cause))
			return true;
		if (attempt == START_ATTEMPTS ||
		    !record_error_is(cause, RECORD_ERROR_BROKEN_DAEMON)) {
			g_propagate_error(error, g_steal_pointer(&cause));
			return false;
		}
		g_usleep(START_PAUSE_US);
	}
}

static bool shared_daemon_set_up(struct shared_daemon *daemon, const struct session_plan *plan,
				 GError **error)
{
	session_pick_daemon();

	struct sweep sweep = claims_sweep(daemon);

	/* Whatever killed a recording may have damaged its daemon too. */
	if (sweep.dead)
		daemon_retire(daemon, &sweep);
	if (!daemon_ensure(daemon, error))
		return false;
	daemon->claim_fd = file_lock(daemon, daemon->session_name, 0);
	if (daemon->claim_fd < 0)
		return lock_fail(daemon, error);
	if (session_create(plan, error))
		return true;
	if (error && record_error_is(*error, RECORD_ERROR_BROKEN_DAEMON))
		g_prefix_error(error, "lttng-sessiond needs a restart: ");
	return false;
}

static void shared_daemon_clean_up(const struct shared_daemon *daemon)
{
	struct sweep sweep = claims_sweep(daemon);

	if (daemon_retire(daemon, &sweep) || session_remove(daemon->session_name))
		claim_remove(daemon, daemon->session_name);
	/* A daemon that was killed may have left its consumer daemon. */
	if (!daemon_is_ours(daemon->state_folder))
		daemon_stop(daemon->state_folder);
}

static void shared_daemon_free(struct shared_daemon *daemon)
{
	if (daemon->claim_fd >= 0)
		close(daemon->claim_fd);
	g_free(daemon->state_folder);
	g_free(daemon->session_name);
	g_free(daemon);
}

static struct shared_daemon *shared_daemon_acquire_in(const struct session_plan *plan,
						      const char *run_folder, GError **error)
{
	/* From LTTng 2.14 this variable moves any daemon's sockets. */
	const char *moved_folder = g_getenv("LTTNG_RUNDIR");
	struct shared_daemon *daemon = g_new(struct shared_daemon, 1);

	*daemon = (struct shared_daemon){
		.state_folder =
			g_build_filename(moved_folder ? moved_folder : run_folder, "ustack", NULL),
		.session_name = g_strdup(plan->name),
		.claim_fd = -1,
	};

	bool has_folder = (!mkdir(run_folder, getuid() ? 0700 : 0755) || errno == EEXIST) &&
			  !g_mkdir_with_parents(daemon->state_folder, 0700);
	int lock_fd = has_folder ? file_lock(daemon, "lock", LOCK_TIMEOUT_MS) : -1;
	bool ready =
		lock_fd >= 0 ? shared_daemon_set_up(daemon, plan, error) : lock_fail(daemon, error);

	if (!ready &&
	    (daemon->claim_fd >= 0 || (lock_fd >= 0 && daemon_is_ours(daemon->state_folder))))
		shared_daemon_clean_up(daemon);
	if (lock_fd >= 0)
		close(lock_fd);
	if (!ready)
		g_clear_pointer(&daemon, shared_daemon_free);
	return daemon;
}

static struct shared_daemon *shared_daemon_acquire_at_home(const struct session_plan *plan,
							   const char *home, GError **error)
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
	return shared_daemon_acquire_in(plan, run_folder, error);
}

struct shared_daemon *shared_daemon_acquire(const struct session_plan *plan,
					    const char *required_home, GError **error)
{
	if (getuid() == 0)
		return shared_daemon_acquire_in(plan, SYSTEM_RUN_FOLDER, error);
	if (required_home)
		return shared_daemon_acquire_at_home(plan, required_home, error);

	const char *home = g_getenv(g_getenv("LTTNG_HOME") ? "LTTNG_HOME" : "HOME");
	g_autoptr(GError) cause = NULL;
	struct shared_daemon *daemon =
		shared_daemon_acquire_at_home(plan, home ? home : "", &cause);

	if (daemon)
		return daemon;
	if (!record_error_is(cause, RECORD_ERROR_BROKEN_DAEMON)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return NULL;
	}

	g_autofree char *private_home = private_folder_make(error);

	return private_home ? shared_daemon_acquire_at_home(plan, private_home, error) : NULL;
}

bool shared_daemon_is_ours(const struct shared_daemon *daemon)
{
	return daemon_is_ours(daemon->state_folder);
}

char *shared_daemon_complaint(const struct shared_daemon *daemon)
{
	return daemon_is_ours(daemon->state_folder) ? daemon_first_error(daemon->state_folder)
						    : NULL;
}

void shared_daemon_release(struct shared_daemon *daemon)
{
	int lock_fd = file_lock(daemon, "lock", LOCK_TIMEOUT_MS);

	if (lock_fd >= 0) {
		shared_daemon_clean_up(daemon);
		close(lock_fd);
	}
	shared_daemon_free(daemon);
}
