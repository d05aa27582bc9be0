"""Classifier keeps scikit-learn's contract, and its model's process in order."""

import gc
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator
from test_arrays import blobs
from test_tables import SHORT, customers, reviews, tiny_lstm

import curbench

FRAME = customers()
Y = FRAME.pop("label")


@pytest.fixture
def model():
    return curbench.Classifier(**SHORT).fit(FRAME, Y)


def process_of(model):
    return model._loaded._child._process


def python(program):
    return subprocess.run(
        [sys.executable, "-c", program], check=True, stdout=subprocess.PIPE
    ).stdout


@pytest.mark.full
def test_scikit_learns_checks():
    results = check_estimator(curbench.Classifier(threads=1))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_fit_refits_and_leaves_nothing(model):
    assert list(Path().iterdir()) == []
    assert model.result_["train_size"] == len(FRAME)
    assert model.classes_.tolist() == [5, 10]
    assert model.feature_names_in_.tolist() == FRAME.columns.tolist()
    assert model.n_features_in_ == 5
    assert model.score(FRAME.iloc[:, ::-1], Y) == 1
    want = model.predict_proba(FRAME)
    assert (model.classes_[want.argmax(axis=1)] == Y).all()
    assert numpy.array_equal(model.predict_proba(FRAME.to_numpy()), want)
    assert numpy.array_equal(model.predict_proba(FRAME.to_dict("records")), want)


def test_load_gives_the_runs_probabilities_and_options():
    x, classes = blobs()
    result = curbench.run(x, numpy.array([10, 2, -1])[classes], method="gce", **SHORT)
    model = curbench.load(result)
    assert model.classes_.tolist() == [-1, 2, 10]
    want = [[row["probabilities"][c] for c in (-1, 2, 10)] for row in curbench.predict(result, x)]
    assert model.predict_proba(x) == pytest.approx(numpy.array(want), abs=1e-6)
    again = clone(model).fit(x, model.classes_[2 - classes])
    assert numpy.array_equal(again.predict_proba(x), model.predict_proba(x))
    with pytest.raises(ValueError, match="nowhere"):
        curbench.load("nowhere")


def test_texts():
    texts, labels = reviews()
    model = curbench.Classifier(**tiny_lstm()).fit(texts, labels)
    shutil.rmtree("words")
    assert model.predict(texts[:3]).dtype == bool
    assert not hasattr(model, "n_features_in_")
    copy = pickle.loads(pickle.dumps(model))
    assert numpy.array_equal(copy.predict_proba(texts[:3]), model.predict_proba(texts[:3]))


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.full)])
def test_pipelines_and_searches(jobs):
    dummies = make_column_transformer((OneHotEncoder(), ["Shop", "colour"]), sparse_threshold=1)
    pipeline = make_pipeline(dummies, curbench.Classifier(**SHORT))
    assert cross_val_score(pipeline, FRAME, Y, cv=2, scoring="roc_auc", n_jobs=jobs).min() == 1
    grid = {"lr": [1e-9, 0.3], "method": ["gce"]}
    search = GridSearchCV(curbench.Classifier(**SHORT), grid, cv=2, n_jobs=jobs).fit(FRAME, Y)
    assert search.best_params_["lr"] == 0.3
    assert search.score(FRAME, Y) == 1
    with pytest.raises(ValueError, match="epoch"):
        search.estimator.set_params(epoch=3)


@pytest.mark.parametrize("version", ["0.3.0"])
def test_a_releases_pickle_answers_as_it_did(version):
    stored = Path(__file__).parent / "stored" / f"{version}.pickle"
    model, rows, labels, probabilities = pickle.loads(stored.read_bytes())
    assert model.predict(rows).tolist() == labels
    assert numpy.allclose(model.predict_proba(rows), probabilities, atol=1e-5)


def test_a_pickle_needs_neither_the_folder_nor_the_libraries():
    x, y = blobs()
    model = curbench.load(curbench.run(x, y, **SHORT))
    shutil.rmtree("runs")
    Path("model.pickle").write_bytes(pickle.dumps(model))
    program = (
        "import pickle, sys; sys.modules.update(sklearn=None, pandas=None, polars=None)\n"
        f"print(pickle.load(open('model.pickle', 'rb')).predict_proba({x[:2].tolist()}).tolist())"
    )
    assert python(program).decode().strip() == str(model.predict_proba(x[:2]).tolist())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks_get_their_own_answers(model):
    want = model.predict_proba(FRAME)

    def check(row):
        assert model.predict_proba(FRAME[row : row + 1]) == pytest.approx(want[[row]], abs=1e-6)

    first = process_of(model)
    forks = [multiprocessing.get_context("fork").Process(target=check, args=[r]) for r in range(3)]
    with ThreadPoolExecutor(4) as pool:
        checks = pool.map(check, range(len(FRAME)))
        for fork in forks:
            fork.start()
        list(checks)
    for fork in forks:
        fork.join(60)
    assert [fork.exitcode for fork in forks] == [0, 0, 0]
    assert process_of(model) is first


def test_it_goes_on_after_ctrl_c_an_error_and_a_kill(model):
    want = model.predict(FRAME).tolist()
    process = process_of(model)
    process.send_signal(signal.SIGINT)  # as a terminal does
    with pytest.raises(ValueError, match="colour"):
        model.predict(FRAME.drop(columns="colour"))
    assert process_of(model) is process

    process.send_signal(signal.SIGSTOP)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.predict(FRAME[:1])
    assert process.poll() is not None
    assert model.predict(FRAME).tolist() == want

    process_of(model).kill()
    process_of(model).wait()
    assert model.predict(FRAME).tolist() == want


def test_no_process_is_left():
    model = curbench.Classifier(**SHORT).fit(FRAME, Y)
    first = process_of(model)
    second = process_of(model.fit(FRAME, Y))
    assert first.poll() is not None
    del model
    gc.collect()
    assert second.poll() is not None
