"""A wrong call says what is wrong, and the curriculum goes on."""

import math
import re
from pathlib import Path

import pytest
import torch
from torch.utils.data import DataLoader
from waves import EXAMPLES, X, Y, new_curriculum, new_model, steps

import curbench


def refused(message):
    return pytest.raises(ValueError, match=re.escape(message))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "superlos"}, 'did you mean "superloss"'),
        ({"lamda": 2}, 'unknown superloss parameter "lamda"'),
        ({"lam": -1}, "lam must be a number > 0"),
        ({"epochs": 0}, "epochs must be above 0"),
        ({"epochs": 2.5}, "epochs: expected a whole number"),
        ({"labels": []}, "there are no labels"),
        ({"labels": ["cat", "dog"]}, "the labels must be a whole number for each example"),
        ({"labels": [0.5, 1]}, "the labels must be a whole number for each example"),
        ({"labels": [0, math.inf]}, "the labels must be a whole number for each example"),
        ({"labels": [0, 1, -100]}, "the label of example 2 is -100"),
        ({"labels": [0, 10**12]}, "the label of example 1 is 1000000000000"),
        ({"classes": 3}, "the classes are from 0 to 2"),
        ({"method": "ttcl"}, "ttcl needs a teacher"),
        ({"method": "ttcl", "teacher": X}, "the teacher has 6 logits for each example"),
        ({"method": "crossfit"}, "crossfit needs fixed features"),
        ({"method": "crossfit", "features": X[1:]}, "for each of 103 examples"),
        ({"method": "crossfit", "features": X * math.nan}, "not finite for example 0"),
        ({"method": "crossfit", "judge": "net"}, "further trainings of the net"),
        ({"method": "lgl", "labels": [0, 1]}, "at least 3 classes"),
        ({"out": "file/runs"}, "cannot write the run's folder"),
    ],
)
def test_a_wrong_curriculum_is_refused_at_once(arguments, message):
    Path("file").touch()
    with refused(message):
        curbench.Curriculum(**{"method": "superloss", "labels": Y, "epochs": 2} | arguments)


def test_calls_out_of_turn():
    curriculum = new_curriculum("rs2", fraction=0.5)
    loader = DataLoader(curbench.indexed(X), batch_size=10, sampler=curriculum.sampler)
    assert len(loader) == 11
    with refused("no epoch has begun"):
        next(iter(loader))
    with refused("no epoch is under way"):
        curriculum.loss(torch.zeros(1, 4), [0])
    with refused("no epoch has begun"):
        curriculum.finish()

    next(curriculum.epochs())
    chosen = list(curriculum.sampler)
    other = min(set(range(EXAMPLES)) - set(chosen))
    for logits, ids, message in [
        (torch.zeros(2, 4), [chosen[1], other], f"the example {other} is not among those"),
        (torch.zeros(1, 4), [EXAMPLES], "outside 0 to 102"),
        (torch.zeros(1, 5), chosen[:1], "5 logits for each example, and 4 classes"),
        (torch.zeros(3, 4), chosen[:2], "for each of 2 examples"),
        (torch.zeros(1, 4).numpy(), chosen[:1], "must be a tensor"),
        (torch.full((1, 4), math.nan), chosen[-1:], "training diverged"),
    ]:
        with refused(message):
            curriculum.loss(logits, ids)
    assert curriculum.loss(torch.zeros(9, 4), chosen[:9]).item() == pytest.approx(math.log(4))
    assert list(curriculum.sampler) == chosen
    with refused("a score is a fraction"):
        curriculum.validated(93)
    curriculum.validated(0.93)
    with refused("validated once"):
        curriculum.validated(0.93)
    assert curriculum.finish()["score"] == 0.93
    with refused("has finished"):
        next(curriculum.epochs())


def test_finish_can_be_tried_again():
    curriculum = new_curriculum("base", epochs=1)
    list(steps(curriculum, new_model()))
    Path("runs").rmdir()
    Path("runs").touch()
    with refused("cannot write the run's folder"):
        curriculum.finish()
    Path("runs").unlink()
    assert curriculum.finish()["examples_seen"] == EXAMPLES

    again = new_curriculum("base", epochs=1)
    again.load_state_dict(curriculum.state_dict())
    assert list(again.epochs()) == []


def test_a_failure_in_score_loses_nothing():
    def interrupted(ids):
        raise KeyboardInterrupt

    # Its gamma falls in the hook, before it scores.
    params = {"teacher": X[:, :4], "pace_q": 1.2, "gamma": 1, "gamma_decay": 0.2}
    unbroken, model = new_model(), new_model()
    want = list(steps(new_curriculum("adaptive_cl", **params), unbroken))

    curriculum = new_curriculum("adaptive_cl", **params)
    with refused("epochs(score=f)"):
        curriculum.epochs()
    training = steps(curriculum, model)
    got = [next(training) for epoch, _ in want if epoch == 1]
    curriculum.validated()
    with pytest.raises(KeyboardInterrupt):
        next(curriculum.epochs(score=interrupted))
    with refused("the net gave 6 logits for each example"):
        next(curriculum.epochs(score=lambda ids: X[ids]))
    with refused("cannot be used from its score"):
        next(curriculum.epochs(score=lambda ids: curriculum.state_dict()))
    assert got + list(steps(curriculum, model)) == want
    assert torch.equal(model.weight, unbroken.weight)


def test_a_state_can_be_saved_after_ctrl_c_in_the_scoring_of_a_batch():
    interruptions = [KeyboardInterrupt]

    def score(ids):
        if interruptions:
            raise interruptions.pop()
        return X[ids, :4]

    unbroken, broken, resumed = (new_curriculum("spl", pace_by="step") for _ in range(3))
    next(broken.epochs(score))
    with pytest.raises(KeyboardInterrupt):
        list(broken.sampler)
    resumed.load_state_dict(broken.state_dict())
    assert next(resumed.epochs(score)) == next(unbroken.epochs(score))
    assert list(resumed.sampler) == list(unbroken.sampler)


def test_a_state_of_another_run_is_refused():
    state = new_curriculum("superloss", lam=2).state_dict()
    with pytest.raises(ValueError, match=r"that of superloss .*lam=2.*this is superloss .*lam=1"):
        new_curriculum("superloss").load_state_dict(state)
    curriculum = new_curriculum("superloss", lam=2)
    with refused("cannot resume from the state"):
        curriculum.load_state_dict(state | {"state": state["state"][:-9]})
    with refused("not what a curriculum's state_dict() returns"):
        curriculum.load_state_dict(new_model().state_dict())
    assert next(curriculum.epochs()) == 1
