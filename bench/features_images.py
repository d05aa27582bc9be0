"""Times `curbench run --freeze` on a folder of photos, with an empty cache, against PyTorch and ONNX Runtime.

    python bench/features_images.py ./curbench photos/ --net timm/resnet18.a1_in1k

Our time is the whole command: hashing, loading the weights, decoding, the net, and training the head.
A peer's is decoding and the net alone, in the fastest of the setups that it first tries on a sample.
"""

import itertools
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import timm
import torch
from PIL import Image, ImageOps
from torch.fx.experimental.optimization import fuse
from torch.utils.data import DataLoader
from transformers import AutoImageProcessor, AutoModel

from frozen import Job, compare, fastest, job_of, onnx_session, parser_of, print_table

NET = "timm/resnet18.a1_in1k"

Net = Callable[[torch.Tensor], torch.Tensor]
Transform = Callable[[Image.Image], torch.Tensor]


@dataclass
class Photos:
    paths: list[Path]
    transform: Transform

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> torch.Tensor:
        with Image.open(self.paths[index]) as image:
            return self.transform(ImageOps.exif_transpose(image).convert("RGB"))


def timm_nets(name: str) -> tuple[Transform, dict[str, Net]]:
    net = timm.create_model(f"hf-hub:{name}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(net))
    folded = fuse(net).to(memory_format=torch.channels_last)
    return transform, {
        "timm as it comes": net,
        "timm, batch norm folded, channels last": lambda x: folded(x.contiguous(memory_format=torch.channels_last)),
    }


class TokenAndMean(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.net = AutoModel.from_pretrained(name, attn_implementation="sdpa")

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        tokens = self.net(pixels).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)


def transformers_nets(name: str) -> tuple[Transform, dict[str, Net]]:
    processor = AutoImageProcessor.from_pretrained(name)
    return lambda image: processor(image, return_tensors="pt").pixel_values[0], {"Transformers": TokenAndMean(name).eval()}


@dataclass
class Setup:
    name: str
    transform: Transform
    net: Net
    batch_size: int
    workers: int = 0  # processes that decode

    def __str__(self) -> str:
        return f"{self.name}, batches of {self.batch_size}, {self.workers} workers"

    @torch.inference_mode()
    def extract(self, examples: list[Path]) -> torch.Tensor:
        loader = DataLoader(Photos(examples, self.transform), batch_size=self.batch_size, num_workers=self.workers)
        return torch.cat([self.net(batch) for batch in loader])


@dataclass
class Streams:
    """Each thread decodes and runs batches of its own, so that none waits for another."""

    setup: Setup
    threads: int

    def __str__(self) -> str:
        return f"{self.setup.name}, batches of {self.setup.batch_size}, {self.threads} at once"

    def extract(self, examples: list[Path]) -> torch.Tensor:
        batches = map(list, itertools.batched(examples, self.setup.batch_size))
        torch.set_num_threads(1)  # for the transform
        with ThreadPoolExecutor(self.threads) as pool:
            features = list(pool.map(self.setup.extract, batches))
        torch.set_num_threads(self.threads)
        return torch.cat(features)


def onnx_net(model: Path, threads: int) -> Net:
    session = onnx_session(model, threads)
    return lambda pixels: torch.from_numpy(session.run(None, {"pixels": pixels.numpy()})[0])


def onnx_setups(job: Job, net: Net, photos: Photos) -> list[Setup | Streams]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "net.onnx")
        example = (photos[0][None],)
        any_count = {"pixels": {0: "images"}}
        torch.onnx.export(net, example, model, input_names=["pixels"], dynamic_axes=any_count, dynamo=False)
        shared, single = onnx_net(model, job.threads), onnx_net(model, 1)
    setups: list[Setup | Streams] = []
    for size in 1, 4, 16:
        setups += [Setup("ONNX Runtime", photos.transform, shared, size, workers) for workers in (0, job.threads)]
        setups.append(Streams(Setup("ONNX Runtime", photos.transform, single, size), job.threads))
    return setups


def measure(job: Job, folder: Path, tried: int = 96) -> list[list[str]]:
    """Returns a row under frozen.HEADER for each peer."""
    torch.set_num_threads(job.threads)
    transform, nets = (timm_nets if job.net.startswith("timm/") else transformers_nets)(job.net)
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in Image.registered_extensions())
    sample = paths[:: max(len(paths) // tried, 1)][:tried]
    pytorch = [
        Setup(name, transform, nets[name], size, workers)
        for name, size, workers in itertools.product(nets, [4, 8, 32], [0, job.threads])
    ]
    onnx = onnx_setups(job, pytorch[0].net, Photos(sample, transform))
    expected = pytorch[0].extract(sample)
    return compare(job, folder, paths, "photos", [fastest(pytorch, sample, expected), fastest(onnx, sample, expected)])


def main() -> None:
    parser = parser_of(__doc__, NET)
    parser.add_argument("photos", type=Path, help="a folder of class folders")
    parser.add_argument("--sample", type=int, default=96, help="photos on which the peers' setups are tried")
    arguments = parser.parse_args()
    print_table(measure(job_of(arguments), arguments.photos, arguments.sample))


if __name__ == "__main__":
    main()
