#!/usr/bin/env bats
# Dependencies between folders point one way, as docs/architecture.md lists them.

# uses_only FOLDER ALLOWED...: each is the start of a header's path, without `analyzer/`.
uses_only() {
	local folder=$1 includes allowed
	shift
	includes=$(cd "$USTACK_SOURCE" && grep -rE '^#include "(analyzer|plugins|provider)/' "$folder")
	allowed=$(IFS='|' && echo "$folder/|$*")
	! grep -vE "#include \"(analyzer/)?($allowed)" <<<"$includes"
}

@test "each folder of the analyzer uses only those beneath it" {
	uses_only analyzer/base base/
	uses_only analyzer/symbols base/
	uses_only analyzer/trace base/ symbols/module.h symbols/module_map.h provider/wire/ ctf/
	uses_only analyzer/ctf base/ symbols/module.h trace/ provider/wire/
	uses_only analyzer/heap base/ trace/ ctf/call_event.h
	uses_only analyzer/report base/ symbols/ trace/ ctf/ heap/
	uses_only analyzer/format base/ symbols/ trace/ ctf/ heap/ report/
	uses_only analyzer/compare base/ symbols/ trace/ ctf/ heap/ report/ format/
	uses_only analyzer/record base/ symbols/ trace/ ctf/ provider/wire/ provider/calls/
	uses_only plugins base/ symbols/ trace/ ctf/ report/ format/
}

@test "the provider uses nothing of the analyzer" {
	run grep -rE '^#include "(analyzer|plugins)/' "$USTACK_SOURCE/provider"
	[ "$status" = 1 ]
}
