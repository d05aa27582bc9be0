"""Each method steers a PyTorch model as it steers the same net in our own loop."""

import csv
import json
import subprocess
from functools import partial
from pathlib import Path

import numpy
import pytest
import torch
from safetensors.torch import load_file
from sklearn.metrics import accuracy_score, f1_score
from waves import EPOCHS, EXAMPLES, X, Y, new_curriculum, new_model, steps

import curbench

REPOSITORY = Path(__file__).parents[2]

CASES = [
    "adaptive_cl",
    "adaptive_cl pace_by=step pace_q=1.3",
    "awkward",
    "base",
    "class_balanced defer=2",
    "amend",
    "crossfit",
    "crossfit judge=linear",
    "dcl",
    "dihcl",
    "dihcl type=loss_change sample_type=beta",
    "elr",
    "gce",
    "infobatch",
    "label_smoothing",
    "lgl start_rate=0 grow_rate=0.25 strategy=similar",
    "logit_adjust mode=loss",
    "mcl schedule_epoch=2",
    "rs2 fraction=0.3",
    "scores file=scores.csv",
    "selective_backprop prob_pow=1",
    "spl",
    "spl pace_by=step balanced=true",
    "spl weight_fn=linear",
    "superloss lam=0.5",
    "ttcl",
    "ttcl teacher=crossfit",
]


@pytest.fixture(scope="module")
def own_build(tmp_path_factory):
    path = tmp_path_factory.mktemp("bin") / "ownbuild"
    build = ["go", "build", "-o", path, "./internal/testkit/ownbuild"]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    return path


def command(binary, *arguments):
    done = subprocess.run(
        [binary, *arguments, "--json"], check=True, capture_output=True, text=True
    )
    return json.loads(done.stdout[done.stdout.index("[" if arguments[0] == "list" else "{") :])


def in_our_loop(binary, method, *settings):
    flags = f"--data waves --net plain --seed 1 --batch-size 10 --threads 1 --method {method}"
    return command(binary, "run", *flags.split(), *(f"--set={s}" for s in settings))


def records(result):
    with Path(result["dir"], "examples.csv").open() as file:
        columns = ("times_trained", "first_epoch", "weight", "loss")
        return numpy.array([[float(row[c] or 0) for c in columns] for row in csv.DictReader(file)])


def best_weights(result):
    return load_file(Path(result["dir"], "best.safetensors"))["head.weight"]


@pytest.mark.parametrize("case", CASES)
def test_it_selects_weighs_and_differentiates_as_in_our_loop(case, own_build):
    method, *settings = case.split()
    params = dict(setting.split("=") for setting in settings)
    scores = "".join(f"{i},{i * 37 % 101}\n" for i in range(EXAMPLES))
    Path("scores.csv").write_text("id,score\n" + scores)
    want = in_our_loop(own_build, method, *settings)
    if want["params"].get("teacher") == "clean":
        params["teacher"] = X @ best_weights(in_our_loop(own_build, "base")).T

    curriculum, model = new_curriculum(method, binary=own_build, **params), new_model()
    weights = {epoch: model.weight.detach().clone() for epoch, _ in steps(curriculum, model)}
    got = curriculum.finish()

    numpy.testing.assert_allclose(records(got), records(want), atol=1e-4)
    torch.testing.assert_close(weights[want["best_epoch"]], best_weights(want))
    for field in ("examples_seen", "forward_passes", "backward_passes"):
        assert got[field] == want[field] or "teacher" in params  # ours counts its training


def test_the_list_marks_the_methods_that_work_and_the_others_are_refused(own_build):
    listed = command(own_build, "list", "methods")
    tested = {case.split()[0] for case in CASES} - {"logit_adjust"}
    assert {method["name"] for method in listed if method["own_loop"]} == tested
    for method in listed:
        if not method["own_loop"]:
            with pytest.raises(ValueError, match=f"{method['name']} does not apply: it needs"):
                new_curriculum(method["name"])
    with pytest.raises(ValueError, match="it works with mode=loss"):
        new_curriculum("logit_adjust")


def cross_entropy(logits, labels, **options):
    return torch.nn.functional.cross_entropy(logits.float(), labels, **options)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16, torch.float16])
def test_the_loss_is_pytorchs_in_any_precision_and_order(dtype):
    curriculum = curbench.Curriculum("label_smoothing", Y, epochs=1, smoothing=0.2)
    for _ in curriculum.epochs():
        ids = torch.arange(20)
        logits = X[ids, :4].to(dtype).requires_grad_()
        got = curriculum.loss(logits, ids)
        want = cross_entropy(logits, Y[ids], label_smoothing=0.2)
        torch.testing.assert_close(got.float(), want)
        gradients = [torch.autograd.grad(1024 * loss, logits)[0] for loss in (got, want)]
        torch.testing.assert_close(*gradients, rtol=max(torch.finfo(dtype).eps, 1e-5), atol=1e-5)


def test_a_scaler_skips_a_step_that_overflows():
    curriculum, model = new_curriculum("superloss", epochs=1), new_model()
    optimizer, scaler = torch.optim.SGD(model.parameters(), lr=0.1), torch.GradScaler("cpu", 128)
    moved = []
    for _ in curriculum.epochs():
        for ids, factor in zip(torch.arange(30).split(10), (1, 1e6, 1), strict=True):
            before = model.weight.detach().clone()
            with torch.autocast("cpu", torch.float16):
                loss = curriculum.loss(model(X[ids] * factor), ids)
            optimizer.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
            moved.append(not torch.equal(before, model.weight))
    assert moved == [True, False, True]
    assert model.weight.isfinite().all()
    assert records(curriculum.finish())[:, 0].sum() == 20


def test_a_report_pairs_the_runs(binary):
    gains = [0.10, 0.11, 0.09, 0.12, 0.08]
    for seed, gain in enumerate(gains):
        for method, test in (("base", 0.5 + seed / 20), ("rs2", 0.5 + seed / 20 + gain)):
            curriculum = new_curriculum(method, seed=seed, epochs=2, data="mine", net="../my net")
            list(steps(curriculum, new_model(), batch_size=64))
            result = curriculum.finish(test=torch.tensor(test, dtype=torch.float64))
    assert Path(result["dir"]).parent == Path("runs").absolute()
    assert (result["valid"], result["best_epoch"]) == (0.2, 2)
    assert json.loads(Path(result["dir"], "run.json").read_text())["batch_size"] == 64

    report = command(binary, "report", "runs")
    (comparison,) = report["tables"]
    row = comparison["rows"][1]
    assert (row["method"], row["pairs"], row["verdict"]) == ("rs2", 5, "unclear")
    assert row["finding"] == "better on these examples"  # a loop keeps no predictions
    assert row["gain"] == pytest.approx(numpy.mean(gains))
    subprocess.run([binary, "report", "runs", "--output", "report.html"], check=True)

    refused = subprocess.run([binary, "evaluate", result["dir"]], capture_output=True, text=True)
    assert "was trained in a loop of your own" in refused.stderr


@pytest.mark.parametrize(
    ("metric", "score"),
    [("accuracy", accuracy_score), ("macro_f1", partial(f1_score, average="macro"))],
)
def test_finish_scores_the_test_set_and_keeps_its_answers(metric, score):
    def finished(**test):
        curriculum = new_curriculum("base", epochs=1, metric=metric)
        list(steps(curriculum, new_model()))
        for wrong, message in [
            ({"logits": X, "labels": Y}, "a column for each of the 4 classes"),
            ({"logits": X[:, :4], "labels": Y + 1}, "from 0 to 3"),
            ({"logits": X[:, :4] / 0, "labels": Y}, "not finite"),
            ({"logits": X[:, :4], "labels": Y, "groups": "ab"}, "2 groups for 103"),
            ({"logits": X[:, :4]}, "logits and labels, or else"),
        ]:
            with pytest.raises(ValueError, match=message):
                curriculum.finish(**wrong)
        result = curriculum.finish(**test)
        with Path(result["dir"], "predictions.csv").open() as file:
            return result, list(csv.DictReader(file))

    predicted = X[:, :4].argmax(1).tolist()
    result, rows = finished(logits=X[:, :4], labels=Y, groups=[i // 20 for i in range(EXAMPLES)])
    assert result["score"] == result["test"] == pytest.approx(score(Y, predicted))
    assert result["score_range"][0] < result["score"] < result["score_range"][1]
    stored = [[int(row[c]) for c in ("id", "group", "label", "predicted")] for row in rows]
    assert stored == [[i, i // 20, Y[i], predicted[i]] for i in range(EXAMPLES)]
    _, others = finished(logits=X[:, :4], labels=Y.flip(0))
    assert others[0]["row"] != rows[0]["row"]  # or a report would take them for the same examples


def test_an_early_stop_is_recorded_and_a_second_run_replaces_the_first(binary):
    for test in (0.3, 0.4):
        curriculum = new_curriculum("base")
        next(step for step in steps(curriculum, new_model()) if step[0] == 3)
        result = curriculum.finish(test=test)
    assert result["warnings"] == [f"no step is recorded in 3 of {EPOCHS} epochs"]
    report = command(binary, "report", "runs")
    assert report["tables"][0]["rows"][0]["mean"] == 0.4
    assert not [warning for warning in report["warnings"] if "Damaged" in warning]


def test_the_manuals_loop_changes_five_lines_and_learns():
    page = (REPOSITORY / "docs" / "python-loop.md").read_text(encoding="utf-8")
    lines = page.split("```diff\n")[1].split("```")[0].splitlines()
    assert sum(line.startswith("+") for line in lines) <= 5
    for left_out in "+-":
        model = new_model()
        names = {
            "curbench": curbench,
            "DataLoader": torch.utils.data.DataLoader,
            "cross_entropy": cross_entropy,
            "dataset": torch.utils.data.TensorDataset(X, Y),
            "labels": Y,
            "model": model,
            "optimizer": torch.optim.SGD(model.parameters(), lr=0.1),
        }
        exec("\n".join(line[1:] for line in lines if line[0] != left_out), names)
        assert (model(X).argmax(1) == Y).float().mean() > 0.7
