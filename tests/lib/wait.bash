# Waiting for a condition. common.bash and guest.bash both bring this in.
# shellcheck shell=bash

# wait_until COMMAND...: retries until the command succeeds, for $WAIT_SECONDS (default: 30).
wait_until() {
	local deadline=$((SECONDS + ${WAIT_SECONDS:-30}))
	until "$@"; do
		if ((SECONDS >= deadline)); then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.1
	done
}

# has_ended PID
has_ended() {
	! kill -0 "$1" 2>/dev/null
}
