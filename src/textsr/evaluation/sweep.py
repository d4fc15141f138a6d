"""A sweep's folder as Table 1 of TATT's supplement, and as a plot."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from omegaconf import OmegaConf

from textsr.data.folders import Split
from textsr.errors import InputError
from textsr.evaluation.enhancers import evaluate_pairs
from textsr.evaluation.judges import Judge
from textsr.evaluation.tables import Row
from textsr.reader import Reader

_SCORES = ("accuracy", "textzoom_psnr", "textzoom_ssim")
_WEIGHTS = ("alpha", "beta")
_SHOWN_OR_OWN = re.compile(r"loss\.(alpha|beta)$|^seed_everything|^trainer\.(logger|default_root_dir)")


def evaluate_sweep(folder: Path, judge: Judge, sources: Sequence[Path], split: Split = "all") -> list[Row]:
    """One row for each job under `folder`, with scores weighted over the sets. A job that did not finish has none."""
    rows, configs = [], {file.parent: OmegaConf.load(file) for file in sorted(folder.rglob("job.yaml"))}
    settings = {job: dict(_leaves(OmegaConf.to_container(config))) for job, config in configs.items()}
    swept = [
        key
        for key in dict.fromkeys(key for own in settings.values() for key in own)
        if len({str(own.get(key)) for own in settings.values()}) > 1 and not _SHOWN_OR_OWN.search(key)
    ]
    for job, config in configs.items():
        row = {name: OmegaConf.select(config, f"model.init_args.loss.{name}") for name in _WEIGHTS}
        if None in row.values():
            raise InputError(f"{job}: not a run of an enhancer")
        row |= {key.replace("init_args.", ""): str(settings[job].get(key)) for key in swept}
        row |= {"seed": OmegaConf.select(config, "seed_everything"), "status": "failed"}
        if _finished(job):
            scores = evaluate_pairs(Reader(enhancer=job), judge, sources, split, baselines=False)[-1]
            row |= {"status": "done"} | {name: scores[name] for name in _SCORES if name in scores}
        rows.append(row)
    if not rows:
        raise InputError(f"{folder}: has no runs")
    return sorted(
        rows,
        key=lambda row: (row["status"], *(row[key] for key in ("beta", "alpha", "seed") if row["status"] == "done")),
    )


def _leaves(tree: object, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(tree, dict):
        yield from (leaf for key, branch in tree.items() for leaf in _leaves(branch, f"{path}.{key}"))
    else:
        yield path[1:], tree


def _finished(job: Path) -> bool:
    description = job / "enhancer.json"
    return description.is_file() and json.loads(description.read_text(encoding="utf-8"))["training"][-1]["finished"]


def plot_sweep(rows: list[Row], path: Path) -> None:
    """Each score against each weight, with the other weight at its commonest value. Every seed is a dot."""
    from matplotlib.figure import Figure

    done = [row for row in rows if row["status"] == "done"]
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, weight, other in zip(figure.subplots(2, len(_SCORES)), _WEIGHTS, _WEIGHTS[::-1], strict=True):
        values = [row[other] for row in done]
        held = max(values, key=values.count, default=None)
        for axis, score in zip(axes, _SCORES, strict=True):
            points = [(row[weight], row[score]) for row in done if row[other] == held and score in row]
            axis.scatter([x for x, _ in points], [y for _, y in points])
            axis.set_xscale("symlog", linthresh=min((x for x, _ in points if x), default=1))
            axis.set(xlabel=f"{weight} ({other} = {held})", ylabel=score)
    figure.savefig(path, dpi=90)
