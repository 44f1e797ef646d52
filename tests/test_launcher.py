import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """The launcher with a private folder of its own. Its commands are noted, and fail if they contain `failing`."""
    spec = importlib.util.spec_from_file_location("launcher", Path(__file__).parent.parent / "sushi.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran, module.failing, module.failure = [], set(), "no network"

    def attempt(*command):
        module.ran.append(words := [str(word) for word in command])
        if module.failing & set(words):
            return module.failure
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
        assert (launcher.ran[-1][-3] if launcher.ran else None) == installs


def test_an_extra_is_installed_when_a_command_first_needs_it(launcher):
    for line, installs in (
        ("run diet --report=a.html", ".[report,video]"),
        ("run diet", None),
        ("replay a --export B.MP4", None),
        ("run diet --report b.html", None),
    ):
        launcher.ran.clear()
        launcher.set_up(launcher.extras_for(line.split()))
        assert (launcher.ran[-1][-3] if launcher.ran else None) == installs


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


def test_a_missing_wheel_is_built_if_it_can_be_and_is_not_blamed_on_the_network(launcher):
    launcher.failing, launcher.failure = {"--editable"}, "av==18 has no wheels with a matching platform tag"
    with pytest.raises(SystemExit, match=r"(?s)no wheel for this computer.*av==18.*macOS 14") as ended:
        launcher.set_up("")
    assert "network" not in str(ended.value)
    launcher.failing = {"--only-binary"}
    assert launcher.set_up("").exists()


def test_the_environment_finds_a_project_with_a_japanese_name_in_any_code_page(launcher, tmp_path, monkeypatch):
    project = tmp_path / "たろう の sushi"
    (packages := project / ".sushi-env/env/Lib/site-packages").mkdir(parents=True)
    for name in ("pyproject.toml", "constraints.txt"):
        (project / name).touch()
    (pointer := packages / "_editable_impl_sushi_table.pth").write_text(str(project), encoding="utf-8")
    monkeypatch.setattr(launcher, "PROJECT", project)
    monkeypatch.setattr(launcher, "PRIVATE", project / ".sushi-env")
    launcher.set_up("")
    assert (packages / pointer.read_text(encoding="ascii")).resolve() == project.resolve()


def test_it_starts_although_every_pth_is_hidden(launcher, tmp_path, monkeypatch):
    """With -S, Python reads none."""
    given = {}
    monkeypatch.setenv("PYTHONPATH", "")
    monkeypatch.setenv("SUSHI_COMMAND", "")
    monkeypatch.setattr(sys, "argv", ["sushi.py", "games"])
    monkeypatch.setattr(launcher, "WINDOWS", False)
    monkeypatch.setattr(os, "execv", lambda *_: given.update(os.environ))
    launcher.main()
    finds = "import importlib.util as util; assert util.find_spec('sim3d') and util.find_spec('cardgames')"
    subprocess.run([sys.executable, "-S", "-P", "-c", finds], cwd=tmp_path, env=given, check=True)
