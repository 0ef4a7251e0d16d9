#!/bin/sh
# Usage: plugin.sh plugin HOOK <payload
# Run one of hud's hooks for the plugin, which is this folder. Agents source this file.

# shellcheck source=/dev/null
[ -r "${hud_hooks:=${0%/*}}/common.sh" ] && . "$hud_hooks/common.sh"

stand_down() {
	[ -t 0 ] || cat >/dev/null 2>&1 # Codex 0.144 reports a hook that doesn't read its input
	exit 0
}

# Copilot CLI and Codex load Claude's plugins too, and only they set both variables.
if [ "$1" = copilot ]; then
	agent=copilot
	installed_as=copilot
	settings=/dev/null # the reader and the Python hooks drop its doubles
elif [ "${PLUGIN_ROOT:-}" = "$hud_hooks" ]; then
	agent=codex
	installed_as=codex
	settings=${CODEX_HOME:-${HOME:-}/.codex}/hooks.json
else
	agent=claude # or another client of its dialect: the reader tells which from the payload
	installed_as='[[:alpha:]]*'
	settings=${CLAUDE_CONFIG_DIR:-${HOME:-}/.claude}/settings.json
	# Each of them keeps its plugins beside its own settings, unless the user has moved the plugins.
	case ${CLAUDE_PLUGIN_DATA:-} in */plugins/data/*)
		[ -n "${CLAUDE_CODE_PLUGIN_CACHE_DIR:-}" ] || settings=${CLAUDE_PLUGIN_DATA%/plugins/data/*}/settings.json
		;;
	esac
fi

installed=${XDG_DATA_HOME:-${HOME:-}/.local/share}/hud/hooks
if { IFS= read -r python <"$installed/python"; } 2>/dev/null && [ -x "$python" ]; then
	# Leave the work to `hud install` where it has been run. The reader drops any other double.
	grep -qs "hud_hooks=.*; set -- $installed_as;" "$settings" && stand_down
	hud_hooks=$installed # these match that hud's version, and find it without PATH
elif ! command -v hud >/dev/null; then
	# Record nothing: nobody would redact it. mkdir succeeds once.
	told=${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-${HOME:-}/.local/state}/hud}/told-hud-is-missing
	if [ "$2" = session-start ] && (umask 077 && mkdir -p "${told%/*}" && mkdir "$told") 2>/dev/null; then
		echo '{"systemMessage": "The hud plugin does nothing until the hud command is on PATH. To get it, run: pipx install SOURCE, where SOURCE is the folder, or git+URL, that you added as the hookhud marketplace."}'
	fi
	stand_down
fi

# shellcheck disable=SC2034 # the script that follows reads it
hud_origin=plugin
case $2 in
capture-event | session-start | cleanup) script=$hud_hooks/$2.sh && set -- "$agent" ;;
*) script=$hud_hooks/run-hook.sh && set -- "$agent" "$2" ;;
esac
# shellcheck source=/dev/null
[ -r "$script" ] && . "$script"
stand_down
