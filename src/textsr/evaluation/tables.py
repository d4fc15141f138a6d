"""The rows that evaluations return."""

from typing import Any

from torch import Tensor

Row = dict[str, Any]


def percent(share: Tensor | float) -> float:
    return 100 * float(share)


def with_weighted_means(rows: list[Row], by: str | None = None) -> list[Row]:
    """Append the means over sets, weighted by `samples`: one row, or one for each value of the column `by`."""
    if len({row["set"] for row in rows}) < 2:
        return rows
    means = []
    for value in dict.fromkeys(row.get(by or "") for row in rows):
        group = [row for row in rows if row.get(by or "") == value]
        total = sum(row["samples"] for row in group)
        scores = [key for key, score in group[0].items() if isinstance(score, float)]
        mean = {key: sum(row[key] * row["samples"] for row in group) / total for key in scores}
        means.append(group[0] | {"set": "weighted", "samples": total} | mean)
    return rows + means
