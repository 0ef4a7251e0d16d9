#!/bin/sh
# Usage: session-start.sh AGENT <payload
# Record the start of a session, then leave the pane and the first checkpoint to a detached
# Python (hud/lifecycle.py), which ends within three minutes. Agents source this file.

exec 2>/dev/null 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
here=${hud_hooks:-${0%/*}}
# shellcheck source=/dev/null
[ -r "$here/common.sh" ] && . "$here/common.sh"
trap '' HUP INT PIPE
agent=${1:-claude}
pid=$PPID
[ -n "${claude_style:-}" ] && pid=${CLAUDE_PID:-$pid}

payload=$(cat)
complaint=
# shellcheck source=/dev/null
[ -r "$here/capture-event.sh" ] && complaint=$(printf '%s' "$payload" | (. "$here/capture-event.sh"))
[ -z "$complaint" ] || printf '%s\n' "$complaint"

python=
IFS= read -r python <"$here/python"
if [ -f "$python" ] && [ -x "$python" ]; then
	set -- "$python" -I -m hud.lifecycle
else
	command -v hud >/dev/null || exit 0
	set -- hud run --lifecycle
fi
printf '%s' "$payload" | "$@" start "$agent" "$pid" >/dev/null &
[ -z "$complaint" ] || exit 0 # a client reads one reply

# Where no pane can open, say so once. A systemMessage goes to the user; plain text would go to the model.
state=${HUD_DIR:-${XDG_STATE_HOME:-${HOME:-/nonexistent}/.local/state}/hud}
tell_once() {
	umask 077
	set -C
	# shellcheck disable=SC3067 # dash, bash, ash and zsh all have -O
	[ -O "$state" ] && true >"$state/told-$1" && printf '{"systemMessage": "%s"}\n' "$2"
}
[ "$agent" != copilot ] || exit 0 # it shows none, and what is told once would be lost
[ "${HUD_ATTENDED:-}" != 0 ] || exit 0 # from a plugin
if [ -n "${claude_style:-}" ] && { [ "${CLAUDE_CODE_SESSION_ATTENDED:-}" = 0 ] || [ "${CLAUDE_CODE_ENTRYPOINT:-cli}" != cli ]; }; then
	exit 0
fi
# `hud run` says here why no pane will open. Anything that isn't plain text would break the JSON.
case ${HUD_NO_PANE:-} in
'' | *[\"\\]* | *[[:cntrl:]]*) ;;
*)
	case $payload in
	*'"clear"'* | *'"compact"'*) ;;
	*) printf '{"systemMessage": "hud: %s"}\n' "$HUD_NO_PANE" ;;
	esac
	exit 0
	;;
esac
attach="Run \`hud\` in a second terminal to watch this session, or start with \`hud run $agent\`."
# The terminal's program. The innermost terminal counts, and comes last.
program=
if [ "${TERM_PROGRAM:-}" = ghostty ]; then
	case ${GHOSTTY_BIN_DIR:-} in *.app/Contents/MacOS) program=osascript ;; esac
	[ -z "${CMUX_SURFACE_ID:-}" ] || program=cmux
fi
[ -z "${ITERM_SESSION_ID:-}" ] || program=osascript
[ -z "${KITTY_LISTEN_ON:-}" ] || program=kitty
[ -z "${WEZTERM_PANE:-}" ] || program=wezterm
[ -z "${ZELLIJ:-}" ] || program=zellij
[ -z "${TMUX:-}" ] || program=tmux
has_program() {
	command -v "$program" >/dev/null && return
	case $program in
	wezterm) [ -x "${WEZTERM_EXECUTABLE_DIR:-/nonexistent}/wezterm" ] ;;
	cmux) [ -x "${CMUX_BUNDLED_CLI_PATH:-}" ] ;;
	*) false ;;
	esac
}
if [ -z "$program" ]; then
	tell_once attach "hud can't open a pane in this terminal. $attach"
elif ! has_program; then
	tell_once "$program" "hud can't open a pane: $program is not on your PATH. $attach"
elif [ "$agent" = codex ] && [ ! -e "$state/told-daemon" ]; then
	case $(ps -ww -o args= -p "$pid") in
	*codex\ app-server*) tell_once daemon "hud can't open a pane from Codex's shared daemon. $attach" ;;
	esac
fi
exit 0
