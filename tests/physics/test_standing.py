import random

import pytest

from sim3d.bench.staged import FRESH, TOP_HEAVY, legal_tower, margin_mm, overhang, tipping_pile, tower
from sim3d.bench.truth import Trial, creep_mm, run
from sim3d.piles.scene_file import our_scene, parse_scene


@pytest.fixture(params=["full", "fast"])
def leave(request):
    """Leaves a scene alone, and gives how far it moved and whether it fell."""
    return lambda scene, seconds=4, **more: run(Trial(scene, seconds, level=request.param, **more))


def test_a_fresh_ideal_tower_does_not_move(leave):
    assert leave(tower(FRESH), 10)[0] < 0.2


def test_a_fresh_uneven_tower_does_not_move_once_settled(leave):
    assert leave(tower(FRESH, ideal=False), 10, seed=2, settled=True)[0] < 0.2


def test_the_late_tower_and_the_top_heavy_one_stand(leave):
    assert leave(our_scene("late-tower"))[0] < 2
    assert leave(tower(TOP_HEAVY))[0] < 2


@pytest.mark.parametrize("height", [20, 25, 29, 32])
def test_a_legal_tower_with_room_to_spare_stands(leave, height):
    layers = legal_tower(height, random.Random(height))
    assert (len(layers), "".join(layers).count("#")) == (height, 48)
    assert leave(tower(layers))[0] < 2


def test_a_late_uneven_tower_stops_moving():
    assert creep_mm(Trial(tower(our_scene("late-tower").tower.layers, ideal=False), 16)) < 0.1


def test_a_tower_on_one_side_piece_falls(leave):
    layers = ["###", "###", "..#", "###", "###"]
    assert margin_mm(layers) == pytest.approx(-7.8)
    assert leave(tower(layers), 1)[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_load_one_millimetre_outside_its_support_tips(leave, seed):
    assert leave(tipping_pile(random.Random(seed)), 0.8)[1]


@pytest.mark.parametrize("pieces", [4, 11])
@pytest.mark.parametrize(("share", "falls"), [(0.95, False), (1.05, True)])
def test_an_overhang_has_its_textbook_limit(leave, pieces, share, falls):
    assert leave(overhang(pieces, share), 1.5 if falls else 4)[1] == falls


def test_a_piece_beyond_the_edge_of_a_table_falls_off_it(leave):
    scene = "[table]\nsize_mm = [100, 100]\n[[piece]]\nat_mm = [{}, 0, 6]"
    assert [leave(parse_scene(scene.format(x)), 1)[1] for x in (48, 52)] == [False, True]


def test_a_piece_in_the_air_does_not_hang_there(leave):
    moved_mm, fell = leave(parse_scene("[[piece]]\nat_mm = [0, 0, 9]"), 1)
    assert (moved_mm, fell) == (pytest.approx(3, abs=0.2), False)
