"""Stacks of methods, of ours and the user's."""

import pytest
import torch
from test_method import column, table, twins, weights_of

import curbench


def test_a_twin_stacks_as_its_original_does():
    ours = table("crossfit+gce")
    theirs = table(twins.GceTwin() + "crossfit")
    assert theirs["method"] == "crossfit+gce_twin"
    assert column(theirs, "weight") == pytest.approx(column(ours, "weight"), abs=1e-4)
    assert weights_of(theirs) != weights_of(table("crossfit"))


def test_two_methods_of_ones_own_stack_and_collide():
    ours, theirs = table("elr+spl"), table(twins.SplTwin() + twins.ElrTwin())
    assert column(theirs, "loss") == pytest.approx(column(ours, "loss"), abs=1e-3)
    with pytest.raises(ValueError, match="spl_twin and ttcl both choose the examples"):
        table(twins.SplTwin() + "ttcl")


def test_a_stack_in_ones_own_loop():
    labels = [0, 0, 0, 1]
    with pytest.raises(ValueError, match=r"it works with logit_adjust\.mode=loss"):
        curbench.Curriculum("logit_adjust+gce", labels, epochs=1)

    curriculum = curbench.Curriculum("logit_adjust+gce", labels, epochs=1, mode="loss", q=1)
    for _ in curriculum.epochs():
        ids = torch.tensor(sorted(curriculum.sampler))
        loss = curriculum.loss(torch.zeros(4, 2, requires_grad=True), ids)
    p = torch.tensor([0.75, 0.75, 0.75, 0.25])  # the offset alone
    assert loss.item() == pytest.approx((-p * p.log()).mean().item(), abs=1e-5)
    assert curriculum.finish()["method"] == "gce+logit_adjust"
