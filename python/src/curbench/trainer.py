"""Transformers' Trainer, with a curriculum's examples and loss.

The stock one counts on epochs of one length, so this replaces what it derives from that: the end of
an epoch and of the training, the learning rate's progress, and where a checkpoint resumes.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.data import DataLoader

from curbench._indexed import indexed, other_label, require_length
from curbench._pace import Pace, Unstepped, is_by_step
from curbench.curriculum import Curriculum

__all__ = ["Trainer"]

_IDS = "curriculum_ids"
_STATE = "curriculum.pt"

if not hasattr(transformers.Trainer, "_run_epoch"):
    raise ImportError(
        f"curbench.Trainer needs a later Transformers than {transformers.__version__}"
    )


class Trainer(transformers.Trainer):  # type: ignore[misc]
    """Takes the arguments of transformers.Trainer, and a curriculum for its train_dataset.

    Each epoch's validation score is the last that compute_metrics gave under the name of the
    curriculum's metric. Of several evaluation sets, that of metric_for_best_model counts. Call the
    curriculum's finish yourself, after train.
    """

    control: Any
    lr_scheduler: Any

    def __init__(self, *arguments: Any, curriculum: Curriculum, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.curriculum = curriculum
        self._check_arguments()
        self.args.num_train_epochs = curriculum._epochs
        self._pace = Pace(curriculum, self._score_name())
        self.callback_handler.callbacks.insert(0, self._pace)  # the others read what it sets

    def _check_arguments(self) -> None:
        args, epochs = self.args, self.curriculum._epochs
        default_epochs = transformers.TrainingArguments.num_train_epochs
        conflicts = {
            f"num_train_epochs other than {epochs}": (
                args.num_train_epochs not in (epochs, default_epochs)
            ),
            "max_steps": args.max_steps > 0,
            "dataloader_drop_last": args.dataloader_drop_last,
            "train_sampling_strategy": args.train_sampling_strategy != "random",
            "auto_find_batch_size": args.auto_find_batch_size,
            "label_smoothing_factor": args.label_smoothing_factor != 0,
            "compute_loss_func": self.compute_loss_func is not None,
        }
        for name, is_set in conflicts.items():
            if is_set:
                raise ValueError(
                    f"the curriculum sets the epochs, examples and loss, so leave out {name}"
                )
        if self.curriculum._ranks.count != args.world_size:
            raise ValueError(
                "make the curriculum after the TrainingArguments, which join the ranks"
            )

    def _score_name(self) -> str:
        """Returns the key of the validation score among an evaluation's metrics."""
        metric = self.curriculum._metric
        sets = list(self.eval_dataset) if isinstance(self.eval_dataset, dict) else []
        if not sets or self.args.eval_strategy == "no" or _set_named(metric, sets):
            return f"eval_{metric}"
        best = (self.args.metric_for_best_model or "").removeprefix("eval_")
        chosen = sets[0] if len(sets) == 1 else _set_named(best, sets)
        if chosen is None:
            raise ValueError(
                f"eval_dataset has the sets {sets}; say which one validates, "
                f'as with metric_for_best_model="eval_{sets[0]}_{metric}"'
            )
        return f"eval_{chosen}_{metric}"

    def get_train_dataloader(self) -> DataLoader[Any]:
        """Accelerate does not get to see it, since the sampler has shared out the examples."""
        args, dataset, collate = self.args, self.train_dataset, self.data_collator
        examples = len(self.curriculum._labels)
        if not hasattr(dataset, "__len__"):
            raise ValueError(f"train_dataset must have the {examples} examples of the curriculum")
        require_length(len(dataset), examples)
        if hasattr(dataset, "remove_columns"):  # of the library Datasets
            dataset = self._remove_unused_columns(dataset, description="Training")
        else:
            collate = self._get_collator_with_removed_columns(collate, description="Training")
        return DataLoader(
            indexed(dataset, check_labels=False),  # _forward sees them as the collator gives them
            batch_size=self._train_batch_size,
            sampler=self.curriculum.sampler,
            collate_fn=functools.partial(_collate_with_ids, collate),
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
            persistent_workers=args.dataloader_persistent_workers,
            prefetch_factor=args.dataloader_prefetch_factor,
            multiprocessing_context=args.dataloader_multiprocessing_context,
            generator=torch.Generator(),  # or resuming within an epoch would shift dropout's draws
        )

    def _init_training_state(
        self, max_steps: int, steps_in_epoch: int, epochs: int, checkpoint: str | None, trial: Any
    ) -> tuple[int, int]:
        """Returns the epochs that are done, and no batches to skip, which the sampler sees to."""
        super()._init_training_state(max_steps, steps_in_epoch, epochs, checkpoint, trial)
        if checkpoint is not None:
            path = Path(checkpoint, _STATE)
            if not path.exists():
                raise ValueError(f"{checkpoint} has no {_STATE}, so the curriculum cannot resume")
            self.curriculum.load_state_dict(torch.load(path, weights_only=True))
        elif self.curriculum._epoch > 1:
            raise ValueError("a curriculum serves one training; make a new one")
        self._pace.steps_in_epoch = steps_in_epoch
        self._pace.step_size = self.get_total_train_batch_size(self.args)
        return self.curriculum._epoch - 1, 0

    def _run_epoch(self, **stock: Any) -> None:
        """Runs an epoch's passes, each until get_batch_samples finds its end."""
        loader = stock["train_dataloader"]
        loader.generator.manual_seed(
            hash((self.args.seed, self.args.process_index, stock["epoch"]))
        )
        is_first = stock["epoch"] == stock["epochs_trained"]
        if is_first and self.curriculum._needs_features:
            with torch.no_grad():  # a model without any is refused before it has trained
                self._score(loader, True, torch.tensor([0]))
        if is_first and stock["resume_from_checkpoint"]:
            self._load_rng_state(stock["resume_from_checkpoint"])
        endless = {
            "steps_in_epoch": sys.maxsize,
            "num_update_steps_per_epoch": sys.maxsize,
            "resume_from_checkpoint": None,
        }
        for _ in self.curriculum.epochs(
            functools.partial(self._score, loader, False),
            features=functools.partial(self._score, loader, True),
            score_batch_size=self.args.eval_batch_size,
        ):
            if next(iter(loader.batch_sampler), None) is not None:
                with self._schedule_left_to_pace():
                    super()._run_epoch(**stock | endless)
            else:  # it resumed after the last step, and the stock loop would stop the training
                self._end_empty_pass(stock)
            self._pace.end_pass()
            if not self.curriculum.extra or self.control.should_training_stop:
                return
            self.control = self.callback_handler.on_epoch_begin(self.args, self.state, self.control)

    @contextlib.contextmanager
    def _schedule_left_to_pace(self) -> Iterator[None]:
        scheduler = self.lr_scheduler
        if is_by_step(scheduler):
            self.lr_scheduler = Unstepped(scheduler)
        try:
            yield
        finally:
            self.lr_scheduler = scheduler

    def _end_empty_pass(self, stock: dict[str, Any]) -> None:
        self.control = self.callback_handler.on_epoch_end(self.args, self.state, self.control)
        names = ("model", "trial", "epoch", "ignore_keys_for_eval", "start_time")
        self._maybe_log_save_evaluate(self._tr_loss, None, **{name: stock[name] for name in names})

    def get_batch_samples(
        self, batches: Iterator[Any], wanted: int, device: torch.device
    ) -> tuple[list[Any], None]:
        """The stock loop updates after a full group of batches, so empty ones fill the last."""
        group, _ = super().get_batch_samples(batches, wanted, device)
        self._in_group = len(group)
        if not group:
            self.control.should_epoch_stop = True
            return [], None
        return [{}] * (wanted - len(group)) + group, None

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        if not inputs:
            return torch.zeros((), device=self.args.device)
        self.current_gradient_accumulation_steps = self._in_group
        return super().training_step(model, inputs, num_items_in_batch)

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Evaluation keeps the model's own loss."""
        if _IDS not in inputs:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        outputs, logits = self._forward(model, inputs)
        if self.args.fp16:
            logits = logits.half()  # as before Accelerate widened them, so that they may overflow
        loss = self.curriculum.loss(logits, inputs[_IDS])
        return (loss, outputs) if return_outputs else loss

    def _forward(self, model: Any, inputs: Any) -> tuple[Any, torch.Tensor]:
        self._require_labels(inputs)
        withheld = (_IDS, *self.label_names)
        outputs = model(**{name: value for name, value in inputs.items() if name not in withheld})
        if isinstance(outputs, torch.Tensor):
            return outputs, outputs
        return outputs, outputs["logits"] if isinstance(outputs, Mapping) else outputs[0]

    def _require_labels(self, inputs: Any) -> None:
        ids = inputs[_IDS]
        given = [inputs[name] for name in self.label_names if name in inputs]
        # A model may take further labels, of other tasks.
        columns = [column.flatten().tolist() for column in given if column.numel() == len(ids)]
        labels = self.curriculum._labels[ids].tolist()
        if columns and labels not in columns:
            row = next(row for row, label in enumerate(labels) if columns[0][row] != label)
            raise ValueError(other_label(ids[row], columns[0][row], labels[row]))

    def _score(self, loader: Any, wants_features: bool, ids: torch.Tensor) -> torch.Tensor:
        inputs = self._prepare_inputs(loader.collate_fn(loader.dataset.__getitems__(ids.tolist())))
        head = _Head()
        with contextlib.ExitStack() as undo:
            if wants_features:
                for layer in _possible_heads(self.model, self.curriculum._classes):
                    undo.enter_context(layer.register_forward_hook(head.note))
            undo.callback(self.model.train, self.model.training)
            self.model.eval()
            with self.compute_loss_context_manager():
                _, logits = self._forward(self.model, inputs)
        return head.features(logits) if wants_features else logits

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        self._pace.end_pass()
        if self.args.should_save:
            torch.save(self.curriculum.state_dict(), Path(output_dir, _STATE))


def _set_named(key: str, sets: list[str]) -> str | None:
    """Returns the evaluation set that a metric's key begins with."""
    return max((name for name in sets if key.startswith(f"{name}_")), key=len, default=None)


def _possible_heads(model: torch.nn.Module, classes: int) -> list[torch.nn.Linear]:
    linear = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
    return [layer for layer in linear if layer.out_features == classes] or linear


class _Head:
    """The linear layer that ran last, which need not be the last that the model declares."""

    def __init__(self) -> None:
        self._read = self._gave = torch.empty(0)

    def note(self, _: Any, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
        self._read, self._gave = inputs[0], output

    def features(self, logits: torch.Tensor) -> torch.Tensor:
        """Returns what it read. A decoder's head reads all tokens, and one gives the logits."""
        if self._read.shape[:-1] == logits.shape[:-1]:
            return self._read
        if self._gave.shape[::2] == logits.shape:
            found, token = (self._gave == logits[:, None]).all(dim=2).max(dim=1)
            if found.all():
                return self._read[torch.arange(len(token)), token]
        raise ValueError(
            "the method needs the features that the model's head reads, and no linear layer gives "
            "this model's logits; use a loop of your own, with curriculum.epochs(features=f)"
        )


def _collate_with_ids(collate: Callable[[list[Any]], Any], items: list[tuple[int, Any]]) -> Any:
    return {**collate([item for _, item in items]), _IDS: [index for index, _ in items]}
