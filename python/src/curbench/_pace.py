"""Has each epoch count alike for the Trainer's progress, however many steps it has."""

import math
import sys
import warnings
from typing import Any

import transformers
from torch.optim.lr_scheduler import LambdaLR, ReduceLROnPlateau
from transformers.optimization import GreedyLR

from curbench.curriculum import Curriculum

# What the Trainer does at intervals, with the flag that has it do so.
_DUTIES = {"logging": "should_log", "eval": "should_evaluate", "save": "should_save"}


def is_by_step(scheduler: Any) -> bool:
    """The others follow the evaluations."""
    return not isinstance(scheduler, ReduceLROnPlateau | GreedyLR)


class Unstepped:
    """Stands in for a scheduler in the stock loop, which would step it once for each update."""

    def __init__(self, scheduler: Any) -> None:
        self._scheduler = scheduler

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scheduler, name)

    def step(self) -> None:
        """Pace does."""


class Pace(transformers.TrainerCallback):  # type: ignore[misc]
    """Its progress counts the steps that a training on all examples would have taken by now."""

    steps_in_epoch: int  # of one with all examples
    step_size: int  # the examples of an update, over all ranks

    def __init__(self, curriculum: Curriculum, score_name: str) -> None:
        self._curriculum = curriculum
        self._score_name = score_name
        self._score: float | None = None
        self._evaluated: set[str] = set()  # the keys of this pass's metrics
        self._over = False
        self._progress = 0
        self._intervals: dict[str, int] = {}  # of the duties that are given as a share of the whole

    def on_train_begin(self, args: Any, state: Any, *_: Any, lr_scheduler: Any, **__: Any) -> None:
        total = self._curriculum._epochs * self.steps_in_epoch
        name = type(lr_scheduler).__name__
        if is_by_step(lr_scheduler) and not hasattr(lr_scheduler, "last_epoch"):
            raise ValueError(
                f"a {name} cannot follow epochs that differ in length, since it has no last_epoch"
            )
        if getattr(lr_scheduler, "total_steps", total) < total:
            raise ValueError(
                f"the {name} needs total_steps={total}, as for epochs of all examples; "
                "shorter ones go through it faster"
            )
        self._progress = round((state.epoch or 0) * self.steps_in_epoch)
        for duty in _DUTIES:
            share = getattr(args, f"{duty}_steps")
            if getattr(args, f"{duty}_strategy") == "steps" and 0 < share < 1:
                self._intervals[duty] = math.ceil(total * share)
                setattr(state, f"{duty}_steps", sys.maxsize)  # or the stock count would add its own

    def on_step_end(self, args: Any, state: Any, control: Any, lr_scheduler: Any, **_: Any) -> None:
        current = self._curriculum._under_way("the Trainer")
        steps = math.ceil(current.size / self.step_size)
        left = math.ceil(current.left / self.step_size)
        state.epoch = current.epoch - min(left / steps, 1)
        epochs_to_come = self._curriculum._epochs - current.epoch + current.extra
        state.max_steps = state.global_step + left + epochs_to_come * self.steps_in_epoch

        progress = round(state.epoch * self.steps_in_epoch)
        if isinstance(lr_scheduler, LambdaLR):  # it can go back, after an extra pass
            lr_scheduler.last_epoch = progress - 1
            lr_scheduler.step()
        if current.extra:
            return
        while is_by_step(lr_scheduler) and lr_scheduler.last_epoch < progress:
            lr_scheduler.step()
        self._call_for_duties(progress, args, state, control)

    def _call_for_duties(self, progress: int, args: Any, state: Any, control: Any) -> None:
        for duty, interval in self._intervals.items():
            is_early = duty == "eval" and state.global_step < args.eval_delay
            if progress // interval > self._progress // interval and not is_early:
                setattr(control, _DUTIES[duty], True)
        self._progress = progress

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any, **_: Any) -> None:
        self._score = metrics.get(self._score_name, self._score)
        self._evaluated |= metrics.keys()

    def on_epoch_begin(self, *_: Any, **__: Any) -> None:
        self._score = None
        self._evaluated = set()

    def on_epoch_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._over = True
        current = self._curriculum._under_way("the Trainer")
        if current.left > 0 or current.extra or state.epoch == current.epoch:
            return
        # A method that chooses batch by batch took none of the last examples, so no step ended it.
        state.epoch = float(current.epoch)
        self._call_for_duties(current.epoch * self.steps_in_epoch, args, state, control)
        if current.epoch == self._curriculum._epochs:
            control.should_evaluate |= args.eval_strategy == "steps"
            control.should_save |= args.save_strategy == "steps"

    def end_pass(self) -> None:
        """Ends a pass that is over. Its evaluation comes before this, and its checkpoint after."""
        if not self._over:
            return
        self._over = False
        if self._score is None and self._evaluated:
            warnings.warn(
                f"no validation score is recorded, since the metrics {sorted(self._evaluated)} "
                f"lack {self._score_name}; give the Curriculum its name, as metric=…",
                stacklevel=1,
            )
        self._curriculum.validated(self._score)
