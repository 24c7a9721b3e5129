# Times commands against each other, for the benchmarks.
# shellcheck shell=bash

export LC_ALL=C
declare -A samples

# measure ROUNDS COMMAND...: runs the commands in turn, round after round, so that a change in the
# machine's load touches all alike. Keeps each one's microseconds in `samples`.
measure() {
	local round command words start
	samples=()
	for ((round = 0; round <= $1; round++)); do
		for command in "${@:2}"; do
			read -ra words <<<"$command"
			start=${EPOCHREALTIME/./}
			"${words[@]}" >/dev/null || return
			# Round 0 only warms the caches.
			((round == 0)) || samples[$command]+="$((${EPOCHREALTIME/./} - start)) "
		done
	done
}

# quartiles NUMBER...: prints the lower one, the median and the upper one.
quartiles() {
	printf '%s\n' "$@" | sort -g |
		awk '{ v[NR] = $1 } END { q = int((NR + 3) / 4); print v[q], v[int((NR + 1) / 2)], v[NR + 1 - q] }'
}

# compare LABEL COMMAND OTHER: both medians, OTHER's over COMMAND's, and the middle half of that
# ratio round by round.
compare() {
	local first second ratios=() i median other low high
	read -ra first <<<"${samples[$2]}"
	read -ra second <<<"${samples[$3]}"
	for i in "${!first[@]}"; do
		ratios+=($((second[i] * 1000 / first[i])))
	done
	read -r _ median _ < <(quartiles "${first[@]}")
	read -r _ other _ < <(quartiles "${second[@]}")
	read -r low _ high < <(quartiles "${ratios[@]}")
	printf '%-44s %9.1f ms %9.1f ms %7.2f  (%.2f-%.2f)\n' "$1" "${median}e-3" "${other}e-3" \
		"$((other * 1000 / median))e-3" "${low}e-3" "${high}e-3"
}

# compare_heading LABEL NAME OTHER-NAME
compare_heading() {
	printf '%-44s %12s %12s %7s  %s\n' "$@" ratio '(middle half)'
}
