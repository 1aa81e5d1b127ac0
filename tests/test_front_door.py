import subprocess
import sys
from importlib import import_module

import pytest

import bondner
import pipelines


def test_bondner_gives_every_public_name():
    packages = map(import_module, ("corpora", "gazetteers", "kbmatch", "ner", "pipelines"))
    names = {name: getattr(package, name) for package in packages for name in package.__all__}
    assert {name: getattr(bondner, name) for name in bondner.__all__} == names
    assert bondner.train is pipelines.train


@pytest.mark.parametrize("own", ["ner.py", "pipelines/__init__.py", "corpora.py"])
def test_a_file_that_hides_our_package_is_named(write, own):
    write(own, "")
    done = subprocess.run([sys.executable, "-m", "bondner", "-h"], capture_output=True, text=True)
    assert f"{own.partition('/')[0]} hides bondner's own package" in done.stderr


def test_a_folder_of_data_hides_nothing(write):
    write("corpora/news.txt", "")
    assert b"Usage" in subprocess.check_output([sys.executable, "-m", "bondner", "-h"])
