#!/usr/bin/env bats

load ../lib/common
load ../lib/judge

@test "the tree has each link against its maximum" {
	fixture parts/rail n=0 node=1
	put mlx5_0/device/current_link_width 8
	succeeds rdmainfo topology --sysroot "$ROOT"
	assert_equal "$output" "NAME             TYPE        PCI          LINK        MAX_LINK    BELOW_MAX
numa0            numa        -            -           -           -
└─pci0000:40     host_bridge -            -           -           -
  └─0000:41:00.0 switch      0000:41:00.0 32 GT/s x16 32 GT/s x16 no
    ├─mlx5_0     adapter     0000:43:00.0 32 GT/s x8  32 GT/s x16 yes
    └─gpu0       gpu         0000:44:00.0 32 GT/s x16 32 GT/s x16 no"
	succeeds rdmainfo topology --sysroot "$ROOT" -J
	assert_json '.topology[3] | [.parent, .pcie_width, .pcie_max_width]' '["0000:41:00.0", 8, 16]'
	"$TOP/tests/lib/validate-json" <(echo "$output")
}

@test "a device on no bus, and an adapter with no device, are shown too" {
	fixture mlx5-ib
	rm "$ROOT/sys/class/infiniband/mlx5_0"
	mkdir "$ROOT/sys/class/infiniband/rxe0"
	succeeds rdmainfo topology --sysroot "$ROOT" -rn -o name,parent
	assert_equal "$output" $'numa0 -\npci0000:10 numa0\n0000:11:00.0 pci0000:10\nrxe0 -'
}

@test "the matrix" {
	gpu_node
	succeeds rdmainfo topology --sysroot "$ROOT" --matrix mlx5_1 mlx5_bond_0
	assert_equal "$output" "DEVICE      gpu0 gpu1 gpu2 gpu3 gpu4 gpu5 gpu6 gpu7
mlx5_1      NODE PIX  NODE NODE SYS  SYS  SYS  SYS
mlx5_bond_0 NODE NODE NODE NODE SYS  SYS  SYS  SYS"
}

@test "two levels of switches, which NCCL counts as one if they are Broadcom's" {
	fixture parts/rail n=0 node=1
	fixture - <<-'END'
		set vendor = 0x1000
		set device = 0xc030
		set path = /sys/devices/pci0000:40/0000:40:01.0/0000:41:00.0
		use parts/pci-bridge upstream=${path} address=0000:42:02.0
		use parts/pci-bridge upstream=${path}/0000:42:02.0 address=0000:45:00.0
		use parts/pci-bridge upstream=${path}/0000:42:02.0/0000:45:00.0 address=0000:46:00.0
		use mlx5-ib n=1 slot=given upstream=${path}/0000:42:02.0/0000:45:00.0/0000:46:00.0 address=0000:47:00.0
		use mlx5-ib n=2 slot=given upstream=/sys/devices/pci0000:40 address=0000:40:05.0
	END
	succeeds rdmainfo topology --sysroot "$ROOT" -mJ
	assert_json '[.distances[] | .distance, .nccl_distance]' '["PIX", "PIX", "PXB", "PIX", "PHB", "PHB"]'
	"$TOP/tests/lib/validate-json" <(echo "$output")
	put /sys/bus/pci/devices/0000:45:00.0/vendor 0x10b5
	succeeds rdmainfo topology --sysroot "$ROOT" -mJ
	assert_json '.distances[1].nccl_distance' '"PXB"'
}

@test "with no GPU there are no distances, and it says so" {
	fixture mlx5-ib
	succeeds rdmainfo topology --sysroot "$ROOT" --matrix
	assert_equal "$output" ""
	assert_contains "$stderr" 'no GPU'
}

@test "a snapshot whose bridges form a loop still ends" {
	fixture parts/rail n=0 node=1
	record '.pci_devices[0] |= put("parent"; "0000:43:00.0")'
	succeeds timeout 60 rdmainfo topology --from "$SNAPSHOT"
	assert_contains "$output" mlx5_0 gpu0
}

@test "a GPU is told from a console by its class and its vendor" {
	fixture mlx5-ib
	fixture - <<-'END'
		set upstream = /sys/devices/pci0000:80
		set device = 0x1234
		set driver = display
		use parts/pci-function address=0000:80:01.0 vendor=0x10de class_code=0x030000
		use parts/pci-function address=0000:80:02.0 vendor=0x1a03 class_code=0x030000
		use parts/pci-function address=0000:80:03.0 vendor=0x1002 class_code=0x120000
		use parts/pci-function address=0000:80:04.0 vendor=0x8086 class_code=0x038000
	END
	succeeds rdmainfo topology --sysroot "$ROOT" -J
	assert_json '[.topology[] | select(.type == "gpu") | .pci_address]' '["0000:80:01.0", "0000:80:03.0"]'
}
