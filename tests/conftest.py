import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from textbasket.cli.main import cli
from textbasket.core.notes import logger

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is not part of the repository."""
    shared = Path(__file__).parents[2] / "shared"
    folder = Path(os.environ.get("TEXTBASKET_DATA", shared / "data"))
    if not folder.is_dir():
        reason = f"the public data sets are not in {folder}; set TEXTBASKET_DATA"
        expected = shared.is_dir() or "TEXTBASKET_DATA" in os.environ
        (pytest.fail if expected else pytest.skip)(reason)
    return folder


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write text or bytes to a file in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Path(name)

    return write


@pytest.fixture
def shell():
    """Run a command in this process. The result has exit_code, stdout and stderr."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)

    yield run
    logger.handlers, logger.propagate = [], True
    logger.setLevel(0)
