#!/usr/bin/env bats
# rdmainfo gids and pkeys, on trees.

load ../lib/listing

@test "a RoCE table has each address as v1 and v2, with its netdev and IP address" {
	fixture mlx5-roce
	json gids
	assert_json '.gids[] | [.device, .port, .index, .gid, .type, .netdev, .ip]' '
		["mlx5_0", 1, 0, "fe80::ba3f:d203:a1:0", "RoCE v1", "ens1np0", "fe80::ba3f:d203:a1:0"],
		["mlx5_0", 1, 1, "fe80::ba3f:d203:a1:0", "RoCE v2", "ens1np0", "fe80::ba3f:d203:a1:0"],
		["mlx5_0", 1, 2, "::ffff:10.0.0.11", "RoCE v1", "ens1np0", "10.0.0.11"],
		["mlx5_0", 1, 3, "::ffff:10.0.0.11", "RoCE v2", "ens1np0", "10.0.0.11"]'
}

@test "on InfiniBand, a slot that holds only the subnet prefix is not in use" {
	fixture mlx5-ib
	json gids
	assert_json '.gids[] | [.index, .gid, .type]' '[0, "fe80::b83f:d203:a1:0", "IB"]'
	assert_unavailable '.gids[0]' ip not_applicable
}

@test "holes are skipped, and the slots after them keep their indexes" {
	fixture mlx5-bond
	faulty '*/gid_attrs/*/[2-5]=EINVAL' json gids
	assert_json '.gids[] | [.index, .type, .netdev]' '[0, "RoCE v1", "bond0"],
		[1, "RoCE v2", "bond0"], [6, "RoCE v1", "bond0"], [7, "RoCE v2", "bond0"]'
}

@test "in a container, the first GID may be anywhere in the table" {
	fixture mlx5-roce gid_slots=256 first_gid=12 ipv4_gid=254
	json gids
	assert_json '[.gids[].index]' '[12, 13, 254, 255]'
}

@test "a slot that cannot be read hides no other" {
	fixture mlx5-roce
	faulty '*/gids/[01]=EINVAL' json gids
	assert_json '[.gids[] | select(.gid) | .index]' '[2, 3]'
}

@test "a second link-local address moves the IPv4 GIDs, which are found by type and address" {
	fixture mlx5-roce ipv4_gid=4
	plant 'cd mlx5_0/ports/1' \
		'use parts/roce-gids index=2 netdev=ens1np0 gid=fe80:0000:0000:0000:5a1c:77e0:0b2d:9f41'
	json gids
	assert_json '.gids[] | select(.type == "RoCE v2" and .ip == "10.0.0.11") | .index' 5
}

@test "a VLAN's GIDs name the VLAN, and the port still names its own netdev" {
	fixture mlx5-roce
	plant 'cd mlx5_0/ports/1' \
		'use parts/roce-gids index=4 netdev=ens1np0.100 gid=2001:0db8:0000:0000:0000:0000:0000:0001'
	json gids
	assert_json '.gids[-1] | [.netdev, .ip]' '["ens1np0.100", "2001:db8::1"]'
	json ports
	assert_json '.ports[0].netdev' '"ens1np0"'
}

@test "a kernel without gid_attrs still has InfiniBand GIDs" {
	fixture mthca
	json gids
	assert_json '.gids[] | [.port, .gid, .type]' \
		'[1, "fe80::2:c902:21:5a31", "IB"], [2, "fe80::2:c902:21:5a32", "IB"]'
}

@test "a port with no GID table hides no other" {
	fixture mlx5-ib
	fixture mlx5-ib n=1
	plant 'rm mlx5_0/ports/1/{gids,gid_attrs}'
	json gids
	assert_json '.gids[].device' '"mlx5_1"'
	json ports
	assert_json '.ports[].state' '"ACTIVE", "ACTIVE"'
}

@test "where no GID is visible, the namespace is named as a cause" {
	fixture mlx5-roce
	plant 'cd mlx5_0/ports/1' 'gids/{0..3} = 0000:0000:0000:0000:0000:0000:0000:0000' \
		'gid_attrs/{types,ndevs}/{0..3} = \c'
	json gids
	assert_json .gids '[]'
	assert_contains "$stderr" namespace
}

@test "P_Keys in use are listed by index, with their membership" {
	fixture mlx5-ib
	plant 'cd mlx5_0/ports/1/pkeys' '0 = 0x7fff' '2 = 0x8000' '3 = 0x8012' '10 = 0x0005'
	json pkeys
	assert_json '.pkeys[] | [.device, .port, .index, .pkey, .membership]' '
		["mlx5_0", 1, 0, 32767, "limited"], ["mlx5_0", 1, 3, 32786, "full"],
		["mlx5_0", 1, 10, 5, "limited"]'
	table pkeys
	assert_contains "$output" 0x7fff 0x8012 0x0005
}

@test "a port with no P_Key table hides no other" {
	fixture mthca
	plant 'rm mthca0/ports/1/pkeys'
	json pkeys
	assert_json '.pkeys[] | [.port, .pkey]' '[2, 65535]'
}

@test "an iWARP GID is a MAC address, and is not called RoCE" {
	fixture irdma
	plant 'irdma0/node_type = 4: RNIC' 'irdma0/ports/1/gid_attrs/types/0 = IB/RoCE v1' \
		'irdma0/ports/1/gids/0 = 6805:ca01:0203:0000:0000:0000:0000:0000'
	json gids
	assert_json '.gids[0] | [.gid, .type, .ip]' '["6805:ca01:203::", null, null]'
}
