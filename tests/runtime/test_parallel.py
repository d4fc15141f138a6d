import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from drawn import WORDS, sign, word_image

from textsr import InputError
from textsr.runtime.parallel import side_by_side


@pytest.fixture(autouse=True)
def _two_threads():
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(1)


def test_jobs_overlap_on_one_thread_each_and_keep_their_order():
    both = threading.Barrier(2, timeout=20)

    def job(number):
        both.wait()
        time.sleep(0.02 * (number % 2 == 0))
        return number, torch.get_num_threads(), list(side_by_side(abs, [-1, -2]))

    assert list(side_by_side(job, range(6))) == [(number, 1, [1, 2]) for number in range(6)]
    with ThreadPoolExecutor(1) as later:
        assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == 2


def test_lone_and_large_jobs_have_every_core():
    def threads(_):
        return torch.get_num_threads()

    assert list(side_by_side(threads, [0])) == [2]
    assert list(side_by_side(threads, range(4), fits=lambda job: job != 2)) == [1, 1, 2, 1]


@pytest.mark.parametrize("good", [0, 1, 2, 5])
def test_results_before_a_bad_input_still_come(good):
    def jobs():
        yield from range(good)
        raise InputError("bad file")

    results = side_by_side(str, jobs())
    assert [next(results) for _ in range(good)] == list(map(str, range(good)))
    with pytest.raises(InputError, match="bad file"):
        next(results)


def test_a_reader_gives_the_same_on_one_thread_as_on_two(reader):
    def run():
        pages = reader.read([sign(), sign().resize((1500, 820)), sign().rotate(180)])
        return [page.text for page in pages], [reading.text for reading in reader.recognize([*map(word_image, WORDS)])]

    shared = run()
    torch.set_num_threads(1)
    assert shared == run() == (["FRESH\nGarden"] * 3, WORDS)
