# Bash completion for ustack. Commands and options come from its --help.
# shellcheck shell=bash

# _ustack_offer WORD COMPGEN_ARGUMENT...
_ustack_offer() {
	mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_ustack_offer_paths() {
	compopt -o filenames 2>/dev/null
	_ustack_offer "$@"
}

# _ustack_help_line HELP OPTION: prints "VALUE  meaning" if OPTION takes a value.
_ustack_help_line() {
	local line
	while read -r line; do
		case $line in
		"$2="* | -?", $2="* | "$2, --"*=*)
			printf '%s\n' "${line#*=}"
			return
			;;
		esac
	done <<<"$1"
	return 1
}

# _ustack_value WORD HELP_LINE
_ustack_value() {
	local meaning=${2#* }
	case ${2%% *} in
	DIR) _ustack_offer_paths "$1" -d ;;
	FILE | PATH) _ustack_offer_paths "$1" -f ;;
	FORMAT | ORDER) _ustack_offer "$1" -W "${meaning//,/}" ;;
	MEASURE) _ustack_offer "$1" -W 'peak unfreed allocations bytes temporary live pinned failed leaked maybe-leaked' ;;
	'auto|plain') _ustack_offer "$1" -W 'auto plain' ;;
	PID) _ustack_offer "$1" -W "$(cd /proc && echo [0-9]*)" ;;
	esac
}

# Prints the index of the word after `--`, if the cursor is past that.
_ustack_program_index() {
	local index
	for ((index = 2; index < COMP_CWORD; index++)); do
		if [ "${COMP_WORDS[index]}" = -- ]; then
			echo $((index + 1))
			return
		fi
	done
	return 1
}

_ustack() {
	local program=${1/#\~/$HOME} word=$2 previous=${COMP_WORDS[COMP_CWORD - 1]} help line index
	COMPREPLY=()

	if ((COMP_CWORD == 1)); then
		help=$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
		_ustack_offer "$word" -W "$help --help --version"
		return
	fi
	if [[ ${COMP_WORDS[1]} =~ ^(record|top)$ ]] && index=$(_ustack_program_index); then
		if declare -F _command_offset >/dev/null; then
			_command_offset "$index"
		elif ((index == COMP_CWORD)); then
			_ustack_offer_paths "$word" -c
		else
			_ustack_offer_paths "$word" -f
		fi
		return
	fi

	# Bash splits --option=value into three words.
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
	if line=$(_ustack_help_line "$help" "$previous"); then
		_ustack_value "$word" "$line"
	elif [[ $word == -* ]]; then
		_ustack_offer "$word" -W "$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")"
	elif [[ ${COMP_WORDS[1]} =~ ^(record|top)$ ]]; then
		_ustack_offer_paths "$word" -c
	else
		_ustack_offer_paths "$word" -d
	fi
}

complete -F _ustack ustack
