import os
import signal
from pathlib import Path

import pytest
import torch
from drawn import write_data

import textsr
from textsr.lazy import lasting_imports

os.environ.update(WANDB_ERROR_REPORTING="false", ORT_DISABLE_TELEMETRY="1", OMP_NUM_THREADS="1")
torch.set_num_threads(1)  # tests run side by side


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with lasting_imports():
        return (yield)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def reader():
    return textsr.Reader(device="cpu")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def real_data():
    if "TEXTSR_DATA" not in os.environ:
        pytest.skip("TEXTSR_DATA is not set")
    return Path(os.environ["TEXTSR_DATA"])


@pytest.fixture(scope="session")
def beside_data(real_data):
    """A folder that lies next to the real data, if it is there."""

    def folder(name):
        if not (real_data.parent / name).is_dir():
            pytest.skip(f"there is no {name}/ beside TEXTSR_DATA")
        return real_data.parent / name

    return folder


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `textsr` in this process: its exit status, output and errors."""
    from textsr.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["textsr", *map(str, arguments)])
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as exit_info:
            main()
        signal.signal(signal.SIGTERM, handler)
        return exit_info.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def timm():
    from real_timm import import_timm

    return import_timm()
