#!/bin/sh
# Usage: . statusline.sh; THEIR_COMMAND
# Print hud's status line, then hand the same input to the user's own command, which follows in this shell.

hud_input=$(cat)
if { IFS= read -r hud_python <"${hud_hooks:-${0%/*}}/python"; } 2>/dev/null && [ -x "$hud_python" ]; then
	printf '%s\n' "$hud_input" | "$hud_python" -I -m hud statusline
else
	printf '%s\n' "$hud_input" | hud statusline
fi 2>/dev/null
exec <<END
$hud_input
END
