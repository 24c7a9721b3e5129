#!/usr/bin/env bats
# Each fault ends the pingpong by itself, with the right cause.

load ../lib/common
load ../lib/guest
load ../lib/pingpong
load ../lib/shaping

setup_file() {
	add_rxe_pair
}

# long_run [OPTION]...: returns with messages flowing between "server" and "client".
long_run() {
	serve rdmainfo-pingpong -J -e -d rxe0 --timeout 20
	start client rdmainfo-pingpong -J -e -d rxe1 -s 64 --duration 10m --warmup 0 "$@" 127.0.0.1
	await_traffic
}

# refused CODE TEXT [OPTION]...: a server fails before it listens.
refused() {
	exits 1 timeout "$WAIT_SECONDS" rdmainfo-pingpong -J "${@:3}"
	has code="$1"
	assert_contains "$stderr" "$2"
}

@test "what the device lacks is refused by name" {
	refused unsupported "rxe0 does not support XRC" --transport xsrq
	refused unsupported "rxe0 does not support XRC" --transport xsrq 127.0.0.1
	refused unsupported "on-demand paging" --odp
	refused unsupported "device memory" --dm
	refused unsupported "timestamps" --ts
	refused unsupported "--allow-cc-unprotected" -U
}

@test "a wrong device, port, GID, P_Key or MTU is named, with a hint" {
	refused device "nosuch" -d nosuch
	refused device "has no port 2" -i 2
	refused gid "GID index 7 of rxe0:1 is empty" -g 7
	assert_contains "$stderr" "leave out -g, or set it to 1"
	refused pkey "P_Key index 3" --pkey-index 3
	refused mtu "active MTU of rxe0:1, which is 1024" -m 4096
	refused mtu "does not fit the MTU" --transport ud -s 2K
	refused connect "start the server" 127.0.0.1
	refused listen "--bind" --bind 192.0.2.99
}

@test "a low locked-memory limit is named on both sides" {
	local limited=(prlimit --memlock=262144 setpriv --reuid=65534 --regid=65534 --clear-groups)
	serve "${limited[@]}" rdmainfo-pingpong -J
	client 1 rdmainfo-pingpong -J -s 1M
	has code=memlock
	assert_contains "$stderr" "the peer" "limit (memlock) is 256 KiB" "ulimit -l"
	ends server 1
	has code=memlock
}

@test "a killed peer is noticed by either side, which prints what it measured" {
	long_run --timeout 10m
	kill -KILL "${PIDS[server]}"
	ends client 1
	has code=peer_gone status=peer_gone
	ends server 137

	long_run --transport ud
	kill -KILL "${PIDS[client]}"
	ends server 1
	has code=peer_gone status=peer_gone
}

@test "a killed rdma-core peer is noticed" {
	serve ibv_rc_pingpong -e -d rxe0 -g 1 -n 100000000
	start client rdmainfo-pingpong -J -e -d rxe1 -n 100000000 --timeout "$SHORT_TIMEOUT" 127.0.0.1
	await_traffic
	kill -KILL "${PIDS[server]}"
	ends client 1
	has code=peer_gone
}

@test "a peer that hangs runs into the timeout" {
	long_run --timeout "$SHORT_TIMEOUT"
	kill -STOP "${PIDS[server]}"
	ends client 1
	assert_contains "$stderr" "stopped answering" "timed out after $SHORT_TIMEOUT s"
}

@test "Ctrl-C prints what was measured, and tells the peer" {
	long_run
	kill -INT "${PIDS[client]}"
	ends client 130
	assert_json '.results[0] | .status == "interrupted" and .iterations > 0 and .rtt_p50_ns > 0'
	ends server 1
	has code=interrupted
}

@test "TCP that works while RDMA is dropped is reported as that" {
	local transport
	shape veth0 netem loss 100%
	for transport in rc ud; do
		serve rdmainfo-pingpong -J -e -d rxe0 --timeout "$SHORT_TIMEOUT"
		client 1 rdmainfo-pingpong -J -e -d rxe1 --transport $transport --timeout "$SHORT_TIMEOUT"
		has code=dropped
		assert_contains "$stderr" "RDMA traffic" "ping"
		ends server 1
		has code=dropped
	done
}

@test "a lost uc packet ends the run" {
	long_run --transport uc --timeout "$SHORT_TIMEOUT"
	shape veth0 netem loss 100%
	ends client 1
	has code=lost
	ends server 1
	has code=lost
}

@test "a lost ud packet ends the run, though others are in flight" {
	long_run --transport ud --depth 16 --timeout 10m
	shape veth0 netem loss 1%
	ends client 1
	has code=lost
}

@test "a path that drops only full packets is an MTU fault" {
	drop_full_packets veth0
	serve rdmainfo-pingpong -e -d rxe0
	client 1 rdmainfo-pingpong -J -e -d rxe1 --timeout "$SHORT_TIMEOUT"
	has code=mtu
}

@test "a slow link is not reported as an MTU fault" {
	local transport
	for transport in rc:dropped uc:lost; do
		shape veth0 netem rate 1mbit limit 100000
		serve rdmainfo-pingpong -J -e -d rxe0 --timeout 20
		client 1 rdmainfo-pingpong -J -e -d rxe1 -s 2M --transport "${transport%:*}" --timeout "$SHORT_TIMEOUT"
		has code="${transport#*:}"
		assert_contains "$stderr" "full packets pass" "too slow" "lower --size"
		refute_contains "$stderr" MTU
		ends server 1
		refute_contains "$stderr" MTU
		tc qdisc del dev veth0 root
	done
}

@test "one corrupt bit fails a checked run, with any peer" {
	export CORRUPT_MESSAGE=7 CORRUPT_BYTE=4095
	PRELOAD=corrupt serve rdmainfo-pingpong
	client 1 rdmainfo-pingpong -J --check
	has code=corrupt
	assert_contains "$stderr" "byte 4095 of message 5" # two probes come first
	ends server 1

	PRELOAD=corrupt serve ibv_rc_pingpong -d rxe0 -g 1
	client 1 rdmainfo-pingpong -J --check
	has code=corrupt
	stop_all

	serve rdmainfo-pingpong -J --check
	CORRUPT_MESSAGE=1 PRELOAD=corrupt start client ibv_rc_pingpong -d rxe0 -g 1 -e 127.0.0.1
	ends server 1
	has code=corrupt
}

@test "mismatches between two rdmainfo peers are named" {
	serve rdmainfo-pingpong -J --transport uc -m 512 -g 1 --keep-open
	client 1 rdmainfo-pingpong -J
	has code=mismatch
	assert_contains "$stderr" "the server uses uc and the client rc"
	client 1 rdmainfo-pingpong -J --transport uc -m 1024
	has code=mtu
	client 1 rdmainfo-pingpong -J --transport uc -g 0
	has code=gid
	client 0 rdmainfo-pingpong -J --transport uc -n 1
	has mtu=512
}

@test "mismatches with an rdma-core peer are named" {
	serve rdmainfo-pingpong -J
	client 1 ibv_rc_pingpong -d rxe0
	ends server 1
	assert_contains "$stderr" "empty GID" "-g"

	serve rdmainfo-pingpong -J
	start client ibv_rc_pingpong -e -d rxe0 -g 1 -s 100 127.0.0.1
	ends server 1
	assert_contains "$stderr" "the peer's messages have 100 bytes, and this side's 4096"
	stop_all

	serve ibv_rc_pingpong -e -d rxe0 -g 1
	client 1 rdmainfo-pingpong --depth 2
	assert_contains "$stderr" "rdma-core's protocol does not support --depth"
	ends server 1

	serve ibv_uc_pingpong -e -d rxe0 -g 1
	client 1 rdmainfo-pingpong --timeout "$SHORT_TIMEOUT"
	assert_contains "$stderr" "transport, size or MTU mismatch"
}

@test "an rdma-core srq peer with other queue pairs is named" {
	serve rdmainfo-pingpong -J -e --transport srq -q 4
	start client ibv_srq_pingpong -e -d rxe0 -g 1 -q 3 127.0.0.1
	ends server 1
	has code=mismatch
	assert_contains "$stderr" --num-qp
	stop_all

	serve ibv_srq_pingpong -e -d rxe0 -g 1 -q 3
	client 1 rdmainfo-pingpong -J -e --transport srq -q 4
	has code=mismatch
}

@test "a message that is too long for an rdma-core peer's buffer is a size mismatch" {
	serve ibv_rc_pingpong -e -d rxe0 -g 1 -s 64
	client 1 rdmainfo-pingpong -J -e -s 512 --timeout "$SHORT_TIMEOUT"
	has code=mismatch
	assert_contains "$stderr" --size
}

@test "an address that is removed ends the run" {
	long_run --timeout 10m
	ip address del 192.0.2.2/24 dev veth1
	ends client 1
	ip address add 192.0.2.2/24 dev veth1
	has code=gid
	wait_until has_gid rxe1 1
}

# Last, since it leaves the link down.
@test "a link that goes down ends the run, and the next does not start" {
	long_run --timeout 10m
	ip link set veth1 down
	ends client 1
	has code=port_down
	ends server 1
	has code=port_down
	refused port_down "port rxe1:1 is not active" -d rxe1
	assert_contains "$stderr" "bring the interface veth1 up"

	add_rxe rxe2 d2 10.0.2.1/24
	succeeds rdmainfo-pingpong -J --loopback -n 1
	has device=rxe2
	assert_contains "$stderr" "skipped: port rxe1:1 is not active"
}
