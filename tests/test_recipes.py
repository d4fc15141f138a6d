import re
import shlex
from pathlib import Path

from drawn import film, page_image, sign

from textsr.demo import RECEIPT, demo_receipt

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (Path(__file__).parents[1] / "docs/recipes.md").read_text("utf-8"), re.S)


def test_the_recipes_run(command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    car = page_image([(20, 20, "Parking"), (60, 80, "KX 4827")], (240, 140), 26)[0]
    for folder in ("burst", "scans"):
        Path(folder).mkdir()
    for name in ("car.png", "burst/1.png", "burst/2.png"):
        car.save(name)
    film("road.mp4", [car] * 3)
    sign().save("scans/letter.pdf", resolution=200)
    demo_receipt().save("receipt.png")
    Path("watch-list.txt").write_text("AB1234\nKX4827\n")
    printed = []
    for language, block in BLOCKS:
        if language == "python":
            exec(block, {})
            printed.append(capsys.readouterr().out)
        for line in block.splitlines() if language == "sh" else ():
            status, out, errors = command(*shlex.split(line.split(">")[0])[1:])
            assert status == 0, errors
            printed.append(out)
    total, table, matched, listed, _, letter, video, burst = printed
    assert total.split()[0] in str(RECEIPT)
    assert total.split()[0] in table
    assert matched == listed == "KX4827\n"
    assert Path("searchable/letter.pdf").is_file()
    assert (letter, '"KX4827"' in video, "Parking" in burst) == ("FRESH\nGarden\n", True, True)
