/* Declares the Babeltrace 2 plugin `ustack` and its component classes. */
#include "plugins/symbolize.h"

/* Babeltrace looks up the functions that this defines by name. */
#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
BT_PLUGIN_MODULE();
#pragma GCC visibility pop

BT_PLUGIN(ustack);
BT_PLUGIN_DESCRIPTION("Call stacks for LTTng traces");

BT_PLUGIN_FILTER_COMPONENT_CLASS(symbolize, symbolize_next);
BT_PLUGIN_FILTER_COMPONENT_CLASS_DESCRIPTION(
	symbolize, "Add function names and source lines to events that have a stack.");
BT_PLUGIN_FILTER_COMPONENT_CLASS_HELP(
	symbolize,
	"Adds the payload field `stack`, and expands packed batches into an event per call.\n"
	"Parameters:\n" SYMBOL_PARAMETERS_HELP
	"  full-path=BOOL               write whole paths in `bin` and `src`");
BT_PLUGIN_FILTER_COMPONENT_CLASS_INITIALIZE_METHOD(symbolize, symbolize_initialize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_FINALIZE_METHOD(symbolize, symbolize_finalize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD(
	symbolize, symbolize_iterator_initialize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_FINALIZE_METHOD(
	symbolize, symbolize_iterator_finalize);
