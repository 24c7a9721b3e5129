#!/usr/bin/env bats
# predict against the GID index that a real UCX picks.

load ../lib/common
load ../lib/guest
load ../lib/judge

# Debian 12's is too old, so UCC's own comes first.
UCX_INFO=${UCC_PREFIX:+$UCC_PREFIX/bin/}ucx_info

setup_file() {
	add_rxe ipv4 d0 10.0.0.1/24
	add_rxe none d1
	add_rxe ipv6 d2 2001:db8::1/64
	add_rxe both d3 2001:db8:3::1/64
	ip address add 10.0.3.1/24 dev d3
	wait_until has_gid both 2
	add_rxe several d4 10.0.4.1/24 10.1.4.1/24 10.2.4.1/24
	add_rxe hole d5 10.0.5.1/24 10.1.5.1/24
	ip address del 10.0.5.1/24 dev d5
	wait_until eval '! has_gid hole 1'
}

teardown_file() {
	reset_network
}

# agrees 'DEVICE=INDEX ...': what both UCX and predict choose.
agrees() {
	[[ $(UCX_MODULES=ib "$UCX_INFO" -c) == *_ROCE_SUBNETS=* ]] ||
		skip "$UCX_INFO is from before UCX chose GIDs by today's rules"
	UCX_LOG_LEVEL=debug UCX_MODULES=ib capture "$UCX_INFO" -d -t ud_verbs
	[[ $output == *' DEBUG '* ]] || skip "$UCX_INFO was built without its debug log"
	assert_equal "$(sed -nE 's/.* ([a-z0-9]+):1 using gid_index=([0-9]+).*/\1=\2/p' <<<"$output" |
		sort -u | xargs)" "$1"
	succeeds rdmainfo predict -rn -o library,selected,device,gid_index
	assert_equal "$(sed -n 's/^ucx 1 \(.*\) /\1=/p' <<<"$output" | xargs)" "$1"
}

@test "IPv4, no address, IPv6, both, several addresses, and a hole in the table" {
	agrees 'both=2 hole=2 ipv4=1 ipv6=1 none=0 several=1'
}

@test "a subnet filter from the environment, and one from ucx.conf" {
	UCX_IB_ROCE_SUBNETS=10.2.0.0/16,2001:db8:3::/48 agrees 'both=1 several=3'
	mkdir -p "$HOME"
	printf '; rails\r\nUCX_IB_ROCE_SUBNETS = 10.1.0.0/16\r\n' >"$HOME/ucx.conf"
	agrees 'hole=2 several=2'
}

@test "the advised UCX_NET_DEVICES is one that UCX takes" {
	eval "$(rdmainfo predict --export ipv4 none several)"
	assert_equal "$UCX_NET_DEVICES" ipv4:1,several:1
	UCX_MODULES=ib UCX_TLS=ud_verbs succeeds "$UCX_INFO" -p -u t
	assert_equal "$(sed -nE 's|.*ud_verbs/([a-z0-9]+:1).*|\1|p' <<<"$output" | sort | xargs)" 'ipv4:1 several:1'
}

@test "the distribution's UCX reads a list of devices as predict says for its release" {
	local list taken
	for list in ipv4:1 ipv4 ^several:1 ^several:1,ipv4:1 'ipv[4-6]:1'; do
		UCX_NET_DEVICES=$list UCX_MODULES=ib capture /usr/bin/ucx_info -p -u t
		taken=0
		[[ $output != *ud_verbs/ipv4:1* ]] || taken=1
		UCX_NET_DEVICES=$list succeeds rdmainfo predict -rn -o library,selected ipv4
		assert_equal "$list ${lines[1]}" "$list ucx $taken"
	done
}

@test "without rc, ud and dc UCX has no verbs transport for data" {
	UCX_MODULES=ib UCX_TLS=^rc,ud,dc succeeds "$UCX_INFO" -p -u t
	assert_contains "$output" tcp/
	# Newer releases keep ud_verbs, flagged "a-", only to set up connections.
	refute_contains "$output" '-- rc_' '-- ud_'
}

@test "what predict says UCX refuses, UCX refuses, and the advice makes it work" {
	local setting
	export UCX_MODULES=ib UCX_NET_DEVICES=ipv4:1
	for setting in 'UCX_TLS="ud"' UCX_TLS=dc 'UCX_IB_GID_INDEX="1"' UCX_IB_GID_INDEX=9 UCX_IB_PKEY=5 \
		UCX_IB_GPU_DIRECT_RDMA=false; do
		(
			export "${setting?}"
			capture "$UCX_INFO" -p -w -u t
			[[ $output != *_verbs/ipv4:1*"UCP worker '"* ]] || fail "UCX accepts $setting"
			succeeds rdmainfo predict -rn -o library,selected ipv4
			assert_equal "${lines[1]}" 'ucx 0'
			eval "$(rdmainfo predict --export ipv4)"
			succeeds "$UCX_INFO" -p -w -u t
			assert_contains "$output" _verbs/ipv4:1 "UCP worker '"
		)
	done
}

@test "NCCL_SOCKET_IFNAME needs an interface with an address" {
	ip link add bare type dummy
	ip link set bare addrgenmode none
	ip link set bare up
	NCCL_SOCKET_IFNAME=bare exits 2 rdmainfo check --only nccl-start
	NCCL_SOCKET_IFNAME=d0 succeeds rdmainfo check --only nccl-start
	ip link del bare
}

@test "NCCL's file is in the home that the user database names" {
	echo NCCL_IB_HCA=ipv6 >~root/.nccl.conf
	succeeds rdmainfo predict -rn -o library,selected ipv4
	assert_equal "${lines[0]}" 'nccl 0'
	echo NCCL_NET_PLUGIN=typo >~root/.nccl.conf
	succeeds rdmainfo components --family nccl -rn -o name
	assert_contains "$output" typo
	rm ~root/.nccl.conf
}

@test "Soft-RoCE refuses dma-buf memory" {
	succeeds rdmainfo devices -rn -o dmabuf ipv4
	assert_equal "$output" 0
}
