"""Running the real command in a process of its own."""

import subprocess
import sys
import time

BONDNER = [sys.executable, "-m", "bondner"]


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*BONDNER, *map(str, arguments)], **(pipes | options))


def finish(*arguments, input="", **options):
    process = start(*arguments, stdin=subprocess.PIPE, **options)
    out, err = process.communicate(input, timeout=200)
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
