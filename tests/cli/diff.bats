#!/usr/bin/env bats
# Comparing two snapshots, and the snapshots of a cluster.

load ../lib/common
load ../lib/snapshot

setup_file() {
	fixture mlx5-ib
	fixture mlx5-ib n=1
	export GOOD=$BATS_FILE_TMPDIR/good.json
	snap "$GOOD"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# cluster NAME...: matching nodes, in the directory "all".
cluster() {
	local name
	mkdir -p all
	for name; do
		cp "$GOOD" "all/$name.json"
	done
}

# second_adapter FILE [KEY=VALUE]...: a snapshot of a node whose mlx5_1 has these values.
second_adapter() {
	rm -rf root
	fixture mlx5-ib
	fixture mlx5-ib n=1 "${@:2}"
	snap "$1"
}

@test "time and traffic are not a change" {
	second_adapter later.json
	echo 99 >"$ROOT/sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data"
	snap later.json
	succeeds rdmainfo diff "$GOOD" later.json
	assert_equal "$output$stderr" ''
}

@test "two snapshots give what changed, LIDs included, from the first to the second" {
	second_adapter later.json firmware=20.43.1014 lid=77
	exits 1 rdmainfo diff "$GOOD" later.json
	assert_lines 'mlx5_1: firmware 20.39.1002 -> 20.43.1014' 'mlx5_1:1: lid 19 -> 77'
	exits 1 rdmainfo diff -J later.json - <"$GOOD"
	assert_json '.differences[0] | [.kind, .objects, .field, .values[].value]' \
		'["devices", ["mlx5_1"], "firmware", "20.43.1014", "20.39.1002"]'
	assert_json '[.groups, .failures]' '[[], []]'
	exits 1 rdmainfo diff --group "$GOOD" later.json
	assert_lines 'mlx5_1: good: firmware 20.39.1002; later: 20.43.1014' '' '1 node: good' '1 node: later'
}

@test "a missing device is one line" {
	fixture mlx5-ib
	snap later.json
	exits 1 rdmainfo diff "$GOOD" later.json
	assert_lines 'mlx5_1: present -> missing'
	exits 1 rdmainfo diff later.json "$GOOD"
	assert_lines 'mlx5_1: missing -> present'
}

@test "a narrower PCIe link is one line" {
	second_adapter later.json pcie_width=8
	exits 1 rdmainfo diff "$GOOD" later.json
	assert_lines 'mlx5_1: pcie_width 16 -> 8'
}

@test "a link that went down is its two states, and not its rate and LIDs too" {
	second_adapter later.json state='1: DOWN' phys_state='2: Polling'
	exits 1 rdmainfo diff "$GOOD" later.json
	assert_lines 'mlx5_1:1: state ACTIVE -> DOWN' 'mlx5_1:1: phys_state LinkUp -> Polling'
}

@test "a device whose firmware hangs is one line" {
	second_adapter later.json
	FAULTS='*/mlx5_1/fw_ver=hang' RDMAINFO_TIMEOUT_MS=1000 with_double faults snap later.json
	exits 1 rdmainfo diff "$GOOD" later.json
	assert_lines 'mlx5_1: firmware 20.39.1002 -> (timeout)'
}

@test "an unavailable value is reported unless an earlier one explains it on every node" {
	local gap='{code: "absent", message: "none"}'
	cluster n1 n2 n3
	edit "$GOOD" all/n2.json ".devices[0] |= . + {board_id: null} | .devices[0].unavailable.board_id = $gap"
	edit all/n2.json all/n3.json ".devices[0] |= . + {hca_type: null} | .devices[0].unavailable.hca_type = $gap"
	exits 1 rdmainfo diff all
	assert_contains "$output" 'n[2-3]: board_id (absent); n1: MT_' 'n[1-2]: hca_type MT4123; n3: (absent)'
}

@test "a limit on locked memory differs from none" {
	edit "$GOOD" limited.json '.kernel = "6.1" | .memlock_bytes = 65536'
	edit "$GOOD" unlimited.json '.kernel = "6.8" | .unavailable.memlock_bytes = {code: "not_applicable", message: "unlimited"}'
	exits 1 rdmainfo diff limited.json unlimited.json
	assert_lines 'host: kernel 6.1 -> 6.8' 'host: memlock_bytes 65536 -> (unlimited)'
}

@test "what an older release did not record is not a difference" {
	edit "$GOOD" older.json 'del(.devices[].board_id, .pkeys)'
	succeeds rdmainfo diff older.json "$GOOD"
}

@test "the outlier node among 512 is named" {
	local snapshot i
	snapshot=$(jq -c 'del(.counters)' "$GOOD")
	for i in {512..1}; do
		((i == 512)) && firmware=20.31.1014 || firmware=20.39.1002
		printf 'node%03d: %s\n' "$i" "${snapshot//20.39.1002/$firmware}"
	done >gathered
	exits 1 rdmainfo diff <gathered
	assert_lines 'mlx5_[0-1]: node[001-511]: firmware 20.39.1002; node512: 20.31.1014' '' \
		'511 matching nodes: node[001-511]' '1 outlier node: node512'
	assert_equal "$stderr" ''
}

@test "nodes that differ in different ways are different groups" {
	cluster n{1..12}
	edit "$GOOD" all/n3.json '.devices[0].firmware = "a"'
	cp all/n3.json all/n10.json
	edit all/n3.json all/n4.json '.ports[1].netdev_mtu = 1500'
	exits 1 rdmainfo diff -J all
	assert_json '.groups | map([.nodeset, .node_count, .odd])' \
		'[["n[1-2,5-9,11-12]", 9, false], ["n[3,10]", 2, true], ["n4", 1, true]]'
	assert_json '.groups[1].nodes' '["n3", "n10"]'
	assert_json '.differences | map([.subject, .field, .values[1].nodeset])' \
		'[["mlx5_0", "firmware", "n[3-4,10]"], ["mlx5_1:1", "netdev_mtu", "n4"]]'
}

@test "a node is named by its host name, or else its prefix, or else its file" {
	edit "$GOOD" named.json '.hostname = "gpu7"'
	{ sed 's/^/0: /' named.json && sed 's/^/cpu2: /' "$GOOD"; } >gathered
	cp "$GOOD" spare.example.json
	succeeds rdmainfo diff gathered spare.example.json
	assert_lines '3 matching nodes: cpu2,gpu7,spare.example'
}

@test "nodes that share a name stay apart" {
	edit "$GOOD" day1.json '.hostname = "gpu7"'
	mkdir a b
	tee day2.json <day1.json >day3.json
	tee a/node.json <"$GOOD" >b/node.json
	succeeds rdmainfo diff day?.json a b
	assert_lines '5 matching nodes: a/node.json,b/node.json,gpu7/day[1-3]'
}

@test "among many, a bad snapshot is reported and the rest are compared" {
	cluster n{1..4}
	edit "$GOOD" all/n4.json '.devices[0].firmware = "a"'
	head -c 999 "$GOOD" >all/n5.json
	edit "$GOOD" all/n6.json '.schema_version = 2'
	: >all/n7.json
	echo 'bash: rdmainfo: command not found' >all/n8.json
	mkfifo all/n9
	echo junk >all/.hidden
	exits 2 rdmainfo diff -J all --nodes 'n[1-11]'
	assert_json '.groups | map(.nodeset)' '["n[1-3]", "n4"]'
	assert_json '.failures | map([.nodeset, (.message | split(":")[0]), .sources[]])' '[
		["n5", "truncated", "all/n5.json"], ["n6", "from a later format", "all/n6.json"],
		["n7", "empty", "all/n7.json"], ["n8", "not a snapshot", "all/n8.json"],
		["n9", "not a regular file", "all/n9"], ["n[10-11]", "sent nothing"]]'
}

@test "lines with no prefix are compared, also after one that is truncated or too deep" {
	{
		jq -c '.hostname = "n1"' "$GOOD"
		jq -c '.hostname = "n2"' "$GOOD" | cut -b -999
		jq -c '.hostname = "n3"' "$GOOD"
		printf '{"hostname":"n4","a":%s\n' "$(printf '[%.0s' {1..99})"
		jq '.hostname = "n5"' "$GOOD"
	} >gathered
	exits 2 rdmainfo diff gathered
	assert_equal "${lines[0]}" '3 matching nodes: n[1,3,5]'
	assert_contains "${lines[1]}" 'n2: truncated' '(gathered:2)'
	assert_contains "${lines[2]}" 'n4: too deeply nested'
}

@test "an error with no prefix is listed by its line, and a title or a warning is not" {
	{
		printf '%s\n' 'Rack 7' 'Warning: Permanently added n1 to the list of known hosts.'
		jq -c '.hostname = "n1"' "$GOOD"
		echo 'ssh: connect to host n2 port 22: Connection refused'
		jq -c '.hostname = "n3"' "$GOOD"
	} >gathered
	exits 2 rdmainfo diff gathered
	assert_lines '2 matching nodes: n[1,3]' \
		'1 node not compared: n2: sent an error: ssh: connect to host n2 port 22: Connection refused (gathered:4)'
}

@test "no node is lost behind a colour, an unusual prefix or an unusual line end" {
	local snapshot
	snapshot=$(<"$GOOD")
	{
		printf '\e[34mn1: \e[0m%s\r' "$snapshot"
		printf 'n2:\xc2\xa0%s\r\n' "$snapshot"
		printf '[pod/n3] %s\n' "$(jq -c '.hostname = "n3"' "$GOOD")"
		printf 'n4:%s' "$snapshot"
	} >gathered
	succeeds rdmainfo diff gathered
	assert_lines '4 matching nodes: n[1-4]'
}

@test "the labelled pieces that srun makes of long lines are joined" {
	for task in 0 1 10; do
		jq -c ".hostname = \"n$task\"" "$GOOD" | fold -b -w 1024 | sed "s/^/$(printf %2d $task): /" >"task$task"
	done
	{
		echo 'srun: job 7 has been allocated resources'
		paste -d '\n' task*
		echo 'srun: error: n[2-3]: tasks 2-3: Exited with exit code 2'
	} >gathered
	exits 2 rdmainfo diff gathered
	assert_lines '3 matching nodes: n[0-1,10]' \
		'2 nodes not compared: n[2-3]: sent an error: tasks 2-3: Exited with exit code 2 (gathered)'
}

@test "snapshots that srun has mixed without labels are reported, with the way out" {
	jq -c '.hostname = "n1"' "$GOOD" >task1
	jq -c '.hostname = "n2"' "$GOOD" >task2
	{ head -c 2048 task1 && cat task2 && tail -c +2049 task1; } >gathered
	exits 2 rdmainfo diff gathered
	assert_matches "$output" 'n1: truncated: .* srun .* add --label'
	{ head -c 2000 task1 && cat task2; } >gathered
	exits 2 rdmainfo diff gathered
	assert_matches "$stderr" 'truncated: the snapshot ends before its closing brace$'
}

@test "an error with a pair gives status 2, with the name of the file" {
	head -c 999 "$GOOD" >short
	exits 2 rdmainfo diff "$GOOD" short
	assert_contains "$stderr" 'short: truncated'
	exits 2 rdmainfo diff missing "$GOOD"
	assert_contains "$stderr" 'missing: cannot be read: No such file'
	exits 2 rdmainfo diff "$GOOD"
	assert_contains "$stderr" 'only one snapshot'
	mkdir none
	exits 2 rdmainfo diff none
	assert_contains "$stderr" 'has no files'
	exits 2 rdmainfo diff --nodes 'n[1-' "$GOOD"
	assert_contains "$stderr" 'not a list of nodes'
}

@test "names, values and errors cannot control a terminal" {
	cluster n1 n2
	edit "$GOOD" all/n3.json '.hostname = "\u001b[2J" | .devices[0].firmware = "\u001b]0;\u009b"'
	printf '\e[2J\xff\n' >all/$'\e'
	for form in --group --json; do
		exits 2 rdmainfo diff "$form" all
		refute_contains "$output" $'\e' $'\xff' $'\xc2\x9b'
	done
}

@test "a terminal sees the progress" {
	cluster n1 n2 n3
	succeeds script -qec 'rdmainfo diff all' /dev/null </dev/null
	assert_contains "$output" '3 nodes read' $'\r\e[K3 matching nodes'
}

@test "two nodes from a pipe are named in their order" {
	second_adapter other.json firmware=20.43.1014
	exits 1 rdmainfo diff < <(sed 's/^/n2: /' other.json && sed 's/^/n1: /' "$GOOD")
	assert_lines 'mlx5_1: firmware 20.43.1014 -> 20.39.1002'
	assert_contains "$stderr" 'n2 -> n1'
}

@test "devices that only one node has are missing on all others" {
	local node
	mkdir all
	for node in n{1..5} n08 n09 n10 login; do
		sed "s/mlx5_1/dev_$node/g" "$GOOD" >"all/$node.json"
	done
	exits 1 rdmainfo diff all/{n3,login,n10,n1,n09,n5,n2,n08,n4}.json
	assert_contains "$output" 'dev_n3: login,n[1-2,4-5,08-10]: missing; n3: present' \
		'dev_n09: login,n[1-5,08,10]: missing' 'dev_login: n[1-5,08-10]: missing' \
		'dev_n10: login,n[1-5,08-09]: missing'
	assert_equal "$(grep -c '^1 node: ' <<<"$output")" 9
}
