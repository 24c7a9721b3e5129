#!/usr/bin/env bats
# Bandwidth tests across two rails of Soft-RoCE, and their verdicts.

load ../lib/common
load ../lib/guest
load ../lib/pingpong
load ../lib/bandwidth
load ../lib/shaping

setup_file() {
	add_two_rails
}

received_bytes() {
	cat "/sys/class/net/$1/statistics/rx_bytes"
}

@test "write, read and send pass the check across the link, with both ways to connect" {
	local operation connector before results=''
	serve "${SERVER[@]}" --keep-open
	for connector in '' --cm; do
		for operation in write read send; do
			before=$(received_bytes veth1)
			client 0 "${ONE_RAIL[@]}" --check --operation "$operation" $connector
			results+="[$(($(received_bytes veth1) - before)), $output]"
		done
	done
	output=$results
	# shellcheck disable=SC2016 # jq's variable
	assert_json '.[0] as $bytes | .[1].results | [.[0].connector, .[0].operation, map(.direction),
		all(.checked and .status == "ok"), .[0].messages * .[0].size < $bytes] | flatten | join(" ")' \
		"$(printf '"%s tx rx true true", ' {verbs,rdma_cm}\ {write,read,send} | sed 's/, $//')"
}

@test "one command names the rail and the direction that is slow" {
	shape veth3 tbf rate 2mbit burst 16k limit 4m
	serve "${SERVER[@]}"
	client 1 "${BOTH_RAILS[@]}" -D 1 --min 4M
	assert_json '.error.code, (.results[] | [.device, .peer_device, .direction, .verdict] | join(" "))' \
		'"slow", "rxe0 rxe3 tx passed", "rxe0 rxe3 rx slow", "rxe2 rxe1 tx passed", "rxe2 rxe1 rx passed"'
	# 2 Mb/s, less the headers. The data in flight has followed it.
	assert_json '.results[1] | .throughput_mbps > 1.2 and .throughput_mbps < 2.05 and .in_flight < 131072' true
	assert_contains "$stderr" "rxe0:1, GID 1 (::ffff:192.0.2.1, RoCE v2) is paired with the server's rxe3:1" \
		"slow: rxe0:1 receives" "from the peer's rxe3:1, and the pass mark is 4 Mb/s"
	local figure=$output
	ends server 1
	output="[$figure, $output]"
	assert_json 'map(.results[1]) | [.[1].device, .[1].direction, .[0].throughput_mbps == .[1].throughput_mbps]' \
		'["rxe3", "tx", true]'
	succeeds "$TOP/tests/lib/validate-json" "$BATS_TEST_TMPDIR/client.out"
}

@test "a READ's direction is that of its data, and a share is taken of the link's rate" {
	shape veth2 tbf rate 2mbit burst 16k limit 4m
	serve "${SERVER[@]}"
	client 1 "${ONE_RAIL[@]}" --operation read --min 90%
	assert_json '.results | [.[0].direction, .[0].throughput_mbps < 3, .[1].throughput_mbps > 3,
		.[0].min_mbps, (.[0].link_percent * 100 / .[0].throughput_mbps | round)]' '["tx", true, true, 9000, 1]'
}

@test "all rails and both directions run at once, for each size of a range" {
	serve "${SERVER[@]}" -e
	client 0 "${BOTH_RAILS[@]}" --together -b --operation send -s 1K:3K -q 2 --depth 8 -e
	assert_json '.results | [map(.size), all(.bidirectional and .queue_pairs == 2 and .messages > 0
		and .in_flight <= 16 * .size and .verdict == null)]' \
		'[[1024, 1024, 1024, 1024, 2048, 2048, 2048, 2048, 3072, 3072, 3072, 3072], true]'
	ends server 0
}

@test "a stall shows in the worst interval, and lost packets are named as the cause" {
	serve "${SERVER[@]}"
	# In Linux 6.12 a Soft-RoCE queue pair fails if it sends while the qdisc is exchanged.
	shape veth2 netem loss 0%
	long_run -D 3 --min 5G
	tc qdisc change dev veth2 root netem loss 100%
	sleep 0.5
	tc qdisc change dev veth2 root netem loss 0%
	ends client 1
	assert_json '.results[0] | [.verdict, .worst_mbps < .throughput_mbps / 3, .cause]' \
		'["slow", true, "retransmissions"]'
	assert_matches "$stderr" "likely cause: rxe2:1 counted [0-9]+ retransmissions"
}

@test "a loopback needs no peer, and takes the options of the listings" {
	succeeds rdmainfo-bandwidth --loopback -d rxe0,rxe1 -D 0.1 --cm -nr -o device,peer_device,direction --sort direction
	assert_equal "$output" $'rxe0 rxe0 rx\nrxe1 rxe1 rx\nrxe0 rxe0 tx\nrxe1 rxe1 tx'
	succeeds rdmainfo-bandwidth -d rxe2 --far-dev 'rxe[13]' -D 0.1 -b -nr -o peer_device
	assert_equal "$output" $'rxe1\nrxe1'
}

@test "a port with a job's traffic is skipped and named, unless it is forced" {
	start job rdmainfo-pingpong -e -d rxe2 --far-dev rxe1 -s 64 --depth 16 --duration 10m
	await_traffic
	serve "${SERVER[@]}" --keep-open
	client 0 "${BOTH_RAILS[@]}" -b
	assert_json '.results | map([.device, .status, .throughput_mbps == null] | join(" ")) | unique' \
		'["rxe0 ok false", "rxe2 busy true"]'
	assert_contains "$stderr" "rxe2:1 already carries traffic" "process ${PIDS[job]} (rdmainfo-ping"
	client 1 "${BOTH_RAILS[@]}" -b --min 1k
	has code=busy
	assert_contains "$stderr" --force
	client 0 "${ONE_RAIL[@]}" -b --force
}

@test "pingpong connects through rdma_cm too, across the link" {
	local before
	before=$(received_bytes veth1)
	serve rdmainfo-pingpong -e -d rxe1
	client 0 rdmainfo-pingpong -J -e -d rxe2 --cm --check -q 2 -n 20 --warmup 0
	has connector=rdma_cm iterations=20
	(($(received_bytes veth1) - before > 20 * 4096))
	ends server 0
	succeeds rdmainfo-pingpong -J -d rxe0 --loopback --cm -n 2
	has connector=rdma_cm
}
