import importlib.util
import sys
from pathlib import Path

import pytest


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """The launcher with a private folder of its own. Its commands are noted, and fail if they contain `failing`."""
    spec = importlib.util.spec_from_file_location("launcher", Path(__file__).parent.parent / "sushi.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran, module.failing = [], set()

    def attempt(*command):
        module.ran.append(words := [str(word) for word in command])
        if module.failing & set(words):
            return "no network"
        if "--no-project" in words:
            python = module.program(Path(words[-1]), "python")
            python.parent.mkdir(parents=True)
            python.touch()
        return None

    monkeypatch.setattr(module, "PRIVATE", tmp_path / "private")
    monkeypatch.setattr(module, "attempt", attempt)
    return module


def test_a_second_start_runs_nothing_and_the_tests_add_their_own_packages(launcher):
    for extra, installs in (("", "."), ("", None), ("test", ".[test]"), ("test", None), ("", None)):
        launcher.ran.clear()
        launcher.set_up(extra)
        assert (launcher.ran[-1][-1] if launcher.ran else None) == installs


def test_an_extra_is_installed_when_a_command_first_needs_it(launcher):
    for line, installs in (
        ("run diet --report=a.html", ".[report]"),
        ("run diet", None),
        ("replay a --export B.MP4", ".[video]"),
        ("run diet --report b.html", None),
    ):
        launcher.ran.clear()
        launcher.set_up(launcher.extras_for(line.split()))
        assert (launcher.ran[-1][-1] if launcher.ran else None) == installs


def test_a_failed_install_prints_the_command_and_is_tried_again(launcher):
    launcher.failing = {"--editable"}
    with pytest.raises(SystemExit, match=r"(?s)no network.*pip install .*--editable"):
        launcher.set_up("")
    launcher.failing = set()
    launcher.set_up("")
    assert "--editable" in launcher.ran[-1]


def test_a_python_with_neither_venv_nor_pip_is_told_what_to_install(launcher, monkeypatch):
    launcher.failing = {"--version", "venv"}
    monkeypatch.setattr(launcher.shutil, "which", lambda name: name if name == "apt-get" else None)
    with pytest.raises(SystemExit, match=rf"apt-get install python3\.{sys.version_info[1]}-venv"):
        launcher.set_up("")
