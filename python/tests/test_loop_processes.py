"""Resuming, loaders' workers, ranks, and processes that die."""

import copy
import os
import select
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
import torch
from waves import X, exit_code, forked, join_ranks, new_curriculum, new_model, steps

CASES = {
    "dcl": {},
    "crossfit": {},
    "mcl": {"schedule_epoch": 2},
    "selective_backprop": {"prob_pow": 1},
    "spl": {"pace_by": "step", "grow_epochs": 6},
}


def train_until_killed(method, last_step, workers):
    os.setsid()
    curriculum, model = new_curriculum(method, **CASES[method]), new_model()
    for step, _ in enumerate(steps(curriculum, model, num_workers=workers), 1):
        if step == last_step:
            torch.save([curriculum.state_dict(), model.state_dict()], "checkpoint")
        if step > last_step:
            os.killpg(0, signal.SIGKILL)


@pytest.mark.parametrize(
    ("method", "workers"),
    [
        *((method, 0) for method in CASES),
        pytest.param("dcl", 2, marks=pytest.mark.full),
        ("spl", 1),
    ],
)
def test_a_killed_loop_resumes_with_the_same_examples(method, workers):
    unbroken = new_model()
    want = list(steps(new_curriculum(method, **CASES[method]), unbroken, num_workers=workers))
    first_epoch = sum(epoch == 1 for epoch, _ in want)
    for last_step in [first_epoch + 3] if workers else [first_epoch, first_epoch + 3]:
        killed = forked(train_until_killed, method, last_step, workers)
        assert exit_code(killed) == -signal.SIGKILL
        curriculum, model = new_curriculum(method, **CASES[method]), new_model()
        state, weights = torch.load("checkpoint", weights_only=True)
        curriculum.load_state_dict(state)
        model.load_state_dict(weights)
        assert list(steps(curriculum, model, num_workers=workers)) == want[last_step:]
        assert torch.equal(model.weight, unbroken.weight)


def test_workers_change_nothing():
    want = list(steps(new_curriculum("spl"), new_model()))
    got = steps(new_curriculum("spl"), new_model(), num_workers=2, persistent_workers=True)
    assert list(got) == want


def test_a_state_after_validated_goes_on_with_the_next_epoch():
    first, second = new_curriculum("rs2"), new_curriculum("rs2")
    selections = []
    for epoch in first.epochs():
        selections.append((epoch, list(first.sampler)))
        first.validated(0.5)
        if epoch == 2:
            second.load_state_dict(copy.deepcopy(first.state_dict()))
    assert [(epoch, list(second.sampler)) for epoch in second.epochs()] == selections[2:]


# In batches of 2 × 5, the 31 examples of each epoch of rs2 leave one for the last step.
SHARED = CASES | {"superloss": {}, "rs2": {"fraction": 0.3}}


def be_rank(rank):
    join_ranks(rank)
    with pytest.raises(ValueError, match=r"differ in their curriculum.*seed 0.*seed 1"):
        new_curriculum("base", seed=rank)
    found = {}
    for method, params in SHARED.items():
        curriculum, model = new_curriculum(method, epochs=3, **params), new_model()
        seen = list(steps(curriculum, torch.nn.parallel.DistributedDataParallel(model), 5))
        found[method] = seen, model.weight.detach(), curriculum.finish()
    # Without a loader there is no batch to fill.
    curriculum = new_curriculum("base")
    next(curriculum.epochs())
    found["listed"] = list(curriculum.sampler)
    torch.save(found, f"rank{rank}")


def test_two_ranks_cover_each_selection_once_and_train_as_one_process():
    ranks = [forked(be_rank, rank) for rank in range(2)]
    assert [exit_code(rank) for rank in ranks] == [0, 0]
    zero, one = torch.load("rank0"), torch.load("rank1")
    assert sorted(zero["listed"] + one["listed"]) == list(range(len(X)))
    assert len(list(Path("runs").iterdir())) == len(SHARED)

    for method, params in SHARED.items():
        curriculum, model = new_curriculum(method, epochs=3, out=None, **params), new_model()
        want = steps(curriculum, model, 10)
        for (_, ids), (_, ours), (_, theirs) in zip(
            want, zero[method][0], one[method][0], strict=True
        ):
            padding = ids if len(ids) == 1 else []
            assert Counter(ours + theirs) == Counter(ids + padding), method
        torch.testing.assert_close(zero[method][1], model.weight.detach())
        assert zero[method][2]["examples_seen"] == curriculum.finish()["examples_seen"]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def hold_a_curriculum(pipe):
    curriculum = new_curriculum("base")
    holder = forked(time.sleep, 60)  # it has the pipes too, as a loader's worker does
    os.write(pipe, f"{curriculum._child._process.pid} {holder.pid}".encode())
    time.sleep(60)


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="reads /proc")
def test_the_child_ends_with_its_curriculum_and_with_python():
    curriculum = new_curriculum("spl")
    next(steps(curriculum, new_model()))
    child = curriculum._child._process.pid
    assert is_running(child)
    del curriculum
    assert not is_running(child)

    reading, writing = os.pipe()
    parent = forked(hold_a_curriculum, writing)
    assert select.select([reading], [], [], 60)[0]
    child, holder = map(int, os.read(reading, 100).split())
    parent.kill()
    deadline = time.monotonic() + 20
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.05)
    outlived = is_running(child)
    os.kill(holder, signal.SIGKILL)
    assert not outlived


def test_the_childs_death_is_an_error():
    curriculum = new_curriculum("superloss")
    training = steps(curriculum, new_model())
    next(training)
    curriculum._child._process.kill()
    with pytest.raises(RuntimeError, match="killed by signal 9"):
        next(training)
    with pytest.raises(RuntimeError, match="killed by signal 9"):
        curriculum.state_dict()


def press_ctrl_c_while_waiting():
    os.setsid()
    curriculum = new_curriculum("superloss")
    training = steps(curriculum, new_model())
    seen = next(training)[1]
    child = curriculum._child._process
    child.send_signal(signal.SIGSTOP)
    os.waitpid(child.pid, os.WUNTRACED)  # until all its threads have stopped, one may still answer

    def press_once_waiting(*_):
        if curriculum._child._state == "waiting":
            os.killpg(0, signal.SIGINT)
        else:
            signal.setitimer(signal.ITIMER_REAL, 0.1)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts out deaf
    signal.signal(signal.SIGALRM, press_once_waiting)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        next(training)
    child.send_signal(signal.SIGCONT)

    resumed = new_curriculum("superloss")
    resumed.load_state_dict(curriculum.state_dict())
    next(resumed.epochs())
    assert seen + list(resumed.sampler) == [
        i for n, i in enumerate(curriculum.sampler) if n // 10 != 1
    ]


def test_ctrl_c_interrupts_and_the_state_can_still_be_saved():
    assert exit_code(forked(press_ctrl_c_while_waiting)) == 0
