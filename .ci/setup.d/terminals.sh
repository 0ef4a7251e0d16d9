#!/bin/sh
# Install the terminals that the pane's tests run for real: zellij, and kitty with a virtual screen.
set -eu

zellij=0.43.1
folder=$HUD_TEST_TOOLS/zellij

if [ "$("$folder/bin/zellij" --version 2>/dev/null)" != "zellij $zellij" ]; then
	micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "zellij=$zellij"
fi
mkdir -p "$HUD_TEST_TOOLS/bin"
ln -sf "$folder/bin/zellij" "$HUD_TEST_TOOLS/bin/zellij"

if ! { command -v kitty && command -v Xvfb; } >/dev/null; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
		kitty xvfb libgl1 libgl1-mesa-dri
fi
