#!/usr/bin/env bats
# bandwidth and pingpong on Soft-iWARP, where both choose rdma_cm by themselves.

load ../lib/common
load ../lib/guest
load ../lib/siw
load ../lib/pingpong
load ../lib/bandwidth
load ../lib/shaping

setup_file() {
	add_siw siw0 d0 192.0.2.1/24
	add_siw siw1 d1 192.0.2.2/24
}

@test "write, read and send pass the check" {
	local operation
	serve rdmainfo-bandwidth -d siw1 --keep-open
	for operation in write read send; do
		client 0 rdmainfo-bandwidth -J -d siw0 -D 0.3 --check --operation "$operation"
		assert_json '.results | map([.operation, .connector, .checked, .messages > 0]) | unique' \
			"[[\"$operation\", \"rdma_cm\", true, true]]"
	done
}

@test "SENDs at full speed never find the peer without a receive" {
	serve rdmainfo-bandwidth -d siw1
	client 0 rdmainfo-bandwidth -J -d siw0 --cm -D 1 -b -s 64 --operation send
	assert_json '.results | all(.messages > 512)' true
	ends server 0
}

@test "the rate is that of the link, not that at which TCP takes the data" {
	shape lo tbf rate 8mbit burst 80k limit 4m
	serve rdmainfo-bandwidth -d siw1
	client 0 rdmainfo-bandwidth -J -d siw0 -D 2
	assert_json '.results | all(.throughput_mbps > 5 and .throughput_mbps < 8.5)' true
}

@test "a killed peer is noticed" {
	serve rdmainfo-bandwidth -d siw1
	start client rdmainfo-bandwidth -J -d siw0 -D 10m --timeout 10m 127.0.0.1
	wait_until has_said client "is paired"
	sleep 1
	kill -KILL "${PIDS[server]}"
	ends client 1
	has code=peer_gone
}

@test "pingpong passes the check, to a peer and in a loopback" {
	serve rdmainfo-pingpong -e -d siw1
	client 0 rdmainfo-pingpong -J -e -d siw0 --check -n 20 -s 1:64K
	has connector=rdma_cm
	ends server 0
	succeeds rdmainfo-pingpong -J -e --loopback -n 5
	assert_json '.results | map(.device)' '["siw0", "siw1"]'
}
