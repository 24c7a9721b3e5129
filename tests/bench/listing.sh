#!/bin/bash
# The listing commands beside the stock programs, on 1, 8 and 64 Soft-RoCE devices in the guest.
# A ratio above 1 is how many times faster rdmainfo is. ROUNDS and SIZES change the defaults.
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
if [[ -z ${RDMAINFO_GUEST:-} ]]; then
	meson install -C "${BUILD:?run this through ./dev bench}" --destdir staged --strip >/dev/null
	GUEST_CPUS=2 GUEST_ENV='ROUNDS SIZES' exec "$tests/guest/boot" "$0"
fi

# Installed like the stock programs, since a build folder's run path costs each start many lookups.
cp -a "$BUILD"/staged/usr/bin/rdmainfo* /usr/bin/
cp -a "$BUILD"/staged/usr/lib/*-linux-gnu /usr/lib/
ldconfig
PATH=/usr/bin:/usr/sbin

# shellcheck source=tests/lib/guest.bash
source "$tests/lib/guest.bash"
# shellcheck source=tests/bench/compare.bash
source "$tests/bench/compare.bash"

pairs=('rdmainfo devices' ibv_devices 'rdmainfo ports' ibv_devinfo 'rdmainfo devinfo -v' 'ibv_devinfo -v')

echo "Linux $(uname -r), medians of ${ROUNDS:=15} interleaved rounds"
made=0
for count in ${SIZES:-1 8 64}; do
	add_rxe_devices "$made" $((count - 1))
	made=$count
	echo
	compare_heading "devices: $count" rdmainfo stock
	for ((i = 0; i < ${#pairs[@]}; i += 2)); do
		measure "$ROUNDS" "${pairs[@]:i:2}"
		compare "${pairs[i]} : ${pairs[i + 1]}" "${pairs[@]:i:2}"
	done
done
