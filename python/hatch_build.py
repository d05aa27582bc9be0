"""Puts the curbench program into the wheel, and its Go source into the sdist."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

PROGRAM = "./cmd/curbench"
SOURCE_IN_SDIST = "go"

# On Linux the program loads the GPU back end with dlopen, so it needs glibc's loader even without
# cgo, and cannot claim musllinux. It asks for no symbol's version. Go 1.26 needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class GoHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = find_source(Path(self.root))
        self.scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            for path in source_files(source):
                name = path.relative_to(source).as_posix()
                build_data["force_include"][str(path)] = f"{SOURCE_IN_SDIST}/{name}"
            return

        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform(source)}"
        if version == "editable":
            build(source, Path(self.root, "src", "curbench", "bin"))
        else:
            build(source, Path(self.scratch.name))
            build_data["force_include"][self.scratch.name] = "curbench/bin"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def find_source(root: Path) -> Path:
    for folder in (root / SOURCE_IN_SDIST, root.parent):
        if (folder / PROGRAM).is_dir():
            return folder.resolve()
    raise SystemExit(f"curbench: the Go source is not beside {root}; build in a whole checkout")


def go(source: Path, *arguments: str) -> str:
    program = shutil.which("go")
    if program is None:
        raise SystemExit(
            "curbench: building from source needs Go, and there is no `go` on the PATH. "
            "Install Go (https://go.dev/dl), or a wheel of curbench-go, which needs none."
        )
    done = subprocess.run(
        [program, *arguments],
        cwd=source,
        env=os.environ | {"CGO_ENABLED": "0", "GOWORK": "off"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    if done.returncode != 0:
        raise SystemExit(f"curbench: `go {arguments[0]}` failed in {source}; its message is above")
    return done.stdout


def platform(source: Path) -> str:
    target = "/".join(go(source, "env", "GOOS", "GOARCH").split())
    tag = PLATFORMS.get(target)
    if os.environ.get("GOOS") or os.environ.get("GOARCH"):
        if tag is None:
            raise SystemExit(f"curbench: no wheel for {target}; valid: {', '.join(PLATFORMS)}")
        return tag
    if tag in list(platform_tags()):
        return str(tag)
    # Any other system, such as one with musl, gets a wheel that is for itself alone.
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")


def build(source: Path, folder: Path) -> None:
    program = folder / ("curbench" + go(source, "env", "GOEXE").strip())
    go(source, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o", str(program), PROGRAM)
    (folder / "NOTICES").write_text(notices(source), encoding="utf-8")


def notices(source: Path) -> str:
    """Returns the licences of what is linked into the program, which ask to go with it."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
    modules = set(
        go(source, "list", "-deps", "-buildvcs=false", "-f", template, PROGRAM).splitlines()
    )
    modules.add("Go " + go(source, "env", "GOROOT").strip())
    texts = []
    for module in sorted(filter(None, modules)):
        name, _, folder = module.partition(" ")
        for path in sorted(Path(folder).iterdir()):
            if path.is_file() and path.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                text = path.read_text(encoding="utf-8", errors="replace")
                texts.append(f"==== {name}: {path.name}\n\n{text}")
    return "\n".join(texts)


def source_files(source: Path) -> list[Path]:
    """Returns what it takes to build the program for any system, and nothing else."""
    kinds = ["GoFiles", "IgnoredGoFiles", "SFiles", "HFiles", "IgnoredOtherFiles", "EmbedFiles"]
    listing = go(source, "list", "-buildvcs=false", f"-json=Dir,{','.join(kinds)}", "./...").strip()
    paths = [source / "go.mod", source / "go.sum"]
    # Go prints one indented object after another.
    for package in json.loads("[" + listing.replace("}\n{", "},{") + "]"):
        for kind in kinds:
            paths += [Path(package["Dir"], name) for name in package.get(kind, [])]
    return [path for path in paths if not path.name.endswith("_test.go")]
