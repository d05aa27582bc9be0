"""A method of the user's own, on our nets."""

import csv
import json
import linecache
import os
import random
import shlex
import subprocess
import sys
import traceback
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
import torch
import waves
from conftest import REPOSITORY

import curbench

TWINS = REPOSITORY / "examples" / "twins.py"
sys.path.append(str(TWINS.parent))
import twins  # noqa: E402

PAIRS = [("gce", twins.GceTwin), ("spl", twins.SplTwin), ("elr", twins.ElrTwin)]
GRAPHS = {"data": "motifs-noise-0.4", "net": "gcn", "epochs": 2, "threads": 1, "quiet": True}


@dataclass
class SmallLoss(curbench.Method):
    keep: float = 0.7

    def weights(self, step):
        return step.losses <= np.quantile(step.losses, self.keep)


def table(method, **more):
    usual = {"net": "linear", "epochs": 6, "noise": 0.3, "batch_size": 10, "quiet": True}
    return curbench.run(waves.X, waves.Y, method=method, threads=1, **usual | more)


def column(result, name):
    with Path(result["dir"], "examples.csv").open() as file:
        return np.array([float(row[name] or "nan") for row in csv.DictReader(file)])


def weights_of(result):
    return Path(result["dir"], "best.safetensors").read_bytes()


def cell(source, name="<cell 1>"):
    """Runs some code as a notebook does."""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    names = {"__name__": "__main__", "curbench": curbench, "np": np}
    exec(compile(source, name, "exec"), names)
    return names


@pytest.mark.parametrize(("name", "twin"), PAIRS)
def test_a_twin_trains_as_the_built_in_method(name, twin):
    ours, theirs, base = table(name), table(twin()), table("base")
    assert theirs["method"] == name + "_twin"
    for each in ("loss", "weight"):
        np.testing.assert_allclose(column(theirs, each), column(ours, each), atol=1e-4)
    assert np.nanmax(abs(column(ours, "loss") - column(base, "loss"))) > 0.01


@pytest.mark.parametrize(("name", "twin"), PAIRS)
def test_a_twin_works_and_resumes_in_a_loop_of_your_own(name, twin):
    ours, theirs, resumed = waves.new_model(), waves.new_model(), waves.new_model()
    list(waves.steps(waves.new_curriculum(name), ours))
    whole = waves.new_curriculum(twin())
    list(waves.steps(whole, theirs))
    torch.testing.assert_close(theirs.weight, ours.weight, atol=1e-5, rtol=0)
    assert whole.finish()["method"] == name + "_twin"

    first, second = waves.new_curriculum(twin()), waves.new_curriculum(twin())
    list(zip(range(13), waves.steps(first, resumed), strict=False))
    second.load_state_dict(first.state_dict())
    list(waves.steps(second, resumed))
    assert torch.equal(resumed.weight, theirs.weight)


class Restless(twins.ElrTwin):
    """Has every kind of state, and fails once in the middle of an epoch."""

    drawn = []  # noqa: RUF012

    def start(self, run):
        super().start(run)
        self.run = run

    def select(self, run):
        return run.rng.random(run.size) < 0.8

    def weights(self, step):
        if self.run.steps == 17 and Path("fail").exists():
            raise ZeroDivisionError
        self.drawn.append(random.random() + np.random.rand())
        return np.mean(self.drawn) * torch.rand(len(step.ids))


def test_a_run_resumes_to_the_same_bits(capfd):
    whole = table(Restless(), out="whole")
    Path("fail").touch()
    with pytest.raises(ZeroDivisionError):
        table(Restless(), checkpoint_every=1e-6)
    Path("fail").unlink()
    resumed = table(Restless(), quiet=False)
    assert "resum" in capfd.readouterr().err
    assert weights_of(resumed) == weights_of(whole)


def test_a_sweep_varies_the_fields_and_names_the_method():
    methods = [SmallLoss(0.5), SmallLoss(0.8), "gce"]
    curbench.sweep(method=methods, seeds=[1], **GRAPHS)
    curbench.sweep(method=SmallLoss, params={"small_loss": {"keep": [0.8, 1]}}, seeds=[1], **GRAPHS)
    results = [json.loads(path.read_text()) for path in Path("runs").glob("*/result.json")]
    found = sorted((r["method"], r["params"].get("keep", 0)) for r in results)
    assert found == [("base", 0), ("gce", 0), *[("small_loss", keep) for keep in (0.5, 0.8, 1)]]
    scores = {(r["method"], r["params"].get("keep")): r["valid"] for r in results}
    assert scores["small_loss", 1] == scores["base", None]


def test_recommend_prints_a_command_that_finds_the_method(binary):
    answer = curbench.recommend(waves.X, waves.Y, net="linear", method=SmallLoss(0.9), budget=4)
    ran = [json.loads(path.read_text()) for path in Path("runs").glob("*/result.json")]
    assert {r["params"]["keep"] for r in ran if r["method"] == "small_loss"} == {0.9}
    if "small_loss" in answer["command"]:
        words = shlex.split(answer["command"])[1:]
        environment = os.environ | {"CURBENCH_PYTHON": sys.executable}
        subprocess.run([binary, *words], env=environment, check=True)


NOTEBOOK = """
FLOOR = 0.5
def lift(x):
    return np.maximum(x, FLOOR)
class Lifted(curbench.Method):
    def __init__(self, scale=1.0):
        self.scale = scale
    def weights(self, step):
        return self.scale * lift(step.losses)
"""


def test_the_source_is_part_of_the_identity():
    def folder(source, *arguments):
        return table(cell(source)["Lifted"](*arguments), epochs=1)["dir"]

    first = folder(NOTEBOOK)
    assert folder("# a comment\n" + NOTEBOOK) == first
    assert folder(NOTEBOOK.replace("scale=1.0", "scale=2.0"), 1.0) == first
    edits = [("0.5", "0.6"), ("maximum", "minimum"), ("scale * ", "scale + ")]
    others = {folder(NOTEBOOK.replace(*edit)) for edit in edits}
    assert len(others - {first}) == len(edits)


def test_an_array_is_part_of_the_identity():
    @dataclass
    class ByScore(curbench.Method):
        scores: np.ndarray
        seen: list = field(default_factory=list)

        def weights(self, step):
            return self.scores[step.ids]

    ones, twos = (table(ByScore(np.full(200, each)), epochs=1) for each in (1.0, 2.0))
    assert ones["dir"] != twos["dir"]
    assert np.nanmax(column(twos, "weight")) == 2


@pytest.mark.parametrize("verb", ["run", "sweep", "recommend", "loop"])
def test_an_exception_has_its_own_traceback(verb):
    broken = cell(NOTEBOOK.replace("np.maximum(x, FLOOR)", "{}['a key']"))["Lifted"]()
    with pytest.raises(KeyError, match="a key") as caught:
        if verb == "loop":
            next(waves.steps(waves.new_curriculum(broken), waves.new_model()))
        else:
            getattr(curbench, verb)(method=broken, **GRAPHS)
    text = "".join(traceback.format_exception(caught.value))
    assert "File \"<cell 1>\", line 4, in lift\n    return {}['a key']" in text


def test_it_may_ask_for_losses_logits_features_and_the_judge():
    class Curious(curbench.Method):
        def select(self, run):
            logits = torch.from_numpy(run.logits)
            losses = torch.nn.functional.cross_entropy(
                logits, torch.tensor(run.labels), reduction="none"
            )
            np.testing.assert_allclose(run.losses, losses, atol=1e-5)
            np.testing.assert_allclose(run.logits_of([3, 1]), run.logits[[3, 1]], atol=1e-5)
            assert run.features.shape == (run.size, 256)
            assert run.last_losses.any() == (run.epoch > 1)

        def targets(self, step):
            return step.run.judge_scores[step.ids].argmax(axis=1)

    assert table(Curious(), net="mlp")["judge"]["kind"] == "kernel"


def test_targets_and_a_mean_loss_are_those_of_label_smoothing():
    class ByTargets(curbench.Method):
        def targets(self, step):
            return 0.9 * step.targets + 0.1 / step.run.classes

    class ByLoss(curbench.Method):
        def loss(self, step):
            return torch.nn.functional.cross_entropy(step.logits, step.labels, label_smoothing=0.1)

    wanted = column(table("label_smoothing"), "loss")
    for method in (ByTargets(), ByLoss()):
        np.testing.assert_allclose(column(table(method), "loss"), wanted, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "body", "message"),
    [
        ("Mine", "def weights(self, step): return 1", r"weights must have the shape \(10,\)"),
        ("Mine", "def weights(self, step): return step.losses * np.nan", "not finite in epoch 1"),
        ("Mine", "def select(self, run): return []", "chose no example"),
        ("Mine", "def select(self, run): return [-1]", "ids are from 0 to"),
        ("Mine", "def select(self, run): return run.losses", "given by their ids"),
        ("Mine", "def loss(self, step): return step.losses.detach()", "does not depend on"),
        ("Mine", "def weight(self, step): pass", "the hook is called weights"),
        ("Mine", "pass", "none of the hooks"),
        ("Mine", "def select(self, run): __import__('os')._exit(3)", "exit status 3"),
        ("GCE", "def select(self, run): pass", "there is a method called gce already"),
    ],
)
def test_a_mistake_is_named(name, body, message):
    method = cell(f"class {name}(curbench.Method):\n    {body}")[name]
    with pytest.raises(ValueError, match=message):
        table(method())


def test_the_command_takes_a_file(binary):
    Path("mine.py").write_text("import curbench\nimport numpy as np\n" + NOTEBOOK)
    environment = os.environ | {"CURBENCH_PYTHON": sys.executable}

    def command(line):
        words = [binary, *line.split(), "--method-file", "mine.py", "--method", "lifted"]
        return subprocess.check_output(words, env=environment, text=True)

    result = json.loads(command("run --data motifs --net gcn --epochs 1 --set scale=2 --json"))
    assert (result["method"], result["params"]) == ("lifted", {"scale": 2})
    script = command("sweep --data motifs --net gcn --slurm --dry-run")
    assert f"sweep-task --method-file {Path('mine.py').absolute()}" in script
