"""The tables and figures of the two supplements."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from drawn import page_image, sign
from PIL import Image

from textsr.data.batches import SceneLabels
from textsr.data.records import Instance
from textsr.evaluation.figures import failures_figure, outlines_figure
from textsr.evaluation.sweep import in_panels
from textsr.geometry.outline import from_box
from textsr.inference.inspection import one_look
from textsr.output.sheets import Cell, draw_grid
from textsr.spotting import maps
from textsr.spotting.labels import make_targets
from textsr.spotting.loss import one_hot
from textsr.spotting.shape_transform import decode
from textsr.weights import start
from textsr.weights.store import store


def rows(result):
    assert result[0] == 0, result[2]
    return [json.loads(line) for line in result[1].splitlines()]


def job(alpha, beta, accuracy, seed=0, lr="1", status="done"):
    return {"alpha": alpha, "beta": beta, "lr": lr, "seed": seed, "status": status, "accuracy": accuracy}


def test_panels_hold_one_weight_and_average_over_seeds_alone():
    jobs = [job(1, 0.1, 50), job(1, 0.1, 54, seed=1), job(1, 0.1, 9, lr="2"), job(10, 0.1, 40), job(1, 0.01, 30)]
    betas, alphas = in_panels([*jobs, job(5, 5, 99), job(0.1, 0.1, 99, status="failed")])
    assert [(row["beta"], row["lr"], row["accuracy"]) for row in betas] == [
        (0.01, "1", 30),
        (0.1, "1", 52),
        (0.1, "2", 9),
    ]
    assert [(row["alpha"], row["seeds"]) for row in alphas] == [(1, 2), (1, 1), (10, 1)]
    assert alphas[0]["accuracy_sd"] == pytest.approx(8**0.5)


def test_several_enhancers_are_scored_and_drawn_side_by_side(command, data, tmp_path):
    small, other = shutil.copytree(data / "pairs/lr", tmp_path / "small"), tmp_path / "other"
    (small / "labels.tsv").write_text("0.png\triver\n1.png\tstone\n")
    store(start.enhancer("paper", prior=None), other)
    alone = rows(command("evaluate", "degraded", small, "--sheet", tmp_path / "one.png", "--json"))
    both = "--enhancer", "fast", "--enhancer", other, "--sheet", tmp_path / "two.png"
    table = rows(command("evaluate", "degraded", small, *both, "--json"))
    assert [row["fast"] for row in table] == [row["enhanced"] for row in alone]
    assert (table[0]["fast"], table[0][str(other)]) == (100, 0)
    assert Image.open(tmp_path / "two.png").height > Image.open(tmp_path / "one.png").height + 32
    assert "must be a new .png" in command("evaluate", "degraded", small, *both)[2]


def test_a_region_without_a_tail_is_dropped_only_on_request():
    words = [Instance(from_box(16, top, 140, top + 28), "word") for top in (8, 56)]
    targets = make_targets([SceneLabels(words, [])], (96, 160))
    regions = targets.regions.clone()
    lower = regions[:, 12:]
    lower[lower == maps.TAIL] = maps.BACKGROUND
    planes = 20 * one_hot(regions)[0], targets.offsets[0]
    assert len(decode(*planes)[0]) == 2
    [kept] = decode(*planes, need_ends=True)[0]
    np.testing.assert_allclose(kept, words[0].polygon, atol=2)


def test_the_detection_table_and_the_regions_figure(command, reader, data, tmp_path):
    [row] = rows(command("evaluate", "detection", data / "scenes", "--split", "validation", "--need-ends", "--json"))
    assert (row["photos"], row["f"], row["fps"] > 0) == (2, 100, True)
    sign().save(photo := tmp_path / "sign.png")
    assert command("figure", "regions", photo, photo, "-o", tmp_path / "regions.png")[0] == 0
    assert Image.open(tmp_path / "regions.png").height > 2 * 400
    look = one_look(reader.models.spotter(), sign())
    painted = np.asarray(look.regions_over(Image.new("RGB", (210, 115)), 0.5))
    colours = [painted[y, x] for x, y in (look.outlines.mean(1) / 2).astype(int)]
    np.testing.assert_allclose(colours, 0.7 * np.array([(255, 214, 0)] * 2), atol=20)


TRUTH = {"big": (10, 10, 150, 70), "in": (60, 30, 90, 50), "TALL": (200, 10, 220, 90), "lost": (10, 100, 80, 120)}
TRUTH |= {"wrong": (100, 100, 180, 120), "###": (10, 130, 80, 150)}


@pytest.fixture
def scene(tmp_path):
    page_image([], (240, 160), 20)[0].save(tmp_path / "0.png")
    words = [{"transcription": text, "points": from_box(*box, 2).tolist()} for text, box in TRUTH.items()]
    (tmp_path / "labels.txt").write_text(f"0.png\t{json.dumps(words)}\n")
    return tmp_path


def saying(*words):
    page = SimpleNamespace(words=[SimpleNamespace(text=text, polygon=from_box(*box)) for text, box in words])
    return SimpleNamespace(iter_read=lambda photos: (page for _ in photos))


def test_failures_are_counted_by_kind(scene):
    said = ("Big", TRUTH["big"]), ("wring", TRUTH["wrong"]), ("ignored", TRUTH["###"]), ("ghost", (100, 130, 180, 150))
    table, picture = failures_figure(saying(*said), scene)
    kinds = "overlapping", "vertical", "missed", "misread", "false"
    assert table == [{"failure": kind, "words": 1} for kind in kinds]
    assert picture.height > 5 * 150


def test_outlines_are_compared_on_the_words_that_every_spotter_finds(command, scene, data):
    first = saying(("big", TRUTH["big"]), ("wring", TRUTH["wrong"]), ("lost", TRUTH["lost"]))
    second = saying(("big", TRUTH["big"]), ("wrong", (98, 99, 182, 121)))
    table, _ = outlines_figure({"first": first, "second": second}, scene)
    assert [list(row.values()) for row in table] == [["first", 2, 1, 0], ["second", 2, 2, 1]]

    store(start.spotter(weights="fast"), scene / "copy")
    options = data / "scenes", "--split", "validation", "--json", "-o"
    spotters = "--spotter", "fast", "--spotter", scene / "copy"
    assert [row["right"] for row in rows(command("figure", "outlines", *options, scene / "a.png", *spotters))] == [2, 2]
    assert not any(row["words"] for row in rows(command("figure", "failures", *options, scene / "b.png")))


def test_a_grid_keeps_its_cells_in_columns():
    def cells(width):
        return [Cell(Image.new("RGB", (width, 10), "red"), "a long caption"), Cell(Image.new("RGB", (9, 10), "lime"))]

    grid = np.asarray(draw_grid([("first", cells(10)), ("", cells(30))]))
    assert (grid == (0, 255, 0)).all(2).any(0).sum() == 9
