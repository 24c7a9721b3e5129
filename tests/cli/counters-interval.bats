#!/usr/bin/env bats
# rdmainfo counters --interval, on a tree that changes under it.

load ../lib/listing

setup() {
	fixture mlx5-ib
	fixture mlx5-ib n=1
	COUNTERS=$ROOT/sys/class/infiniband/mlx5_0/ports/1/counters
	SAMPLES=$BATS_TEST_TMPDIR/samples
}

teardown() {
	[[ -z ${watcher:-} ]] || kill "$watcher"
}

has_samples() {
	(($(wc -l <"$SAMPLES") >= $1))
}

# Waits for a sample that began after now.
next_sample() {
	wait_until has_samples $(($(wc -l <"$SAMPLES") + 2))
}

# follow SECONDS: starts the command, and waits until it has its baseline.
follow() {
	: >"$SAMPLES"
	rdmainfo counters --sysroot "$ROOT" --json --interval "$1" >>"$SAMPLES" 3>&- &
	watcher=$!
	wait_until has_samples 1
}

# set_counter NAME VALUE: in one step, as the kernel does.
set_counter() {
	echo "$2" >"$BATS_TEST_TMPDIR/value"
	mv "$BATS_TEST_TMPDIR/value" "$COUNTERS/$1"
}

# rows_of DEVICE NAME: makes $output the array of that counter's rows, from the whole lines so far.
rows_of() {
	output=$(head -n "$(wc -l <"$SAMPLES")" "$SAMPLES" |
		jq -s "[.[] | $(counter "$2") | select(.device == \"$1\")]")
}

@test "growth and rate are in bytes, and in bytes a second" {
	follow 1
	set_counter port_xmit_data $((25000000000 + 6000000000))
	wait_until grep -q 124000000000 "$SAMPLES"
	rows_of mlx5_0 port_xmit_data
	assert_json 'map(.delta) | add' 24000000000
	# Wide enough for a busy machine, and too narrow for a factor of 4 or 8.
	assert_json '.[] | select(.delta > 0) | .delta / .per_second | . > 0.26 and . < 3.9'
}

@test "a reset is marked, and is no huge or negative growth" {
	follow 0.05
	set_counter port_rcv_packets 5
	next_sample
	set_counter port_rcv_packets 12
	next_sample
	rows_of mlx5_0 port_rcv_packets
	assert_json 'map(select(.reset) | .value)' '[5]'
	assert_json 'map(select(.value == 12) | .delta) | add' 7
	assert_json 'all(.delta // 0 | . >= 0 and . <= 7)'
}

@test "a saturated counter has no growth of 0" {
	set_counter link_downed 255
	json counters --interval 0.01 --count 1 mlx5_0
	assert_json "$(counter link_downed) | [.saturated, .delta, .per_second]" '[true, null, null]'
	assert_json "$(counter symbol_error) | [.saturated, .delta]" '[false, 0]'
}

@test "a device that goes away and comes back is followed, as are the others meanwhile" {
	follow 0.05
	mv "$ROOT/sys/class/infiniband/mlx5_0" "$BATS_TEST_TMPDIR/away"
	next_sample
	output=$(grep '}$' "$SAMPLES" | tail -n 1)
	assert_json '[.counters[].device] | unique' '["mlx5_1"]'
	mv "$BATS_TEST_TMPDIR/away" "$ROOT/sys/class/infiniband/mlx5_0"
	next_sample
	set_counter symbol_error 3
	next_sample
	rows_of mlx5_0 symbol_error
	assert_json 'map(.delta) | add' 3
	rows_of mlx5_0 port_xmit_data
	assert_json 'map(.delta) | add' 0
}

@test "a file that the kernel refused is not read again" {
	faulty '*/mlx5_0/*/VL15_dropped=EINVAL' json counters mlx5_0 --interval 0.01 --count 5
	assert_equal "$(grep -c /VL15_dropped "$READS")" 1
	assert_equal "$(grep -c /symbol_error "$READS")" 6
	assert_json "$(counter VL15_dropped) | .unavailable.value.code" 'range(5) | "refused"'
}

@test "a device that hangs does not stop the samples of the others" {
	RDMAINFO_TIMEOUT_MS=1000 faulty '*/mlx5_0/*/counters/*=hang' \
		json counters --interval 0.01 --count 2 --name symbol_error
	assert_json '[.counters[] | .unavailable.value.code // .delta]' 'range(2) | ["timeout", 0]'
}

@test "descriptors stay flat" {
	# A hundred samples would pass this limit with one descriptor lost in each.
	succeeds prlimit --nofile=32 rdmainfo counters --sysroot "$ROOT" -rn -o value \
		--interval 0.001 --count 100 --name port_xmit_wait,rx_read_requests
	assert_equal "$(sort <<<"$output" | uniq -c | xargs)" '200 5120 200 9200'
}

@test "in a pipe there is one heading, and then a line for each counter and interval" {
	table counters --interval 0.01 --count 3 --name symbol_error
	assert_equal "${#lines[@]}" 7
	assert_contains "${lines[0]}" TIME DELTA PER_SECOND
	refute_contains "$output" $'\e'
}

@test "JSON is one object a line" {
	json counters --interval 0.01 --count 3
	assert_equal "${#lines[@]}" 3
	assert_json '[.schema_version, (.time | type), (.counters | length)]' \
		'range(3) | [1, "string", 64]'
}

@test "on a terminal each sample is drawn over the last, and fits the window" {
	local command="rdmainfo counters --sysroot ${ROOT@Q} --interval 0.01 --count 3" frame
	set_counter link_downed 255
	TERM=xterm succeeds script -qec "stty rows 10 cols 120; $command" /dev/null </dev/null
	assert_equal "$(grep -oF $'\e[H' <<<"$output" | wc -l)" 3
	frame=${output##*$'\e[H'}
	assert_contains "$frame" DELTA link_downed 'of 64 counters'
	assert_equal "$(grep -c mlx5_ <<<"$frame")" 7
	(($(wc -l <<<"$frame") < 10))
}

@test "it ends when its reader does" {
	# shellcheck disable=SC2016 # for the inner shell
	succeeds timeout 60 sh -c 'rdmainfo counters --sysroot "$0" --interval 0.01 | head -n 1' "$ROOT"
	assert_contains "$output" DELTA
	assert_equal "$stderr" ''
}

@test "an interval that is no positive time is bad usage" {
	for interval in 0 -1 soon nan 1e999 ''; do
		exits 2 timeout 60 rdmainfo counters --sysroot "$ROOT" --interval "$interval"
		assert_contains "$stderr" interval
	done
}

@test "a counter that was refused for a while comes back" {
	follow 0.1
	set_counter symbol_error 'N/A (no PMA)'
	wait_until grep -q 'no PMA' "$SAMPLES"
	set_counter symbol_error 4242
	wait_until grep -q '"value":4242' "$SAMPLES"
}

@test "a log says once why a counter is unreadable" {
	faulty '*/mlx5_0/*/VL15_dropped=EINVAL' table counters mlx5_0 --interval 0.01 --count 3
	assert_equal "$(grep -c 'VL15_dropped: Invalid argument' <<<"$stderr")" 1
}

@test "the growth of data is also given as a link rate" {
	: >"$SAMPLES"
	rdmainfo counters --sysroot "$ROOT" -J -i 0.1 -o name,per_second,throughput mlx5_0 \
		--name port_rcv_data,port_rcv_packets >>"$SAMPLES" 3>&- &
	watcher=$!
	next_sample
	echo 99999999999999 >"$COUNTERS/new" && mv "$COUNTERS/new" "$COUNTERS/port_rcv_data"
	next_sample
	output=$(grep '}$' "$SAMPLES" | jq -s '[.[].counters] | max_by(.[0].per_second)')
	assert_json '[(.[0] | .per_second / .throughput_mbps | round), .[1].throughput_mbps]' \
		'[125000, null]'
}
