"""Follows a tutorial in the working folder, and fails if it does not show what its page says.

A block with a title is saved under that name, and a block of sh is run. Each line of a block of text
must be in the output of the commands before it, but for its numbers and the hash in a run's name.
With --any-output the commands need only succeed, since a later release may word things otherwise.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
VARYING = re.compile(r"_[0-9a-f]{10}\b|[-−+<]?\d[\d.]*")


def masked(text: str) -> str:
    return " ".join(VARYING.sub("0", text).split())


def run(commands: str) -> str:
    done = subprocess.run(["bash", "-e", "-c", commands], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(commands, done.stdout, sep="", flush=True)
    done.check_returncode()
    return done.stdout


def follow(page: Path, any_output: bool) -> None:
    output = ""
    checked = 0
    for language, title, content in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(content)
        elif language == "sh":
            output = run(content)
        elif language == "text":
            for line in content.splitlines():
                if not any_output and masked(line) not in masked(output):
                    sys.exit(f"{page} shows a line that was not printed: {line}")
                checked += 1
    if not checked:
        sys.exit(f"{page} shows no output")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--any-output", action="store_true")
    follow(**vars(parser.parse_args()))
