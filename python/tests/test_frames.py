"""A data frame's columns count by their names, and a label by what it is."""

import shutil

import numpy
import pandas
import pyarrow
import pytest
from test_arrays import SHORT, blobs

import curbench

X, Y = blobs()
FRAME = pandas.DataFrame(X, columns=["age", "colour_red", "size"])


@pytest.mark.parametrize("frame", [FRAME, pandas.DataFrame(X)], ids=["named", "numbered"])
def test_columns_in_another_order_are_matched(frame):
    result = curbench.run(frame, Y, **SHORT)
    turned = frame.iloc[:, [2, 0, 1]]
    want = curbench.predict(result, X)
    assert curbench.predict(result, turned) == want
    assert curbench.predict(result, pyarrow.table(turned.rename(columns=str))) == want
    assert curbench.evaluate(result, turned, Y)["score"] == 1


def test_other_columns_are_refused():
    result = curbench.run(FRAME, Y, **SHORT)
    other = FRAME.rename(columns={"colour_red": "colour_blue"})
    message = r"lacks the columns \['colour_red'\] and has the new columns \['colour_blue'\]"
    with pytest.raises(ValueError, match=message):
        curbench.predict(result, other)
    with pytest.raises(ValueError, match=message):
        curbench.evaluate(result, other, Y)
    with pytest.raises(ValueError, match="share a name"):
        curbench.predict(result, FRAME.iloc[:, [0, 1, 2, 2]])

    renamed = curbench.run(other, Y, **SHORT)  # the same numbers must not take over its names
    assert curbench.predict(renamed, other) == curbench.predict(result, FRAME)
    shutil.rmtree("runs/arrays")
    with pytest.raises(ValueError, match="the names of the run's columns"):
        curbench.predict(result, FRAME)


def test_a_run_on_an_array_takes_a_frame_by_position():
    result = curbench.run(X, Y, **SHORT)
    assert curbench.predict(result, FRAME) == curbench.predict(result, X)


@pytest.mark.parametrize("word", ["N/A", "nan", "NULL", "None"])
def test_a_word_for_nothing_is_a_class_and_nothing_is_no_label(word):
    names = ["yes", "no", word]
    labels = numpy.array(names, dtype=object)[Y]
    labels[:3] = None, numpy.nan, pandas.NA
    result = curbench.run(X, labels, **SHORT)
    assert [row["label"] for row in curbench.predict(result, X[:3])] == names
    assert set(curbench.predict(result, X[:1])[0]["probabilities"]) == set(names)
    assert curbench.evaluate(result, X[[0, 1, 2, 3]], [*names, word])["score"] == 0.75
    audited = curbench.audit(X, labels, quiet=True)["examples"]
    assert {row["id"]: row["label"] for row in audited} == dict(enumerate(labels[3:], 3))


@pytest.mark.parametrize("step", [1, 0.25])
def test_a_quantity_is_refused_and_many_classes_are_not(step):
    amounts = step * numpy.random.default_rng(1).normal(100, 10, len(X)).round()
    with pytest.raises(ValueError, match="holds a quantity"):
        curbench.run(X, amounts, **SHORT)
    for labels, flags in [
        (amounts, {"exact_labels": True}),
        (pandas.Series(amounts, dtype="category"), {}),
        (numpy.arange(len(X)) % 30, {}),
    ]:
        (row,) = curbench.predict(curbench.run(X, labels, **SHORT | flags), X[:1])
        assert set(row["probabilities"]) == set(labels)
