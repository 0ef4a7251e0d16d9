#!/bin/sh
# Usage: . cannot-record.sh      from capture-event.sh, whose variables it reads
# Tell the user once that the spool can't be written. A systemMessage goes to the user, not to the model.
# shellcheck disable=SC2154

# The state folder can't remember that we told, so the temporary one does. A run without a terminal counts apart.
told=${TMPDIR:-/tmp}/hud-cannot-record-$USER-$agent-$CLAUDE_CODE_ENTRYPOINT

[ "$agent" = hud ] && return
case $event in
*'"hook_event_name":'*'"SessionStart"'*)
	# shellcheck disable=SC3067 # dash, bash, ash and zsh all have -O
	[ -O "$told" ] && return
	mkdir "$told"
	;;
*'"hook_event_name":'*'"UserPromptSubmit"'* | *'"hook_event_name":'*'"BeforeAgent"'*) mkdir "$told" || return ;;
*) return ;;
esac

folder=$dir
case $folder in *[!A-Za-z0-9\ ./_@+-]*) folder="its state folder" ;; esac # it must stay JSON
remedy="Make that folder yours and writable, on a disk with room, or set HUD_DIR to another for both the agent and hud."
if [ "$agent" = gemini ] && [ -n "$SANDBOX" ]; then
	remedy="Gemini CLI's sandbox keeps hooks out of it: set HUD_DIR=~/.cache/hud for both gemini and hud, or turn the sandbox off."
fi
printf '{"systemMessage": "hud is recording nothing, because it cannot write to %s. %s"}\n' "$folder" "$remedy"
