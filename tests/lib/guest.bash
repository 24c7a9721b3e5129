# Helpers for what runs inside the guest: `load ../lib/common` and then `load ../lib/guest`.
# Plain scripts may source this file alone.
# shellcheck shell=bash

# These helpers remove every network interface, so they must never run on a real machine.
if [[ ${RDMAINFO_GUEST:-} != 1 ]]; then
	echo "this runs in the guest only: start it with tests/guest/boot" >&2
	exit 1
fi

# shellcheck source=tests/lib/wait.bash
source "${BASH_SOURCE[0]%/*}/wait.bash"

load_rdma_modules() {
	[[ ! -d /sys/module/rdma_rxe ]] || return 0
	modprobe dummy numdummies=0
	# rxe asks for crc32 only when a device is added; newer kernels have it built in.
	modprobe -q crc32_generic || true
	modprobe -a ib_uverbs rdma_ucm veth rdma_rxe
}

# add_rxe DEVICE NETDEV [ADDRESS/PREFIX]...: a Soft-RoCE device, on a new dummy interface unless
# NETDEV exists. Returns when the port is active and each address has its GID.
add_rxe() {
	local device=$1 netdev=$2 address commands=''
	load_rdma_modules
	[[ -d /sys/class/net/$netdev ]] || commands+="link add $netdev type dummy"$'\n'
	for address in "${@:3}"; do
		[[ $address != *:* ]] || address+=' nodad'
		commands+="address add $address dev $netdev"$'\n'
	done
	ip -batch - <<<"${commands}link set $netdev up"
	rdma link add "$device" type rxe netdev "$netdev"
	wait_until port_is "$device" ACTIVE
	wait_until has_gid "$device" $(($# - 2))
}

# add_rxe_devices FIRST LAST: rxeN on the dummy interface dN with 10.0.N.1/24, for each N.
add_rxe_devices() {
	local n links='' devices=''
	load_rdma_modules
	for ((n = $1; n <= $2; n++)); do
		links+="link add d$n up type dummy"$'\n'"address add 10.0.$n.1/24 dev d$n"$'\n'
		devices+="link add rxe$n type rxe netdev d$n"$'\n'
	done
	ip -batch - <<<"${links%$'\n'}"
	rdma -b - <<<"${devices%$'\n'}"
	wait_until has_gid "rxe$2" 1
}

# add_rxe_pair: rxe0 on veth0 (192.0.2.1) and rxe1 on veth1 (192.0.2.2), the ends of one cable.
add_rxe_pair() {
	add_veth_pair veth0 veth1
	add_rxe rxe0 veth0 192.0.2.1/24
	add_rxe rxe1 veth1 192.0.2.2/24
}

# add_veth_pair NETDEV NETDEV: both up, and willing to take packets from this same host.
add_veth_pair() {
	local scope
	load_rdma_modules
	ip -batch - <<<"link add $1 type veth peer name $2"$'\n'"link set $1 up"$'\n'"link set $2 up"
	for scope in all "$1" "$2"; do
		echo 1 >"/proc/sys/net/ipv4/conf/$scope/accept_local"
		echo 0 >"/proc/sys/net/ipv4/conf/$scope/rp_filter"
	done
}

# remove_rxe DEVICE
remove_rxe() {
	rdma link delete "$1"
}

# reset_network: removes every RDMA device and every interface but lo. For teardown.
reset_network() {
	local path devices='' links=''
	for path in /sys/class/infiniband/*; do
		[[ ! -d $path ]] || devices+="link delete ${path##*/}"$'\n'
	done
	for path in /sys/class/net/*; do
		[[ ! -d $path || $path == */lo ]] || links+="link set ${path##*/} group 1"$'\n'
	done
	[[ -z $devices ]] || rdma -b - <<<"${devices%$'\n'}"
	[[ -z $links ]] || ip -batch - <<<"${links}link delete group 1"
}

# as_user COMMAND...: runs a program as nobody, with no groups and no capabilities.
as_user() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# port_is DEVICE STATE
port_is() {
	local state
	read -r _ state <"/sys/class/infiniband/$1/ports/1/state" && [[ $state == "$2" ]]
}

# has_gid DEVICE INDEX
has_gid() {
	local gid
	read -r gid <"/sys/class/infiniband/$1/ports/1/gids/$2" && [[ $gid == *[1-9a-f]* ]]
}

# is_listening PORT: whether a TCP server is ready, found without connecting to it.
is_listening() {
	local port
	printf -v port %04X "$1"
	grep -qE "^ *[0-9]+: [0-9A-F]+:$port [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6
}
