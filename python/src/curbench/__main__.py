"""The curbench command."""

import os
import signal
import subprocess
import sys

from curbench import _binary


def main() -> None:
    """Runs the wheel's own program. $CURBENCH_BINARY may name this command, so it is not heeded."""
    try:
        command = [_binary.own(), *sys.argv[1:]]
    except FileNotFoundError as error:
        sys.exit(f"curbench: {error}")
    os.environ.setdefault("CURBENCH_PYTHON", sys.executable)
    if sys.platform == "win32":  # its exec does not wait
        signal.signal(signal.SIGINT, lambda *_: None)  # the program hears Ctrl-C itself
        sys.exit(subprocess.call(command))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
