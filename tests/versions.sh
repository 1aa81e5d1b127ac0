#!/usr/bin/env bash
# Runs the tests on the lowest versions that pyproject.toml allows, or on the newest Python.
# It needs micromamba and takes too long for CI:  tests/versions.sh lowest|newest [PYTEST ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/.."

resolution=$(case "${1:-}" in lowest) echo lowest-direct ;; newest) echo highest ;; esac)
[ -n "$resolution" ] || { echo "usage: $0 lowest|newest [PYTEST ARGUMENTS]" >&2; exit 2; }
prefix="$PWD/out/versions/$1"
shift

create() {
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1" pip uv
}
run() { "$prefix/bin/$1" "${@:2}"; }
# The product's versions come first. The tools for testing then take whatever fits them,
# which for `datasets` is an older fsspec.
pin() {
    run uv pip compile --quiet --python "$prefix/bin/python" --resolution "$resolution" --only-binary spacy \
        --extra documents --extra onnx --extra ontologies --extra ray --no-annotate --no-emit-package fsspec \
        pyproject.toml >"$prefix/pins.txt"
}

create "$([ "$resolution" = highest ] && echo python || echo python=3.11)"
until pin; do
    minor=$(run python -c 'import sys; print(sys.version_info.minor)')
    [ "$minor" -gt 11 ] || exit 1
    echo "The dependencies are not built for Python 3.$minor yet; trying the one before." >&2
    create "python=3.$((minor - 1))"
done
run uv pip install --quiet --python "$prefix/bin/python" --constraints "$prefix/pins.txt" --editable '.[dev]'
run uv pip install --quiet --python "$prefix/bin/python" --no-deps gliner sentencepiece
run python -m spacy download en_core_web_sm
run python --version
PATH="$prefix/bin:$PATH" run python -m pytest -q --numprocesses 2 "$@"
