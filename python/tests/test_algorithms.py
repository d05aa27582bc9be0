"""The toolkit's trainers give the runs that curbench.run gives."""

import inspect
import json
import os
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import curbench
from curbench import algorithms

QUIET = {"threads": 1, "quiet": True}
MOTIFS = ("motifs-noise-0.4", "gcn", 0, 2, 7)
SHAPES = ("shapes", "lenet", 0, 2, 7)
PACING = {"start_rate": 0.25, "grow_epochs": 3, "grow_fn": "geom", "weight_fn": "linear"}
MCL_FIXED = {
    "fe_entropy": False,
    "fe_gsrow": False,
    "fe_central_op": True,
    "fe_central_min": False,
    "fe_central_sum": False,
}

# Each class with its method, and its arguments in the toolkit's order, away from their defaults.
TOOLKIT = {
    "Base": ("base", {}),
    "SPL": ("spl", PACING),
    "TTCL": ("ttcl", PACING | {"teacher_net": None}),
    "MCL": (
        "mcl",
        {"schedule_epoch": 2, "warm_epoch": 0, "lam": 2, "minlam": 0.3, "gamma": 0.2}
        | {"delta": None, "initial_size": 0.4, "fe_alpha": 3, "fe_beta": 0.7, "fe_gamma": 0.8}
        | {"fe_lambda": 0.6}
        | MCL_FIXED,
    ),
    "ScreenerNet": ("screener_net", {"M": 2}),
    "LRE": ("lre", {}),
    "MWNet": ("mw_net", {}),
    "DCL": (
        "dcl",
        {"init_class_param": 2, "lr_class_param": 0.2, "wd_class_param": 0.01}
        | {"init_data_param": 3, "lr_data_param": 0.3, "wd_data_param": 0.02},
    ),
    "LGL": (
        "lgl",
        {"start_rate": 0.2, "grow_rate": 0.4, "grow_interval": 2, "strategy": "similar"},
    ),
    "DDS": ("dds", {"eps": 0.01}),
    "DIHCL": (
        "dihcl",
        {"warm_epoch": 0, "discount_factor": 0.8, "decay_rate": 0.7, "bottom_size": 0.6}
        | {"type": "loss_change", "sample_type": "beta", "cei": None},
    ),
    "SuperLoss": ("superloss", {"tau": 0.5, "lam": 2, "fac": 0.8}),
    "CBS": ("cbs", {"kernel_size": 5, "start_std": 2, "grow_factor": 0.8, "grow_interval": 3}),
    "C2F": ("c2f", {"cluster_K": 2, "pretrained_net": None}),
    "AdaptiveCL": (
        "adaptive_cl",
        {"pace_p": 0.2, "pace_q": 2, "pace_r": 3, "inv": 4, "alpha": 0.6, "gamma": 0.3}
        | {"gamma_decay": None, "bottom_gamma": 0.05, "pretrained_net": None},
    ),
    "EfficientTrain": ("efficient_train", {"grow_epochs": 10}),
}

FIGURE_3 = """
from curbench.algorithms import SPLTrainer

trainer = SPLTrainer(
    data_name='cifar10-noise-0.4',
    net_name='resnet18',
    start_rate=0.0,
    grow_epochs=100,
    grow_fn='linear',
    weight_fn='hard',
)
trainer.fit()
trainer.evaluation()
"""


def test_a_star_imports_the_papers_trainers():
    names = {}
    exec("from curbench.algorithms import *", names)
    assert names.keys() - {"__builtins__"} == {f"{name}Trainer" for name in TOOLKIT}


@pytest.mark.parametrize("name", TOOLKIT)
def test_each_trainer_takes_the_toolkits_arguments(name):
    method, arguments = TOOLKIT[name]
    kind = getattr(algorithms, f"{name}Trainer")
    first = SHAPES if method in ("cbs", "efficient_train") else MOTIFS
    trainer = kind(*first, *arguments.values(), **QUIET)
    result = trainer.fit()

    ran = [result[key] for key in ("data", "net", "method", "epochs", "seed")]
    assert ran == [first[0], first[1], method, 2, 7]
    expected = {k: v for k, v in arguments.items() if v is not None and k not in MCL_FIXED}
    if method == "efficient_train":
        expected = {"epochs": "6:8:10"}
    assert {key: result["params"][key] for key in expected} == expected
    assert trainer.evaluate() == result["test"]
    assert kind(*first, **arguments, **QUIET).fit()["dir"] == result["dir"]
    assert list(inspect.signature(kind).parameters)[5:][: len(arguments)] == list(arguments)


def test_defaults_and_other_spellings_give_the_commands_run(capsys):
    trainer = algorithms.SPLTrainer(
        "motifs", "gcn", num_epochs=1, start_ratio=0.5, order="hard", out="here"
    )
    trainer = pickle.loads(pickle.dumps(trainer))
    params = {"start_rate": 0.5, "order": "hard"}
    plain = curbench.run("motifs", net="gcn", epochs=1, method="spl", params=params, out="here")
    assert trainer.fit()["dir"] == plain["dir"]
    assert trainer.evaluation() == plain["test"]
    assert f"test {plain['test']:.4f}" in capsys.readouterr().err


def test_methods_beyond_the_paper():
    result = algorithms.GCETrainer(*MOTIFS, **QUIET).fit()
    assert result["method"] == "gce"
    assert algorithms.BaseTrainer(*MOTIFS, cl="gce", **QUIET).fit()["dir"] == result["dir"]


def test_a_trainer_of_your_own_takes_a_method_as_cl():
    class Halved(curbench.Method):
        def select(self, run):
            return range(run.size // 2)

    class HalvedTrainer(algorithms.BaseTrainer):
        def __init__(self, *first):
            super().__init__(*first, Halved(), **QUIET)

    trainer = HalvedTrainer(*MOTIFS)
    result = trainer.fit()
    assert result["method"] == "halved"
    assert trainer.evaluate() == result["test"]


def test_a_teacher_comes_from_export():
    pretrainer = algorithms.BaseTrainer("motifs", "gcn", 0, 3, 7, **QUIET)
    teacher = pretrainer.export("runs/base-motifs-gcn-3-7")  # as the toolkit's examples do
    assert pretrainer.evaluate(teacher) == pretrainer.fit()["test"]
    assert pretrainer.export() == teacher

    result = algorithms.TTCLTrainer(*MOTIFS, teacher_net=teacher, **QUIET).fit()
    assert Path(result["params"]["teacher"]).name == teacher.name
    assert len(list(Path("runs").glob("*_base_*"))) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: algorithms.MCLTrainer(*MOTIFS, fe_entropy=True),
            ValueError,
            "only fe_entropy=False",
        ),
        (lambda: algorithms.MCLTrainer(*MOTIFS, delta=0.1), ValueError, "only delta=None"),
        (
            lambda: algorithms.SPLTrainer(*MOTIFS, start=0.1),
            TypeError,
            "no start; its method has start_rate",
        ),
        (lambda: algorithms.SPLTrainer(*MOTIFS, epochs=3), TypeError, "takes no epochs"),
        (lambda: algorithms.SPLTrainer(*MOTIFS, cl="gce"), TypeError, "takes no cl"),
        (lambda: algorithms.SPLTrainer(*MOTIFS, 0.1, start_rate=0.2), TypeError, "multiple values"),
        (lambda: algorithms.SPLTrainer(*MOTIFS, 0.1, start_ratio=0.2), TypeError, "given twice"),
        (lambda: algorithms.BaseTrainer(*MOTIFS, None, 1), TypeError, "at most 6 arguments"),
        (lambda: algorithms.BaseTrainer("motifs", "gcn", 1, device="cpu"), TypeError, "not both"),
        (lambda: algorithms.TTCLTrainer(*MOTIFS, teacher_net=object()), TypeError, "export"),
        (lambda: algorithms.BaseTrainer(*MOTIFS).evaluate(), RuntimeError, r"call fit\(\) first"),
        (
            lambda: algorithms.BaseTrainer(*MOTIFS).evaluate("elsewhere"),
            ValueError,
            "no run's folder",
        ),
        (lambda: algorithms.BaseTrainer("motifs", "gcn", 99).fit(), ValueError, "(?i)gpu|cuda"),
        (lambda: algorithms.RLTeacherTrainer, ImportError, "the paper does not have"),
        (lambda: algorithms.BaseCL, ImportError, "curbench.Method"),
        (lambda: algorithms.NoSuchTrainer, AttributeError, "NoSuchTrainer"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.full
def test_figure_3_for_one_epoch_on_an_excerpt_of_cifar():
    shared = Path(__file__).parents[3] / "shared" / "data"
    path = Path(os.environ.get("CURBENCH_TEST_DATA", shared), "excerpts", "cifar-10-binary.tar.gz")
    if not path.exists():
        pytest.skip("no real datasets in ../shared/data or $CURBENCH_TEST_DATA")
    with tarfile.open(path) as archive:
        archive.extractall("data", filter="data")
    done = subprocess.run(
        [sys.executable, "-c", FIGURE_3.replace("'hard',", "'hard', num_epochs=1,")],
        env=os.environ | {"CURBENCH_DATA": "data"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    (stored,) = Path("runs").glob("cifar10-noise-0.4_resnet18_spl_seed42_*/result.json")
    assert f"test {json.loads(stored.read_text())['test']:.4f}" in done.stderr
