"""The Trainer with other datasets, schedules and models: right, or refused before a step."""

import pytest
import torch
import transformers
from test_trainer import DATASET, TOKENS, Watched, accuracy, arguments, new_bert
from waves import CLASSES, new_curriculum

import curbench

STEPS = 7  # of an epoch with all examples


def new_trainer(curriculum, args=None, model=None, **more):
    usual = {"train_dataset": DATASET, "eval_dataset": DATASET, "compute_metrics": accuracy}
    model, args = model or new_bert(), arguments(**args or {})
    return curbench.Trainer(model, args, curriculum=curriculum, **usual | more)


def logged(trainer, key):
    return [log for log in trainer.state.log_history if key in log]


@pytest.mark.parametrize(
    ("dataset", "message"),
    [(DATASET[::-1], "in the dataset, and . in the curriculum"), (DATASET * 2, "206 examples")],
)
def test_a_dataset_with_other_labels_is_refused(dataset, message):
    trainer = new_trainer(new_curriculum("base"), train_dataset=dataset)
    with pytest.raises(ValueError, match=message):
        trainer.train()
    assert trainer.state.global_step == 0


@pytest.mark.parametrize(
    ("names", "best", "metric"),
    [
        (["dev"], None, "accuracy"),
        (["dev", "dev_hard"], "dev_loss", "accuracy"),
        (["other", "dev"], "eval_dev_accuracy", "accuracy"),
        (["dev", "other"], None, "dev_accuracy"),
    ],
)
def test_one_of_several_evaluation_sets_validates(names, best, metric):
    sets = {name: DATASET if name == "dev" else DATASET[:2] for name in names}
    args = {"eval_strategy": "epoch", "metric_for_best_model": best}
    trainer = new_trainer(new_curriculum("base", epochs=1, metric=metric), args, eval_dataset=sets)
    trainer.train()
    (log,) = logged(trainer, "eval_dev_accuracy")
    assert trainer.curriculum.finish()["valid"] == log["eval_dev_accuracy"]


def test_a_score_that_cannot_be_found_is_not_passed_over():
    args, sets = {"eval_strategy": "epoch"}, {"a": DATASET, "b": DATASET}
    with pytest.raises(ValueError, match="say which one validates"):
        new_trainer(new_curriculum("base"), args, eval_dataset=sets)
    with pytest.warns(UserWarning, match="lack eval_f1"):
        new_trainer(new_curriculum("base", epochs=1, metric="f1"), args).train()


def one_cycle(optimizer, total_steps=3 * STEPS):
    return torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.1, total_steps)


def scheduled(curriculum, schedule, **more):
    trainer = Watched(curriculum, **more)
    trainer.optimizer = torch.optim.AdamW(trainer.model.parameters())
    trainer.lr_scheduler = schedule(trainer.optimizer)
    return trainer


@pytest.mark.parametrize(
    ("method", "params"), [("base", {}), ("rs2", {"fraction": 0.3}), ("mcl", {"schedule_epoch": 1})]
)
def test_a_scheduler_of_ones_own_runs_its_whole_course(method, params):
    optimizer = torch.optim.AdamW(new_bert().parameters())
    scheduler, course = one_cycle(optimizer), []
    for _ in range(3 * STEPS):
        course += scheduler.get_last_lr()
        optimizer.step()
        scheduler.step()

    trainer = scheduled(new_curriculum(method, epochs=3, **params), one_cycle)
    trainer.train()
    assert trainer.lr_scheduler.get_last_lr() == scheduler.get_last_lr()
    assert set(course[::STEPS]) <= set(trainer.rates) <= set(course)
    assert method != "base" or trainer.rates == course


def test_such_a_scheduler_resumes():
    def new(**saving):
        return scheduled(new_curriculum("rs2", epochs=3, fraction=0.3), one_cycle, **saving)

    whole, resumed = new(save_strategy="steps", save_steps=3), new()
    whole.train()
    resumed.train(resume_from_checkpoint="out/checkpoint-3")
    assert resumed.rates == whole.rates[3:]


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        (lambda o: one_cycle(o, 6), "needs total_steps=21"),
        (lambda o: torch.optim.lr_scheduler.ChainedScheduler([one_cycle(o)]), "cannot follow"),
    ],
)
def test_a_scheduler_that_cannot_follow_is_refused(schedule, message):
    trainer = scheduled(new_curriculum("base", epochs=3), schedule)
    with pytest.raises(ValueError, match=message):
        trainer.train()
    assert not trainer.batches


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("rs2", {"fraction": 0.3}),
        ("mcl", {"schedule_epoch": 2}),
        ("selective_backprop", {"prob_pow": 3}),
    ],
)
def test_intervals_that_are_shares_follow_the_epochs(method, params):
    args = {"eval_strategy": "steps", "eval_steps": 0.2, "logging_steps": 0.4}
    trainer = new_trainer(new_curriculum(method, epochs=5, **params), args)
    trainer.train()
    assert [log["epoch"] for log in logged(trainer, "eval_accuracy")] == [1, 2, 3, 4, 5]
    assert [log["epoch"] for log in logged(trainer, "loss")] == [2, 4]


def test_with_all_examples_those_are_the_stock_intervals():
    args = {"eval_strategy": "steps", "eval_steps": 0.2, "num_train_epochs": 2}
    ours = new_trainer(new_curriculum("base", epochs=2), args)
    stock = transformers.Trainer(new_bert(), arguments(**args), None, DATASET, DATASET)
    for trainer in (ours, stock):
        trainer.train()
        assert [log["step"] for log in logged(trainer, "eval_loss")] == [3, 6, 9, 12, 14]


@pytest.mark.parametrize(
    ("kind", "head"), [("xlm-roberta", "classifier.out_proj"), ("gpt2", "score")]
)
def test_the_features_are_what_the_head_reads(kind, head):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "vocab_size": 9}
    config = transformers.AutoConfig.for_model(kind, num_labels=CLASSES, pad_token_id=4, **sizes)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    curriculum = new_curriculum("mcl", epochs=2, schedule_epoch=1, features=None)
    trainer = new_trainer(curriculum, model=model)
    trainer.train()
    assert trainer.state.epoch == 2

    features = trainer._score(trainer.get_train_dataloader(), True, torch.arange(len(TOKENS)))
    torch.testing.assert_close(model.get_submodule(head)(features), model.eval()(TOKENS).logits)


def test_a_model_without_a_head_is_refused():
    class Bag(torch.nn.EmbeddingBag):
        def forward(self, input_ids, labels=None):
            return super().forward(input_ids)

    trainer = new_trainer(new_curriculum("mcl"), model=Bag(9, CLASSES))
    with pytest.raises(ValueError, match="no linear layer gives"):
        trainer.train()
    assert trainer.state.global_step == 0
