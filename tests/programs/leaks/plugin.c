/* Never allocates, so no stack of the trace names it. Its thread-local data is on the heap. */
static _Thread_local void *plugin_slot;

void plugin_store(void *block);

void plugin_store(void *block)
{
	plugin_slot = block;
}
