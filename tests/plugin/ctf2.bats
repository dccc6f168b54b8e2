#!/usr/bin/env bats
# CTF 2 traces, which take Babeltrace 2.1, through the filter, the sink and the commands.

load ../trace/helpers

setup_file() {
	pkg-config --atleast-version=2.1 babeltrace2 || return 0
	programs_build
	daemon_start
	local form
	for form in ustack ustack_packed; do
		traced $form-1 "$form:*" "$PROVIDER" "$WORKER" keep=123 descend=5 churn=5000
		babeltrace2 $form-1 -c sink.ctf.fs --params="path=\"$form-2\",ctf-version=\"2\",quiet=yes"
		grep -rq '"preamble"' $form-2
	done
}

teardown_file() {
	daemon_stop
}

setup() {
	pkg-config --atleast-version=2.1 babeltrace2 || skip 'CTF 2 takes Babeltrace 2.1'
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/ustack*-[12] .
}

# shellcheck disable=SC2016
SITES='[.complete, .summary, (.frames as $f | [.sites[] | [.allocations, [$f[.stack[]]]]] | sort)]'

# A trace of one event, with each kind of field that CTF 1.8 lacks or links in another way. No
# optional field depends on a boolean, because source.ctf.fs of Babeltrace 2.1.1 crashes on that.
every_field_write() {
	mkdir every
	jq -n --seq '
		def number(kind): {type: "fixed-length-\(kind)", length: 8, "byte-order": "little-endian"};
		def byte: number("unsigned-integer");
		def at(name): {origin: "event-record-payload", path: [name]};
		def members: {type: "structure", "member-classes": [to_entries[] | {name: .key, "field-class": .value}]};
		def maybe(name): {type: "optional", "field-class": byte, "selector-field-location": at(name)};
		def either(name): {type: "variant", "selector-field-location": at(name), options: [
			{"selector-field-ranges": [[0, 1]], "field-class": byte, name: "low"},
			{"selector-field-ranges": [[2, 9]], "field-class": byte, name: "high"}]};
		{type: "preamble", version: 2},
		{type: "trace-class", namespace: "example.org", name: "every", uid: "trace"},
		{type: "data-stream-class", namespace: "example.org", name: "only", uid: "stream"},
		{type: "event-record-class", namespace: "example.org", name: "own:every", uid: "event",
			"payload-field-class": ({
				count: byte,
				signed: number("signed-integer"),
				is_set: number("boolean"),
				bits: (number("bit-map") + {flags: {low: [[0, 0]], high: [[7, 7]]}}),
				fixed: {type: "static-length-blob", length: 2, "media-type": "image/png"},
				sized: {type: "dynamic-length-blob", "length-field-location": at("count")},
				list: {type: "dynamic-length-array", "element-field-class": byte, "length-field-location": at("count")},
				by_count: (maybe("count") + {"selector-field-ranges": [[2, 5]]}),
				by_signed: (maybe("signed") + {"selector-field-ranges": [[-3, -3]]}),
				one: either("count"),
				other: either("signed")
			} | members)}' >every/metadata
	printf '\2\3\0\x81\xab\xcd\xef\x01\4\5\6\x08\x09' >every/stream
}

@test "the commands give the same answers for CTF 2 as for CTF 1.8" {
	for form in ustack ustack_packed; do
		same "$(allocations churn $form-2) $(kinds $form-2)" '5000 [true]'
		same "$(ask "$SITES" $form-2)" "$(ask "$SITES" $form-1)"
		diff <(ustack print $form-1) <(ustack print $form-2)
		ustack baseline -o $form.baseline $form-1
		ustack check --baseline $form.baseline $form-2
		run -1 ustack check --forbid churn $form-2
		same "$(ustack diff $form-1 $form-2 | tail -n +3)" "$(ustack diff $form-1 $form-1 | tail -n +3)"
		cp -rL $form-2 bundled-$form
		ustack bundle bundled-$form
		grep -rq keep_block bundled-$form/debug
	done
}

@test "the filter and the sink take CTF 2" {
	for form in ustack ustack_packed; do
		babeltrace2 $form-2 -c filter.ustack.symbolize >events
		grep -q "size = 123,.*func = \"keep_block\", src = \"worker.c:$(line_of "keep_block's line" worker.c)\"" events
		same "$(babeltrace2 $form-2 -c sink.ustack.report --params=format=json | jq -c "$SITES")" \
			"$(ask "$SITES" $form-1)"
	done
}

@test "the filter's output is written as CTF 1.8 or CTF 2, and reads back" {
	for version in 1 2; do
		babeltrace2 ustack_packed-1 -c filter.ustack.symbolize \
			-c sink.ctf.fs --params="path=\"named$version\",ctf-version=\"$version\""
		same "$(allocations churn named$version) $(kinds named$version)" '5000 [true]'
		same "$(babeltrace2 named$version | grep -c 'size = 777,.*func = "churn"')" 5000
	done
}

@test "each kind of CTF 2 field passes through the filter unchanged, and is printed" {
	every_field_write
	babeltrace2 every -c sink.text.details --params=with-uid=yes >plain
	grep -q image/png plain
	diff plain <(babeltrace2 every -c filter.ustack.symbolize -c sink.text.details --params=with-uid=yes)
	contains "$(ustack print every)" \
		'is_set=false bits=0x81 fixed=<abcd> sized=<ef01> list=[4 5] by_count=6 by_signed=- one=8 other=9'
}

@test "a BLOB with an absurd length is damage, and takes no memory" {
	every_field_write
	sed -i '/"name": "count"/,/"length"/ s/"length": 8/"length": 48/' every/metadata
	run ustack print every
	contains "$output" 'A BLOB claims more than'
}
