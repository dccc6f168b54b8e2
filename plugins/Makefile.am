babeltraceplugindir = $(libdir)/babeltrace2/plugins
babeltraceplugin_LTLIBRARIES = plugins/babeltrace-plugin-ustack.la
plugins_babeltrace_plugin_ustack_la_LIBADD = analyzer/libanalyzer.la
# Babeltrace finds a plugin through the bounds of its sections. All else stays hidden, and
# libiberty's static code with it.
plugins_babeltrace_plugin_ustack_la_LDFLAGS = -module -avoid-version -shared \
	-Wl,--exclude-libs,ALL
plugins_babeltrace_plugin_ustack_la_SOURCES = \
	plugins/class_copy.c \
	plugins/class_copy.h \
	plugins/expander.c \
	plugins/expander.h \
	plugins/field_copy.c \
	plugins/field_copy.h \
	plugins/mip.c \
	plugins/mip.h \
	plugins/mirror.c \
	plugins/mirror.h \
	plugins/parameters.c \
	plugins/parameters.h \
	plugins/plugin.c \
	plugins/report.c \
	plugins/report.h \
	plugins/require.h \
	plugins/stack_field.c \
	plugins/stack_field.h \
	plugins/symbolize.c \
	plugins/symbolize.h

# Nothing links with the plugin. Without its .la file, libtool cannot uninstall it.
INSTALLED_PLUGIN = $(DESTDIR)$(babeltraceplugindir)/babeltrace-plugin-ustack
install-data-hook:
	rm -f '$(INSTALLED_PLUGIN).la'
UNINSTALL_TARGETS += uninstall-plugin
uninstall-plugin:
	rm -f '$(INSTALLED_PLUGIN).so'
PHONY += uninstall-plugin
