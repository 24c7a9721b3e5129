# bash completion for rdmainfo(1). The commands themselves say what fits.
# shellcheck shell=bash disable=SC2034 # _init_completion sets these variables

_rdmainfo() {
	local cur prev words cword word
	_init_completion -n =: || return

	# Readline replaces only what follows the last = or :
	local kept=${cur%"${cur##*[=:]}"}
	[[ $COMP_WORDBREAKS == *:* ]] || kept=${cur%"${cur##*=}"}

	while IFS=$'\t' read -r word _; do
		[[ $word == :* && $cur == --*=* ]] && cur=${cur#*=}
		case $word in
		:file) _filedir ;;
		:directory) _filedir -d ;;
		:pid) _pids ;;
		:host) _known_hosts_real -- "$cur" ;;
		*)
			printf -v word %q "${word#"$kept"}"
			COMPREPLY+=("${word//\\,/,}")
			;;
		esac
	done < <("${words[0]/#\~/$HOME}" __complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
} &&
	complete -F _rdmainfo rdmainfo
