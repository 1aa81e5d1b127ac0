import os

import pytest

from corpora import BondnerError
from kbmatch.text import spacy_model

CONDA = """#!/bin/sh
for prefix; do :; done
echo "$@" > "$BONDNER_CACHE_DIR/arguments"
package="$prefix/lib/mk_core_news_sm"
mkdir -p "$package/mk_core_news_sm-3.8.0"
touch "$package/__init__.py" "$package/mk_core_news_sm-3.8.0/config.cfg"
"""


@pytest.fixture(autouse=True)
def _missing_model_and_a_conda_client(write, tmp_path, monkeypatch):
    write("bin/micromamba", CONDA).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BONDNER_CACHE_DIR", str(tmp_path))


def test_first_use_fetches_the_model_once_and_says_so(tmp_path, caplog):
    path = spacy_model.find_model("mk_core_news_sm", offline=False)
    assert (
        "--channel conda-forge spacy-model-mk_core_news_sm" in (tmp_path / "arguments").read_text()
    )
    assert spacy_model.find_model("mk_core_news_sm", offline=True) == path
    assert caplog.text.count("fetching it") == 1


def test_offline_forbids_fetching(tmp_path):
    with pytest.raises(BondnerError, match="--offline forbids"):
        spacy_model.find_model("mk_core_news_sm", offline=True)
    assert not (tmp_path / "arguments").exists()
