"""Follows a tutorial in the working folder, and fails if it does not show what its page says.

A block with a title is saved under that name, and a block of sh is run. Each line of a block of text
must be in the output of the commands before it, but for its numbers and the hash in a run's name.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
VARYING = re.compile(r"_[0-9a-f]{10}\b|[-+<]?\d[\d.]*")


def masked(text: str) -> str:
    return " ".join(VARYING.sub("0", text).split())


def run(commands: str) -> str:
    done = subprocess.run(["bash", "-e", "-c", commands], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(commands, done.stdout, sep="", flush=True)
    done.check_returncode()
    return done.stdout


def follow(page: Path) -> None:
    output = ""
    checked = 0
    for language, title, content in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(content)
        elif language == "sh":
            output = run(content)
        elif language == "text":
            for line in content.splitlines():
                if masked(line) not in masked(output):
                    sys.exit(f"{page} shows a line that was not printed: {line}")
                checked += 1
    if not checked:
        sys.exit(f"{page} shows no output")


if __name__ == "__main__":
    follow(Path(sys.argv[1]))
