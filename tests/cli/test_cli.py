import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from drawn import SIGN_WORDS, sign, word_image
from PIL import Image


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    sign().save(folder / "a [1].png")
    sign().save(folder / "a [1].JPG", "JPEG")
    (folder / "notes.txt").write_text("not a photo")
    return folder


def test_read_prints_just_the_text_of_one_photo(command, photos):
    assert command("read", photos / "a [1].png") == (0, "FRESH\nGarden\n", "")


def test_a_bad_file_is_reported_and_the_rest_are_read(command, photos):
    (photos / "0 \x1b[2J.png").write_bytes(b"")
    status, out, errors = command("read", photos, "--json")
    assert status == 1
    assert "0 \\x1b[2J.png: the file is empty" in errors
    assert [[word["text"] for word in json.loads(line)["words"]] for line in out.splitlines()] == [SIGN_WORDS] * 2


def test_results_stream_out_and_ctrl_c_ends_quietly(tmp_path):
    for number in range(300):
        sign().save(tmp_path / f"{number}.png", compress_level=1)
    arguments, pipe = [sys.executable, "-m", "textsr", "read", tmp_path, "--json"], subprocess.PIPE
    settings = {"stdout": pipe, "stderr": pipe, "env": os.environ | {"OMP_NUM_THREADS": "2"}}
    # A test run in a shell's background ignores the signal, and its children would too.
    with subprocess.Popen(
        arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **settings
    ) as run:
        lines = [run.stdout.readline()]
        run.send_signal(signal.SIGINT)
        lines += run.stdout
        assert (run.wait(), run.stderr.read().strip()) == (130, b"")
    assert 0 < len([json.loads(line) for line in lines]) < 300


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX")
def test_nothing_is_passed_over_in_silence(command, photos, tmp_path, monkeypatch):
    (top := tmp_path / "top/locked").mkdir(parents=True)
    (top.parent / "link").symlink_to(photos)
    (photos / "loop").symlink_to(top.parent)
    os.mkfifo(photos / "pipe.png")

    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    status, out, errors = command("read", "", top.parent, "--json")
    assert (status, len(out.splitlines())) == (1, 2)
    for cause in ("argument is empty", "locked: Permission denied", "pipe.png: is not a regular", "1 passed over"):
        assert cause in errors


def test_standard_input_and_csv(command, photos, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((photos / "a [1].png").read_bytes())))
    status, out, _ = command("read", "-", "--csv")
    table = list(csv.DictReader(io.StringIO(out)))
    assert (status, [row["text"] for row in table]) == (0, SIGN_WORDS)
    assert int(table[0]["left"]) < 120 < int(table[0]["right"])


@pytest.mark.parametrize("output", ["out", "."])
def test_a_job_can_be_run_again(command, photos, output):
    def files():
        return {path: path.stat().st_mtime_ns for path in photos.rglob("*") if path.is_file()}

    before, arguments = files(), ("restore", photos, "-o", photos / output)
    second = command(*arguments)[1].splitlines()[1]
    Path(second).unlink()
    kept = files()
    assert command(*arguments, "--skip-existing")[:2] == (0, second + "\n")
    assert command(*arguments, "--skip-existing")[:2] == (0, "")
    assert files().items() > kept.items()
    command(*arguments)
    assert [Image.open(path).width for path in files().keys() - before.keys()] == [840] * 4


def test_a_stopped_write_leaves_no_file(command, photos, tmp_path, monkeypatch):
    def cut_off(path, content, real=Path.write_bytes):
        real(path, content[:100])
        assert not list((tmp_path / "out").glob("*.png"))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Path, "write_bytes", cut_off)
    assert command("enhance", photos, "-o", tmp_path / "out")[0] == 143
    assert not list((tmp_path / "out").iterdir())


def test_namesakes_and_odd_names_keep_their_own_results(command, tmp_path):
    for name in ("in/a/x.png", "in/b/x.png", "in/b/знак\u00a01.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        sign().save(tmp_path / name)
    arguments = "read", tmp_path / "in", "--icdar", tmp_path / "out", "--pdf", tmp_path / "out"
    status, out, _ = command(*arguments)
    assert (status, f"==> {tmp_path / name} <==" in out) == (0, True)
    written = {path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").rglob("*.*")}
    assert {"a/res_x.txt", "b/res_x.txt", "res_знак\u00a01.txt", "a/x.pdf", "b/x.pdf"} < written
    assert command(*arguments, "--skip-existing")[:2] == (0, "")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-m", "textsr", "recognize", tmp_path / "in/b"], env=environment)
    assert os.fsencode(tmp_path / name) in printed


def test_hocr_is_one_document(command, photos):
    assert len(ElementTree.fromstring(command("read", photos, "--hocr")[1]).findall(".//*[@class='ocr_page']")) == 2


@pytest.mark.parametrize(
    ("arguments", "width"), [(("enhance", "-o"), 840), (("restore", "-o"), 840), (("read", "--draw"), 420)]
)
def test_no_output_overwrites_an_input_or_another_output(command, photos, arguments, width):
    before = {path: path.read_bytes() for path in photos.iterdir()}
    assert command(arguments[0], photos, arguments[1], photos)[0] == 0
    assert all(path.read_bytes() == content for path, content in before.items())
    assert [Image.open(path).width for path in set(photos.iterdir()) - set(before)] == [width] * 2


def test_recognize_with_a_lexicon_as_windows_saves_it(command, tmp_path):
    word_image("rivet").save(tmp_path / "word.png")
    (tmp_path / "lexicon").write_bytes(b"\xef\xbb\xbfRiver \r\n\r\nstone\r\n")
    assert command("recognize", tmp_path / "word.png", "--lexicon", tmp_path / "lexicon")[1] == "River\n"


def test_demo_and_inspect_write_their_pictures(command, tmp_path):
    assert {"HARBOUR", "TOTAL"} <= set(command("demo", "-o", tmp_path)[1].split())
    assert command("inspect", tmp_path / "sign.png", "-o", tmp_path / "maps")[0] == 0
    assert Image.open(tmp_path / "maps/sign.png").width > 2 * 720


def rows(result):
    assert result[0] == 0, result[2]
    return [json.loads(line) for line in result[1].splitlines()]


def test_icdar_files_score_as_the_reader_does(command, data, tmp_path):
    assert command("read", data / "scenes", "--icdar", tmp_path / "results")[0] == 0
    archive = shutil.make_archive(tmp_path / "submission", "zip", tmp_path / "results")
    from_files = rows(command("evaluate", "scenes", data / "scenes", "--results", archive, "--json"))
    direct = rows(command("evaluate", "scenes", data / "scenes", "--turn", "90", "--json"))
    assert from_files[3]["f"] > 90
    assert direct[3]["f"] > 90
    assert command("read", data / "scenes/0.png", "--icdar", tmp_path / "results")[0] == 1


def test_evaluate_pages_and_plates(command, data):
    assert rows(command("evaluate", "pages", data / "scenes", "--turned", "--json"))[0]["words"] > 80
    assert rows(command("evaluate", "plates", data / "scenes", "--photos", "--json"))[0]["accuracy"] == 100
    assert rows(command("evaluate", "plates", data / "words", "--pattern", r"\d+", "--json"))[0]["accuracy"] == 0


def test_evaluate_restoration(command, data, tmp_path):
    status, out, _ = command("evaluate", "restoration", data / "scenes", "--split", "validation", "--json")
    *bands, whole = map(json.loads, out.splitlines())
    assert (status, whole["words"]) == (0, sum(band["words"] for band in bands))
    assert whole["dB gained"] > 0
    assert whole["restored"] - whole["bicubic"] == pytest.approx(whole["mended"] - whole["broken"], abs=0.02)
    assert "has no spoiled copy" in command("evaluate", "restoration", data / "scenes", "--spoiled", tmp_path)[2]


def test_evaluate_recognizer_and_enhancer(command, data, tmp_path):
    assert rows(command("evaluate", "words", data / "words", "--json"))[0]["accuracy"] == 100
    assert rows(command("evaluate", "harm", data / "words", "--json"))[0]["broken"] == 0
    for deform in ("none", "rotated", "curved"):
        options = "--deform", deform, "--sheet", tmp_path / f"{deform}.png", "--json"
        bicubic, enhanced, target = rows(command("evaluate", "pairs", data / "pairs", *options))
        assert enhanced["psnr"] > bicubic["psnr"]
        assert target["accuracy"] > 80
    shutil.copytree(data / "pairs/lr", tmp_path / "small")
    shutil.copy(data / "pairs/labels.tsv", tmp_path / "small")
    table = rows(command("evaluate", "degraded", tmp_path / "small", "--preset", "code", "--json"))
    assert [row["degradation"] for row in table] == ["none", "contrast", "blur", "noise"]


def test_check_names_what_is_wrong_with_the_data(command, data, tmp_path):
    folder = shutil.copytree(data / "words", tmp_path / "words")
    (folder / "images/1.png").write_bytes(b"junk")
    labels = folder / "labels.tsv"
    labels.write_text(labels.read_text().replace("stone", "stöne"), encoding="utf-8")
    experiment = "experiment=recognizer", f"words=[{folder}]", "pairs=[]", "scenes=[]", "batch_size=4", "-o", tmp_path
    status, out, _ = command("check", *experiment)
    assert status == 0
    assert "ö x2" in out
    assert "1.png: not an image" in out
    assert (tmp_path / "samples.png").is_file()
    (folder / "images/2.png").unlink()
    assert "labels.tsv, line 3: there is no image" in command("check", *experiment)[2]
    assert "batchsize" in command("check", *experiment, "batchsize=3")[2]
