#!/usr/bin/env bats
# rdmainfo counters, read once, on trees.

load ../lib/listing

@test "data counters are in bytes: four times the file, whatever the link's width" {
	local n=0 rate
	for rate in '25 Gb/sec (1X EDR)' '100 Gb/sec (2X HDR)' '100 Gb/sec (4X EDR)'; do
		fixture mlx5-ib n=$((n++)) rate="$rate"
	done
	json counters
	assert_json "[$(counter port_xmit_data) | [.value, .unit]]" '[range(3) | [100000000000, "bytes"]]'
	assert_json "[$(counter port_rcv_data) | .value]" '[range(3) | 50000000000]'
}

@test "other counters are as the kernel gives them" {
	fixture mlx5-ib
	json counters
	assert_json "$(counter port_xmit_packets) | [.device, .port, .value, .saturated]" \
		'["mlx5_0", 1, 48000000, false]'
	assert_json "$(counter port_xmit_wait) | .value" 5120
	assert_json "$(counter rx_write_requests) | .value" 731000
}

@test "a value above 2^53 is printed exactly" {
	fixture mlx5-ib
	plant 'cd mlx5_0/ports/1' 'hw_counters/rx_write_requests = 18446744073709551557' \
		'counters/port_rcv_data = 4000000000000000001'
	json counters
	assert_contains "$output" 18446744073709551557 16000000000000000004
}

@test "a data counter too large for 64 bits of bytes does not wrap" {
	fixture mlx5-ib
	plant 'mlx5_0/ports/1/counters/port_rcv_data = 4611686018427387905'
	json counters
	assert_json "$(counter port_rcv_data) | .value == null or .value > 1.8e19"
}

@test "a counter is saturated at the maximum of its own width" {
	fixture mlx5-ib
	plant 'cd mlx5_0/ports/1/counters' 'excessive_buffer_overrun_errors = 15' 'link_downed = 255' \
		'port_xmit_discards = 65535' 'port_xmit_wait = 4294967295' \
		'link_error_recovery = 15' 'symbol_error = 255' 'port_rcv_errors = 65534' \
		'../hw_counters/out_of_buffer = 65535'
	json counters
	assert_json '[.counters[] | select(.saturated) | .name] | sort' \
		'["excessive_buffer_overrun_errors", "link_downed", "port_xmit_discards", "port_xmit_wait"]'
	table counters
	assert_matches "$output" $'link_downed[^\n]*(saturated|yes)'
}

@test "a data counter at 2^32 - 1 is saturated only where it has 32 bits" {
	fixture mthca
	fixture mlx5-ib n=2
	plant 'mlx5_2/ports/1/counters/port_xmit_data = 4294967295'
	json counters mlx5_2 mthca0:1
	assert_json "$(counter port_xmit_data) | [.device, .value, .saturated]" \
		'["mlx5_2", 17179869180, false], ["mthca0", 17179869180, true]'
}

@test "'N/A (no PMA)' is unavailable and not 0, and other adapters are still read" {
	fixture irdma
	fixture mlx5-ib n=1
	plant 'irdma0/ports/1/counters/{port_rcv_data,symbol_error} = N/A (no PMA)'
	json counters
	assert_json "$(counter port_rcv_data) | [.device, .value, (.unavailable.value | type)]" \
		'["irdma0", null, "object"], ["mlx5_1", 50000000000, "null"]'
}

@test "a refused counter costs that one value" {
	fixture mlx5-ib
	faulty '*/VL15_dropped=EINVAL' json counters
	assert_unavailable "$(counter VL15_dropped)" value refused
	assert_json '[.counters[] | select(.value == null) | .name]' '["VL15_dropped"]'
}

@test "an adapter without counters/ shows its own" {
	fixture irdma
	json counters
	assert_json '[.counters[].name] | sort' \
		'["cnpHandled", "cnpSent", "ip4InDiscards", "ip4InOctets", "ip4OutOctets"]'
}

@test "bnxt_re's byte counters are not multiplied" {
	fixture bnxt_re
	faulty '*/ports/1/counters/*=EINVAL' json counters
	assert_unavailable "$(counter port_rcv_data)" value refused
	assert_json "$(counter rx_bytes) | [.value, .unit]" '[7521781137064, "bytes"]'
}

@test "a counter of the whole device has no port" {
	fixture efa
	json counters
	assert_json "$(counter submitted_cmds) | [.port, .value]" '[null, 4211]'
	assert_json "$(counter rx_bytes) | .port" 1
}

@test "settings among the counters are left out" {
	fixture mlx5-ib
	plant 'mlx5_0/ports/1/hw_counters/clear_counters = 0'
	json counters
	assert_json '[.counters[].name | select(. == "lifespan" or . == "clear_counters")]' '[]'
}

@test "a driver's odd names stay whole" {
	plant 'hfi1_0/ports/1/hw_counters/RxTidFLGMs,32 = 7'
	json counters
	assert_json '.counters[] | [.name, .value]' '["RxTidFLGMs,32", 7]'
	table counters -rn -o name,value
	assert_equal "$output" 'RxTidFLGMs,32 7'
}

@test "no other listing reads a counter or a P_Key" {
	fixture mlx5-ib
	for command in devices devinfo ports gids; do
		faulty '' table "$command"
		assert_contains "$(<"$READS")" /mlx5_0/
		refute_contains "$(<"$READS")" counters/ pkeys/
	done
}

@test "an excluded device is never read" {
	fixture mlx5-ib
	fixture mlx5-ib n=12
	faulty '' json counters --exclude 'mlx5_1[2-5]'
	assert_contains "$(<"$READS")" mlx5_0/ports/1/counters/symbol_error
	refute_contains "$(<"$READS")" mlx5_12
}
