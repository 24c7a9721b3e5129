#!/bin/bash
# How time and memory grow from a tree of 200 devices to one of 2,000, half InfiniBand and half
# RoCE. Linear growth is a ratio of 10. ROUNDS changes the default.
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
PATH=$(realpath "${BUILD:-$tests/../build}")/cmd:$PATH
# shellcheck source=tests/bench/compare.bash
source "$tests/bench/compare.bash"

# In memory, as sysfs is. The trees take about 1 GiB.
work=$(mktemp -d -p "${TMPDIR:-/dev/shm}")
trap 'rm -rf "$work"' EXIT
cd "$work"
for count in 200 2000; do
	"$tests/fixtures/expand" "$count" - <<-END
		for n in {0..$((count / 2 - 1))}: use mlx5-ib
		for n in {$((count / 2))..$((count - 1))}: use mlx5-roce
	END
done

echo "medians of ${ROUNDS:=5} interleaved rounds"
compare_heading 'command, and its peak memory at 2,000' 200 2,000
for command in devices ports gids 'devinfo -v --json' 'counters --json'; do
	# shellcheck disable=SC2086 # several words
	command time -f %M -o peak rdmainfo $command --sysroot 2000 >/dev/null
	printf -v label '%-24s %4d MiB' "$command" $((($(<peak) + 1023) / 1024))
	runs=("rdmainfo $command --sysroot "{200,2000})
	measure "$ROUNDS" "${runs[@]}"
	compare "$label" "${runs[@]}"
done
