#!/usr/bin/env bats
# The HTML report, in a real browser. page.js has the steps.

load fixture

setup_file() {
	fixture_start gallery thicket
	ustack record -o few -- ./gallery 100
}

# visit SCENARIO COMMAND TRACE...
visit() {
	needs node "${CHROMIUM:-chromium}"
	ustack "$2" --format html -o "$1.html" "${@:3}"
	timeout 200 node "$BATS_TEST_DIRNAME/page.js" "$1" "$1.html"
}

@test "the report answers clicks, fetches nothing, and keeps names as text" {
	visit report report few
}

@test "a diff is red where it grew and blue where it shrank" {
	ustack record -o many -- ./gallery 300
	visit diff diff few many
}

@test "missing symbols and sampling are told at the top" {
	strip -o stripped gallery
	ustack record -o sampled --sample 4K -- ./stripped 100 '</script><script>throw 1</script>'
	visit warnings report sampled
}

@test "a trace with no allocations makes a page that says so" {
	ustack record -o nothing -- true
	visit empty report nothing
}

@test "a page of 131,072 sites draws only what is on show" {
	ustack record -o large -- ./thicket
	visit large report large
}
