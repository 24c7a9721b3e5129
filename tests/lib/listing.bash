# Helpers for the tests of the listing commands on a tree.
# shellcheck shell=bash

load ../lib/common

# shellcheck disable=SC2034 # for the tests
LISTINGS=(devices devinfo ports gids pkeys counters)

# table COMMAND [ARG]...: runs it on this test's tree.
table() {
	succeeds rdmainfo "$1" --sysroot "$ROOT" "${@:2}"
}

# json COMMAND [ARG]...
json() {
	table "$@" --json
}

# plant LINE...: more lines of a fixture, with paths that start at /sys/class/infiniband.
plant() {
	local IFS=$'\n'
	fixture - <<<"cd /sys/class/infiniband"$'\n'"$*"
}

# faulty RULES HELPER [ARG]...: with the `faults` double. The files read are listed in $READS.
faulty() {
	READS=$BATS_TEST_TMPDIR/reads
	: >"$READS"
	FAULTS=$1 FAULTS_LOG=$READS with_double faults "${@:2}"
}

# assert_unavailable ROW KEY CODE: the row that jq's ROW selects has null there, and says why.
assert_unavailable() {
	assert_json "$1 | [has(\"$2\"), .$2, (.unavailable.$2 | .code, (.message | length > 0))]" \
		"[true, null, \"$3\", true]"
}

# counter NAME: a filter that selects its rows.
counter() {
	echo ".counters[] | select(.name == \"$1\")"
}
