"""The build hook. .ci/install installs the wheel and a git URL as a user does."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent


def build(*options, **variables):
    return subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", *options, PROJECT],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_without_go_it_says_so():
    done = build("--wheel", PATH=str(Path.cwd()))
    assert done.returncode != 0
    assert "needs Go, and there is no `go` on the PATH" in done.stdout


@pytest.mark.full
@pytest.mark.parametrize(
    ("system", "processor", "tag", "program", "magic"),
    [
        ("linux", "amd64", "manylinux_2_17_x86_64", "curbench", b"\x7fELF"),
        ("darwin", "arm64", "macosx_12_0_arm64", "curbench", b"\xcf\xfa\xed\xfe"),
        ("windows", "amd64", "win_amd64", "curbench.exe", b"MZ"),
    ],
)
def test_the_sdist_builds_a_wheel_for_each_system(system, processor, tag, program, magic):
    done = build(GOOS=system, GOARCH=processor)
    assert done.returncode == 0, done.stdout
    (path,) = Path("dist").glob(f"curbench_go-*-py3-none-{tag}.whl")
    with zipfile.ZipFile(path) as wheel:
        assert wheel.read(f"curbench/bin/{program}").startswith(magic)
        assert "curbench/__init__.py" in wheel.namelist()
        assert b"github.com/spf13/cobra" in wheel.read("curbench/bin/NOTICES")
