import json

import pytest
from hypothesis import settings

import sim3d

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SUSHI_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("SUSHI_COMMAND", raising=False)


@pytest.fixture
def scene_file(tmp_path):
    """Writes a tower of ideal pieces, unless `pieces` says otherwise."""

    def write(*layers, pieces="tolerance_mm = 0", more=""):
        path = tmp_path / f"scene-{len(list(tmp_path.glob('scene-*')))}.toml"
        path.write_text(f"[pieces]\n{pieces}\n[tower]\nlayers = {json.dumps(layers)}\n{more}")
        return path

    return write


@pytest.fixture
def small(scene_file):
    """Starts Sushi Tower on a small tower, by default with no die."""

    def start(*layers, players=2, seed=1, physics=None, pieces="tolerance_mm = 0", more="", **options):
        scene = scene_file(*(layers or ["###"] * 4), pieces=pieces, more=more)
        return sim3d.start(
            "sushi-tower", players, seed, options={"die": False, **options}, scene=scene, physics=physics
        )

    return start
