"""Prints Markdown tables of our speed: an epoch beside the PyTorch peer, whole sweeps, and frozen features."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import whole_sweeps
from process import call, timed
from slices import cut

# What holds our kernels, and each library under PyTorch, to AVX2.
AVX2 = {"CURBENCH_SIMD": "avx2", "ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}

# Left to itself, glibc hands each large tensor's pages back to the kernel, which costs PyTorch up to a fifth.
KEEP_PAGES = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)}


@dataclass(frozen=True)
class Row:
    domain: str
    data: str
    epochs: int
    examples: int = 0  # of a slice of the data


ROWS = {
    "gcn": Row("graph", "nci1", 8),
    "gin": Row("graph", "nci1", 8),
    "gat": Row("graph", "nci1", 4),
    "lenet": Row("vision", "cifar10", 8, 5000),
    "resnet18": Row("vision", "cifar10", 3, 278),
    "vit": Row("vision", "cifar10", 3, 278),
    "lstm": Row("text", "rte", 3, 1000),
    "bert": Row("text", "rte", 2, 100),
    "gpt2": Row("text", "rte", 2, 100),
}

# On a GPU those slices would be over in a few steps.
GPU_ROWS = {
    "graph": Row("graph", "nci1", 8),
    "vision": Row("vision", "cifar10", 6, 5000),
    "text": Row("text", "rte", 4, 1500),
}


@dataclass(frozen=True)
class Timing:
    seconds: float  # of an epoch; the first only warms up
    megabytes: float  # the process's peak or, on a GPU, the allocator's
    multiplications: int = 0  # of the whole run


def libraries(args: argparse.Namespace, row: Row) -> dict[str, dict[str, str]]:
    """The environments in which the peer is tried. MKL is slow on AMD's processors, and OpenBLAS may not know a new one."""
    found, openblas = {"default": KEEP_PAGES}, Path(sys.prefix, "lib", "libopenblas.so.0")
    if openblas.exists() and args.device == "cpu" and platform.machine() == "x86_64":
        wide = not args.avx2 and "avx512f" in Path("/proc/cpuinfo").read_text()
        found["OpenBLAS"] = KEEP_PAGES | {"LD_PRELOAD": str(openblas), "OPENBLAS_CORETYPE": "SkylakeX" if wide else "Haswell"}
    if args.device == "cuda" and row.domain == "vision":
        # cuDNN's faster layout depends on the net and the precision.
        found["channels first"] = KEEP_PAGES | {"PEER_CHANNELS_FIRST": "1"}
    return {args.blas: found[args.blas]} if args.blas else found


def time_ours(row: Row, flags: list[str], binary: Path, work: Path) -> Timing:
    out, log, megabytes = call(binary, "run", "--data", row.data, *flags, "--out", work, "--rerun", "--json", "--quiet")
    result = json.loads(out)
    seconds = [json.loads(line)["seconds"] for line in Path(result["dir"], "epochs.jsonl").read_text().splitlines()]
    if result["device"] != "cpu":
        megabytes = result["peak_memory_bytes"] / 1e6
    return Timing(median(seconds[1:] or seconds), megabytes, sum(map(int, re.findall(r"multiplications: (\d+)", log))))


def time_peer(row: Row, flags: list[str], env: dict[str, str]) -> Timing:
    out, _, megabytes = call(sys.executable, "-m", "peer", "--domain", row.domain, *flags, env=env)
    result = json.loads(out)
    return Timing(median(result["seconds"][1:]), result["gpu_bytes"] / 1e6 or megabytes)


def ratio(ours: list[Timing], theirs: list[Timing]) -> str:
    ratios = [b.seconds / a.seconds for a, b in zip(ours, theirs, strict=False)]
    if len(ratios) < 2:
        return f"{ratios[0]:.2f}" if ratios else "-"
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def measure(net: str, args: argparse.Namespace, work: Path, peak: float) -> list[object]:
    row = ROWS[net] if args.device == "cpu" else GPU_ROWS[ROWS[net].domain]
    data_dir = cut(row.data, row.examples, args.data_dir, work / net)
    flags = [
        f"--net={net}",
        f"--data-dir={data_dir}",
        f"--epochs={row.epochs}",
        f"--threads={args.threads}",
        f"--device={args.device}",
        f"--precision={args.precision}",
    ]
    ours, eager, compiled, candidates = [], [], [], libraries(args, row)
    for turn in range(args.rounds):
        ours.append(time_ours(row, flags, args.binary, work))
        # The first round settles which library the peer is faster with.
        trials = {name: time_peer(row, flags, env) for name, env in candidates.items()}
        library = min(trials, key=lambda name: trials[name].seconds)
        candidates = {library: candidates[library]}
        eager.append(trials[library])
        if turn < args.compiled_rounds:
            compiled.append(time_peer(row, [*flags, "--compile"], candidates[library]))
    times = (f"{median(t.seconds for t in side):.3g}" for side in (ours, eager))
    memories = (f"{max(t.megabytes for t in side):.0f}" for side in (ours, eager))
    share = "-"
    if ours[0].multiplications:
        # A run of one epoch has the same scoring at its end.
        short = time_ours(row, [*flags, "--epochs=1"], args.binary, work)
        in_epoch = (ours[0].multiplications - short.multiplications) / (row.epochs - 1)
        share = f"{2e-9 * in_epoch / median(t.seconds for t in ours) / peak:.0%}"
    return [net, row.data, *times, ratio(ours, eager), ratio(ours, compiled), *memories, share, library]


def fma_peak(args: argparse.Namespace, work: Path) -> float:
    """The processor's GFLOPS."""
    call("c++", "-O2", "-fopenmp", "-march=haswell" if args.avx2 else "-march=native", "-o", work / "peak", "peak.cpp")
    return float(call(work / "peak")[0])


def print_epochs(nets: list[str], args: argparse.Namespace, work: Path) -> None:
    peak = 0.0
    if args.device == "cpu":
        peak = fma_peak(args, work)
        print(f"The FMA peak of {args.threads} threads is {peak:.0f} GFLOPS.\n")
    print("| Net | Data | Ours, s | Eager, s | Ratio to eager | To compiled | Ours, MB | Eager, MB | Of peak | Peer |")
    print("|---|---|" + "--:|" * 7 + "---|")
    for net in nets:
        print("|", " | ".join(map(str, measure(net, args, work, peak))), "|", flush=True)
    print()


def print_seeds(args: argparse.Namespace, work: Path) -> None:
    """Our whole sweep, against only the epochs of PyTorch: one run after another, and a process for each at once."""
    seeds = 8
    print("| Net | Ours, s | Eager in turn, s | Ratio | Eager at once, s | Ratio |\n|---|" + "--:|" * 5)
    for net, epochs in ("lenet", 40), ("resnet18", 6):
        row = Row("vision", "cifar10", epochs, 5000)
        data_dir = cut(row.data, row.examples, args.data_dir, work / net)
        flags = [f"--net={net}", f"--data-dir={data_dir}", f"--epochs={epochs}", f"--device={args.device}"]
        listed = ",".join(map(str, range(seeds)))
        ours, _ = timed(args.binary, "sweep", f"--data={row.data}", *flags, f"--seeds={listed}", "--out", work / "seeds")
        flags.append("--threads=2")
        alone, environment = min(
            ((time_peer(row, flags, each).seconds, each) for each in libraries(args, row).values()), key=lambda pair: pair[0]
        )
        with ThreadPoolExecutor(seeds) as pool:
            together = median(t.seconds for t in pool.map(time_peer, [row] * seeds, [flags] * seeds, [environment] * seeds))
        in_turn, at_once = alone * epochs * seeds, together * epochs
        print(f"| {net} | {ours:.1f} | {in_turn:.1f} | {in_turn / ours:.2f} | {at_once:.1f} | {at_once / ours:.2f} |", flush=True)
    print()


def print_features(script: str, data: Path, args: argparse.Namespace) -> None:
    # In a process of its own, since it loads the peers' libraries.
    table, _, _ = call(sys.executable, script, args.binary, data, f"--threads={args.threads}", f"--rounds={args.rounds}")
    print(table, flush=True)


def absolute(path: str) -> Path:
    return Path(path).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*ROWS, "sweeps", "features", "seeds"], help="default: all but seeds")
    parser.add_argument("--data-dir", type=absolute, required=True)
    parser.add_argument("--texts", type=absolute, help='for features: a CSV file with a column "text", and labels')
    parser.add_argument("--photos", type=absolute, help="for features: a folder of class folders")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--compiled-rounds", type=int, default=1, help="how many of the rounds time torch.compile too")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=["fp32", "tf32", "bf16"], default="fp32", help="of both sides' epochs")
    parser.add_argument("--binary", type=absolute, help="a built curbench, for a machine without Go")
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    parser.add_argument("--blas", choices=["default", "OpenBLAS"], help="the peer's; by default both are tried")
    args = parser.parse_args()
    if "features" in args.parts and not (args.texts or args.photos):
        parser.error("features needs --texts or --photos")
    return args


def main() -> None:
    args = parse_arguments()
    parts = args.parts or [*ROWS, "sweeps", "features"]
    os.environ.update(AVX2 if args.avx2 else {}, OMP_NUM_THREADS=str(args.threads))
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if not args.binary:
            call("go", "build", "-tags=counting", "-o", work, "../cmd/curbench")
            args.binary = work / "curbench"
        if nets := [part for part in parts if part in ROWS]:
            print_epochs(nets, args, work)
        if "seeds" in parts:
            print_seeds(args, work)
        if "sweeps" in parts:
            whole_sweeps.print_table(args.binary, args.data_dir, args.device, work)
        if "features" in parts and args.texts:
            print_features("features_text.py", args.texts, args)
        if "features" in parts and args.photos:
            print_features("features_images.py", args.photos, args)


if __name__ == "__main__":
    main()
