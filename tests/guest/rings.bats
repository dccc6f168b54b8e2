#!/usr/bin/env bats
# The shared rings under ThreadSanitizer. ring_stress.c says what each run checks.

load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int main(void) { return 0; }' >empty.c
	# Older runtimes cannot start where the kernel has many bits of address randomization.
	{ gcc -fsanitize=thread -o empty empty.c && setarch -R ./empty; } || return 0
	read -ra glib <<<"$(pkg-config --cflags --libs glib-2.0 libzstd)"
	(cd "$USTACK_SOURCE" && gcc -O1 -g -fsanitize=thread -D_GNU_SOURCE -DUSTACK_ASSERTIONS=1 -I. \
		-Iprovider -o "$BATS_FILE_TMPDIR/ring_stress" tests/guest/ring_stress.c \
		analyzer/collector/{collector,guest_process,guest_ring,packer,process_fate,process_status,rings_file}.c \
		analyzer/trace/{column_decoder,column_encoder,inflater,packed_decoder}.c \
		provider/base/{assertion,census_guide,self,system,trace_clock}.c \
		analyzer/base/proc_{files,stat}.c provider/guest/shared_ring.c provider/wire/packed_encoder.c "${glib[@]}")
}

# stress MODE: runs it with $RING_SEEDS seeds, and leaves a line for each in ./lines.
stress() {
	cd "$BATS_FILE_TMPDIR" || return
	[ -e ring_stress ] || skip 'ThreadSanitizer does not work here'
	for seed in $(seq "${RING_SEEDS:-3}"); do
		echo "seed $seed" >&2
		# A ring's mutex is never unlocked: the kernel marks it.
		TSAN_OPTIONS='halt_on_error=1 report_mutex_bugs=0 detect_deadlocks=0' G_SLICE=always-malloc \
			setarch -R ./ring_stress "$seed" "$1"
	done >lines
}

@test "writers that are killed at random points lose nothing that they had written" {
	stress kill
	grep -E ' [1-9][0-9]* killed, 0 damaged' lines
}

@test "nonsense in a ring is left out and reported, and harms no other ring" {
	stress scribble
	grep -E ' [1-9][0-9]* damaged' lines
}
