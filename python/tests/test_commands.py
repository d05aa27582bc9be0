"""The functions give what the command gives."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import curbench

SHORT = {"net": "gcn", "epochs": 1, "threads": 1, "quiet": True}


def command(*arguments):
    program = os.environ["CURBENCH_BINARY"]
    return subprocess.run([program, *arguments], capture_output=True, encoding="utf-8")


def write_table(name, label_column="label"):
    rows = [(i, i % 7, "große" if i >= 30 else "-small") for i in range(60)]
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("size", "other", label_column), *rows])


def test_run_is_the_commands_run():
    result = curbench.run("motifs-noise-0.4", method="spl", params={"start_rate": 0.3}, **SHORT)
    line = "run --data motifs-noise-0.4 --net gcn --epochs 1 --method spl --set start_rate=0.3"
    again = command(*line.split(), "--json")
    assert "stored result" in again.stderr
    assert result == json.loads(again.stdout)
    assert result["params"]["start_rate"] == 0.3
    assert curbench.evaluate(result)["test"] == result["test"]


def test_sweep_and_report():
    params = {"spl": {"start_rate": [0.2, 0.3]}}
    swept = curbench.sweep("motifs", method=["spl"], seeds=range(1, 3), params=params, **SHORT)
    rows = swept["tables"][0]["rows"]
    assert sorted(row["params"].get("start_rate", 0) for row in rows) == [0, 0.2, 0.3]
    assert [row["seeds"] for row in rows] == [2, 2, 2]

    assert curbench.report("runs", output="report.html") == swept
    assert swept == json.loads(command("report", "--json").stdout)
    assert "<svg" in Path("report.html").read_text(encoding="utf-8")

    stored = [curbench.run("motifs", seed=seed, **SHORT) for seed in (1, 2)]
    assert curbench.report(stored)["tables"][0]["rows"][0]["mean"] == rows[0]["mean"]


def test_a_sweep_file():
    Path("-grid.yaml").write_text("data: motifs\nnet: gcn\nmethod: spl\n")
    plan = curbench.sweep(file="-grid.yaml", seeds=7, dry_run=True)
    assert len(plan["runs"]) == 2


@pytest.mark.parametrize("name", ["-a.csv", "a, b.csv", "ü $x.csv"])
def test_odd_names_stay_values(name):
    write_table(name, label_column="--help")
    flags = {"label_column": "--help", "net": "linear", "epochs": 1, "quiet": True}
    result = curbench.run(name, ignore_column=["other"], **flags)
    assert curbench.sweep(name, seeds=[42], **flags)["runs"] == 1

    predicted = curbench.predict(result, name)
    printed = command("predict", result["dir"], f"./{name}", "--json").stdout
    assert predicted == [json.loads(line) for line in printed.splitlines()]
    assert len(predicted) == 60
    assert set(predicted[0]["probabilities"]) == {"große", "-small"}


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ({"method": "spll"}, "--method spll"),
        ({"epoch": 3}, "--epoch 3"),
        ({"epochs": 1.5}, "--epochs 1.5"),
        ({"epochs": 0}, "--epochs 0"),
        ({"method": "spl", "params": {"lamda": 2}}, "--method spl --set lamda=2"),
    ],
)
def test_a_wrong_call_has_the_commands_message(flags, line, capsys):
    with pytest.raises(ValueError) as raised:
        curbench.run("motifs", net="gcn", **flags)
    refused = command("run", "--data", "motifs", "--net", "gcn", *line.split())
    assert refused.returncode == 2
    assert f"curbench: {raised.value}\n" == refused.stderr
    assert not isinstance(raised.value, curbench.Error)
    assert capsys.readouterr().err == ""


def test_a_file_that_cannot_be_used():
    Path("one.csv").write_text("a,label\n1,x\n2,x\n")
    with pytest.raises(curbench.Error, match=r"one\.csv") as raised:
        curbench.run("one.csv", net="mlp")
    assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: curbench.run("motifs", set={"a": 1}), "go in params"),
        (lambda: curbench.run("motifs", json=False), "for the command line"),
        (lambda: curbench.run("motifs", binary="no-such-program"), "no program"),
        (lambda: curbench.report([]), "empty"),
        (lambda: curbench.report(format="csv"), "give output too"),
        (lambda: curbench.predict({"run": ""}, "new.csv"), "larger budget"),
        (lambda: curbench.predict({}, "new.csv"), "a run is given by its folder"),
    ],
)
def test_what_python_refuses_itself(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_progress_goes_to_pythons_stderr(capsys):
    curbench.run("motifs", **SHORT | {"quiet": False})
    printed = capsys.readouterr()
    assert "epoch 1/1" in printed.err
    assert printed.out == ""


def test_importing_needs_no_extra():
    program = """
import sys
from curbench import *
import curbench
assert not {"torch", "numpy", "rdkit", "transformers"} & set(sys.modules)
sys.modules["rdkit"] = None
curbench.convert_smiles
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.endswith('"curbench-go[rdkit]"\n')
