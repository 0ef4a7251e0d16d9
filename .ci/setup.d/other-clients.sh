#!/bin/sh
# Install the older clients that hud supports.
set -eu

install() {
	folder=$HUD_TEST_TOOLS/other-clients/$1-$3
	[ -e "$folder/installed" ] && return
	mkdir -p "$folder"
	echo '{"private": true}' >"$folder/package.json"
	(cd "$folder" && npm install --save-exact --no-audit --no-fund "$2@$3")
	touch "$folder/installed"
}

install claude @anthropic-ai/claude-code 2.1.92
install claude @anthropic-ai/claude-code 2.1.186
install gemini @google/gemini-cli 0.36.0
install codex @openai/codex 0.144.0
