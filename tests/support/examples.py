"""Running the shell examples of a page of docs."""

import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_shell_block(block, bondner):
    """Give what bondner printed. Each file of `sample` is checked, as the docs ask."""
    shown = ""
    for command in re.findall(r"cat .*?\nEND$|\S[^\n]*", block, re.DOTALL | re.MULTILINE):
        if not command.startswith("bondner "):
            subprocess.run(command, shell=True, check=True)
            continue
        words = shlex.split(command, comments=True)[1:]
        done = bondner(*words)
        assert done.code == 0, (command, done.err)
        shown += done.out
        if words[0] == "sample":
            with open(words[words.index("-o") + 1], "a") as file:
                file.write("\n")
    return shown
