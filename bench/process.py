"""Runs the programs that are timed."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def call(*command: object, env: dict[str, str] | None = None) -> tuple[str, str, float]:
    """Returns both outputs, and the peak memory."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [str(word) for word in command], stdout=out, stderr=log, cwd=BENCH, env=os.environ | (env or {})
        )
        _, status, usage = os.wait4(process.pid, 0)
        out.seek(0)
        log.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{log.read()}")
        return out.read(), log.read(), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def timed(*command: object) -> tuple[float, float]:
    """Returns the seconds and the peak memory. A child's peak starts at its parent's, so a small process starts it."""
    seconds, megabytes = call(sys.executable, "-S", __file__, *command)[0].split()
    return float(seconds), float(megabytes)


if __name__ == "__main__":
    start = time.perf_counter()
    _, _, peak = call(*sys.argv[1:])
    print(time.perf_counter() - start, peak)
