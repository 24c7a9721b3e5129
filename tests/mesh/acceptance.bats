#!/usr/bin/env bats
# `rdmainfo mesh` in the guest: ten healthy runs, each fault alone, and the real launchers.
# `./dev release-check mesh` runs it, and unpacks Slurm into $SLURM_FILES.

load ../lib/common
load ../lib/guest
load ../lib/cluster

setup_file() {
	add_cluster
}

teardown() {
	local netdev
	for netdev in s5r0 n3r1 s2r1 up10; do
		repair "$netdev" 2>/dev/null || true
	done
	ip link set s6r0 up
}

start_slurm() {
	local n
	cp -rsn "$SLURM_FILES"/*/usr/. /usr/ 2>/dev/null || true
	ln -sf slurmstepd-wlm /usr/sbin/slurmstepd
	mkdir -p /{etc,run}/{slurm,munge} /var/{log,lib}/munge
	echo '127.0.0.1 guest' >>/etc/hosts
	printf '%s\n' ClusterName=test 'SlurmctldHost=guest(127.0.0.1)' StateSaveLocation=/run/slurm \
		SlurmdSpoolDir=/run/slurm/%n SlurmdPidFile=/run/slurm/%n.pid MessageTimeout=100 \
		ProctrackType=proctrack/pgid 'NodeName=n[1-8] Port=[7001-7008]' \
		'PartitionName=all Nodes=ALL Default=YES' >/etc/slurm/slurm.conf
	echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
	cp "$TOPOLOGY" /etc/slurm/
	mungekey --create
	munged --force
	slurmctld-wlm -c
	for n in n{1..8}; do
		"$ON_NODE" "$n" slurmd-wlm -N "$n"
	done
	WAIT_SECONDS=120 wait_until nodes_are_idle
} 3>&-

# Only --events, since copies that poll would starve each other on one processor.
mesh_with_defaults() {
	local MESH_OPTIONS=(--events)
	mesh_on "$ALL_NODES"
}

nodes_are_idle() {
	[[ $(sinfo --noheader --format '%D %T') == '8 idle' ]]
}

@test "a healthy cluster passes ten runs of ten" {
	local run
	for run in {1..10}; do
		succeeds mesh_with_defaults
		assert_contains "${lines[0]}" 'OK: 16 of 16 ports pass'
		echo "# run $run: ${lines[0]}" >&3
	done
}

@test "a port that receives slowly" {
	shape s5r0
	exits 1 mesh_on "$ALL_NODES" -J
	assert_named 'slow port n5 rxe5_0 receive'
}

@test "a port that sends slowly" {
	shape n3r1
	exits 1 mesh_on "$ALL_NODES" -J
	assert_named 'slow port n3 rxe3_1 send'
}

@test "a port that loses every packet" {
	cut_cable s2r1
	exits 2 mesh_on "$ALL_NODES" -J --timeout 8
	assert_named 'dead port n2 rxe2_1 both'
}

@test "a port whose link is down" {
	ip link set s6r0 down
	wait_until port_is rxe6_0 DOWN
	exits 2 mesh_on "$ALL_NODES" -J
	assert_named 'dead port n6 rxe6_0 both'
	assert_contains "$output" 'its state is DOWN'
}

@test "a shaped uplink, with and without the leaves" {
	shape up10
	exits 1 mesh_on "$ALL_NODES" -J --topology "$TOPOLOGY"
	assert_named 'slow uplink leaf0 send'
	exits 1 mesh_on "$ALL_NODES" -J
	assert_named 'slow uplink n[1-4] send'
}

@test "a missing node" {
	exits 2 mesh_on '1 2 3 5 6 7 8' -J --timeout 8
	assert_named 'missing node n4 both'
}

@test "a port that carries a job's traffic is skipped" {
	ibv_rc_pingpong -d rxe7_0 -g 1 -e -s 64 -n 1000000000 >/dev/null 3>&- &
	local server=$! client
	wait_until is_listening 18515
	# The delay leaves the processor to the test.
	tc qdisc add dev s7r0 root netem delay 10ms
	ibv_rc_pingpong -d rxe8_0 -g 1 -e -s 64 -n 1000000000 127.0.0.1 >/dev/null 3>&- &
	client=$!
	capture mesh_on "$ALL_NODES" -J
	kill "$server" "$client"
	repair s7r0
	assert_json '[.tested_ports[] | select(.verdict != "passed") | [.device, .reason]]' \
		"[\"rxe7_0\", \"rxe8_0\"] | map([., \"carries a job's traffic\"])"
}

@test "under clush" {
	shape s5r0
	exits 1 clush -S -R exec -w 'n[1-8]' "$ON_NODE %h rdmainfo mesh --nodes n[1-8] ${MESH_OPTIONS[*]}"
	assert_contains "$output" 'n1: WARNING: 15 of 16' 'n1: slow [port] n5 rxe5_0:1 receives'
}

@test "under pdsh" {
	succeeds pdsh -S -R exec -w 'n[1-8]' "$ON_NODE" %h rdmainfo mesh --nodes 'n[1-8]' "${MESH_OPTIONS[@]}"
	assert_contains "$output" 'n1: OK: 16 of 16'
}

@test "under mpirun, with two tasks on each node and a host file" {
	printf 'n%d slots=2\n' {1..8} >"$BATS_TEST_TMPDIR/hosts"
	succeeds mpirun --allow-run-as-root --mca plm_rsh_agent "$ON_NODE" --mca plm_rsh_no_tree_spawn 1 \
		--mca routed direct --hostfile "$BATS_TEST_TMPDIR/hosts" -n 16 \
		rdmainfo mesh --color=never --nodes "$BATS_TEST_TMPDIR/hosts" "${MESH_OPTIONS[@]}"
	assert_contains "${lines[0]}" 'OK: 16 of 16'
	assert_equal "${lines[*]:1}" 'good nodes: n[1-8]'
}

@test "under srun, with two tasks on each node, Slurm's topology.conf, and scontrol" {
	start_slurm
	succeeds srun -N 8 -n 16 --overcommit rdmainfo mesh "${MESH_OPTIONS[@]}"
	assert_contains "${lines[0]}" 'OK: 16 of 16'
	assert_equal "${lines[*]:1}" 'good nodes: n[1-8]'
	shape up10
	exits 1 srun -N 8 rdmainfo mesh "${MESH_OPTIONS[@]}" -J
	assert_named 'slow uplink leaf0 send'
	repair up10
	shape s5r0
	shape n3r1
	exits 1 srun -N 8 rdmainfo mesh "${MESH_OPTIONS[@]}" --nodeset bad
	scontrol update NodeName="$output" State=DRAIN Reason=mesh
	assert_equal "$(sinfo --noheader --states drain --format %N)" 'n[3,5]'
	scontrol update NodeName='n[3,5]' State=RESUME
}

@test "the snapshots that srun gathers are read whole" {
	[[ -f /etc/slurm/slurm.conf ]] || start_slurm
	srun -N 8 --label rdmainfo snapshot >"$BATS_TEST_TMPDIR/gathered"
	succeeds rdmainfo devices --from "$BATS_TEST_TMPDIR/gathered" --noheadings -o name
	assert_contains "$output" rxe{1..8}_{0,1}
}
