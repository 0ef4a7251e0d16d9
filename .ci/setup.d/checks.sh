#!/bin/sh
# Install the JavaScript tools that the tests of the check hooks run. ruff, mypy and pytest come with hud[dev].
set -eu

install() {
    folder=$HUD_TEST_TOOLS/checks/$1
    shift
    [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
    rm -rf "$folder"
    mkdir -p "$folder"
    echo '{"private": true}' >"$folder/package.json"
    (cd "$folder" && npm install --save-exact --no-audit --no-fund "$@")
    echo "$*" >"$folder/installed"
}

install current eslint@10.17.0 jiti@2.7.0 @biomejs/biome@2.6.11 typescript@7.1.2 vitest@4.1.12 jest@30.5.2 pyright@1.1.414
install legacy eslint@8.57.1 typescript@5.9.3
install managers yarn@1.22.22 pnpm@10.34.10 bun@1.5.0
install berry @yarnpkg/cli-dist@4.19.0
install frameworks typescript@5.9.3 vue@3.5.48 vue-tsc@3.4.5 svelte@5.63.1 svelte-check@4.8.2 @astrojs/check@0.9.12
