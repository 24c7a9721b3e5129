# Helpers for the bandwidth test's guest tests. Load them after pingpong.
# shellcheck shell=bash disable=SC2034 # the tests read these

# The client has rxe0 and rxe2, and the server rxe1 and rxe3. The names cross, so that the subnet
# alone shows which belong together: rxe0 with rxe3, and rxe2 with rxe1.
add_two_rails() {
	add_veth_pair veth0 veth3
	add_veth_pair veth2 veth1
	add_rxe rxe0 veth0 192.0.2.1/24
	add_rxe rxe3 veth3 192.0.2.2/24
	add_rxe rxe2 veth2 198.51.100.1/24
	add_rxe rxe1 veth1 198.51.100.2/24
}

SERVER=(rdmainfo-bandwidth -J --exclude 'rxe[02]')
BOTH_RAILS=(rdmainfo-bandwidth -J --exclude 'rxe[13]' -D 0.2)
ONE_RAIL=(rdmainfo-bandwidth -J -d rxe2 -D 0.2)

# long_run [OPTION]...: returns with data flowing from rxe2 to rxe1.
long_run() {
	start client "${ONE_RAIL[@]}" -s 4K -D 10m "$@" 127.0.0.1
	await_traffic
}
