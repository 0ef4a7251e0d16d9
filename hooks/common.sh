#!/bin/sh
# Usage: . common.sh      with the hook's own arguments
# What every hook does first: put the shell in a known state, learn the client's dialect, and stand down for a
# client that hud doesn't know.

# Codex runs hooks in the account's shell, after that shell's start-up files.
[ -z "${ZSH_VERSION:-}" ] || { emulate -R sh && unalias -a; } 2>/dev/null
set +efu

# Whether the client sets Claude Code's variables, such as CLAUDE_PID. Another may only have inherited them.
# hud/install/scripts.py leaves a marker for each further client that does: a file test needs no fork.
claude_style=
# shellcheck disable=SC2034,SC2154 # the script that sources this one sets $here, and reads the answer
case ${1:-claude} in
claude | plugin) claude_style=yes ;;
*) [ ! -e "$here/$1.claude-style" ] || claude_style=yes ;;
esac

# These clients run Claude Code's hooks with tools and replies of their own. Each sets its variable for
# hooks alone. Should Claude Code inherit one, CLAUDE_PID shows that it is our parent.
case ${1:-claude} in claude | plugin)
	if [ "$CLAUDE_PID" = "$PPID" ]; then
		:
	elif [ -n "$CURSOR_PROJECT_DIR$DEVIN_PROJECT_DIR$GROK_HOOK_EVENT" ]; then
		[ -t 0 ] || cat >/dev/null 2>&1
		exit 0
	elif [ -n "$COPILOT_PROJECT_DIR" ]; then
		# The hook is Copilot's from here on. Its origin tells it from a copy in Copilot's own settings.
		set -- copilot "$2"
		hud_origin=claude$hud_origin
		# shellcheck disable=SC2034
		claude_style=
	fi
	;;
esac
