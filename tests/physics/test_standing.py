import random

import pytest

from sim3d.engine.scene_file import our_scene, parse_scene
from sim3d.lab.bench.staged import FRESH, legal_tower, margin_mm, overhang, tower
from sim3d.lab.bench.truth import Trial, run


def test_a_fresh_ideal_tower_does_not_move():
    assert run(Trial(tower(FRESH), 10))[0] < 0.2


def test_a_fresh_uneven_tower_does_not_move_once_settled():
    assert run(Trial(tower(FRESH, ideal=False), 10, seed=1, settled=True))[0] < 0.2


def test_the_late_tower_stands():
    assert run(Trial(our_scene("late-tower")))[0] < 3


@pytest.mark.parametrize("height", [18, 21, 26])
def test_a_legal_tower_with_room_to_spare_stands(height):
    layers = legal_tower(height, random.Random(height))
    assert (len(layers), "".join(layers).count("#")) == (height, 48)
    assert run(Trial(tower(layers)))[0] < 3


def test_a_tower_on_one_side_piece_falls():
    layers = ["###", "###", "..#", "###", "###"]
    assert margin_mm(layers) == pytest.approx(-7.8)
    assert run(Trial(tower(layers), 2))[1]


@pytest.mark.parametrize(("share", "falls"), [(0.95, False), (1.05, True)])
def test_a_four_piece_overhang_has_its_textbook_limit(share, falls):
    assert run(Trial(overhang(4, share)))[1] == falls


def test_a_piece_beyond_the_edge_of_a_table_falls_off_it():
    scene = "[table]\nsize_mm = [100, 100]\n[[piece]]\nat_mm = [{}, 0, 6]"
    assert [run(Trial(parse_scene(scene.format(x)), 1))[1] for x in (48, 52)] == [False, True]
