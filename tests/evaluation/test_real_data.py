"""Floors and known answers on real data. These run when TEXTSR_DATA is set."""

import json
from itertools import islice

import pytest

from textsr import InputError
from textsr.data.folders import read_scenes, read_words
from textsr.evaluation.enhancers import evaluate_pairs
from textsr.evaluation.pages import evaluate_pages, evaluate_plates
from textsr.evaluation.scenes import read_by, result_files, score_scenes
from textsr.evaluation.words import evaluate_words
from textsr.geometry.polygons import covered

SETS = "iiit5k", "svt", "ic13", "ic15", "svtp", "cute80"


def by_protocol(rows):
    return {row["protocol"]: row for row in rows}


def test_word_accuracy(reader, real_data):
    assert evaluate_words(reader, [real_data / f"words/{name}-test" for name in SETS])[-1]["accuracy"] >= 89.5


@pytest.mark.parametrize(
    ("name", "photos", "least_f", "least_recall"), [("totaltext", 50, 72, 72), ("ic15", 60, 76, 74)]
)
def test_end_to_end(reader, real_data, name, photos, least_f, least_recall):
    scores = by_protocol(score_scenes(islice(read_by(reader, real_data / f"scenes/{name}-test"), photos)))
    assert scores["end-to-end"]["f"] >= least_f
    assert scores["words-anywhere"]["recall"] >= least_recall


def test_everyday_text(reader, real_data):
    [receipts] = evaluate_pages(reader, [real_data / "pages/sroie-train"], "validation")
    assert receipts["amounts"] >= 95
    assert receipts["words_in_any_case"] >= 89
    assert evaluate_plates(reader, real_data / "words/plates-test", False, None)["accuracy"] >= 82


def test_enhance_beats_bicubic(reader, real_data):
    sets = [real_data / "pairs/textzoom-hard"]
    bicubic, enhanced, _ = evaluate_pairs(reader, lambda crops: [""] * len(crops), sets)
    assert enhanced["psnr"] > bicubic["psnr"]


def test_awkward_photos(reader, beside_data):
    folder = beside_data("photos")
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        if "error" in expected:
            with pytest.raises(InputError, match=expected["error"]):
                reader.read(folder / name)
        else:
            page = reader.read(folder / name)
            assert {"words": [word.text for word in page.words], "size": list(page.size)} == expected, name


def test_unusual_files(reader, real_data):
    for name, case in json.loads((real_data / "faults/expected.json").read_text(encoding="utf-8")).items():
        errors = []
        said = [page.text for page in reader.iter_read(real_data / "faults" / name, on_error=errors.append)]
        assert said in (case["pages"], case.get("or_pages")), name
        assert case["error"] in str(errors) if "error" in case else not errors, name


@pytest.mark.parametrize(
    ("truth", "results", "iou", "expected"),
    [
        ("ic15-truth", "ic15-pixellink", 0.5, {"detection": [81.66, 82.89, 82.27]}),
        ("totaltext-truth", "totaltext-baseline", 0.5, {"detection": [70.14, 80.38, 74.92]}),
        (
            "ic13-truth",
            "ic13-mango",
            0.1,
            {"end-to-end-icdar": [79.50, 82.56, 81.00], "word-spotting": [80.49, 83.62, 82.02]},
        ),
    ],
)
def test_published_results_get_their_published_scores(beside_data, truth, results, iou, expected):
    folder = beside_data("reference/scored")
    scores = by_protocol(score_scenes(result_files(folder / f"{results}.zip", folder / f"{truth}.zip"), iou))
    assert {
        name: [round(scores[name][key], 2) for key in ("recall", "precision", "f")] for name in expected
    } == expected


def test_total_texts_own_result_files(beside_data, tmp_path):
    folder = beside_data("reference/scored")
    scenes = result_files(folder / "totaltext-deteval/Prediction", folder / "totaltext-deteval/Groundtruth")
    precisions = covered(*([word.polygon for word in side] for side in scenes[0][1:]))
    assert precisions == pytest.approx([0.780, 0.525], abs=0.005)  # as in the authors' Result.txt
    for key, found, _ in result_files(folder / "totaltext-baseline.zip", folder / "totaltext-truth.zip"):
        lines = (",".join(map(str, word.polygon[:, ::-1].ravel())) for word in found)
        (tmp_path / f"{key}.txt").write_text("\n".join(lines))
    with pytest.raises(InputError, match="add --yx"):
        result_files(tmp_path, folder / "totaltext-truth.zip")
    scores = by_protocol(score_scenes(result_files(tmp_path, folder / "totaltext-truth.zip", yx=True)))
    assert round(scores["detection"]["f"], 2) == 74.92


def test_formats_as_distributed(beside_data):
    folder = beside_data("reference/formats")
    first_texts = {"icdar2015": "Genaxis Theatre", "labelme": "Genaxis Theatre", "mmocr": "###"}
    first_texts |= {"ctw1500": "MEXICO, D. F.", "totaltext": "PETROSAINS"}
    assert {name: read_scenes(folder / name)[0].instances[0].text for name in first_texts} == first_texts
    assert read_words(folder / "icdar2015-words")[1].text == "[06]"
    assert read_words(folder / "word-lmdb")[0].text
