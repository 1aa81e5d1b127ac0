import pytest

from corpora import BondnerError
from kbmatch.text import spacy_model

PYTHON = """#!/bin/sh
for target; do :; done
echo "$@" > "$BONDNER_CACHE_DIR/arguments"
mkdir -p "$target/mk_core_news_sm/mk_core_news_sm-3.8.0"
touch "$target/mk_core_news_sm/mk_core_news_sm-3.8.0/config.cfg"
"""


@pytest.fixture(autouse=True)
def _a_python_whose_spacy_needs_no_network(write, tmp_path, monkeypatch):
    (python := write("python", PYTHON)).chmod(0o755)
    monkeypatch.setattr("sys.executable", str(python))
    monkeypatch.setenv("BONDNER_CACHE_DIR", str(tmp_path))


def test_first_use_fetches_the_model_once_and_says_so(tmp_path, caplog):
    path = spacy_model.find_model("mk_core_news_sm", offline=False)
    assert (tmp_path / "arguments").read_text().startswith("-m spacy download mk_core_news_sm")
    assert spacy_model.find_model("mk_core_news_sm", offline=False) == path
    assert caplog.text.count("fetching it") == 1


def test_a_failed_download_gives_the_command(write):
    write("python", "#!/bin/sh\nexit 1\n")
    with pytest.raises(BondnerError, match=r"could not be fetched. Run `.* -m spacy download mk_"):
        spacy_model.find_model("mk_core_news_sm", offline=False)


def test_offline_forbids_fetching(tmp_path):
    with pytest.raises(BondnerError, match="--offline forbids"):
        spacy_model.find_model("mk_core_news_sm", offline=True)
    assert not (tmp_path / "arguments").exists()


def test_a_non_commercial_pipeline_is_not_fetched_unasked(tmp_path):
    with pytest.raises(BondnerError, match="forbids commercial use"):
        spacy_model.find_model("it_core_news_sm", offline=False)
    assert not (tmp_path / "arguments").exists()
