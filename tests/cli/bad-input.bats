#!/usr/bin/env bats
# Damaged trees, firmware that hangs, hostile text, and output that cannot be written.

load ../lib/listing

setup() {
	fixture mlx5-ib
	fixture mlx5-ib n=1
	DEVICE=$ROOT/sys/class/infiniband/mlx5_0
}

# assert_firmware_lost CODE: only that value of mlx5_0 is gone.
assert_firmware_lost() {
	succeeds timeout 60 rdmainfo devices --sysroot "$ROOT" --json
	assert_unavailable '.devices[0]' firmware "$1"
	assert_json '.devices[] | [.firmware, .board_id]' \
		'[null, "MT_0000000223"], ["20.39.1002", "MT_0000000223"]'
}

@test "a missing attribute is absent" {
	plant 'rm mlx5_0/fw_ver'
	assert_firmware_lost absent
}

@test "an empty attribute is absent" {
	plant 'mlx5_0/fw_ver = \c'
	assert_firmware_lost absent
}

@test "an oversized attribute is invalid, and is not read to its end" {
	truncate -s 100G "$DEVICE/fw_ver"
	assert_firmware_lost invalid
}

@test "a binary attribute is invalid" {
	plant 'mlx5_0/fw_ver = 20.\x00\xff\x01'
	assert_firmware_lost invalid
}

@test "an attribute that may not be read is denied" {
	faulty '*/mlx5_0/fw_ver=EACCES' assert_firmware_lost denied
}

@test "an attribute whose read fails is refused" {
	faulty '*/mlx5_0/fw_ver=EIO' assert_firmware_lost refused
}

@test "a dangling link is absent" {
	plant 'mlx5_0/fw_ver -> nowhere'
	assert_firmware_lost absent
}

@test "a looping link is invalid" {
	plant 'mlx5_0/fw_ver -> fw_ver'
	assert_firmware_lost invalid
}

@test "a FIFO or a folder in a file's place is invalid" {
	plant 'fifo mlx5_0/fw_ver'
	assert_firmware_lost invalid
	plant 'rm mlx5_0/fw_ver' 'mlx5_0/fw_ver/'
	assert_firmware_lost invalid
}

@test "a malformed number is invalid, never partly read" {
	for value in banana 0x1zz -1 0x1ffffffffffffffff '0x1 0x2'; do
		plant "mlx5_0/ports/1/lid = $value" "mlx5_0/ports/1/counters/symbol_error = $value"
		json ports mlx5_0
		assert_unavailable '.ports[0]' lid invalid
		json counters mlx5_0
		assert_unavailable "$(counter symbol_error)" value invalid
	done
}

@test "a malformed GUID, rate or state is invalid" {
	plant 'mlx5_0/node_guid = b83f:d203' 'mlx5_0/ports/1/rate = fast' 'mlx5_1/ports/1/state = ?'
	json devinfo
	assert_unavailable '.devices[0]' node_guid invalid
	assert_unavailable '.devices[0].ports[0]' rate_mbps invalid
	assert_unavailable '.devices[1].ports[0]' state invalid
}

@test "whatever stands in a folder's place, every listing shows the other device" {
	local folders='{device,ports/1/gids,ports/1/gid_attrs,ports/1/pkeys,ports/1/counters}'
	for damage in "mlx5_0/$folders = text" "fifo mlx5_0/$folders" "mlx5_0/$folders -> ." \
		'mlx5_0/ports/{x,-1,99999999999999999999} -> 1' 'mlx5_0/ports -> ports' 'fifo mlx5_0'; do
		plant "$damage"
		for command in "${LISTINGS[@]}"; do
			succeeds timeout 60 rdmainfo "$command" --sysroot "$ROOT" --json -O
			assert_contains "$output" '"mlx5_1"'
		done
	done
}

@test "links never lead out of --sysroot" {
	local outside=$BATS_TEST_TMPDIR/outside
	mkdir "$outside"
	echo secret | tee "$outside/"{fw_ver,node_desc} >/dev/null
	ln -sf "$outside/fw_ver" "$DEVICE/fw_ver"
	ln -sf "$(realpath --relative-to="$DEVICE" "$outside/node_desc")" "$DEVICE/node_desc"
	ln -s "$outside" "$ROOT/sys/class/infiniband/mlx5_2"
	assert_equal "$(cat "$DEVICE"/{fw_ver,node_desc})" $'secret\nsecret'
	json devices -O
	refute_contains "$output" secret
	assert_unavailable '.devices[0]' description absent
}

@test "an absolute link is followed within --sysroot" {
	plant '/elsewhere/version = 1.2.3'
	ln -sf /elsewhere/version "$DEVICE/fw_ver"
	json devices
	assert_json '.devices[0].firmware' '"1.2.3"'
}

@test "a --sysroot that is missing, or a file, is an error and not an empty list" {
	for path in "$ROOT/missing" "$DEVICE/fw_ver"; do
		exits 1 rdmainfo devices --json --sysroot "$path"
		assert_contains "$stderr" "$path"
		assert_equal "$output" ''
	done
}

@test "firmware that hangs is waited for once, and the other device is shown" {
	RDMAINFO_TIMEOUT_MS=1000 faulty '*/mlx5_0/ports/1/counters/*=hang' json counters
	assert_json '[.counters[] | select(.device == "mlx5_1") | .value | type] | unique' '["number"]'
	assert_unavailable "$(counter symbol_error) | select(.device == \"mlx5_0\")" value timeout
	assert_equal "$(grep -c /mlx5_0/ports/1/counters/ "$READS")" 1
}

@test "a read that hangs states the time limit, and spares what needs no firmware" {
	faulty '*/mlx5_0/fw_ver=hang' json devices
	assert_unavailable '.devices[0]' firmware timeout
	assert_json '.devices[0].unavailable.firmware.message | test("2 s|2,?000 ms")'
	assert_json '.devices[] | [.node_guid, .firmware]' \
		'["b83f:d203:00a1:0000", null], ["b83f:d203:00a1:0004", "20.39.1002"]'
}

@test "a read that kills its reader costs one value" {
	faulty '*/mlx5_0/fw_ver=crash' json devices
	assert_json '.devices[] | [.firmware, (.unavailable | has("firmware"))]' \
		'[null, true], ["20.39.1002", false]'
}

@test "control characters never reach a terminal raw" {
	plant 'mlx5_0/node_desc = a\x1b]0;title\x07b\rc\xc2\x9b2Jd\x7f' 'mlx5_0/board_id = \x1b[2J'
	mv "${DEVICE%/*}/mlx5_1" "${DEVICE%/*}/"$'evil\e[2J'
	for arguments in 'devices -O' 'devices -O -r' 'devices -J' 'devinfo -v' ports counters \
		'ports missing'; do
		# shellcheck disable=SC2086 # several words
		capture rdmainfo $arguments --sysroot "$ROOT"
		assert_contains "$output$stderr" evil
		refute_contains "$output$stderr" $'\e' $'\a' $'\r' $'\xc2\x9b' $'\x7f'
	done
}

@test "JSON keeps a description's text, and is valid UTF-8 whatever that holds" {
	plant 'mlx5_0/node_desc = n\xc3\xb8de "1" \\ \x1b' 'mlx5_1/node_desc = bad \xff\xc3 \xed\xa0\x80'
	json devices
	iconv -f UTF-8 -t UTF-16 <<<"$output" >/dev/null
	assert_json '.devices[0].description' '"nøde \"1\" \\ \u001b"'
	assert_json '.devices[1].description | startswith("bad ")'
}

# to_closed_pipe COMMAND...: its reader is gone before it starts.
to_closed_pipe() {
	local pipe
	exec {pipe}> >(:)
	wait $!
	"$@" >&"$pipe"
}

@test "a closed pipe ends quietly, whether SIGPIPE is ignored or not" {
	for handling in --default-signal=PIPE --ignore-signal=PIPE; do
		for format in --json --raw; do
			capture to_closed_pipe env "$handling" rdmainfo counters --sysroot "$ROOT" "$format"
			assert_matches "$status" '^(0|141)$'
			assert_equal "$stderr" ''
		done
	done
}

to_full_disk() {
	"$@" >/dev/full
}

@test "a full disk is a failure with its cause" {
	for command in "${LISTINGS[@]}"; do
		for format in --json --color=never --help; do
			exits 1 to_full_disk rdmainfo "$command" --sysroot "$ROOT" "$format"
			assert_contains "$stderr" 'No space left'
		done
	done
}

@test "inspection changes nothing in the tree" {
	local before
	before=$(find "$ROOT" -printf '%p %s %T@ %C@\n')
	for command in "${LISTINGS[@]}"; do
		table "$command" -O
	done
	assert_equal "$(find "$ROOT" -printf '%p %s %T@ %C@\n')" "$before"
}
