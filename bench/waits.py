"""Times what users wait for, through the command and through Python, beside an earlier build.

    python waits.py CURBENCH --before RELEASE --data-dir DATA

DATA has own/news.zip, own/banking77.zip, own/clothing.zip and own/tables.zip. Python needs the package in python/.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import curbench
import pandas

from loading import write_table
from process import call, timed


@dataclass(frozen=True)
class Wait:
    title: str
    verb: str
    data: str  # in the folder of inputs
    flags: dict[str, object] = field(default_factory=dict)
    cached: bool = True  # a frozen net's features
    in_release: bool = True


LETTERS: dict[str, object] = {"label_column": "lettr"}

WAITS = {
    "texts": Wait("first `run` on 3,000 texts", "run", "news3000.csv", cached=False),
    "photos": Wait("first `run` on 1,372 photos", "run", "clothing", cached=False),
    "adult": Wait("`run` on 16,281 rows", "run", "adult-test.csv"),
    "news": Wait("`run` on `news`", "run", "news"),
    "crossfit": Wait("`crossfit` on `news`", "run", "news", {"method": "crossfit"}),
    "mcl": Wait("`mcl` on `news`", "run", "news", {"method": "mcl"}),
    "audit": Wait("`audit` of 10,000 texts", "audit", "news"),
    "small": Wait("`run` on 344 rows", "run", "penguins.csv", {"label_column": "species"}),
    "large": Wait("`run` on 200,000 generated rows", "run", "generated.csv"),
    "classes": Wait("`run` on `banking77`", "run", "banking77"),
    "sweep": Wait("`sweep` of 4 runs on `letters`", "sweep", "letters.csv", LETTERS | {"method": "gce", "seeds": "1,2"}),
    "audit-small": Wait("`audit` of 344 rows", "audit", "penguins.csv", {"label_column": "species"}),
    "audit-table": Wait("`audit` of `letters`", "audit", "letters.csv", LETTERS),
    "review": Wait("`review --next 20` on `news`", "review", "news", {"next": 20}, in_release=False),
    "predict": Wait("`predict` on 200,000 rows", "predict", "generated.csv"),
    "predict-small": Wait("`predict` on 344 rows", "predict", "penguins.csv", {"label_column": "species"}),
    "evaluate": Wait("`evaluate` on `letters`", "evaluate", "letters.csv", LETTERS),
    "export": Wait("`export` of a run on `news`", "export", "news", in_release=False),
    "report": Wait("`report` on 4,525 runs", "report", "scores.csv"),
}


def unpack(data_dir: Path, inputs: Path) -> None:
    for name in ("news", "banking77", "clothing", "tables"):
        zipfile.ZipFile(data_dir / "own" / f"{name}.zip").extractall(inputs)
    for table in inputs.glob("tables/*"):
        table.rename(inputs / table.name)
    pandas.read_csv(inputs / "news" / "train.csv", nrows=3000).to_csv(inputs / "news3000.csv", index=False)
    write_table(inputs / "generated.csv", 200_000)
    scores = subprocess.check_output(["git", "show", "ca494fe:results/scores.csv"], cwd=Path(__file__).parent)
    (inputs / "scores.csv").write_bytes(scores)  # a file that both builds read


def spelled(flags: dict[str, object]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]


@dataclass(frozen=True)
class Side:
    """A build, with its own folder for features."""

    binary: Path
    inputs: Path
    features: Path

    def prepare(self, wait: Wait, scratch: Path) -> tuple[list[Path], dict[str, object]]:
        """Fills or empties the cache, trains any run that the wait is about, and returns its operands and flags."""
        data = self.inputs / wait.data
        os.environ["CURBENCH_FEATURES"] = str((self.features if wait.cached else scratch) / wait.data)
        if wait.verb == "report":
            return [data], {}
        uses_run = wait.verb in ("predict", "evaluate", "export")
        if uses_run or (wait.cached and data.is_dir()):
            flags = wait.flags if uses_run else {}
            out, _, _ = call(self.binary, "run", "--data", data, *spelled(flags), "--epochs=1", "--json", "--out", scratch)
        if uses_run:
            return [Path(json.loads(out)["dir"]), scratch / "model" if wait.verb == "export" else data], {}
        if wait.verb == "review":
            return [], {"data": data, "decisions": scratch / "decisions.csv", **wait.flags}
        return [], {"data": data, "out": scratch / "timed", **wait.flags}

    def command(self, wait: Wait) -> tuple[float, float]:
        """Returns the seconds and the peak megabytes."""
        with tempfile.TemporaryDirectory() as scratch:
            operands, flags = self.prepare(wait, Path(scratch))
            return timed(self.binary, wait.verb, *operands, *spelled(flags), "--quiet")

    def python(self, wait: Wait) -> float:
        """Passes a table as a data frame, as a user would."""
        with tempfile.TemporaryDirectory() as scratch:
            operands, flags = self.prepare(wait, Path(scratch))
            arguments: list[object] = list(operands)
            if wait.verb == "predict":
                arguments[1] = pandas.read_csv(operands[1])
            elif "data" in flags and "label_column" in flags:
                flags["data"] = pandas.read_csv(self.inputs / wait.data)
            start = time.perf_counter()
            getattr(curbench, wait.verb)(*arguments, binary=self.binary, quiet=True, **flags)
            return time.perf_counter() - start

    def candidates(self) -> str:
        """Says how many candidates a minute's recommend tries on Adult."""
        with tempfile.TemporaryDirectory() as out:
            flags = spelled({"data": self.inputs / "adult-test.csv", "budget": "1m", "out": out})
            answer = json.loads(call(self.binary, "recommend", *flags, "--json", "--quiet")[0])
        return next(iter(re.findall(r"room for (\d+ of \d+)", " ".join(answer["limits"]))), f"all {len(answer['race'])}")


def row(wait: Wait, now: Side, before: Side, rounds: int) -> list[str]:
    """The builds take turns, and each one's best round counts."""
    sides = [now, before] if wait.in_release else [now]
    turns = [[side.command(wait) for side in sides] for _ in range(rounds)]
    (seconds, megabytes), *earlier = map(min, zip(*turns, strict=True))
    in_python = f"{min(now.python(wait) for _ in range(rounds)):.2f}" if hasattr(curbench, wait.verb) else ""
    compared = [f"{earlier[0][0]:.2f}", f"{earlier[0][0] / seconds:.1f}", f"{earlier[0][1]:.0f}"] if earlier else [""] * 3
    return [wait.title, f"{seconds:.2f}", in_python, f"{megabytes:.0f}", *compared]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=Path)
    parser.add_argument("--before", type=Path, required=True, help="the build to compare with")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=[*WAITS, "recommend"], default=[*WAITS, "recommend"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", type=Path, help="a folder that keeps the inputs and cached features")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).resolve()
        if not (work / "inputs").exists():
            unpack(arguments.data_dir, work / "inputs")
        now = Side(arguments.curbench.resolve(), work / "inputs", work / "now")
        before = Side(arguments.before.resolve(), work / "inputs", work / "before")
        print("| Wait | Seconds | In Python | MB | Before, s | Ratio | Before, MB |\n|---|" + "--:|" * 6)
        for name in filter(WAITS.__contains__, arguments.only):
            print("|", " | ".join(row(WAITS[name], now, before, arguments.rounds)), "|", flush=True)
        if "recommend" in arguments.only:
            print(f"\nIn a minute on Adult, recommend tries {now.candidates()} candidates; before, {before.candidates()}.")


if __name__ == "__main__":
    main()
