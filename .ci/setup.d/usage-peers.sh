#!/bin/sh
# Install the peers that the benchmark of `hud usage` runs beside. They are programs for Linux on x86-64.
set -eu

ccusage=@ccusage/ccusage-linux-x64
tokscale=@tokscale/cli-linux-x64-gnu
ccusage_version=20.0.24
tokscale_version=4.17.0
folder=$HUD_TEST_TOOLS/usage-peers

has() {
	grep -qs "\"version\": \"$2\"" "$folder/node_modules/$1/package.json"
}

[ "$(uname -sm)" = "Linux x86_64" ] || exit 0
if ! has "$ccusage" "$ccusage_version" || ! has "$tokscale" "$tokscale_version"; then
	mkdir -p "$folder"
	npm install --prefix "$folder" --no-save --no-package-lock --no-audit --no-fund --ignore-scripts \
		"$ccusage@$ccusage_version" "$tokscale@$tokscale_version"
fi
chmod +x "$folder/node_modules/$ccusage/bin/ccusage"
