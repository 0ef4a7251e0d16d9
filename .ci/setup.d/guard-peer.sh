#!/bin/sh
# Install the peer that the guard's benchmark runs beside.
set -eu

version=2.4.5
folder=$HUD_TEST_TOOLS/guard-peer

grep -qs "\"version\": \"$version\"" "$folder/node_modules/cc-safety-net/package.json" && exit 0
mkdir -p "$folder"
npm install --prefix "$folder" --no-save --no-package-lock --no-audit --no-fund --ignore-scripts \
	"cc-safety-net@$version"
