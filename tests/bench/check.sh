#!/bin/bash
# check beside ibv_devinfo -v, on 8 Soft-RoCE devices in the guest. The ratio is check's time over
# ibv_devinfo's, and should be at most 2 without the scan of components. ROUNDS changes the default.
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
[[ ${RDMAINFO_GUEST:-} ]] || GUEST_CPUS=2 GUEST_ENV=ROUNDS exec "$tests/guest/boot" "$0"

# shellcheck source=tests/lib/guest.bash
source "$tests/lib/guest.bash"
# shellcheck source=tests/bench/compare.bash
source "$tests/bench/compare.bash"

# On a busy machine a slow read would count as a hang, and end the run.
export RDMAINFO_TIMEOUT_MS=60000
add_rxe_devices 0 7
echo "Linux $(uname -r), medians of ${ROUNDS:=15} interleaved rounds"
compare_heading 'devices: 8' ibv_devinfo check
for command in 'rdmainfo check --skip component' 'rdmainfo check'; do
	measure "$ROUNDS" 'ibv_devinfo -v' "$command"
	compare "$command" 'ibv_devinfo -v' "$command"
done
