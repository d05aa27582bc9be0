"""Arrays stand in for files, and labels come back as they were given."""

import shutil
from datetime import timedelta
from pathlib import Path

import numpy
import pytest

import curbench

SHORT = {"net": "linear", "epochs": 20, "lr": 0.03, "threads": 1, "quiet": True}


def blobs(count=300):
    """Three classes that lie far apart."""
    classes = numpy.arange(count) % 3
    noise = numpy.random.default_rng(1).normal(size=(count, 3))
    return noise + 8 * numpy.eye(3)[classes], classes


@pytest.mark.parametrize(
    "names",
    [[10, 2, -1], ["a", "A", "[b, c]"], [0.5, 1.0, 1e-7], [True, False, False]],
    ids=str,
)
def test_labels_keep_their_type(names):
    x, classes = blobs()
    result = curbench.run(x, numpy.array(names)[classes], **SHORT)
    predicted = curbench.predict(result, x[:3].tolist())
    assert [repr(row["label"]) for row in predicted] == [repr(name) for name in names]
    assert [row["id"] for row in predicted] == [0, 1, 2]
    assert set(predicted[0]["probabilities"]) == set(names)
    assert curbench.evaluate(result, x[:3], names)["score"] == 1


def test_arrays_train_as_their_file_does():
    x, y = blobs()
    numpy.savez("own.npz", x=x.astype("float32"), y=y)
    from_file = curbench.run("own.npz", out="file", **SHORT)
    from_arrays = curbench.run(numpy.asfortranarray(x), y, **SHORT)
    assert curbench.predict(from_arrays, x)[5]["probabilities"] == {
        int(name): share
        for name, share in curbench.predict(from_file, "own.npz")[5]["probabilities"].items()
    }
    assert curbench.run(x.tolist(), list(y), **SHORT)["dir"] == from_arrays["dir"]


def test_recommend_gives_a_run_to_predict_with():
    x, y = blobs()
    best = curbench.recommend(x, y, method="superloss", budget=timedelta(minutes=2), **SHORT)
    assert best["verdict"] == "undecided"
    assert best["test_labels_needed"] > len(y) / 10
    assert [row["label"] for row in curbench.predict(best, x[:3])] == [0, 1, 2]


def test_audit_finds_rows_by_their_place():
    x, classes = blobs()
    x[200] = x[2]
    labels = [10 * int(each) for each in classes]
    labels[1] = None
    wrong = {0: 10, 100: 20, 251: 0}
    found = curbench.audit(x, [wrong.get(i, label) for i, label in enumerate(labels)], quiet=True)

    rows = {row["id"]: row for row in found["examples"]}
    assert (found["flagged"], found["wrong"], found["wrong_range"]) == (3, None, None)
    assert sorted(rows) == [0, *range(2, 300)]
    flagged = {i: (row["label"], row["suggested"]) for i, row in rows.items() if row["flagged"]}
    assert flagged == {i: (label, labels[i]) for i, label in wrong.items()}
    assert {(pair["label"], pair["suggested"]) for pair in found["confusions"]} <= set(
        flagged.values()
    )
    assert [sorted(group["ids"]) for group in found["copies"]] == [[2, 200]]
    assert (rows[200]["copy_of"], rows[3]["copy_of"]) == (2, None)


def test_audit_cleans_a_copy_of_the_arrays():
    x, y = blobs()
    curbench.audit(x, [1, *y[1:]], cleaned="clean.npz", accept_suggestions=True, quiet=True)
    with numpy.load("clean.npz") as cleaned:
        assert cleaned["y"].tolist() == y.tolist()


def test_audit_follows_several_files_of_decisions():
    x, y = blobs()
    files = [Path("ann, monday.csv"), Path("bob.csv")]
    files[0].write_text("id,decision,new_label\n0,relabel,2\n")
    files[1].write_text("id,decision,new_label\n1,drop,\n")
    with pytest.raises(ValueError, match="--decisions"):
        curbench.audit(x, y, cleaned="clean.npz")
    curbench.audit(x, y, decisions=files, cleaned="clean.npz", quiet=True)
    with numpy.load("clean.npz") as cleaned:
        assert cleaned["y"].tolist() == [2, *y[2:]]


def test_tensors_and_data_frames():
    import pandas
    import torch

    x, y = blobs()
    x = x.round()
    want = curbench.run(x, y, **SHORT)["dir"]
    tensor = torch.tensor(x, dtype=torch.bfloat16, requires_grad=True)
    assert curbench.run(tensor, torch.tensor(y), **SHORT)["dir"] == want
    backwards = range(len(y), 0, -1)
    series = pandas.Series(y, index=backwards, dtype="category")
    assert curbench.run(pandas.DataFrame(x), series, **SHORT)["dir"] == want


def test_a_moved_folder_keeps_its_labels():
    x, y = blobs()
    folder = curbench.run(x, y, out="a", **SHORT)["dir"].replace("a", "b", 1)
    shutil.move("a", "b")
    assert curbench.predict(folder, x[:1])[0]["label"] == 0
    shutil.rmtree("b/arrays")
    with pytest.warns(UserWarning, match="come back as strings"):
        assert curbench.predict(folder, x[:1])[0]["label"] == "0"


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1], [2]], None, "needs its labels"),
        ([[1], [2]], [0], "2 rows of features, and 1 labels"),
        ([1, 2], [0, 1], r"the shape \(2,\)"),
        ([[1], [2, 3]], [0, 1], "all of one length"),
        (["a text", "another"], None, "needs its labels"),
        ([[1], [2]], [[0, 1], [1, 0]], "one label for each"),
        ([[1], [2]], [0, {}], "row 1"),
        ([[1], [2]], [1, "1"], "cannot be told apart"),
        ("motifs", [0, 1], "label_column"),
    ],
)
def test_bad_arrays(x, y, message):
    with pytest.raises(ValueError, match=message):
        curbench.run(x, y)


@pytest.mark.parametrize(("columns", "net"), [(255, "tabmlp"), (256, "mlp")])
def test_a_frame_is_an_embedding_where_its_file_is(columns, net):
    pandas = pytest.importorskip("pandas")
    features = numpy.random.default_rng(1).normal(size=(60, columns))
    frame, labels = pandas.DataFrame(features).add_prefix("x"), numpy.arange(60) % 2
    frame.assign(label=labels).to_csv("wide.csv", index=False)
    short = {"epochs": 1, "threads": 1, "quiet": True}
    assert curbench.run("wide.csv", **short)["net"] == net
    assert curbench.run(frame, labels, **short)["net"] == net
