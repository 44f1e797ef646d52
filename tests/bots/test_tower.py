import random

import pytest

import sim3d
from sim3d.engine.tower.moves import Pull, Slot, Tap
from sim3d.lab.series import play_out

# Only the side piece of layer 3 can go.
ONE_SAFE_PIECE = (".#.", "#.#", "##.", "#.#", "###")


def test_margins_after_a_move_are_those_of_the_lever(small):
    view = small("###", "###", "###").view(0)
    assert view.margin_mm(Slot(1, "b")) == pytest.approx(22.8, abs=0.1)
    assert view.margin_mm(Slot(1, "a")) == pytest.approx(7.5, abs=0.1)
    # Four pieces then rest on layer 2, and the new one lies 15 mm out over the gap.
    assert view.margin_mm(Pull(Slot(2, "a"), "forward", "a")) == pytest.approx(7.5 - 15 / 4, abs=0.1)


@pytest.mark.parametrize("name", ["novice", "expert"])
def test_a_thinking_bot_takes_the_only_piece_that_can_go(small, name):
    match = small(*ONE_SAFE_PIECE, players=1)
    choose = sim3d.bot("sushi-tower", name)
    while isinstance(move := choose(match.view(0), match.moves(0), random.Random(0)), Tap):
        match.play(0, move)
    assert isinstance(move, Pull)
    assert move.slot == Slot(3, "a")


@pytest.mark.parametrize("bots", [("random", "random", "random"), ("novice", "expert")])
def test_bots_play_to_the_end_and_a_seed_repeats_their_game(small, bots):
    first, second = (small(players=len(bots), pieces="tolerance_mm = 0.03", die=True) for _ in range(2))
    play_out(first, bots)
    play_out(second, bots)
    assert len(first.result.winners) == len(bots) - 1
    assert first.view(0) == second.view(0)


def test_an_unknown_bot_names_the_nearest():
    with pytest.raises(sim3d.BadInput, match="Did you mean 'expert'"):
        sim3d.bot("sushi-tower", "exprt")
