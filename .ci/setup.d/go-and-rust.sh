#!/bin/sh
# Install the Go and Rust toolchains that the tests of the check hooks run.
set -eu

install() {
    folder=$HUD_TEST_TOOLS/checks/$1
    shift
    [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
    echo "$*" >"$folder/installed"
}

install go go-nocgo=1.26.3
install rust rust=1.96.0

# rustc links with `cc`, which a bare machine lacks.
ln -sf "$HUD_TEST_TOOLS"/checks/rust/bin/*-conda-linux-gnu-cc "$HUD_TEST_TOOLS/checks/rust/bin/cc"

# The tests share this build cache. Filling it takes longer than a hook may.
export GOCACHE="$HUD_TEST_TOOLS/checks/go/cache"
for verb in vet build; do
    "$HUD_TEST_TOOLS/checks/go/bin/go" "$verb" testing testing/internal/testdeps
done
