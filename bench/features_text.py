"""Times `curbench run --freeze` on a table of texts, with an empty cache, against Transformers and ONNX Runtime.

    python bench/features_text.py ./curbench news/train.csv --rows 3000

Our time is the whole command: reading, loading the weights, tokenising, the net, and training the head.
A peer's is tokenising and the net alone, in batches that are sorted by length, in the fastest of the setups
that it first tries on a sample. ONNX Runtime is timed in fp32 and in int8.
"""

import csv
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel, AutoTokenizer

from frozen import Job, compare, fastest, job_of, onnx_session, parser_of, print_table

NET = "sentence-transformers/all-MiniLM-L6-v2"

# From the tokens and their mask to the last states.
Net = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass
class Setup:
    name: str
    tokenizer: AutoTokenizer
    net: Net
    batch_size: int
    streams: int = 1  # batches that run at once

    def __str__(self) -> str:
        return f"{self.name}, batches of {self.batch_size}, {self.streams} at once"

    def extract(self, examples: list[str]) -> torch.Tensor:
        tokens = self.tokenizer(examples, truncation=True, max_length=128)["input_ids"]
        tokens.sort(key=len)
        batches = [tokens[first : first + self.batch_size] for first in range(0, len(tokens), self.batch_size)]
        with ThreadPoolExecutor(self.streams) as pool:
            features = list((pool.map if self.streams > 1 else map)(self.pooled, batches))
        return torch.nn.functional.normalize(torch.cat(features))

    @torch.inference_mode()
    def pooled(self, batch: list[list[int]]) -> torch.Tensor:
        longest = len(batch[-1])
        tokens = torch.tensor([text + [self.tokenizer.pad_token_id] * (longest - len(text)) for text in batch])
        mask = torch.tensor([[1] * len(text) + [0] * (longest - len(text)) for text in batch])
        # In NumPy, since PyTorch's threads would spin beside those of ONNX Runtime.
        states, weights = self.net(tokens, mask).numpy(), mask.float().numpy()[:, :, None]
        return torch.from_numpy((states * weights).sum(1) / weights.sum(1))


def transformers_setups(job: Job, tokenizer: AutoTokenizer) -> list[Setup]:
    model = AutoModel.from_pretrained(job.net, attn_implementation="sdpa").eval()
    return [
        Setup("Transformers", tokenizer, lambda tokens, mask: model(tokens, mask).last_hidden_state, size)
        for size in (8, 16, 32, 64, 128)
    ]


def onnx_net(model: Path, threads: int) -> Net:
    session = onnx_session(model, threads)

    def states(tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        given = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": torch.zeros_like(tokens)}
        return torch.from_numpy(session.run(None, {i.name: given[i.name].numpy() for i in session.get_inputs()})[0])

    return states


def onnx_models(job: Job, folder: Path) -> dict[str, Path]:
    """Returns the published export, as it comes and with its attention and norms fused by ONNX Runtime's optimiser."""
    published = Path(hf_hub_download(f"Xenova/{Path(job.net).name}", "onnx/model.onnx"))
    fused = folder / "fused.onnx"
    optimize_model(str(published), model_type="bert").save_model_to_file(str(fused))
    return {"ONNX Runtime": published, "ONNX Runtime, fused": fused}


def in_integers(models: dict[str, Path], folder: Path) -> dict[str, Path]:
    """Quantises the products. Weights of 7 bits are ONNX Runtime's remedy for AVX2's saturation."""
    quantised: dict[str, Path] = {}
    for name, model in models.items():
        for bits in 7, 8:
            target = quantised[f"{name}, int8 with weights of {bits} bits"] = folder / f"{len(quantised)}.onnx"
            quantize_dynamic(
                model,
                target,
                op_types_to_quantize=["MatMul", "Attention"],
                per_channel=True,
                reduce_range=bits == 7,
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
    return quantised


def onnx_setups(job: Job, tokenizer: AutoTokenizer, models: dict[str, Path]) -> list[Setup]:
    setups = []
    for name, model in models.items():
        for streams in sorted({1, job.threads}):
            net = onnx_net(model, job.threads // streams)
            setups += [Setup(name, tokenizer, net, size, streams) for size in (1, 4, 16, 32)]
    return setups


def measure(job: Job, table: Path, count: int = 2000, tried: int = 128) -> list[list[str]]:
    """Returns a row under frozen.HEADER for each peer, on count texts that are taken evenly from the table."""
    torch.set_num_threads(job.threads)
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    rows = rows[:: max(len(rows) // count, 1)][:count]
    texts = [row["text"] for row in rows]
    tokenizer = AutoTokenizer.from_pretrained(job.net)

    # Neighbours by length pad as little in the trial as in the whole set.
    sample = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))[len(texts) // 2 :][:tried]
    with tempfile.TemporaryDirectory() as folder:
        models = onnx_models(job, Path(folder))
        libraries = [transformers_setups(job, tokenizer), onnx_setups(job, tokenizer, models)]
        expected = libraries[0][0].extract(sample)
        peers = [fastest(setups, sample, expected) for setups in libraries]
        rounded = onnx_setups(job, tokenizer, in_integers(models, Path(folder)))
        peers.append(fastest(rounded, sample, expected, tolerance=0.1))

        part = Path(folder, "texts.csv")
        with part.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return compare(job, part, texts, "texts", peers)


def main() -> None:
    parser = parser_of(__doc__, NET)
    parser.add_argument("table", type=Path, help='a CSV file with a column "text", and labels')
    parser.add_argument("--rows", type=int, default=3000, help="taken evenly from the table")
    parser.add_argument("--sample", type=int, default=128, help="texts on which the peers' setups are tried")
    arguments = parser.parse_args()
    print_table(measure(job_of(arguments), arguments.table, arguments.rows, arguments.sample))


if __name__ == "__main__":
    main()
