#include "analyzer/record/attachment.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/attach/attach.h"
#include "analyzer/base/proc_files.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/target.h"
#include "provider/wire/shared_memory.h"

#define PATIENCE_MS 10000
/* For a process that turns up during the recording, which must go on meanwhile. */
#define TURN_MS 100

enum member_state {
	MEMBER_DUE,
	MEMBER_RECORDED,
	MEMBER_REFUSED,
};

struct member {
	struct process_entry entry;
	enum member_state state;
	/** When to give up on one that is due. */
	int64_t deadline;
	/** Its program began after the recording did. */
	bool is_new;
};

struct attachment {
	struct attachment_plan plan;
	struct attach_request request;
	/** What /proc/PID/maps says of the collector's memory. */
	uint64_t rings_inode;
	/** From a pid to its struct member. */
	GHashTable *members;
	/** The machine's pids at the last look, or NULL before the first. */
	GHashTable *seen;
	int64_t pause_us;
};

static char *failure_describe(const struct process_entry *entry, const char *verb,
			      const GError *cause)
{
	g_autofree char *name = g_strescape(entry->name, NULL);

	return g_strdup_printf("cannot %s process %d (%s): %s", verb, entry->pid, name,
			       cause->message);
}

static bool target_fail(const struct process_entry *entry, const GError *cause, GError **error)
{
	g_autofree char *message = failure_describe(entry, "attach to", cause);

	return record_fail(error, RECORD_ERROR_FAILED, "%s", message);
}

bool attachment_check(const GArray *targets, GError **error)
{
	g_autoptr(GError) cause = NULL;

	for (guint i = 0; i < targets->len; i++)
		if (!attach_check(target_at(targets, i)->entry.pid, &cause))
			return target_fail(&target_at(targets, i)->entry, cause, error);
	return true;
}

/* The guest gets the variables that it would have in a command's environment. */
static void settings_fill(struct attach_request *request, const struct attachment_plan *plan)
{
	g_auto(GStrv) variables = preload_settings_apply(g_new0(char *, 1), plan->settings);
	size_t used = 0;

	variables = g_environ_setenv(variables, ATTACH_LIBRARY_VARIABLE, plan->library, TRUE);
	for (char **variable = variables; *variable; variable++)
		if (used + strlen(*variable) + 2 <= sizeof(request->settings))
			used = g_stpcpy(request->settings + used, *variable) + 1 -
			       request->settings;
}

struct attachment *attachment_create(const struct attachment_plan *plan)
{
	struct attachment *attachment = g_new0(struct attachment, 1);

	attachment->plan = *plan;
	attachment->members = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	attachment->request = (struct attach_request){
		.token = plan->settings->token,
		.command = ATTACH_START,
		.rings_fd = -1,
		.follows_children = plan->follows_children,
	};
	settings_fill(&attachment->request, plan);
	return attachment;
}

static struct member *member_add(struct attachment *attachment, const struct process_entry *entry)
{
	struct member *member = g_new(struct member, 1);

	*member = (struct member){*entry, MEMBER_DUE, deadline_in(PATIENCE_MS),
				  attachment->seen != NULL};
	g_hash_table_insert(attachment->members, GINT_TO_POINTER(entry->pid), member);
	return member;
}

static bool member_ask(struct attachment *attachment, const struct member *member, int patience_ms,
		       GError **error)
{
	int64_t pause_us;

	attachment->request.is_overdue = member->is_new;

	bool is_done = attach_send(member->entry.pid, attachment->plan.library,
				   &attachment->request, patience_ms, &pause_us, error);

	attachment->pause_us = MAX(attachment->pause_us, pause_us);
	return is_done;
}

static bool maps_rings(const struct attachment *attachment, pid_t pid)
{
	g_autofree char *maps = proc_read(proc_living_thread(pid), "maps", NULL);

	/* The inode stands before the name. */
	for (const char *name = maps; name && (name = strstr(name, " /memfd:" SHARED_FILE_NAME));
	     name++) {
		const char *inode = name;

		while (inode[-1] == ' ')
			inode--;
		while (inode[-1] != ' ')
			inode--;
		if (g_ascii_strtoull(inode, NULL, 10) == attachment->rings_inode)
			return true;
	}
	return false;
}

/* At the start, since it may end at any time, and at the end for what it has loaded since. */
static void files_keep(const struct attachment *attachment, const struct member *member)
{
	if (attachment->plan.keeper)
		keeper_take_mapped(attachment->plan.keeper, member->entry.pid);
}

static void member_settle(struct attachment *attachment, struct member *member, int patience_ms)
{
	g_autoptr(GError) error = NULL;

	if (maps_rings(attachment, member->entry.pid) ||
	    member_ask(attachment, member, patience_ms, &error)) {
		member->state = MEMBER_RECORDED;
		files_keep(attachment, member);
	} else if (attach_error_is(error, ATTACH_ERROR_FAILED) ||
		   (attach_error_is(error, ATTACH_ERROR_NOT_NOW) &&
		    g_get_monotonic_time() >= member->deadline)) {
		g_autofree char *message = failure_describe(&member->entry, "attach to", error);

		member->state = MEMBER_REFUSED;
		attachment->plan.on_loss(message, attachment->plan.data);
	}
}

/* An orphan no longer has a member for its parent, but it still has the rings. */
static bool is_descendant(const struct attachment *attachment, const struct process_entry *entry)
{
	if (entry->pid == getpid() || entry->parent == getpid())
		return false;
	return g_hash_table_contains(attachment->members, GINT_TO_POINTER(entry->parent)) ||
	       (attachment->seen && maps_rings(attachment, entry->pid));
}

static void descendants_find(struct attachment *attachment)
{
	GHashTable *seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) table = process_table_news(attachment->seen, seen);

	/* A child's pid may be lower than its parent's. */
	for (guint known = 0; known != g_hash_table_size(attachment->members);) {
		known = g_hash_table_size(attachment->members);
		for (guint i = 0; i < table->len; i++) {
			const struct process_entry *entry = process_table_at(table, i);

			if (!g_hash_table_contains(attachment->members,
						   GINT_TO_POINTER(entry->pid)) &&
			    is_descendant(attachment, entry))
				member_add(attachment, entry);
		}
	}
	if (attachment->seen)
		g_hash_table_unref(attachment->seen);
	attachment->seen = seen;
}

/* Returns whether it has ended. */
static gboolean member_review(G_GNUC_UNUSED void *pid, void *value, G_GNUC_UNUSED void *data)
{
	struct member *member = value;
	struct process_entry now;

	if (!process_table_find(member->entry.pid, &now) ||
	    now.start_ticks != member->entry.start_ticks)
		return true;
	if (now.stack_start && now.stack_start != member->entry.stack_start)
		*member = (struct member){now, MEMBER_DUE, deadline_in(PATIENCE_MS), true};
	return false;
}

static void members_look(struct attachment *attachment)
{
	if (attachment->plan.follows_children)
		descendants_find(attachment);
	g_hash_table_foreach_remove(attachment->members, member_review, NULL);
}

bool attachment_update(struct attachment *attachment)
{
	GHashTableIter members;
	void *member;

	members_look(attachment);
	g_hash_table_iter_init(&members, attachment->members);
	while (g_hash_table_iter_next(&members, NULL, &member))
		if (((struct member *)member)->state == MEMBER_DUE)
			member_settle(attachment, member, TURN_MS);
	return g_hash_table_size(attachment->members);
}

bool attachment_start(struct attachment *attachment, GError **error)
{
	const struct attachment_plan *plan = &attachment->plan;
	g_autoptr(GError) cause = NULL;
	struct stat rings;

	attachment->request.rings_fd = open(plan->settings->rings_path, O_RDWR | O_CLOEXEC);
	if (attachment->request.rings_fd < 0 || fstat(attachment->request.rings_fd, &rings))
		return record_fail(error, RECORD_ERROR_FAILED, "cannot open %s: %s",
				   plan->settings->rings_path, g_strerror(errno));
	attachment->rings_inode = rings.st_ino;
	for (guint i = 0; i < plan->targets->len; i++) {
		struct member *member = member_add(attachment, &target_at(plan->targets, i)->entry);

		if (!member_ask(attachment, member, PATIENCE_MS, &cause))
			return target_fail(&member->entry, cause, error);
		member->state = MEMBER_RECORDED;
		files_keep(attachment, member);
	}
	attachment_update(attachment);
	return true;
}

char *attachment_describe(const struct attachment *attachment)
{
	guint count = g_hash_table_size(attachment->members);

	return g_strdup_printf("attached to %u process%s, with a pause of %.1f ms in one thread",
			       count, count == 1 ? "" : "es", (double)attachment->pause_us / 1000);
}

static void member_detach(G_GNUC_UNUSED void *pid, void *value, void *data)
{
	struct attachment *attachment = data;
	const struct member *member = value;
	g_autoptr(GError) error = NULL;

	files_keep(attachment, member);
	if (member->state == MEMBER_REFUSED ||
	    (member->state == MEMBER_DUE && !maps_rings(attachment, member->entry.pid)) ||
	    member_ask(attachment, member, PATIENCE_MS, &error) ||
	    attach_error_is(error, ATTACH_ERROR_GONE))
		return;

	g_autofree char *failure = failure_describe(&member->entry, "detach from", error);
	g_autofree char *message = g_strdup_printf(
		"warning: %s. Its calls still pass through the guest, which only forwards them",
		failure);

	attachment->plan.notify(message);
}

void attachment_end(struct attachment *attachment)
{
	attachment->request.command = ATTACH_STOP;
	members_look(attachment);
	g_hash_table_foreach(attachment->members, member_detach, attachment);
	if (attachment->request.rings_fd >= 0)
		close(attachment->request.rings_fd);
	g_hash_table_unref(attachment->members);
	if (attachment->seen)
		g_hash_table_unref(attachment->seen);
	g_free(attachment);
}
