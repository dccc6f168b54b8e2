/*
 * Babeltrace makes an object for each element that a sequence claims to have, before it reads any.
 * One damaged length would so take all of the machine's memory. The command stands in for the
 * library's function, and the CTF reader then reports an error in that stream.
 */
#include <babeltrace2/babeltrace.h>
#include <dlfcn.h>

#define MAX_SEQUENCE_LENGTH (1 << 21)

__attribute__((visibility("default"))) bt_field_array_dynamic_set_length_status
bt_field_array_dynamic_set_length(bt_field *field, uint64_t length)
{
	static __typeof__(bt_field_array_dynamic_set_length) *set_length;

	if (length > MAX_SEQUENCE_LENGTH) {
		BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_UNKNOWN(
			"ustack",
			"A sequence claims more than %d elements, which is ustack's limit",
			MAX_SEQUENCE_LENGTH);
		return BT_FIELD_DYNAMIC_ARRAY_SET_LENGTH_STATUS_MEMORY_ERROR;
	}
	if (!set_length)
		set_length = dlsym(RTLD_NEXT, __func__);
	return set_length(field, length);
}

#ifdef HAVE_MIP_1
#define MAX_BLOB_MIB 256

__attribute__((visibility("default"))) bt_field_blob_dynamic_set_length_status
bt_field_blob_dynamic_set_length(bt_field *field, uint64_t length)
{
	static __typeof__(bt_field_blob_dynamic_set_length) *set_length;

	if (length > MAX_BLOB_MIB << 20) {
		BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_UNKNOWN(
			"ustack", "A BLOB claims more than %d MiB, which is ustack's limit",
			MAX_BLOB_MIB);
		return BT_FIELD_DYNAMIC_BLOB_SET_LENGTH_STATUS_MEMORY_ERROR;
	}
	if (!set_length)
		set_length = dlsym(RTLD_NEXT, __func__);
	return set_length(field, length);
}
#endif
