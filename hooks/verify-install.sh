#!/bin/sh
# Usage: verify-install.sh [OPTION...]
# Check hud's set-up, end to end through the FIFO. It runs `hud doctor`, and takes that command's options.

case $0 in
*/*) here=${0%/*} ;;
*) here=. ;;
esac

# The hud that these scripts belong to comes first, then the one that was installed, then the one on PATH.
for folder in "$here" "${XDG_DATA_HOME:-${HOME:-}/.local/share}/hud/hooks"; do
	python=
	[ -r "$folder/python" ] && IFS= read -r python <"$folder/python"
	if [ -f "$python" ] && "$python" -I -c 'import hud.cli' 2>/dev/null; then
		exec "$python" -I -m hud doctor "$@"
	fi
done
if command -v hud >/dev/null; then
	exec hud doctor "$@"
fi
echo "error: the hud command was not found."
echo "  fix: install the hookhud package, put hud on PATH, and run: hud install"
exit 1
