import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "docsort"]


def run(*arguments, code=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done


def records(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]
