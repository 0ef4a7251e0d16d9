#!/bin/sh
# Usage: relay.sh AGENT
# Hand a plugin's events to the hooks that record them, so that the client starts one process and not one for each.
# An event is a line, "HOOK BYTES", and then its payload. The answer is what the hook printed, and then a line
# with a dot. common.js waits for that before it sends more, as head may read past its count.

exec 2>/dev/null
hud_hooks=${0%/*}
hud_serial=100000000 # of one length, as the spool's names order the events of one tick of the clock

while read -r hook bytes; do
	case $hook in
	capture-event | session-start | cleanup) ;;
	*) exit 1 ;; # a damaged hook has left a part of its payload
	esac
	hud_serial=$((hud_serial + 1))
	# shellcheck source=/dev/null
	head -c "$bytes" | (. "$hud_hooks/$hook.sh")
	printf '\n.\n'
done
