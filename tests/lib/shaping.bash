# Slow and lossy links for the guest tests. Load it after pingpong.
# shellcheck shell=bash
#
# Only netem may drop packets here, because it does not tell the sender. When Soft-RoCE of Linux 6.1
# is told, it sends again at once, and can stay in that loop for ever. So every queue is long, too.

teardown() {
	local netdev
	stop_all
	for netdev in "${SHAPED[@]}"; do
		tc qdisc del dev "$netdev" root 2>/dev/null || true
	done
}

# shape NETDEV QDISC...: what leaves the interface, until the test ends.
shape() {
	SHAPED+=("$1")
	tc qdisc replace dev "$1" root "${@:2}"
}

# drop_packets NETDEV SELECTOR...: the IP packets that match it, as in tc-u32(8).
drop_packets() {
	SHAPED+=("$1")
	tc -batch - <<-END
		qdisc add dev $1 root handle 1: prio bands 2 priomap 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
		qdisc add dev $1 parent 1:2 netem loss 100%
		filter add dev $1 parent 1: protocol ip prio 2 u32 match ${*:2} flowid 1:2
	END
}

# spare_packets NETDEV SELECTOR...: an exception from drop_packets.
spare_packets() {
	tc filter add dev "$1" parent 1: protocol ip prio 1 u32 match "${@:2}" flowid 1:1
}

# drop_full_packets NETDEV: those of 1024 to 2047 bytes.
drop_full_packets() {
	drop_packets "$1" u16 0x0400 0x0400 at 2
}
