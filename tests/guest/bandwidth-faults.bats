#!/usr/bin/env bats
# Each fault ends a bandwidth test by itself, with the right cause.

load ../lib/common
load ../lib/guest
load ../lib/pingpong
load ../lib/bandwidth
load ../lib/shaping

setup_file() {
	add_two_rails
}

@test "a killed peer is noticed by either side at once" {
	serve "${SERVER[@]}" --timeout 10m
	long_run --timeout 10m
	kill -KILL "${PIDS[server]}"
	ends client 1
	has code=peer_gone status=peer_gone verdict=failed
	ends server 137

	serve "${SERVER[@]}" --timeout 10m
	long_run --timeout 10m --cm --operation send
	kill -KILL "${PIDS[client]}"
	ends server 1
	has code=peer_gone
}

@test "a request that fails because the peer is being killed does not blame the device" {
	PRELOAD=half-exit serve "${SERVER[@]}" --timeout 10m
	long_run --timeout 10m
	kill -USR1 "${PIDS[server]}"
	wait_until has_failed_pair rxe2
	kill -KILL "${PIDS[server]}"
	ends client 1
	has code=peer_gone status=peer_gone
	refute_contains "$stderr" "a request failed"
}

# has_failed_pair DEVICE
has_failed_pair() {
	[[ $(rdma resource show qp link "$1/1") == *"state ERR"* ]]
}

@test "a link that dies in a run ends it within the timeout, on both sides" {
	serve "${SERVER[@]}" --timeout 10m
	long_run --timeout 3
	shape veth2 netem loss 100%
	ends client 1
	has code=dropped verdict=failed
	assert_contains "$stderr" "the traffic on rxe2:1 stopped"
	ends server 1
	has code=dropped
}

@test "a rail that passes nothing does not hide the other" {
	shape veth0 netem loss 100%
	serve "${SERVER[@]}"
	client 1 "${BOTH_RAILS[@]}" -b --timeout 3
	assert_json '.error.code, (.results | map(.device + " " + .status) | unique)' \
		'"dropped", ["rxe0 dropped", "rxe2 ok"]'
	assert_contains "$stderr" "ping works"
}

@test "rdma_cm names the step that failed" {
	serve "${SERVER[@]}" --keep-open
	client 0 "${ONE_RAIL[@]}" -b --cm -D 0.01
	# ARP still passes, so the address resolves.
	drop_packets veth2 ip dport 4791 0xffff
	client 1 "${ONE_RAIL[@]}" --cm --timeout 3
	has code=cm_connection
	assert_contains "$stderr" "at the connection step, between 198.51.100.1 (rxe2:1) and 198.51.100.2"

	ip -batch - <<<$'link add d9 up type dummy\naddress add fe80::9/64 dev d9 nodad'
	rdma link add rxe9 type rxe netdev d9
	wait_until has_gid rxe9 1
	exits 1 rdmainfo-bandwidth -J --loopback -d rxe9 --cm
	reset_rxe9
	has code=cm_address
	assert_contains "$stderr" "at the address step: rxe9:1 has no IP address"
}

reset_rxe9() {
	stop_all
	rdma link delete rxe9
	ip link delete d9
}

@test "a path that drops full packets points to the MTU" {
	drop_full_packets veth2
	serve "${SERVER[@]}" --keep-open
	client 1 "${ONE_RAIL[@]}" --timeout 3
	has code=mtu

	# tbf tells the sender of the drop, and Linux 6.12 then fails the request instead of looping.
	if printf '%s\n' 6.12 "$(uname -r)" | sort -VC; then
		shape veth2 handle 2: tbf rate 100mbit burst 600 limit 4m
		client 1 "${ONE_RAIL[@]}" --timeout 3
		has code=mtu
		refute_contains "$stderr" "timed out"
	fi
}

@test "a low locked-memory limit is named, with the side that has it" {
	local limited=(prlimit --memlock=262144 setpriv --reuid=65534 --regid=65534 --clear-groups)
	serve "${limited[@]}" "${SERVER[@]}" --keep-open
	client 1 "${ONE_RAIL[@]}"
	has code=memlock
	assert_contains "$stderr" "the peer" "limit (memlock) is 256 KiB" "ulimit -l"
	client 1 "${limited[@]}" "${ONE_RAIL[@]}"
	has code=memlock
	refute_contains "$stderr" "the peer"
}

@test "a wrong byte is found in each operation" {
	local operation
	serve "${SERVER[@]}" --keep-open
	for operation in write send; do
		CORRUPT_LENGTH=4096 CORRUPT_BYTE=1234 PRELOAD=corrupt \
			client 1 "${ONE_RAIL[@]}" --check -s 4K --operation "$operation"
		has code=corrupt
		assert_contains "$stderr" "byte 1234 of message"
	done
	stop_all
	# The answer to a READ comes from the buffer that the double has changed.
	CORRUPT_REGION=1 CORRUPT_BYTE=1234 PRELOAD=corrupt serve "${SERVER[@]}"
	client 1 "${ONE_RAIL[@]}" --check -s 4K --operation read
	has code=corrupt
}

@test "Ctrl-C prints what was measured, and tells the peer" {
	serve "${SERVER[@]}"
	long_run
	sleep 1
	kill -TERM "${PIDS[client]}"
	ends client 143
	assert_json '.results[0] | [.status, .verdict, .throughput_mbps > 0]' '["interrupted", null, true]'
	ends server 1
	has code=interrupted
}

@test "a link that is up on one node only is a failed rail" {
	ip link add d8 type dummy
	add_rxe rxe8 d8 203.0.113.2/24
	add_rxe rxe7 d7 203.0.113.1/24
	ip link set d8 down
	serve rdmainfo-bandwidth -d rxe1,rxe8
	client 1 rdmainfo-bandwidth -J -d rxe2,rxe7 -b -D 0.1
	assert_json '.results | map(.device + " " + .status) | unique' '["rxe2 ok", "rxe7 port_down"]'
}
