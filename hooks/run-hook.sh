#!/bin/sh
# Usage: run-hook.sh AGENT NAME <payload
# Run one of hud's Python hooks. Always exits 0, because agents read other codes as "deny".
# If hud is gone or broken, the guard says so to the user and the HUD; other hooks stay silent.

here=${hud_hooks:-${0%/*}}
# shellcheck source=/dev/null
[ -r "$here/common.sh" ] && . "$here/common.sh"
agent=${1:-claude}
name=${2:-}
export HUD_ORIGIN="${hud_origin:--}"

# Such a client submits an empty prompt after each batch of calls. That is no turn, and not worth a Python.
if [ "$name" = create-checkpoint ] && [ -e "$here/$agent.empty-prompts" ]; then
	payload=$(cat)
	case $payload in *'"prompt":""}') exit 0 ;; esac
	with_payload() { printf '%s' "$payload" | "$@"; }
else
	with_payload() { "$@"; }
fi

python=
[ -r "$here/python" ] && IFS= read -r python <"$here/python"

# The folders that this Python imports hud from. Told them, the guard needn't wait for `site` to find them.
import_path=
if [ "$name" = guard ] && [ -r "$here/import-path" ]; then
	{ IFS= read -r noted_for && IFS= read -r import_path; } <"$here/import-path"
	[ "$noted_for" = "$python" ] && [ -d "${import_path%%:*}" ] || import_path=
fi

run() {
	# Not -m, which first loads the machinery for finding a module to run.
	start='from hud.runner import main; main()'
	if [ ! -f "$python" ] || [ ! -x "$python" ]; then
		# The guard must not load the project's code; the checks need these for the project's tools.
		[ "$name" = guard ] && unset PYTHONPATH PYTHONHOME
		with_payload hud hook "$name" --agent "$agent"
	elif [ -n "$import_path" ]; then
		"$python" -I -S -c "import sys; sys.path += sys.argv.pop(1).split(':'); $start" \
			"$import_path" "$name" --agent "$agent"
	else
		with_payload "$python" -I -c "$start" "$name" --agent "$agent"
	fi
}

# Should the guard be killed, as by a fault of its parser, it is run again to say so. That spares it a fork.
[ "$name" = guard ] && export HUD_GUARD_RUN=watched
run 2>/dev/null
exit_code=$?
if [ "$name" = guard ] && [ "$exit_code" -gt 128 ]; then
	HUD_GUARD_RUN=killed
	run </dev/null 2>/dev/null
	exit_code=$?
fi
[ "$exit_code" = 0 ] && exit 0

if [ "$name" != guard ]; then
	[ -t 0 ] || cat >/dev/null
	exit 0
fi

fault="hud's guard could not run (exit $exit_code), so tool calls are NOT being checked."
fault="$fault Reinstall hud and run: hud install --with guard"
printf '{"systemMessage": "%s"}\n' "$fault"
printf '%s\n' "$fault" >&2

[ -t 0 ] && exit 0
payload=$(LC_ALL=C tr ',{' '[\n*]' | LC_ALL=C grep -aE '^ *"(session_id|hook_event_name)"')
field() {
	printf '%s\n' "$payload" | sed -n "s/^ *\"$1\": *\"\([A-Za-z0-9_.:-]*\)\".*/\1/p" | sed 1q
}
if [ -r "$here/capture-event.sh" ]; then
	printf '{"session_id": "%s", "agent": "%s", "events": [{"type": "HookRan", "at": %s, "command": "guard", %s}]}' \
		"$(field session_id)" "$agent" "$(date +%s)" \
		"\"event\": \"$(field hook_event_name)\", \"outcome\": \"cannot_start\", \"exit_code\": $exit_code, \"error\": \"$fault\"" |
		sh "$here/capture-event.sh" hud
fi
exit 0
