#!/usr/bin/env bash
# Runs the tests on the lowest versions that pyproject.toml allows, or on the newest Python.
# It needs micromamba and takes too long for CI:  tests/versions.sh lowest|newest [PYTEST ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1:-}" in
    lowest) python=python=3.11 resolution=lowest-direct ;;
    newest) python=python resolution=highest ;;
    *) echo "usage: $0 lowest|newest [PYTEST ARGUMENTS]" >&2; exit 2 ;;
esac
prefix="$PWD/out/versions/$1"
shift

micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$python" pip uv
run() { "$prefix/bin/$1" "${@:2}"; }
install() { run uv pip install --quiet --python "$prefix/bin/python" "$@"; }

# The product's versions come first. The tools for testing then take whatever fits them.
run uv pip compile --quiet --python "$prefix/bin/python" --resolution "$resolution" \
    --extra documents --extra onnx --extra ray --no-annotate pyproject.toml >"$prefix/pins.txt"
install --constraints "$prefix/pins.txt" --editable '.[dev]'
run python -P kbmatch/text/spacy_model.py
run python --version
PATH="$prefix/bin:$PATH" run python -m pytest -q --numprocesses 2 "$@"
