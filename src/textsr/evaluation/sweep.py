"""A sweep's folder as Table 1 of TATT's supplement, and as a plot."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from statistics import fmean, stdev

from omegaconf import OmegaConf

from textsr.data.folders import Split
from textsr.errors import InputError
from textsr.evaluation.enhancers import evaluate_pairs
from textsr.evaluation.judges import Judge
from textsr.evaluation.tables import Row
from textsr.reader import Reader

_SCORES = ("accuracy", "textzoom_psnr", "textzoom_ssim")
_OTHER = {"alpha": "beta", "beta": "alpha"}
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
        row = {name: OmegaConf.select(config, f"model.init_args.loss.{name}") for name in _OTHER}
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


def _varying(rows: list[Row], weight: str) -> list[Row]:
    """The finished jobs in which the other weight is held, at the value where `weight` takes the most values."""
    groups = defaultdict(list)
    for row in rows:
        if row["status"] == "done":
            groups[row[_OTHER[weight]]].append(row)
    return max(groups.values(), key=lambda group: (len({row[weight] for row in group}), len(group)), default=[])


def in_panels(rows: list[Row]) -> list[list[Row]]:
    """The supplement's two panels: beta with alpha held, then alpha with beta held.

    Jobs that differ only in their seed share a row, which has their mean scores and the spread of their accuracy.
    """
    panels = []
    for weight in ("beta", "alpha"):
        points = defaultdict(list)
        for row in sorted(_varying(rows, weight), key=itemgetter(weight)):
            keys = dict.fromkeys([_OTHER[weight], *row])
            points[tuple((key, row[key]) for key in keys if key not in (*_SCORES, "seed", "status"))].append(row)
        panels.append([{"swept": weight, **dict(point)} | _over_seeds(jobs) for point, jobs in points.items()])
    if not all(panels):
        raise InputError("no job of the sweep has finished")
    return panels


def _over_seeds(jobs: list[Row]) -> Row:
    scores = {name: [job[name] for job in jobs] for name in _SCORES if name in jobs[0]}
    row = {"seeds": len(jobs)} | {name: fmean(values) for name, values in scores.items()}
    return row | ({"accuracy_sd": stdev(scores["accuracy"])} if len(scores.get("accuracy", ())) > 1 else {})


def plot_sweep(rows: list[Row], path: Path) -> None:
    """Each score against each weight, with the other weight held. Every seed is a dot."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, (weight, other) in zip(figure.subplots(2, len(_SCORES)), _OTHER.items(), strict=True):
        jobs = _varying(rows, weight)
        for axis, score in zip(axes, _SCORES, strict=True):
            points = [(row[weight], row[score]) for row in jobs if score in row]
            axis.scatter([x for x, _ in points], [y for _, y in points])
            axis.set_xscale("symlog", linthresh=min((x for x, _ in points if x), default=1))
            axis.set(xlabel=f"{weight} ({other} = {jobs[0][other] if jobs else None})", ylabel=score)
    figure.savefig(path, dpi=90)
