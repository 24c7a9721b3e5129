#!/usr/bin/env bats
# How the copies of `rdmainfo mesh` find each other, and what happens when one is missing, dies or
# is a stranger. A stand-in takes the place of the adapters.
# shellcheck disable=SC2030,SC2031 # each test sets its own variables

load ../lib/common
load ../lib/mesh

teardown() {
	kill_copies
}

# hello [JSON]: of n3 among n1 to n3, as docs/mesh-protocol.md has it, with these members changed.
hello() {
	jq -cn '{type: "rdmainfo-mesh", protocol: 1, oldest_protocol: 1, release: "9.0.0", token: "",
		nodes: "3708d57ada004f95", node: "n3", copy: "test",
		traffic: "4 queue pairs, depth 256, size 1048576"} + '"${1:-"{}"}"
}

# call: connects descriptor $peer to the coordinator.
call() {
	{ exec {peer}<>"/dev/tcp/$ADDRESS/$FIRST_PORT"; } 2>/dev/null
}

# exchange LINE: sets $output to the reply.
exchange() {
	echo "$1" >&"$peer"
	read -rt 30 -u "$peer" output
}

@test "under Slurm the copies need no option, and further tasks of a node end quietly" {
	local n task
	export SLURM_STEP_NODELIST='n[08-11]' SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_CONF=$LOGS/slurm.conf
	for n in 08 09 10 11; do
		for task in 0 1 2; do
			SLURMD_NODENAME=n$n SLURM_LOCALID=$task start_copy "n$n.$task"
		done
	done
	ends_with 0 n08.0
	assert_contains "$output" 'OK: 8 of 8 ports' 'good nodes: n[08-11]'
	end_quietly
}

@test "Slurm's variables are not used under mpirun, or in the shell of salloc" {
	export SLURM_STEP_NODELIST='n[2-3]' SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURMD_NODENAME=n2
	OMPI_COMM_WORLD_LOCAL_RANK=0 exits 3 rdmainfo mesh
	assert_contains "$stderr" 'no list of nodes'
	SLURM_STEP_ID=4294967290 exits 3 rdmainfo mesh
	assert_contains "$stderr" 'no list of nodes'
	OMPI_COMM_WORLD_LOCAL_RANK=1 succeeds rdmainfo mesh --nodes n1,n2
	MPI_LOCALRANKID=1 succeeds rdmainfo mesh --nodes n1,n2
}

@test "a copy finds itself by its host name, or by an address" {
	start_copy first -w "$HOSTNAME.example.org,other"
	start_copy other -w "${HOSTNAME^^},other" --name other
	ends_with 0 first
	start_copy first -w 127.0.0.1,other
	start_copy other -w 127.0.0.1,other --name other
	ends_with 0 first
	assert_contains "$output" 'good nodes: 127.0.0.1,other'
}

@test "lists that are written differently give one run" {
	printf '# rack 1\r\nn1.example.org slots=8\r\n\r\nN3 slots = 8 # new\r\nn2:8\r\nn2:8\r\nn4' >"$LOGS/hosts"
	start_copy n1 --name n1.example.org -w 'n[1-4]'
	start_copy n2 --name n2 -w "$LOGS/hosts"
	start_copy n3 --name n3 -w 'n1, n4 n[2, 3],'
	start_copy n4 --name n4.example.org -w "$(<"$LOGS/hosts")"
	ends_with 0 n1
	assert_contains "$output" 'OK: 8 of 8 ports'
	end_quietly
}

@test "a second copy on a node is no error, also on the first node" {
	start_nodes 1 2 -w 'n[1-3]' --progress
	wait_until has_said n1 '2 of 3 nodes have joined'
	start_copy again1 --name n1 -w 'n[1-3]'
	start_copy again2 --name n2 -w 'n[1-3]'
	ends_with 0 again1
	assert_contains "$stderr" 'another copy on this node takes part'
	ends_with 0 again2
	assert_contains "$stderr" 'another copy on this node takes part'
	start_nodes 3 3 -w 'n[1-3]'
	ends_with 0 n1
	assert_contains "$output" 'OK: 6 of 6 ports'
}

@test "two runs on the same nodes do not mix" {
	local n
	for n in 1 2 3 4; do
		STAND_IN_RAILS=1 start_copy a$n --name n$n -w 'n[1-5]' --token a -J
		STAND_IN_RAILS=3 start_copy b$n --name n$n -w 'n[1-5]' --token b -J --progress
	done
	wait_until has_said b1 '4 of 5 nodes have joined'
	STAND_IN_RAILS=1 start_copy a5 --name n5 -w 'n[1-5]' --token a
	ends_with 0 a1
	assert_json '.summary | [.port_count, .rail_count]' '[5, 1]'
	STAND_IN_RAILS=3 start_copy b5 --name n5 -w 'n[1-5]' --token b
	ends_with 0 b1
	assert_json '.summary | [.port_count, .rail_count]' '[15, 3]'
	end_quietly
}

@test "a copy with another token or list says so" {
	start_nodes 1 1 -w 'n[1-2]' --token a
	wait_until call
	start_copy token --name n2 -w 'n[1-2]' --token b --timeout 1
	start_copy list --name n2 -w 'n[1-3]' --token a --timeout 1
	ends_with 3 token
	assert_contains "$stderr" 'coordinates a run with another token'
	ends_with 3 list
	assert_contains "$stderr" 'coordinates a run with another list of nodes'
}

@test "strangers, junk and silent connections disturb nothing" {
	local junk i
	ulimit -n 128
	start_nodes 1 2 -w 'n[1-3]'
	wait_until call
	for junk in 'GET / HTTP/1.0' '{' '{"type":7}' '{"a":[[[[[[[[[[[[[[[[' "{$(printf %09000d 0)" \
		"$(hello '{node: "n9"}')" "$(hello '{token: "x"}')" "$(hello)"; do
		call
		(echo "$junk" >&"$peer") 2>/dev/null || true
	done
	call
	head -c 100000 /dev/urandom 1>&"$peer" 2>/dev/null || true
	for ((i = 0; i < 80; i++)); do
		call
		((i % 4 == 0)) || printf '{' >&"$peer"
	done
	start_nodes 3 3 -w 'n[1-3]'
	ends_with 0 n1
	assert_contains "$output" 'OK: 6 of 6 ports'
	assert_equal "$stderr" ''
	end_quietly
}

@test "a later release works if it still speaks this protocol" {
	start_nodes 1 2 -w 'n[1-3]' -J
	wait_until call
	exchange "$(hello '{protocol: 3, future: [1]}')"
	assert_json .type '"welcome"'
	exchange '{"type":"status","step":0,"future":true}'
	[[ $output == *describe* ]] || read -rt 30 -u "$peer" output
	assert_json '[.type, .step]' '["describe", 1]'
	exchange '{"type":"status","step":1,"answer":{"ports":[],"no_ports":"is a test"}}'
	ends_with 2 n1
	assert_json '.suspects | map(.message)' '["n3 is a test"]'
}

@test "a release that does not speak this protocol is named, on both sides" {
	start_nodes 1 2 -w 'n[1-3]'
	wait_until call
	exchange "$(hello '{protocol: 3, oldest_protocol: 2}')"
	assert_json '[.type, .code]' '["refusal", "incompatible"]'
	ends_with 2 n1
	assert_contains "$output" '4 of 4 ports pass' 'n3 runs rdmainfo 9.0.0, which cannot work with'
}

@test "a copy with other options for the traffic is left out, and says why" {
	start_nodes 1 2 -w 'n[1-3]'
	start_nodes 3 3 -w 'n[1-3]' --num-qp 2
	ends_with 2 n1
	assert_contains "$output" 'n3 has other options for the traffic (2 queue pairs'
	ends_with 0 n3
	assert_contains "$stderr" 'than the coordinator (4 queue pairs'
}

@test "nodes that never start or have no device are named, and the rest are tested" {
	STAND_IN_FAULTS=n4=no-device start_nodes 1 5 -w 'n[1-8]' --timeout 3
	ends_with 2 n1
	assert_contains "$output" 'CRITICAL: 8 of 8 ports pass; 4 nodes are missing' \
		'missing [node] n4 has no RDMA device' 'missing [node] n[6-8] did not start' 'bad nodes: n[4,6-8]'
	refute_contains "$output" fan-out
	end_quietly
}

@test "nodes that die, stop or hang in a round are named, and their partners are not" {
	STAND_IN_FAULTS='n2=dies n5=stops n7=hangs' start_nodes 1 8 -w 'n[1-8]' --timeout 3 -J
	ends_with 2 n1
	assert_suspects '["node missing n2", "node missing n5", "node missing n7"]'
	assert_json '.suspects | map(.message | capture("(?<how>died|silent|did not finish)").how)' \
		'["died", "silent", "did not finish"]'
	assert_json .summary.good_nodes '"n[1,3-4,6,8]"'
	ends_with 0 n7
	assert_contains "$stderr" 'leaves this node out'
}

@test "the coordinator reports also if its own adapter hangs" {
	STAND_IN_FAULTS=n1=hangs mesh_exits 2 4 --timeout 2 -J
	assert_suspects '["node missing n1"]'
	assert_json .summary.good_nodes '"n[2-4]"'
}

@test "if the coordinator dies or stops during the traffic, every copy exits" {
	local signal n
	for signal in KILL STOP; do
		start_nodes 1 3 -w 'n[1-3]' --duration 1h --timeout 3 --progress
		wait_until has_said n1 'round 1:'
		kill -$signal "${COPIES[n1]}"
		for n in 2 3; do
			ends_with 3 n$n
			assert_matches "$stderr" 'the coordinator n1 (is gone|has not answered)'
		done
	done
}

@test "a coordinator that cannot begin says why, and the other copies end with it" {
	mesh_exits 3 4 --topology "$LOGS/none"
	assert_equal "$output" ''
	assert_contains "$stderr" "cannot use $LOGS/none"
}

@test "without a coordinator a copy gives up, and names the likely causes" {
	start_nodes 2 2 -w 'n[1-3]' --timeout 0.5
	ends_with 3 n2
	assert_contains "$stderr" "cannot reach the coordinator $ADDRESS on TCP ports 18530 to 18537" \
		'Connection refused' fan-out
}

@test "Ctrl-C on all copies prints what is known, and blames no node" {
	STAND_IN_FAULTS=n3/0=slow-send start_nodes 1 6 -w 'n[1-6]' --soak 1h --progress -J
	wait_until has_said n1 'round 12:'
	kill -INT "${COPIES[n6]}" "${COPIES[n5]}" "${COPIES[n1]}"
	ends_with 130 n1
	assert_json .summary.interrupted
	assert_suspects '["port slow n3 sim0"]'
}

@test "Ctrl-C while nodes are awaited says which, and blames no node" {
	start_nodes 1 2 -w 'n[1-4]' --progress
	wait_until has_said n1 '2 of 4 nodes have joined'
	kill -INT "${COPIES[n1]}"
	ends_with 130 n1
	assert_contains "${lines[0]}" 'UNKNOWN: interrupted'
	assert_equal "${lines[*]:1}" 'note: n[3-4] had not joined yet undecided nodes: n[1-4]'
	end_quietly
}

@test "a fan-out that is too small is named as the cause, and the nodes are not called bad" {
	exits 2 pdsh -S -R exec -f 4 -w 'n[1-9]' ${TEST_WRAPPER:+$TEST_WRAPPER} "$STAND_IN" --name %h \
		-w 'n[1-9]' --bind "$ADDRESS" --coordinator "$ADDRESS" --duration 2ms --timeout 4 </dev/null
	assert_contains "$output" 'fan-out is too small: only 4 of the 9 copies ran at once' '-f 9' \
		'good nodes: n[1-4]' 'undecided nodes: n[5-9]'
}

@test "a coordinator with fewer descriptors than nodes tests all, and sees one die" {
	ulimit -n 64
	STAND_IN_FAULTS='n30/1=slow-send n40=dies' start_nodes 1 80 -w 'n[1-80]' --timeout 5 -J
	ends_with 2 n1
	assert_suspects '["node missing n40", "port slow n30 sim1"]'
	assert_json .summary.ports_passed 157
	ends_with 137 n40
	end_quietly
}
