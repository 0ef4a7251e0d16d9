#!/bin/sh
# Usage: capture-event.sh AGENT <payload
# Write one raw event to the spool, then send it down the FIFO if that cannot block.
# Agents source this file, so $PPID is the agent. docs/architecture.md has the protocol.

exec 2>/dev/null
here=${hud_hooks:-${0%/*}}
# shellcheck source=/dev/null
[ -r "$here/common.sh" ] && . "$here/common.sh"
trap '' PIPE XFSZ
umask 077
set -C          # ">" now fails on an existing file: our only lock, and it needs no fork
export LC_ALL=C # ${#event} must count bytes

dir=${HUD_DIR:-${XDG_STATE_HOME:-${HOME:-/nonexistent}/.local/state}/hud}
agent=${1:-claude}
pid=$PPID
[ -n "${claude_style:-}" ] && pid=${CLAUDE_PID:-$pid}
header="hud1 $agent $pid ${hud_origin:--} ${HUD_RUN:--}"

# One read, so that a big payload never sits in a variable.
event=$(dd bs=8192 count=1)
whole=
if [ ${#event} -le 8000 ]; then
	case $event in *\}) # it looks whole: confirm with a builtin that nothing follows
		while IFS= read -r more || [ -n "$more" ]; do event=$event$more; done
		[ ${#event} -le 8000 ] && whole=yes
		;;
	esac
fi

give_up() {
	cat >/dev/null # read it all, or the agent gets EPIPE
	# shellcheck source=/dev/null
	[ -r "$here/cannot-record.sh" ] && . "$here/cannot-record.sh"
	exit 0
}

[ -d "$dir/spool" ] || mkdir -p "$dir/spool"
# shellcheck disable=SC3067 # dash, bash, ash and zsh all have -O
if [ ! -O "$dir" ] || [ ! -O "$dir/spool" ]; then
	give_up
fi

# A pid is unique among live hooks; the suffix steps over unread files of earlier ones.
# relay.sh keeps one pid for many events, and numbers them.
n=${hud_serial:-0}
until true >"$dir/spool/$$.$n" || [ ! -e "$dir/spool/$$.$n" ]; do n=$((n + 1)); done
name=$$.$n

# A final NUL commits the file, and its mtime dates the event.
blocks=0
saved=
if [ -n "$whole" ]; then
	printf '%s\n%s\0' "$header" "$event" >>"$dir/spool/$name" && saved=yes
else
	{
		printf '%s\n%s' "$header" "$event" && blocks=$(dd bs=65536 2>&1 >&3) && printf '\0'
	} 3>>"$dir/spool/$name" >&3 && saved=yes
fi

# Whoever creates "busy" owns an empty pipe, so this write can neither block nor interleave.
# The reader drains the pipe, removes "busy", and only then scans the spool.
if [ -p "$dir/fifo" ] && true >"$dir/busy"; then
	if [ -n "$whole" ]; then
		printf '%s %s\n%s\0' "$name" "$header" "$event"
	else
		printf '%s \0' "$name"
	fi 1<>"$dir/fifo"
	[ -n "$saved" ] && exit 0
fi
[ -n "$saved" ] || give_up
exec >/dev/null # the agent waits for it to close

# Nobody took it. About once in 61 events or 4 MB, drop the largest events beyond the quota,
# adding one byte to "dropped" for each. That is one pass over the spool, of 10 CPU seconds at most.
blocks=${blocks%%[!0-9+]*}
if [ $((($$ + n) % 61)) -le $((${blocks:-0})) ] && cd "$dir/spool"; then
	(
		# shellcheck disable=SC3045 # every sh has ulimit -t
		ulimit -t 10
		# shellcheck disable=SC2012 # the names are digits and a dot
		ls -ksS | awk -v quota="${HUD_SPOOL_KB:-262144}" '
			NR > 1 { kb[NR] = $1 < 4 ? 4 : $1; name[NR] = $2; total += kb[NR] }
			END { for (i = 2; total > quota && i <= NR && i < 1000; i++) { print name[i]; total -= kb[i] } }' |
			while read -r name; do rm "$name" && echo >>../dropped; done
	) </dev/null 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &
fi
exit 0
