#!/bin/sh
# Usage: cleanup.sh AGENT <payload
# Record the end of a session, then leave the pane, the spool and old history to a detached
# Python (hud/lifecycle.py), which ends within three minutes. Agents source this file.

exec >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
here=${hud_hooks:-${0%/*}}
# shellcheck source=/dev/null
[ -r "$here/common.sh" ] && . "$here/common.sh"
trap '' HUP INT PIPE # the terminal may be closing
agent=${1:-claude}
pid=$PPID
[ -n "${claude_style:-}" ] && pid=${CLAUDE_PID:-$pid}

payload=$(cat)
# shellcheck source=/dev/null
[ -r "$here/capture-event.sh" ] && printf '%s' "$payload" | (. "$here/capture-event.sh")

python=
IFS= read -r python <"$here/python"
if [ -f "$python" ] && [ -x "$python" ]; then
	set -- "$python" -I -m hud.lifecycle
else
	set -- hud run --lifecycle
fi
printf '%s' "$payload" | "$@" end "$agent" "$pid" &
exit 0
