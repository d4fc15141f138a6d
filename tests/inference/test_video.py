import csv
import io
import json

import numpy as np
import pytest
from drawn import SIGN_WORDS, film, page_image, sign
from PIL import Image, ImageFilter

from textsr import InputError
from textsr.io.video import frames_of


def scene(*placed, size=(240, 120), font_size=24):
    return page_image(placed, size, font_size)[0]


def said(tracks):
    return sorted((track.start, track.end, track.text) for track in tracks)


def test_fusion_reads_what_no_frame_shows(reader):
    rng, sharp = (
        np.random.default_rng(0),
        scene((90, 60, "KX4827"), (90, 160, "harbour"), size=(480, 300), font_size=52),
    )

    def poor():
        view = sharp.rotate(
            rng.normal(0, 0.5), Image.BICUBIC, translate=rng.normal(0, 6, 2).tolist(), fillcolor="white"
        )
        pixels = np.asarray(view.filter(ImageFilter.GaussianBlur(2)).reduce(6)) * 0.3 + 80
        return (pixels + rng.normal(0, 22, pixels.shape)).clip(0, 255).astype(np.uint8)

    burst = [poor() for _ in range(24)]
    assert not any("KX4827" in page.text for page in reader.read(burst[::4]))
    tracks = sorted(reader.read_video(burst), key=lambda track: track.text)
    assert [track.text for track in tracks] == ["KX4827", "harbour"]
    assert tracks[0].crop.height > 20
    assert np.abs(tracks[0].polygon.mean(0) - (30, 15)).max() < 6


def test_a_word_is_said_once_through_motion_zoom_and_occlusion(reader):
    def frame(number):
        image = scene((20, 80, "STATION"), size=(320, 120))
        plate = scene((6, 2, "AB1234"), size=(110, 34)).resize((80 + number, 25 + number // 3))
        image.paste(plate, (5 + 3 * number, 10))
        if 20 <= number < 30:
            image.paste("grey", (10, 70, 90, 120))
        return image

    assert said(reader.read_video(map(frame, range(56)))) == [(0, 55, "AB1234"), (0, 55, "STATION")]


def test_text_that_changes_in_place_starts_a_new_track(reader):
    frames = [scene((30, 20, "Speed"), (30, 70, text)) for text in ("1038", "1039", "1038") for _ in range(8)]
    assert said(reader.read_video(frames)) == [(0, 7, "1038"), (0, 23, "Speed"), (8, 15, "1039"), (16, 23, "1038")]


def test_a_cut_joins_no_words_and_loses_none(reader):
    frames = [scene((30, 40, "river"))] * 5 + [
        scene((30, 40, "stone"), (120, 80, "north")).point(lambda v: 255 - v)
    ] * 9
    assert said(reader.read_video(frames)) == [(0, 4, "river"), (5, 13, "north"), (5, 13, "stone")]


def test_the_options_of_read_apply(reader):
    burst = [scene((20, 20, "AB 1234"), (20, 70, "Open Daily"))] * 3
    assert said(reader.read_video(burst, pattern=r"[A-Z]{2}\d{4}")) == [(0, 2, "AB1234")]
    assert [track.text for track in reader.read_video(burst, lexicon=["daily", "weekly"])] == ["daily"]
    assert {track.text for track in reader.read_video(burst, region=(0, 60, 240, 120))} == {"Open", "Daily"}
    assert not list(reader.read_video([]))
    with pytest.raises(InputError, match="several frames"):
        reader.read_video(burst[0])


def test_tracks_come_as_they_end(reader):
    def endless():
        yield from [scene((30, 40, "river"))] * 10
        for _ in range(200):
            yield scene()
        pytest.fail("the track was held back")

    assert said([next(reader.read_video(endless()))]) == [(0, 9, "river")]


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_rotation_tags_and_uneven_times_are_honoured(tmp_path, turn):
    times = [0, 0.1, 0.15, 0.9, 1.0]
    frames = list(frames_of(film(tmp_path / "phone.mp4", [sign().rotate(-turn, expand=True)] * 5, times, turn)))
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert np.abs(frames[0].pixels - np.asarray(sign(), float)).mean() < 4


@pytest.mark.parametrize(
    ("name", "settings"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {"codec": "mpeg4"})]
)
def test_a_cut_off_file_gives_what_it_has_and_then_an_error(reader, tmp_path, name, settings):
    rng, picture = np.random.default_rng(0), np.asarray(scene((30, 40, "river")))
    frames = [Image.fromarray((picture * 0.8 + rng.uniform(0, 40, picture.shape)).astype(np.uint8)) for _ in range(30)]
    content = film(tmp_path / name, frames, **settings).read_bytes()
    assert len(list(frames_of(content))) == 30
    (tmp_path / name).write_bytes(content[: len(content) * 6 // 10])
    tracks = reader.read_video(tmp_path / name)
    assert next(tracks).text == "river"
    with pytest.raises(InputError, match=f"{name}: damaged or cut off"):
        next(tracks)


@pytest.mark.parametrize(
    "playlist", ["ffconcat version 1.0\nfile other.mp4\n", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n"]
)
def test_a_file_cannot_make_the_decoder_open_another(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    film(tmp_path / "other.mp4", [sign()] * 2)
    (tmp_path / "list.mp4").write_text(playlist)
    with pytest.raises(InputError, match=r"list\.mp4: not a video"):
        list(frames_of("list.mp4"))


def test_the_commands_take_videos(command, tmp_path):
    video = film(tmp_path / "sign.mp4", [sign()] * 7)
    assert sorted(command("read", video)[1].splitlines()) == [f"0.00\t0.50\t{word}" for word in SIGN_WORDS]
    assert {json.loads(line)["end"] for line in command("read", tmp_path, "--json")[1].splitlines()} == {0.5}
    status, out, errors = command("read", tmp_path / "missing.mp4", video, "--csv")
    assert (status, "missing.mp4: No such file" in errors) == (1, True)
    assert sorted(row["text"] for row in csv.DictReader(io.StringIO(out))) == SIGN_WORDS
    (tmp_path / "expected.json").write_text(json.dumps({"sign.mp4": [*SIGN_WORDS, "unseen", "too"]}))
    rows = map(json.loads, command("evaluate", "clips", tmp_path, "--frames", "--json")[1].splitlines())
    assert [(row["recall"], row["precision"]) for row in rows] == [(50, 100)] * 3
