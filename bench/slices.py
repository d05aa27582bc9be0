"""Cuts a dataset down to its first examples, in its own file format, so that both sides read the same."""

import io
import tarfile
import zipfile
from pathlib import Path

CIFAR = "cifar-10-binary.tar.gz"
RECORD = 3073


def cut(data: str, examples: int, source: Path, target: Path) -> Path:
    """Returns the folder to read. The validation set keeps its share."""
    if not examples:
        return source
    (target / "glue").mkdir(parents=True, exist_ok=True)
    if data == "rte":
        with zipfile.ZipFile(source / "glue/RTE.zip") as whole, zipfile.ZipFile(target / "glue/RTE.zip", "w") as part:
            for name, rows in ("RTE/train.tsv", examples), ("RTE/dev.tsv", examples // 9):
                part.writestr(name, b"\n".join(whole.read(name).split(b"\n")[: rows + 1]))
        return target
    with tarfile.open(next(source.rglob(CIFAR))) as images, tarfile.open(target / CIFAR, "w:gz", compresslevel=1) as fewer:
        for member in images:
            if file := images.extractfile(member):
                content = file.read(-(-examples // 5) * RECORD)
                member.size = len(content)
                fewer.addfile(member, io.BytesIO(content))
    return target
