"""What people's own loops do: split and shuffle, count the batches once, compile, and mask."""

import itertools
import math
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, Subset, TensorDataset
from waves import CLASSES, EXAMPLES, X, Y, new_curriculum, new_model, steps

import curbench

DATASET = TensorDataset(X, Y)
TURNED = [*range(1, EXAMPLES), 0]


def load_an_epoch(dataset, curriculum=None, **loading):
    curriculum = curriculum or new_curriculum("base")
    next(curriculum.epochs())
    return list(DataLoader(dataset, 10, sampler=curriculum.sampler, collate_fn=list, **loading))


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (Subset(DATASET, range(50)), "has 50 examples, and the curriculum 103 labels"),
        (X.repeat(2, 1), "has 206 examples, and the curriculum 103 labels"),
        (Subset(DATASET, TURNED), "in the dataset, and . in the curriculum"),
        ([(X[i], Y.numpy()[i], "name") for i in TURNED], "in the dataset"),
        ([{"x": X[i], "label": int(Y[i])} for i in TURNED], "in the dataset"),
        ([SimpleNamespace(y=Y[i : i + 1]) for i in TURNED], "in the dataset"),
        (TensorDataset(X, torch.cat([Y[:-1], Y[-1:] + 1])), "the example 102 has the label"),
    ],
)
def test_a_dataset_with_other_labels_is_refused(dataset, message):
    with pytest.raises(ValueError, match=message):
        load_an_epoch(curbench.indexed(dataset))


def test_it_is_refused_in_a_worker_and_in_a_later_epoch():
    shuffled = curbench.indexed(Subset(DATASET, TURNED))
    with pytest.raises(ValueError, match="in the dataset"):
        load_an_epoch(shuffled, num_workers=1)
    curriculum = new_curriculum("base")
    load_an_epoch(curbench.indexed(DATASET), curriculum)
    curriculum.validated()
    with pytest.raises(ValueError, match="in the dataset"):
        load_an_epoch(shuffled, curriculum)


@pytest.mark.parametrize(
    "dataset",
    [
        curbench.indexed(TensorDataset(X, torch.arange(EXAMPLES), Y)),
        curbench.indexed(TensorDataset(X, X[:, 0])),
        curbench.indexed([[5, 6, 7]] * EXAMPLES),
        curbench.indexed(Subset(DATASET, TURNED), check_labels=False),
    ],
)
def test_what_is_no_label_is_not_compared(dataset):
    ids = [index for batch in load_an_epoch(dataset) for index, _ in batch]
    assert sorted(ids) == list(range(EXAMPLES))
    assert {type(index) for index in ids} == {int}


def train_for(count, curriculum, **loading):
    """count gives the number of an epoch's batches."""
    loader = DataLoader(curbench.indexed(X), 10, sampler=curriculum.sampler, **loading)
    for _ in curriculum.epochs(score=lambda ids: X[ids, :4]):
        for ids, x in itertools.islice(loader, count(loader)):
            curriculum.loss(x[:, :4], ids)
    return curriculum.finish()["examples_seen"]


@pytest.mark.parametrize("drop_last", [False, True])
def test_a_length_that_is_taken_once_is_refused(drop_last):
    lengths = []

    def first_length(loader):
        lengths.append(lengths[0] if lengths else len(loader))
        return lengths[0]

    with pytest.raises(ValueError, match=r"epoch 2: it stopped at an earlier len\(loader\)"):
        train_for(first_length, new_curriculum("spl", grow_epochs=3), drop_last=drop_last)
    whole = train_for(lambda _: None, new_curriculum("spl", grow_epochs=3), drop_last=drop_last)
    assert train_for(len, new_curriculum("spl", grow_epochs=3), drop_last=drop_last) == whole


def test_lightning_with_a_plain_loader_is_told_what_to_change():
    lightning = pytest.importorskip("lightning")
    curriculum = new_curriculum("spl", grow_epochs=3)
    epochs = curriculum.epochs(score=lambda ids: X[ids, :4])

    class Plain(lightning.LightningModule):
        def training_step(self, batch):
            ids, x = batch
            return curriculum.loss(self.net(x), ids)

        def on_train_epoch_end(self):
            next(epochs, None)

        def configure_optimizers(self):
            self.net = new_model()
            return torch.optim.SGD(self.parameters(), lr=0.1)

    next(epochs)
    loader = DataLoader(curbench.indexed(X), 10, sampler=curriculum.sampler)
    with pytest.raises(ValueError, match='follow "Lightning" in'):
        lightning.Trainer(max_epochs=3, accelerator="cpu").fit(Plain(), loader)


@pytest.mark.parametrize("method", ["spl", "mcl", "selective_backprop"])
def test_the_manuals_recipe_has_lightning_train_and_validate_every_selection(method):
    lightning = pytest.importorskip("lightning")
    stepped = []

    class YourModule(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = new_model()

        def forward(self, x):
            return x[:, :4] + 0 * self.net(x)  # the logits of the plain loop below

        def on_train_batch_start(self, batch, _):
            stepped.append(batch[0].tolist())

        def validation_step(self, batch):
            self.log("valid_accuracy", len(stepped) / 100, batch_size=1)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.1)

    def new(method, labels, epochs):
        return new_curriculum(method, epochs=epochs, learning_rate=None, **params)

    params = {"mcl": {"schedule_epoch": 1}, "spl": {"grow_epochs": 3}}.get(method, {})
    page = (Path(__file__).parents[2] / "docs" / "python-loop.md").read_text(encoding="utf-8")
    names = {
        "curbench": SimpleNamespace(Curriculum=new, indexed=curbench.indexed),
        "lightning": lightning,
        "DataLoader": DataLoader,
        "YourModule": YourModule,
        "logits_of": lambda ids: X[ids, :4],
        "valid_loader": DataLoader(X[:1]),
        "dataset": DATASET,
        "labels": Y,
        "method": method,
        "epochs": 4,
    }
    exec(page.split("## Lightning")[1].split("```python\n")[1].split("```")[0], names)

    plain, want = new(method, Y, 4), []
    loader = DataLoader(curbench.indexed(X), 50, sampler=plain.sampler)
    for _ in plain.epochs(names["logits_of"]):
        for ids, x in loader:
            plain.loss(x[:, :4], ids)
            want.append(ids.tolist())
    assert stepped == want
    result = names["curriculum"].finish()
    assert (result["best_epoch"], result["valid"]) == (4, pytest.approx(len(want) / 100))


def test_a_compiled_step_trains_as_a_plain_one():
    want = new_model()
    list(steps(new_curriculum("superloss", epochs=2), want))

    curriculum, model = new_curriculum("superloss", epochs=2), new_model()
    loss_of = torch.compile(lambda x, ids: curriculum.loss(model(x), ids), backend="aot_eager")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in curriculum.epochs():
        for ids, x in DataLoader(curbench.indexed(X), 10, sampler=curriculum.sampler):
            optimizer.zero_grad()
            loss_of(x, ids).backward()
            optimizer.step()
    torch.testing.assert_close(model.weight, want.weight)


# Each example is without the class that follows its own.
MASK = torch.zeros(EXAMPLES, CLASSES).scatter(1, (Y[:, None] + 1) % CLASSES, -math.inf)


@pytest.mark.parametrize("smoothing", [0, 0.2])
def test_a_masked_class_is_as_good_as_absent(smoothing):
    curriculum = new_curriculum("label_smoothing", smoothing=smoothing)
    next(curriculum.epochs())
    logits = X[:, :4].clone().requires_grad_()
    got = curriculum.loss(logits + MASK, torch.arange(EXAMPLES))
    open_classes = (Y[:, None] + torch.tensor([0, 2, 3])) % CLASSES
    want = cross_entropy(logits.gather(1, open_classes), 0 * Y, label_smoothing=smoothing)
    torch.testing.assert_close(got, want, atol=1e-3 if smoothing else 1e-6, rtol=0)
    torch.testing.assert_close(*[torch.autograd.grad(loss, logits)[0] for loss in (got, want)])


@pytest.mark.parametrize("method", ["spl", "adaptive_cl", "dcl", "elr", "gce", "lgl", "superloss"])
def test_masks_train_as_very_low_logits_do(method):
    weights = []
    for mask in (MASK, MASK.clamp(min=-1000)):
        curriculum, model = new_curriculum(method, teacher=X[:, :4] + mask), new_model()
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        for _ in curriculum.epochs(lambda ids, model=model, mask=mask: model(X[ids]) + mask[ids]):
            for ids, x in DataLoader(curbench.indexed(X), 10, sampler=curriculum.sampler):
                optimizer.zero_grad()
                curriculum.loss(model(x) + mask[ids], ids).backward()
                optimizer.step()
        weights.append(model.weight)
    torch.testing.assert_close(*weights)


def test_a_masked_label_is_named():
    curriculum = new_curriculum("base")
    next(curriculum.epochs())
    with pytest.raises(ValueError, match="example 7 mask its own label"):
        curriculum.loss(MASK[[7]].roll(-1), [7])
