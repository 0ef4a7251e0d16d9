#!/bin/sh
# Install the first release, with the packages that it pinned, for the tests of an upgrade from it.
set -eu

commit=7b5e2bd051870f8654153abc34ce104fce5c379f
folder=$HUD_TEST_TOOLS/first-release
wanted="$commit $(.venv/bin/python --version)" # the tests run it with this Python

[ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && exit 0

has_commit() {
	git cat-file -e "$commit^{commit}" 2>/dev/null
}

fetch_commit() {
	set -- origin "$commit"
	# In a full clone, --depth would cut the history short.
	[ "$(git rev-parse --is-shallow-repository)" != true ] || set -- --depth 1 "$@"
	GIT_TERMINAL_PROMPT=0 git fetch --quiet "$@"
}

if ! has_commit && ! { fetch_commit && has_commit; }; then
	echo "The upgrade tests install the first release, commit $commit, which is neither here nor at 'origin'." >&2
	echo "Run this in a git clone that has hud's whole history." >&2
	exit 1
fi

rm -rf "$folder"
mkdir -p "$folder/source"
git archive --output "$folder/source.tar" "$commit"
tar -xf "$folder/source.tar" -C "$folder/source"
.venv/bin/python -m pip install --quiet --disable-pip-version-check --target "$folder/packages" \
	--constraint "$folder/source/scripts/constraints.txt" "$folder/source"
rm -rf "$folder/source" "$folder/source.tar"
echo "$wanted" >"$folder/installed"
