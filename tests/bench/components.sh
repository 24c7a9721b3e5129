#!/bin/bash
# One scan of every installed stack, beside those stacks' own tools run in turn.
set -euo pipefail
# shellcheck source=tests/bench/compare.bash
source "$(dirname "$0")/compare.bash"

: "${UCC_PREFIX:?names the installation of UCC, which is part of the comparison}"

scan() {
	rdmainfo components --prefix "$UCC_PREFIX" "$@"
}

own_tools() {
	"$UCC_PREFIX/bin/ucc_info" -s && ucx_info -d && fi_info -l && ompi_info && oclgrind --version
}

measure "${ROUNDS:-21}" scan 'scan --json' own_tools
compare_heading "$(scan --noheadings --raw | wc -l) components" rdmainfo 'own tools'
compare 'components' scan own_tools
compare 'components --json' 'scan --json' own_tools
{ command time -f 'peak memory: %M KiB' rdmainfo components --prefix "$UCC_PREFIX" >/dev/null; } 2>&1
