#include "analyzer/ctf/ctf_source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/out_of_memory.h"
#include "analyzer/ctf/message.h"
#include "analyzer/ctf/reader_state.h"

/** Opening reads only metadata and packet headers: this much means that it is going in circles. */
#define MAX_OPEN_CPU_S 5

/* Returns a reference, or NULL. */
static const bt_plugin *plugin_find(const char *name)
{
	const bt_plugin *plugin = NULL;

	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	/* Each plugin on the way is loaded, so the user's own folders are the last resort. */
	if (bt_plugin_find(name, BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin)) {
		bt_current_thread_clear_error();
		if (bt_plugin_find(name, BT_TRUE, BT_TRUE, BT_FALSE, BT_FALSE, BT_FALSE, &plugin))
			bt_current_thread_clear_error();
	}
	return plugin;
}

static void plugin_miss(const char *name, GError **error)
{
	g_set_error(error, READER_ERROR, 0,
		    "Babeltrace's `%s` plugin is missing, or has no room to load: install the "
		    "package libbabeltrace2-0, or set BABELTRACE_PLUGIN_PATH",
		    name);
}

const bt_component_class_filter *ctf_muxer_load(GError **error)
{
	const bt_plugin *plugin = plugin_find("utils");
	const bt_component_class_filter *class =
		plugin ? bt_plugin_borrow_filter_component_class_by_name_const(plugin, "muxer")
		       : NULL;

	if (!class)
		plugin_miss("utils", error);
	bt_component_class_filter_get_ref(class);
	bt_plugin_put_ref(plugin);
	return class;
}

const bt_component_class_source *ctf_source_load(GError **error)
{
	const bt_plugin *plugin = plugin_find("ctf");
	const bt_component_class_source *class =
		plugin ? bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs") : NULL;

	if (!class)
		plugin_miss("ctf", error);
	bt_component_class_source_get_ref(class);
	bt_plugin_put_ref(plugin);
	return class;
}

const bt_component_source *ctf_source_add(const bt_component_class_source *class, bt_graph *graph,
					  const char *name, const GPtrArray *paths)
{
	const bt_component_source *component = NULL;
	bt_value *parameters = bt_value_map_create();
	bt_value *inputs;

	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	for (guint i = 0; i < paths->len; i++)
		bt_value_array_append_string_element(inputs, paths->pdata[i]);
	if (bt_graph_add_source_component(graph, class, name, parameters, BT_LOGGING_LEVEL_NONE,
					  &component))
		component = NULL;
	bt_value_put_ref(parameters);
	return component;
}

char *ctf_source_group(const bt_component_class_source *class, const char *path)
{
	bt_value *parameters = bt_value_map_create();
	const bt_value *result = NULL;
	const bt_value *group = NULL;

	bt_value_map_insert_string_entry(parameters, "input", path);
	bt_value_map_insert_string_entry(parameters, "type", "directory");

	bt_query_executor *query =
		bt_query_executor_create(bt_component_class_source_as_component_class_const(class),
					 "babeltrace.support-info", parameters);

	if (bt_query_executor_query(query, &result))
		bt_current_thread_clear_error();
	else if (bt_value_is_map(result))
		group = bt_value_map_borrow_entry_value_const(result, "group");

	char *name =
		g_strdup(group && bt_value_is_string(group) ? bt_value_string_get(group) : path);

	bt_value_put_ref(result);
	bt_query_executor_put_ref(query);
	bt_value_put_ref(parameters);
	return name;
}

static bool folders_open(const bt_component_class_source *class, const char *const *paths,
			 size_t count)
{
	bool opened = true;

	for (size_t i = 0; opened && i < count; i++) {
		g_autoptr(GPtrArray) inputs = g_ptr_array_new();
		bt_graph *graph = bt_graph_create(NEWEST_MIP_VERSION);

		g_ptr_array_add(inputs, (void *)paths[i]);
		opened = ctf_source_add(class, graph, "trial", inputs);
		bt_current_thread_clear_error();
		bt_graph_put_ref(graph);
	}
	return opened;
}

bool ctf_source_can_open(const bt_component_class_source *class, const char *const *paths,
			 size_t count)
{
	int verdict[2];
	char opened = 0;

	/* A pipe carries the answer, since an exit status is lost where SIGCHLD is ignored. */
	if (pipe2(verdict, O_CLOEXEC))
		return folders_open(class, paths, count);

	pid_t child = fork();

	if (child == 0) {
		dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		setrlimit(RLIMIT_CPU,
			  &(struct rlimit){MAX_OPEN_CPU_S + count, MAX_OPEN_CPU_S + count});
		opened = folders_open(class, paths, count);
		_exit(write(verdict[1], &opened, 1) != 1);
	}
	close(verdict[1]);
	if (child < 0) {
		opened = folders_open(class, paths, count);
	} else {
		TEMP_FAILURE_RETRY(read(verdict[0], &opened, 1));
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	}
	close(verdict[0]);
	if (!opened)
		out_of_memory_rule_out();
	return opened;
}

char *babeltrace_take_error(void)
{
	const bt_error *error = bt_current_thread_take_error();
	const char *message =
		error && bt_error_get_cause_count(error)
			? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0))
			: "no cause given";
	/* After the colon come the addresses of Babeltrace's own objects. */
	char *gist = g_strndup(message, strcspn(message, ":\n"));

	if (error)
		bt_error_release(error);
	if (g_str_has_suffix(gist, "."))
		gist[strlen(gist) - 1] = '\0';
	return gist;
}
