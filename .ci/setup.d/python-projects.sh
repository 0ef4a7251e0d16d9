#!/bin/sh
# Install the managers of Python projects, and all that they need to make the tests' environments offline.
set -eu

from_pypi="uv==0.14.0 poetry==2.5.4 pdm==2.29.4 hatch==1.18.2 pipenv==2026.14.2"
from_conda="pixi=0.69.0 conda=26.7.3"
wheels="pytest==9.2.0 six==1.17.0 colorama==0.4.6" # a lock file has what Windows needs too
folder=$HUD_TEST_TOOLS/python-projects
wanted="$(cksum <"$0") $(.venv/bin/python --version)"

[ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && exit 0
rm -rf "$folder"
mkdir -p "$folder/bin" "$folder/pixi"

.venv/bin/python -m venv "$folder/pypi"
# shellcheck disable=SC2086 # lists of packages
{
	"$folder/pypi/bin/pip" install --quiet --disable-pip-version-check $from_pypi
	"$folder/pypi/bin/pip" download --quiet --disable-pip-version-check --dest "$folder/wheels" \
		--constraint scripts/constraints.txt $wheels
	micromamba create --quiet --yes --prefix "$folder/conda" --override-channels --channel conda-forge $from_conda
}
ln -s "$folder"/pypi/bin/uv "$folder"/pypi/bin/poetry "$folder"/pypi/bin/pdm "$folder"/pypi/bin/hatch \
	"$folder"/pypi/bin/pipenv "$folder"/conda/bin/pixi "$folder"/conda/bin/conda "$folder/bin"

# The tests install from this lock file, and from the packages that it leaves in the cache.
cd "$folder/pixi"
export PIXI_CACHE_DIR="$folder/cache"
../bin/pixi init --quiet --channel conda-forge
../bin/pixi add --quiet python=3.12 pytest=8 six=1.17
echo "$wanted" >"$folder/installed"
