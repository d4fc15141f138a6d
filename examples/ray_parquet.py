"""Read a folder into Parquet with Ray Data: `python examples/ray_parquet.py FOLDER OUTPUT [WORKERS]`.

It starts Ray on this machine, or joins the cluster that RAY_ADDRESS names. Every worker must see both folders.
"""

import os
import sys
from pathlib import Path

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import ray

from textsr.io.files import image_files
from textsr.ray import ReadPages

FILES_A_TASK = 8


def to_parquet(folder: Path, output: Path, workers: int = 2, read: type = ReadPages) -> None:
    """Workers open the files themselves, so one that cannot be opened is a row too. Ray reruns a lost worker's task."""
    if output.exists():
        raise SystemExit(f"{output} exists already; choose a new folder")
    rows = [{"path": str(path)} for path in image_files(folder.absolute())]
    files = ray.data.from_items(rows, override_num_blocks=max(len(rows) // FILES_A_TASK, workers))
    pool = ray.data.ActorPoolStrategy(size=workers)
    files.map_batches(read, batch_size=None, compute=pool, num_cpus=1).write_parquet(str(output.absolute()))


if __name__ == "__main__":
    to_parquet(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
