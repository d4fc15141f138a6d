import json

import lmdb
import numpy as np
import pytest
from drawn import word_image
from PIL import Image
from scipy.io import savemat

from textsr import InputError
from textsr.data.folders import read_pairs, read_scenes, read_split, read_words
from textsr.data.pairs import load_pairs
from textsr.data.stored import open_image

QUAD = [[10, 20], [90, 20], [90, 45], [10, 45]]
FLAT = "10,20,90,20,90,45,10,45"
CTW = [[10 + 10 * i, 20] for i in range(7)] + [[70 - 10 * i, 45] for i in range(7)]
CTW_FLAT, CTW_OFFSETS = (",".join(map(str, np.ravel(p))) for p in (CTW, np.subtract(CTW, (10, 20))))
TEXT = 'say "1,200"'
SCENES = {
    "icdar2015": ("gt_img_1.txt", f"{FLAT},{TEXT}\n{FLAT},###\n{FLAT},1,200", QUAD, [TEXT, "###", "1,200"]),
    "icdar2013 test": ("gt_img_1.txt", '10, 20, 90, 45, "say \\"1,200\\""', QUAD, [TEXT]),
    "icdar2013 train": ("gt_img_1.txt", '10 20 90 45 "2020"', QUAD, ["2020"]),
    "ctw offsets": ("img_1.txt", f"10,20,70,45,{CTW_OFFSETS}", CTW, [""]),
    "ctw test": ("img_1.txt", f"{CTW_FLAT},####{TEXT}\n{CTW_FLAT},#######", CTW, [TEXT, "###"]),
    "ctw xml": ("img_1.xml", f"<a><box><label>\n{TEXT}\n</label><segs>{CTW_FLAT}</segs></box></a>", CTW, [TEXT]),
    "polygons": ("poly_gt_img_1.txt", f"{CTW_FLAT},cafe\n{CTW_FLAT},1987", CTW, ["cafe", "1987"]),
    "total-text": (
        "poly_gt_img_1.txt",
        "x: [[ 10  90\n 90 10]], y: [[20 20 45 45]], ornt: [u'h'], transcriptions: [u\"caf\\xe9's, [1]\"]\n"
        "x: [[10 90 90 10]], y: [[20 20 45 45]], ornt: [u'#'], transcriptions: []",
        QUAD,
        ["café's, [1]", "###"],
    ),
    "labelme": (
        "img_1.json",
        json.dumps({"shapes": [{"label": TEXT, "points": [[90, 45], [10, 20]], "shape_type": "rectangle"}]}),
        QUAD,
        [TEXT],
    ),
    "paddle": ("Label.txt", "img_1.jpg\t" + json.dumps([{"transcription": TEXT, "points": QUAD}]), QUAD, [TEXT]),
    "mmocr": (
        "textdet_train.json",
        json.dumps({"data_list": [{"img_path": "img_1.jpg", "instances": [{"polygon": QUAD, "ignore": True}]}]}),
        QUAD,
        ["###"],
    ),
}


def as_people_save(text):
    return "\ufeff" + "\r\n\r\n".join(f"{line} " for line in text.split("\n")) + "\r\n"


@pytest.fixture
def folder(tmp_path):
    word_image("word").save(tmp_path / "img_1.jpg")
    return tmp_path


@pytest.mark.parametrize("save", [str, as_people_save])
@pytest.mark.parametrize("kind", SCENES)
def test_scene_formats(folder, kind, save):
    name, content, polygon, texts = SCENES[kind]
    (folder / name).write_bytes(save(content).encode())
    (scene,) = read_scenes(folder)
    assert scene.image == folder / "img_1.jpg"
    assert [(word.polygon.tolist(), word.text) for word in scene.instances] == [(polygon, text) for text in texts]


def test_matlab_cells_of_small_integers(folder):
    rows = np.empty((1, 6), object)
    rows[0] = "x:", np.uint8([[10, 250, 250, 10]]), "y:", np.uint8([[20, 20, 45, 45]]), "CAFE", "h"
    savemat(folder / "poly_gt_img_1.mat", {"polygt": rows})
    (word,) = read_scenes(folder)[0].instances
    assert (word.text, (word.polygon[1] * 2).tolist()) == ("CAFE", [500, 40])


def test_research_labels_ignore_exif_and_labelme_follows_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for kind, size in (("icdar2015", (100, 50)), ("labelme", (50, 100))):
        (folder := tmp_path / kind).mkdir()
        Image.new("RGB", (100, 50)).save(folder / "img_1.jpg", exif=exif)
        (folder / SCENES[kind][0]).write_text(SCENES[kind][1])
        assert read_scenes(folder)[0].open().size == size


@pytest.mark.parametrize("save", [str, as_people_save])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.tsv", f"img_1.jpg\t{TEXT}"),
        ("labels.tsv", 'img_1.jpg\t"say ""1,200"""'),
        ("labels.csv", 'file,text\nimg_1.jpg,"say ""1,200"""'),
        ("labels.csv", '"img_1.jpg";"say ""1,200"""'),
        ("gt.txt", 'img_1.jpg, "say \\"1,200\\""'),
        ("labels.txt", f"img_1.jpg {TEXT}"),
        ("textrecog_train.json", json.dumps({"data_list": [{"img_path": "img_1.jpg", "instances": [{"text": TEXT}]}]})),
    ],
)
def test_word_formats(folder, name, content, save):
    (folder / name).write_bytes(save(content).encode())
    assert [(word.image.name, word.text) for word in read_words(folder)] == [("img_1.jpg", TEXT)]


def test_an_extra_column_never_becomes_text(folder):
    (folder / "labels.csv").write_text('img_1.jpg,"1,200",,')
    assert read_words(folder)[0].text == "1,200"
    (folder / "labels.csv").write_text('img_1.jpg,"1,200","checked"')
    with pytest.raises(InputError, match="line 1: expected two columns"):
        read_words(folder)


@pytest.mark.parametrize("line", ["two words\timg_1.jpg", 'word,"img_1.jpg"', "word img_1.jpg"])
def test_swapped_columns_are_named_as_the_cause(folder, line):
    (folder / "labels.csv").write_text(line)
    with pytest.raises(InputError, match="swap the columns"):
        read_words(folder)


def test_databases_of_words_and_pairs(folder):
    image = (folder / "img_1.jpg").read_bytes()
    with lmdb.open(str(folder / "db")) as database, database.begin(write=True) as transaction:
        for key in ("image", "image_lr", "image_hr"):
            transaction.put(f"{key}-000000001".encode(), image)
        transaction.put(b"label-000000001", "café".encode())
        transaction.put(b"num-samples", b"1")
    assert open_image(read_words(folder / "db")[0].image).size == word_image("word").size
    low, high, texts = load_pairs(read_pairs(folder / "db"))
    assert (low.shape, high.shape, texts) == ((1, 3, 16, 64), (1, 3, 32, 128), ["café"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gt_img_1.txt", f"{FLAT},ok\n\n10,20,90,oops", "gt_img_1.txt, line 3: expected 8 coordinates"),
        ("gt_img_1.txt", f"{CTW_FLAT},cafe", "line 1: .*four corners"),
        ("poly_gt_img_1.txt", "x: [[1 2 3]], y: [[1 2]], ornt: [u'h'], transcriptions: [u'a']", "line 1: 3 values"),
        ("poly_gt_img_1.txt", "x: [[1]], y: [[1]], ornt: [u'h'], transcriptions: [open('x')]", "line 1: .*quoted"),
        ("labels.txt", 'img_1.jpg\t[{"points": [[1, 2]]}]', "line 1: no 'transcription'"),
        ("labels.txt", "gone.jpg\t[]", "line 1: there is no image"),
        ("img_1.json", '{"shapes": [\n}', "img_1.json, line 2"),
        ("gt_img_2.txt", f"{FLAT},ok", "gt_img_2.txt: needs one image"),
    ],
)
def test_bad_records_are_reported_by_file_and_line(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_scenes(folder)


def test_the_last_six_percent_validate_and_never_train(folder):
    (folder / "labels.tsv").write_text("".join(f"img_1.jpg\t{number}\n" for number in range(100)))
    train, validation = ([int(w.text) for w in read_split(read_words, [folder], s)] for s in ("train", "validation"))
    assert (train, validation) == (list(range(94)), list(range(94, 100)))
