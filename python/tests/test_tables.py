"""Frames of any types, and lists of texts, stand in for files."""

import json
from pathlib import Path

import numpy
import pandas
import pytest

import curbench

SHORT = {"net": "linear", "epochs": 20, "lr": 0.3, "threads": 1, "quiet": True}


def customers(count=240):
    """The shop tells the label, which as a number it could not."""
    draw = numpy.random.default_rng(1)
    shop = numpy.arange(count) % 4
    frame = pandas.DataFrame(
        {
            "Shop": pandas.Categorical(shop * 10),
            "colour": draw.choice(["red", "dark, blue", None], count),
            "member": pandas.array(draw.choice([True, False, None], count), dtype="boolean"),
            "since": pandas.Timestamp("2020-01-01") + pandas.to_timedelta(draw.random(count), "D"),
            "spent": draw.normal(size=count).round(2),
            "label": 5 + 5 * (shop % 2),
        },
        index=[f"c{row}" for row in range(count, 0, -1)],
    )
    frame.loc[frame.index[3], ["since", "spent"]] = None
    return frame


def reviews(count=120):
    kinds = ["good", "bad"]
    texts = [f'a "{kinds[row % 2]}" film,\nnumber {row}' for row in range(count)]
    return texts, [row % 2 == 0 for row in range(count)]


def tiny_lstm():
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "good", "bad", "film"]
    Path("words").mkdir()
    Path("words/vocab.txt").write_text("\n".join(words))
    return {"net": "lstm", "pretrained": "./words", "epochs": 1, "threads": 1, "quiet": True}


def in_library(frame, name):
    if name == "pandas":
        return frame
    library = pytest.importorskip(name)
    if name == "pyarrow":
        return library.Table.from_pandas(frame, preserve_index=False)
    return library.from_pandas(frame.astype({"Shop": str}).astype({"Shop": "category"}))


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_columns_keep_their_names_and_types(library):
    frame = in_library(customers(), library)
    result = curbench.run(frame, label_column="label", **SHORT)
    form = json.loads(Path(result["dir"], "model/model.json").read_text())["inputs"]
    columns = {column["name"]: column for column in form["columns"]}
    assert set(columns) == {"shop", "colour", "member", "since", "spent"}
    assert columns["shop"]["categories"] == ["0", "10", "20", "30"]
    assert columns["colour"]["categories"] == ["", "dark, blue", "red"]
    assert columns["member"]["categories"] == ["", "false", "true"]
    assert columns["since"]["time"]

    predicted = curbench.predict(result, frame)
    assert type(predicted) is type(frame)
    assert numpy.asarray(predicted["label"]).tolist() == customers()["label"].tolist()
    assert curbench.evaluate(result, frame)["score"] == 1
    joined = curbench.predict(result, frame, with_input=True)
    assert numpy.array_equal(joined["predicted_p_10"], predicted["p_10"])
    assert type(curbench.audit(frame, quiet=True)["examples"]) is type(frame)


def test_a_frame_predicts_as_its_file_does():
    frame = customers()
    frame.to_parquet("own.parquet")
    result = curbench.run("own.parquet", **SHORT)
    want = [row["probabilities"]["10"] for row in curbench.predict(result, "own.parquet")]
    predicted = curbench.predict(result, frame.iloc[:, ::-1])
    assert predicted["p_10"].tolist() == pytest.approx(want, abs=1e-6)
    assert predicted.index.tolist() == predicted["id"].tolist() == frame.index.tolist()

    assert len(curbench.predict(result, frame[:0])) == 0
    assert len(curbench.predict(result, frame.reindex(["nobody"]))) == 1
    with pytest.raises(ValueError, match='"colour"'):
        curbench.predict(result, frame.drop(columns="colour"))


def test_labels_apart_do_not_clash_with_a_column():
    frame = customers().rename(columns={"label": "y", "spent": "Label"})
    y = frame.pop("y")
    result = curbench.run(frame, y, **SHORT)
    assert curbench.run(frame.copy(), list(y), **SHORT)["dir"] == result["dir"]
    assert curbench.evaluate(result, frame, y)["score"] == 1
    assert [row["label"] for row in curbench.predict(result, frame[:2].to_numpy())] == [5, 10]
    with pytest.raises(ValueError, match="given twice"):
        curbench.run(frame, y, label_column="Label")


@pytest.mark.parametrize(
    "index",
    [customers().index, [row // 2 for row in range(240)], [(row // 9, row) for row in range(240)]],
    ids=["names", "repeated", "pairs"],
)
def test_audit_gives_the_frames_index(index):
    frame = customers().set_axis(pandas.Index(index)).assign(id=range(500, 740))
    frame.iloc[[7, 100], frame.columns.get_loc("label")] = [5, 10]
    examples = curbench.audit(frame, label_column="label", quiet=True)["examples"]
    assert examples.index.tolist() == examples["id"].tolist()
    wrong = examples[:2].set_index("suggested")["id"].to_dict()
    assert wrong == {10: frame.index[7], 5: frame.index[100]}


def test_a_frame_of_numbers_with_labels_apart_counts_as_an_array():
    frame = customers()[["spent", "label"]].rename(columns={"label": "size"})
    rows = curbench.audit(frame, frame["size"], quiet=True)["examples"]
    assert all(frame.index[row["id"]] == row["index"] for row in rows)
    best = curbench.recommend(
        frame, frame["size"], method="gce", **SHORT | {"net": None, "epochs": 2}
    )
    assert curbench.predict(best, frame)[1]["index"] == frame.index[1]
    assert curbench.run(frame, frame["size"], epochs=1, quiet=True)["net"] == "tabmlp"


def test_review_and_run_take_frames_of_answers():
    truth = customers()
    frame = truth.assign(label=[10, *truth["label"][1:]])
    asked = curbench.review(frame, next=5, quiet=True)
    assert asked["reviewed"] == 0
    answers = truth.loc[asked["next"], ["label"]]
    again = curbench.review(frame, decisions=answers, next=5, quiet=True)
    assert again["reviewed"] == 5
    assert not set(again["next"]) & set(asked["next"])

    decided = pandas.DataFrame(
        {"id": ["c240", "c239"], "decision": ["relabel", "drop"], "new_label": [5, None]}
    )
    curbench.audit(frame, decisions=decided, cleaned="clean.jsonl", quiet=True)
    cleaned = pandas.read_json("clean.jsonl", lines=True)
    assert cleaned["label"].tolist() == truth["label"].drop("c239").tolist()

    truth[["label"]].to_csv("truth.csv", index_label="id")
    from_file = curbench.run(frame, truth="truth.csv", reviews=10, **SHORT)
    assert curbench.run(frame, truth=truth["label"], reviews=10, **SHORT)["dir"] == from_file["dir"]
    with pytest.raises(ValueError, match="index repeats"):
        curbench.run(pandas.concat([frame, frame]), decisions=answers)


def test_sweep_and_recommend_take_a_frame():
    report = curbench.sweep(customers(), method=["gce"], seeds=[1], **SHORT)
    assert {row["method"] for row in report["tables"][0]["rows"]} >= {"gce"}
    best = curbench.recommend(customers(), method="gce", budget=60, **SHORT)
    assert curbench.predict(best, customers()[:2])["label"].tolist() == [5, 10]


def test_a_list_of_texts():
    texts, labels = reviews()
    result = curbench.run(texts, labels, **tiny_lstm())
    pandas.DataFrame({"text": texts[:2]}).to_csv("new.csv", index=False)
    want = curbench.predict(result, "new.csv")
    for given in (texts[:2], numpy.array(texts[:2]), pandas.Series(texts[:2])):
        assert curbench.predict(result, given) == [row | {"id": at} for at, row in enumerate(want)]
    assert set(want[0]["probabilities"]) == {True, False}
    assert len(curbench.predict(result, ["", "text", None])) == 3
    assert curbench.evaluate(result, texts[:2], [row["label"] for row in want])["score"] == 1


def test_paths_of_images():
    from PIL import Image

    paths = [f"{row}.png" for row in range(30)]
    for row, path in enumerate(paths):
        Image.new("RGB", (32, 32), (250 * (row % 2), row, 0)).save(path)
    frame = pandas.DataFrame({"photo": paths, "label": pandas.Categorical([0, 1] * 15)})
    result = curbench.run(frame, net="lenet", epochs=30, lr=0.003, threads=1, quiet=True)
    assert curbench.predict(result, frame[:2])["label"].tolist() == [0, 1]
    assert [row["label"] for row in curbench.predict(result, [Path(paths[1])])] == [1]
