#!/usr/bin/env bats
# What only the real front does; under TEST_WRAPPER a script stands in for it.

load ../lib/common

@test "shared options may come before the command" {
	fixture mlx5-ib
	succeeds rdmainfo --sysroot "$ROOT" -Jo state ports
	assert_json '.ports[0] | keys' '["state", "unavailable"]'
}
