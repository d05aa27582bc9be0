"""Each seed may draw its own noisy labels."""

import pytest
import torch
from waves import CLASSES, EXAMPLES, X, Y

import curbench


def test_the_seeds_share_a_table():
    for seed in range(5):
        torch.manual_seed(seed)
        noisy = torch.where(torch.rand(EXAMPLES) < 0.4, torch.randint_like(Y, CLASSES), Y)
        for method, right in (("base", 40 + seed), ("gce", 70 + 2 * seed)):
            curriculum = curbench.Curriculum(method, noisy, epochs=1, seed=seed)
            for _ in curriculum.epochs():
                curriculum.loss(X[:, :CLASSES], torch.arange(EXAMPLES))
            predicted = torch.where(torch.arange(EXAMPLES) < right, Y, (Y + 1) % CLASSES)
            curriculum.finish(logits=torch.eye(CLASSES)[predicted], labels=Y)
    curbench.report("runs", output="scores.csv", format="scores")
    for source in ("runs", "scores.csv"):
        (table,) = curbench.report(source)["tables"]
        row = table["rows"][1]
        assert (row["pairs"], row["verdict"]) == (5, "better")
        assert row["gain"] == pytest.approx(32 / EXAMPLES)
