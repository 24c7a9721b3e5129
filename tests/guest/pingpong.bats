#!/usr/bin/env bats
# Traffic that passes, between two Soft-RoCE devices on a veth pair.

load ../lib/common
load ../lib/guest
load ../lib/pingpong
load ../lib/shaping

setup_file() {
	add_rxe_pair
}

# rdmainfo on both sides, as the client of rdma-core's program, and as its server.
three_ways() {
	local transport=$1 original=ibv_$1_pingpong mode
	for mode in '' -e; do
		serve rdmainfo-pingpong -J ${mode:+"$mode"}
		client 0 rdmainfo-pingpong -J -d rxe1 --transport "$transport" -n 24 --check ${mode:+"$mode"}
		has transport="$transport" iterations=24 protocol=rdmainfo device=rxe1 status=ok
		has peer_device=rxe0 peer_port=1
		assert_contains "$stderr" "the server uses rxe0:1, GID ::ffff:192.0.2.1"
		ends server 0
		has transport="$transport" iterations=24 checked=true device=rxe0

		serve "$original" -d rxe0 -g 1 -n 24 -c ${mode:+"$mode"}
		client 0 rdmainfo-pingpong -J -d rxe1 --transport "$transport" -n 24 --check ${mode:+"$mode"}
		has iterations=24 protocol=stock peer_device=null peer_gid=::ffff:192.0.2.1
		assert_contains "$stderr" "the server uses the port with GID ::ffff:192.0.2.1"
		ends server 0
		assert_contains "$output" "24 iters in"
		refute_contains "$output" invalid

		serve rdmainfo-pingpong -J --transport "$transport" -n 24 --check ${mode:+"$mode"}
		client 0 "$original" -d rxe1 -g 1 -n 24 ${mode:+"$mode"}
		assert_contains "$output" "24 iters in"
		ends server 0
		has iterations=24 protocol=stock
	done
}

@test "rc passes with rdmainfo and rdma-core peers, polling and with events" {
	three_ways rc
}

@test "uc passes with rdmainfo and rdma-core peers, polling and with events" {
	three_ways uc
}

@test "ud passes with rdmainfo and rdma-core peers, polling and with events" {
	three_ways ud
}

@test "srq passes with rdmainfo and rdma-core peers, polling and with events" {
	three_ways srq
}

@test "with no path given an ordinary user gets a routable GID, and the same table on both sides" {
	serve setpriv --reuid=65534 --regid=65534 --clear-groups rdmainfo pingpong
	client 0 setpriv --reuid=65534 --regid=65534 --clear-groups rdmainfo pingpong -n 20
	assert_contains "$stderr" "using rxe0:1, GID 1 (::ffff:192.0.2.1, RoCE v2)"
	assert_matches "$output" 'MEAN +MIN +P50 +P99 +P99.9 +MAX +THROUGHPUT.rc +4 KiB +20 '
	local table=$output
	ends server 0
	assert_equal "$output" "$table"

	# In one process: two that poll take turns at the scheduler's pace.
	succeeds as_user rdmainfo pingpong --loopback -d rxe0 -J
	has iterations=1000 warmup=100
}

@test "a sweep doubles the size, and its figures agree with each other" {
	serve rdmainfo-pingpong -e
	client 0 rdmainfo-pingpong -e -J -d rxe1 -s 0:5K -n 20 --warmup 3 --depth 4 --histogram -c
	assert_json '[.error, [.results[].size], all(.results[];
		.iterations == 20 and .warmup == 3 and ([.histogram[].count] | add) == 20 and
		([.rtt_min_ns, .rtt_p50_ns, .rtt_p99_ns, .rtt_p999_ns, .rtt_max_ns] | . == sort) and
		.rtt_min_ns <= .rtt_mean_ns and .rtt_mean_ns * 20 <= .elapsed_ns * 4 and
		(.throughput_mbps * .elapsed_ns / 1000 - .size * 320 | fabs) <= .size)]' \
		'[null, [0,1,2,4,8,16,32,64,128,256,512,1024,2048,4096,5120], true]'
	ends server 0
}

@test "the queues work at their smallest and largest depth, and with the new send API" {
	local options
	serve rdmainfo-pingpong -e --keep-open -J -r 1 -N
	for options in '--transport uc -r 1' '--transport ud --depth 8 -N' '--depth 200 -c' \
		'-q 255 -s 8' '--transport uc --depth 3 -N -s 300'; do
		# shellcheck disable=SC2086 # several options
		client 0 rdmainfo-pingpong -e -J -d rxe1 -n 300 -s 64 $options
		has iterations=300
	done
	kill "${PIDS[server]}"
	ends server 143
	assert_json '.results[0].queue_pairs' '1, 1, 1, 255, 1'
}

# Whether 4 KiB or more wait in a connection to port 18515.
has_unread_records() {
	grep -qE ':4853 [0-9A-F:]+ 01 [0-9A-F]{8}:0000[1-9A-F]' /proc/net/tcp /proc/net/tcp6
}

@test "a server with no options follows an rdma-core srq client, and the client's kind of GID" {
	serve rdmainfo-pingpong -e -J
	# The server tells srq by a prompt second record, which an overloaded client may send late.
	kill -STOP "${PIDS[server]}"
	start client ibv_srq_pingpong -e -d rxe0 -g 1 -q 3 127.0.0.1
	wait_until has_unread_records
	kill -CONT "${PIDS[server]}"
	ends client 0
	ends server 0
	has transport=srq queue_pairs=3 iterations=1000 warmup=100

	ip address add 2001:db8::1/64 dev veth0 nodad
	wait_until has_gid rxe0 2
	serve rdmainfo-pingpong -e -J
	start client rdmainfo-pingpong -J -d rxe0 -g 2 -n 5 ::1
	ends client 0
	ends server 0
	has gid=2001:db8::1
	assert_contains "$output" '"[::1]:'
	ip address del 2001:db8::1/64 dev veth0
}

@test "a timed run lasts its time, and shows progress on a terminal only" {
	succeeds rdmainfo-pingpong --loopback -d rxe0 -J --duration 1 -s 8
	assert_json '.results[0] | .elapsed_ns >= 1e9 and .iterations > 1'
	refute_contains "$stderr" "round trips"
	succeeds script -qec "rdmainfo-pingpong --loopback -d rxe0 --duration 1.5 --histogram" /dev/null
	assert_matches "$output" '4096 bytes: [0-9]+ round trips in'
	assert_contains "$output" "Round trips of 4096 bytes on rxe0:1" "100.00%  #"
}

@test "the loopback tests every port, or one against another through the cable" {
	local before
	succeeds rdmainfo-pingpong --loopback -J -n 10 -c -e
	assert_json '[.results[] | .device, .peer]' '["rxe0", "rxe0:1", "rxe1", "rxe1:1"]'
	read -r before </sys/class/net/veth1/statistics/rx_packets
	succeeds rdmainfo-pingpong -d veth0 --far-dev rxe1 -n 100 --transport ud
	has_received $((before + 100))
}

@test "the traffic class is in the packets of both sides" {
	local side
	for side in veth0 veth1; do
		drop_packets "$side" u32 0 0
		spare_packets "$side" ip tos 104 0xff
	done
	serve rdmainfo-pingpong -e --keep-open
	client 0 rdmainfo-pingpong -e -d rxe1 -n 5 --tclass 104 --hop-limit 7 --pkey-index 0
	assert_contains "$stderr" "the kernel replaces --hop-limit"
	client 1 rdmainfo-pingpong -e -d rxe1 -n 5 --timeout "$SHORT_TIMEOUT" -J
	has code=dropped
}

@test "memory does not grow with the number of iterations" {
	local few many
	succeeds /usr/bin/time -f %M rdmainfo-pingpong --loopback -d rxe0 -s 8 -n 100
	few=${stderr##*$'\n'}
	succeeds /usr/bin/time -f %M rdmainfo-pingpong --loopback -d rxe0 -s 8 -n 50000 --depth 8
	many=${stderr##*$'\n'}
	# Eight bytes for each would be 390 KiB.
	((many - few < 300)) || fail "grew from $few to $many KiB"
}

@test "a server says which of its options have no effect" {
	serve rdmainfo-pingpong -e --bind 192.0.2.2 -s 64K
	succeeds rdmainfo-pingpong -e -n 3 192.0.2.2
	ends server 0
	assert_contains "$stderr" '192.0.2.2 is on rxe1' 'this client chooses the size'
}
