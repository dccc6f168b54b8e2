/*
 * In a stream that has a clock and packets without times, the CTF reader of Babeltrace 2.1 gives
 * each packet's beginning a time all the same, and the library aborts. The filter of ustack 1.0
 * made such streams. The command stands in for the library's function, and leaves the time out.
 */
#include <babeltrace2/babeltrace.h>
#include <dlfcn.h>

__attribute__((visibility("default"))) bt_message *
bt_message_packet_beginning_create_with_default_clock_snapshot(bt_self_message_iterator *self,
							       const bt_packet *packet,
							       uint64_t cycles)
{
	static __typeof__(bt_message_packet_beginning_create_with_default_clock_snapshot) *create;
	const bt_stream_class *class =
		bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet));

	if (!bt_stream_class_packets_have_beginning_default_clock_snapshot(class))
		return bt_message_packet_beginning_create(self, packet);
	if (!create)
		create = dlsym(RTLD_NEXT, __func__);
	return create(self, packet, cycles);
}
