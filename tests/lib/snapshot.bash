# Helpers for the tests of snapshots, diff and the schema.
# shellcheck shell=bash disable=SC2154 # `capture` sets status, output and stderr

# Each command that takes --from, in the forms that show the most.
# shellcheck disable=SC2034 # for the tests
REPLAYED=(
	overview 'devices -JO' 'devinfo -v' 'devinfo -vJ' 'ports -JO' 'gids -JO' 'pkeys -JO'
	'counters -J' 'counters --format prometheus' 'components -JO' 'users -JO'
	check 'check -J' 'check --format prometheus' predict 'predict -JO' topology 'topology -JO'
	'topology --matrix' 'topology --matrix -J'
)

# answer COMMAND...: prints its output, its messages and its status, less the time of day.
answer() {
	local text status=0
	text=$("$@" 2>&1) || status=$?
	printf '%s\nstatus %d\n' "$text" "$status" | sed '/"time":/d'
}

# assert_replays SNAPSHOT [OPTION]...: each command answers from it as it does with the options.
assert_replays() {
	local command words
	for command in "${REPLAYED[@]}"; do
		read -ra words <<<"$command"
		answer rdmainfo "${words[@]}" "${@:2}" >"$BATS_TEST_TMPDIR/direct"
		answer rdmainfo "${words[@]}" --from "$1" >"$BATS_TEST_TMPDIR/replayed"
		diff -u "$BATS_TEST_TMPDIR"/{direct,replayed} || fail "differs on replay: $command" || return
		! grep -q -e --help "$BATS_TEST_TMPDIR/direct" || fail "bad usage: $command" || return
	done
}

# snap FILE [JQ-FILTER]: a snapshot of $ROOT.
snap() {
	rdmainfo snapshot --sysroot "$ROOT" --output-file "$1"
	[[ ! ${2:-} ]] || edit "$1" "$1" "$2"
}

# edit FROM TO JQ-FILTER
edit() {
	local edited
	edited=$(jq -c "$3" "$1") && printf '%s\n' "$edited" >"$2"
}

# assert_lines LINE...: the whole of $output.
assert_lines() {
	assert_equal "$output" "$(printf '%s\n' "$@")"
}
