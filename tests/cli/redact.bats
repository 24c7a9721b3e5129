#!/usr/bin/env bats
# snapshot --redact: nothing planted is left, and the judgements stay the same.
# shellcheck disable=SC2016 # jq's variables

load ../lib/common
load ../lib/judge
load ../lib/snapshot

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# judgements SNAPSHOT: all that check and predict decide, without the text that quotes values.
judgements() {
	{
		rdmainfo check -J --from "$1" "${@:2}" || echo "{\"status\": $?}"
		rdmainfo predict -JO --from "$1"
	} | jq -c '.status // empty, (.findings[]? | [.id, .severity, .device, .port]),
		(.checks[]? | [.id, .status]),
		(.predictions[]? | [.library, .device, .port, .selected, .gid_index])'
}

# redact [SNAPSHOT]: leaves redacted.json, also in $output. It must be judged as the original is.
redact() {
	local from=${1:-$SNAPSHOT} expected
	rdmainfo snapshot --redact --fabric --connections --from "$from" redacted.json
	expected=$(judgements "$from")
	assert_contains "$expected" '["link-down",' || return
	assert_equal "$(judgements redacted.json)" "$expected" || return
	output=$(<redacted.json)
}

# hides TEXT...: in any case.
hides() {
	local text
	for text; do
		[[ ${output,,} != *"${text,,}"* ]] ||
			fail "$text is left:" "$(grep -oiF -- "$text" <<<"$output" | wc -l) times" || return
	done
}

# logs LINE...: $output is what becomes of these lines of the kernel's log.
logs() {
	record '.hostname = "gpu17.hpc.contoso.io" | .devices[0].firmware = "227.0.134.9" |
		.users = [{device: "mlx5_0", pid: 7, user: "bob", uid: 5123, command: "train"}]'
	jq -c '.log_lines = [$ARGS.positional[] | {device: "mlx5_0", message: .}]' "$SNAPSHOT" \
		--args "$@" >logs.json
	succeeds rdmainfo snapshot --redact --from logs.json || return
	output=$(jq -r '.log_lines[].message' <<<"$output")
	mapfile -t lines <<<"$output"
}

@test "every planted value is gone, from each field and each reason" {
	fixture mlx5-ib guid=0x98039b0300c7d1e4 'description=falcon-12 HCA-1'
	fixture mlx5-roce n=1 guid=0xb8599f0300e41a76 subnet=83 host=19 netdev=enxb8599fe41a76
	record '
		"falcon-12.lab.contoso.io mwangi 10.83.0.19 9803:9b03:00c7:d1e4 MT2144VS04471" as $all |
		def plant: .unavailable[]?.message += " " + $all;
		put("hostname"; "falcon-12.lab.contoso.io") |
		put("boot_id"; "7d1c52e0-93aa-4b6f-8c21-5e0f6a7b19d3") |
		put("kernel"; "6.8.0-mwangi") |
		put("ip_interfaces"; ["lo", "enxb8599fe41a76", "falcon-12-mgmt"]) |
		put("job_netdevs"; ["enxb8599fe41a76"]) | put("job_devices"; ["ibx98039b0300c7d1e4"]) |
		put("nccl_topology_file"; "/lustre/nightjar/topo.xml") |
		put("component_environment"; ["LD_LIBRARY_PATH=/home/okafor/lib:/gpfs/nightjar/lib"]) |
		.ports[0] += {neighbor_description: "MF0;spine-w3:MQM8700/U1", sm_description: "ufm-east HCA-2",
			neighbor_guid: "1070:fd03:005c:e2b8", sm_guid: "043f:7203:00d9:46ca",
			subnet_prefix: "fec0:0000:7c31:9e44"} |
		.ports[1].addresses = ["10.83.0.19/24", "2a02:6b8:c14:77e1::4c9d/64"] |
		.netdevs[0].master = "br-falcon-12" |
		.devices[0].verbs_problem = $all |
		.cables[0].serial_number = "MT2144VS04471" |
		.health = [{device: "mlx5_0", source: "log", name: "kernel", detail: $all}] |
		.log_lines = [{device: "mlx5_0", message: ($all + " spine-w3 ufm-east")}] |
		.users = [{device: "mlx5_0", pid: 7, user: "mwangi", uid: 51873, command: "mwangi-train"},
			{device: "mlx5_0", pid: 8, user: "60412", uid: 60412, command: "okafor.py"}] |
		.connections = [{device: "mlx5_1", port: 1, command: "mwangi-train",
			local_address: "10.83.0.19", peer_address: "131.215.44.9"}] |
		.components = [{family: "nccl", kind: "net", name: "mwangi", status: "not_selected",
			path: "/scratch/mwangi/libnccl-net-mwangi.so", core: "/opt/okafor/libnccl.so.2",
			reason: $all, selected_by: "/home/okafor/.nccl.conf:3", command: "mwangi-train"}] |
		.settings = [{name: "NCCL_NET_PLUGIN", value: "mwangi", warning: $all,
			source: "/home/okafor/.nccl.conf"},
			{name: "UCX_IB_ROCE_SUBNETS", value: "10.83.0.0/16,2a02:6b8:c14::/48", source: "environment"}] |
		plant | (.[] | arrays | .[] | objects | select(.unavailable)) |= plant'
	local planted=(falcon contoso mwangi okafor nightjar spine-w3 ufm-east MT2144VS04471 10.83.
		131.215 c7:d1e4 c7d1e4 e4:1a76 e41a76 9803:9b03 b859:9f03 ba59:9f03 005c:e2b8 00d9:46ca
		7c31 9e44 2a02:6b8 77e1 4c9d 7d1c52e0 5e0f6a7b19d3 :51873 '"60412' :60412)
	local text
	for text in "${planted[@]}"; do
		grep -qF -- "$text" "$SNAPSHOT" || fail "$text was not planted"
	done
	redact
	hides "${planted[@]}"
	"$TOP/tests/lib/validate-json" redacted.json
	assert_json '[.hostname, .users[0].user, .cables[0].serial_number]' '["host-a", "user-b", "serial-b"]'
	assert_json '.log_lines[0].message == ([.hostname, .users[0].user, .ports[1].ipv4,
		.devices[0].node_guid, .cables[0].serial_number, "host-g host-h"] | join(" "))'
}

@test "check and predict decide the same on each fixture, and no GUID or GID is left" {
	local tree name originals
	for tree in "$TOP"/tests/fixtures/*.tree; do
		name=${tree##*/} name=${name%.tree}
		"$TOP/tests/fixtures/expand" "$name" "$name"
		rdmainfo snapshot --sysroot "$name" original.json
		mapfile -t originals < <(jq -r '.. | objects | .node_guid, .port_guid, .gid, .ip,
			select(.description != .hca_type).description | strings | select(test("^[0:]*$") | not)' original.json | sort -u)
		redact original.json
		hides "${originals[@]/%/\"}"
		# From the tree itself it is the same.
		assert_equal "$(rdmainfo snapshot --redact --sysroot "$name" | jq -c '.devices[].node_guid, .gids')" \
			"$(jq -c '.devices[].node_guid, .gids' redacted.json)"
	done
}

@test "a snapshot says whether it is redacted, also after it is written again" {
	fixture mlx5-ib
	record
	output=$(<"$SNAPSHOT") assert_json .redacted false
	redact
	assert_json '[.redacted, .unavailable.redacted]' '[true, null]'
	succeeds rdmainfo snapshot --from redacted.json
	assert_json .redacted true
	succeeds rdmainfo snapshot --redact --from redacted.json
	assert_json '[.redacted, .gids]' "$(jq -c '[true, .gids]' redacted.json)"
}

@test "snapshots of the first release are redacted too, and unknown keys are dropped" {
	edit "$TOP/abi/snapshot-1-live.json" old.json '.owner = "mwangi" | .ports[0].rack = "mwangi"'
	redact old.json
	hides '"guest"' 192.0.2.1 683f:29ff feab:788e 4e639829 mwangi
	assert_json '[.redacted, .users[0].user, .users[0].uid, .devices[0].description]' '[true, "root", 0, "rxe"]'
	redact "$TOP/abi/snapshot-1-tree.json"
}

@test "subnets stay subnets, so address ranges choose the same GIDs" {
	fixture mlx5-roce subnet=20
	fixture mlx5-roce n=1 subnet=21
	fixture - <<-'END'
		cd /sys/class/infiniband/mlx5_0/ports/1
		use parts/roce-gids index=4 netdev=ens1np0 gid=0000:0000:0000:0000:0000:ffff:ac14:0709
		use parts/roce-gids index=6 netdev=ens1np0 gid=fd31:0002:0003:0004:0000:0000:0000:0011
	END
	local row range index
	for row in '172.20.7.0/24 5' '10.20.0.0/15 3' '172.20.7.8/31 5' '172.16.0.0/12 5' \
		'fd31:2:3:4::/64 7' 'fd31:2:3:4::/112 7' 'fd31:2:3:4::10/127 7'; do
		read -r range index <<<"$row"
		UCX_IB_ROCE_SUBNETS=$range NCCL_IB_ADDR_RANGE=$range record
		redact
		hides 172.20.7 10.20.0 fd31:
		succeeds rdmainfo predict -J --from redacted.json mlx5_0
		assert_json '.predictions[] | select(.library == "ucx").gid_index' "$index"
	done
}

@test "two interfaces in one subnet are still reported, and the two ends of a /31 are not" {
	fixture mlx5-roce subnet=9 host=10 netdev=enx0c42a1000001
	fixture mlx5-roce n=1 subnet=9 host=12 netdev=enx0c42a1000002
	local bits
	for bits in 31 24; do
		record '.live = true | .netdevs |= [range(2) as $n | .[$n] + {arp_ignore: 0,
			has_routing_rule: false, addresses: ["10.9.0.\(10 + 2 * $n)/'$bits'"]}]'
		redact
		assert_json '[.netdevs[].addresses[0] | sub("/.*"; "")] == [.ports[].ipv4]'
		capture rdmainfo check --from redacted.json --only shared-subnet
		assert_equal "$status" $((bits == 24))
	done
}

@test "names that are made from a MAC address or a GUID still match the variables" {
	fixture mlx5-roce name=rocex0c42a10300b7c9d2 netdev=enx0c42a1b7c9d2 guid=0x0c42a10300b7c9d2
	fixture mlx5-roce n=1 name=rocex0c42a10300e1f3a6 netdev=enx0c42a1e1f3a6 guid=0x0c42a10300e1f3a6
	NCCL_IB_HCA=rocex0c42a10300e NCCL_SOCKET_IFNAME=enx0c42a1b UCX_NET_DEVICES=rocex0c42a10300b7c9d2:1 \
		record 'put("ip_interfaces"; ["lo", "enx0c42a1b7c9d2"])'
	succeeds rdmainfo snapshot --redact --from "$SNAPSHOT"
	hides 0c42a1 b7c9d2 e1f3a6
	assert_json '.devices | all(.name == "rocex" + (.node_guid | gsub(":"; "")))'
	echo "$output" >redacted.json
	assert_equal "$(judgements redacted.json | sed 's/rocex[0-9a-f]*//')" \
		"$(judgements "$SNAPSHOT" | sed 's/rocex[0-9a-f]*//')"
	succeeds rdmainfo predict -J --from redacted.json
	assert_json '[.predictions[] | select(.library == "nccl").selected]' '[false, true]'
}

@test "addresses with a special meaning keep it" {
	fixture mlx5-sriov
	local kept=(127.0.0.1 0.0.0.0/0 255.255.255.0 224.0.0.251 ::1 fe80::/10 10.0.0.0/8
		fe80:0000:0000:0000 0000:0000:0000:0000 00:00:00:00:00:00 ff:ff:ff:ff:ff:ff)
	logs "${kept[@]}"
	assert_lines "${kept[@]}"
	logs 169.254.33.8 192.168.4.4 172.19.4.4 100.100.4.4 fe80::1:2:3:4 fd12:3456::1 ::ffff:10.4.4.4
	assert_matches "${lines[*]}" '^169\.254\..* 192\.168\..* 172\.(1[6-9]|2.|3[01])\..* 100\..* fe80::.* fd.* ::ffff:10\.'
	hides 33.8 4.4 1:2:3:4 3456
}

@test "a GID keeps whether it has a floating LID" {
	fixture mlx5-ib
	local group
	for group in 0000 0b07; do
		put mlx5_0/ports/1/gids/1 "fec0:0000:$group:0001:0002:c903:00a1:b2c0"
		record
		redact
		succeeds rdmainfo predict -J --from redacted.json
		assert_json '.predictions[] | select(.library == "nccl").gid_index' $((0x$group != 0))
	done
}

@test "each spelling of an address becomes the same spelling of one replacement" {
	fixture mlx5-ib guid=0x0002c90300d7e9f1
	logs 0002:c903:00d7:e9f1 0x0002C90300D7E9F1 0x2c90300d7e9f1 00:02:c9:03:00:d7:e9:f1 \
		fe80:0000:0000:0000:0002:c903:00d7:e9f1 fe800000000000000002c90300d7e9f1 \
		00:00:10:49:fe:80:00:00:00:00:00:00:00:02:c9:03:00:d7:e9:f1 \
		'[fe80::2:c903:d7:e9f1%ib0]:4420,' 00:02:c9:d7:e9:f1 00-02-C9-D7-E9-F1 0002.c9d7.e9f1 \
		'gid=fe80::202:c9ff:fed7:e9f1.' 0002:c903:00d7:e9f1:0001
	assert_lines 0002:4803:005a:5a5a 0x00024803005a5a5a 0x00024803005a5a5a 00:02:48:03:00:5a:5a:5a \
		fe80:0000:0000:0000:0002:4803:005a:5a5a fe8000000000000000024803005a5a5a \
		00:00:10:49:fe:80:00:00:00:00:00:00:00:02:48:03:00:5a:5a:5a \
		'[fe80::2:4803:5a:5a5a%ib0]:4420,' 00:02:48:5a:5a:5a 00-02-48-5a-5a-5a 0002.485a.5a5a \
		'gid=fe80::202:48ff:fe5a:5a5a.' xxxx:xxxx:xxxx:xxxx:xxxx
	logs 'to 10.7.3.9:4420.' ::ffff:10.7.3.9 0000:0000:0000:0000:0000:ffff:0a07:0309 10.7.0.0/16 10.7.3/24
	assert_lines 'to 10.217.77.101:4420.' ::ffff:10.217.77.101 \
		0000:0000:0000:0000:0000:ffff:0ad9:4d65 10.217.0.0/16 xx.x.x/24
	logs 10.7.3.9 ip-10-7-3-9:29500 EC2-10-7-3-9-b ip-10-7-3 ip-10-7-3-999 rack-10-7-3-9
	assert_lines 10.217.77.101 ip-10-217-77-101:29500 EC2-10-217-77-101-b ip-10-7-3 ip-10-7-3-999 rack-10-7-3-9
}

@test "a replacement does not depend on the value, so no guess can be tested against it" {
	local first
	fixture mlx5-roce guid=0xb8599f0300e41a76 subnet=83 host=19 'description=falcon HCA-1'
	record '.hostname = "falcon"'
	first=$(rdmainfo snapshot --redact --from "$SNAPSHOT" | jq -c 'del(.time, .uptime_seconds)')
	rm -r "$ROOT"
	fixture mlx5-roce guid=0x98039b030012ab34 subnet=7 host=200 'description=osprey HCA-2'
	record '.hostname = "osprey"'
	assert_equal "$(rdmainfo snapshot --redact --from "$SNAPSHOT" | jq -c 'del(.time, .uptime_seconds)')" "$first"
}

@test "names are replaced in text, in any case, and so are other hosts and serial numbers" {
	fixture mlx5-ib
	logs 'GPU17: Bob, bob_2 and bobbin' 'gpu170 from nas3.hpc.contoso.io and www.example.com.' \
		'board serial number: MT1935X01234, S/N 7Q44'
	assert_lines 'host-b: user-a, user-a_2 and bobbin' 'gpu170 from host-g and host-h.' \
		'board serial number: serial-a, S/N serial-b'
}

@test "a name is also found without its domain, with an underscore, and before an interface's" {
	fixture mlx5-ib 'description=rack_falcon HCA-1'
	logs 'nas3.contoso.io, /opt/contoso/lib' 'gpu17ib0' 'rack_falcon'
	assert_matches "${lines[*]}" '^host-., /opt/host-./lib host-bib0 host-.$'
	record '.users = [{device: "mlx5_0", pid: 7, user: "CORP\\mwangi", command: "mwangi.py"},
		{device: "mlx5_0", pid: 8, user: "okafor@corp.example", command: "okafor.py"}] |
		.ports[0].sm_description = "mlx5_0" | .ports[0].neighbor_description = "bnxt_re0"'
	redact
	assert_json '[.users[].command, .devices[0].name]' '["user-b.py", "user-d.py", "mlx5_0"]'
}

@test "an address near one of the node's is no version, and a mistyped subnet is hidden" {
	fixture mlx5-roce subnet=2
	record '.ports[0].addresses += ["131.215.44.9/24"] | .log_lines = [{device: "mlx5_0", message: (
		"peer_131.215.45.7 131.215.45.7-rdma", "131.215.44.*,131.215/16,131.215.044.009",
		"2a02:6b8:c14/48", "src.10.9.2.3 HOST.SO.10.9.2.4", "libcublas.so.10.2.3.254 cuda-10.2.89 takes 10.2 s")}]'
	redact
	hides 131.215 10.9.2
	assert_json '[.log_lines[1, 2, 4].message]' '["xxx.xxx.xx.*,xxx.xxx/16,xxx.xxx.xxx.xxx",
		"xxxx:xxx:xxx/48", "libcublas.so.10.2.3.254 cuda-10.2.89 takes 10.2 s"]'
}

@test "a path keeps the system's folders and the libraries, and loses other names" {
	fixture mlx5-ib
	logs /home/carol/ucx-1.17/lib/libucp.so.0 '/opt/carol/x: /opt/hpcx-v2.18/ucx/lib' \
		'in /lustre/orca/01234/site-packages/torch/lib:../orca/lib:~dave/lib' \
		'"/mnt/Erin Hale/topo.xml" is empty' /usr/workspace/frank/lib
	assert_lines /home/user-b/ucx-1.17/lib/libucp.so.0 '/opt/user-b/x: /opt/hpcx-v2.18/ucx/lib' \
		'in /lustre/file-a/file-b/site-packages/torch/lib:../file-a/lib:file-c/lib' \
		'"/mnt/file-d/topo.xml" is empty' /usr/workspace/file-e/lib
}

@test "versions, PCI addresses, times and symbols are not taken for addresses" {
	fixture mlx5-ib
	local kept=('firmware version: 227.0.134.9' /usr/lib/libmlx5.so.1.24.44.0 libcublas.so.10.2.3.254
		5.15.153.1-standard 'mlx5_core 0000:3b:00.0: 15b3:101b' pci/0000:3b:00.0/65535 'at 13:39:17.692'
		'std::bad_cast in oclgrind::Plugin' /usr/lib64::/opt/x 'syndrome (0x6c4d48), 28.39.1002'
		'mlx5_10:1:3:0,mlx5_0::2')
	logs "${kept[@]}"
	assert_lines "${kept[@]}"
}

@test "a name that is also a word of the kernel or of a stack changes no finding" {
	fixture mlx5-ib
	fixture mlx5-roce n=1 'state=1: DOWN'
	local name
	for name in rc mlx5 active InfiniBand environment verbs all; do
		UCX_TLS=rc_verbs,sm UCX_NET_DEVICES=all NCCL_IB_HCA=mlx5 record '.hostname = "'$name'" |
			.users = [{device: "mlx5_0", pid: 7, user: .hostname, uid: 5123, command: "train"}]'
		redact
		assert_json '[.hostname, .users[0].user] | all(test("^(host|user)-a$"))'
		assert_json .settings "$(jq -c .settings "$SNAPSHOT")"
	done
}

@test "a malformed value is not quoted, and does not pass for an address" {
	fixture mlx5-ib
	put mlx5_0/node_guid 'b859 9f03 00e4 1a76'
	put mlx5_0/ports/1/gids/0 'fe80_b8599f03_00e41a76'
	record '.ports[0].addresses = ["falcon/24"]'
	assert_contains "$(<"$SNAPSHOT")" 1a76
	redact
	hides 1a76 b859 falcon
	assert_json '.devices[0].unavailable.node_guid.code' '"invalid"'
}

@test "the caller's name and variables are replaced, also in a stored snapshot" {
	fixture mlx5-ib
	USER=mwangi NCCL_NET=mwangi-net NCCL_TOPO_FILE=/srv/nightjar/topo.xml \
		succeeds rdmainfo snapshot --redact --sysroot "$ROOT"
	hides mwangi nightjar
	assert_json '.settings | map(.value)' '["user-a-net", "/srv/file-a/topo.xml"]'
	NCCL_NET=mwangi-net record
	USER=mwangi succeeds rdmainfo snapshot --redact --from "$SNAPSHOT"
	assert_json '.settings | map(.value)' '["user-a-net"]'
	LD_LIBRARY_PATH=/home/okafor/lib succeeds rdmainfo snapshot --redact
	hides okafor "\"$HOSTNAME\"" "$(</proc/sys/kernel/random/boot_id)"
}

@test "two redacted snapshots of one node can be compared, and another boot is still refused" {
	fixture mlx5-ib
	put /proc/sys/kernel/random/boot_id 7d1c52e0-93aa-4b6f-8c21-5e0f6a7b19d3
	rdmainfo snapshot --redact --sysroot "$ROOT" before.json
	put mlx5_0/fw_ver 20.43.1014
	put mlx5_0/ports/1/counters/link_downed 9
	rdmainfo snapshot --redact --sysroot "$ROOT" after.json
	exits 1 rdmainfo diff before.json after.json
	assert_matches "$output" '^mlx5_0: firmware [0-9.]+ -> 20.43.1014$'
	ROOT='' finds 'critical link-errors mlx5_0:1' --from after.json --since before.json
	put /proc/sys/kernel/random/boot_id 0b9e44a1-27c3-4d58-b7f0-c3d2e1a09f68
	rdmainfo snapshot --redact --sysroot "$ROOT" after.json
	exits 3 rdmainfo check --from after.json --since before.json
	assert_contains "$stderr" 'another boot'
}
