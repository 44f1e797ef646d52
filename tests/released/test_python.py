"""Matches, moves and views: docs/python.md, and the tower of docs/strategies.md."""

import importlib
import pickle
import random

import pytest

import cardgames
import sim3d
from sim3d.cards import Back, Card, TableView
from sim3d.tower import Move, Pull, Restack, Slot, Tap, TowerView

EXPORTS = {
    "sim3d": "BadInput IllegalMove Match Player Result View bot load run start",
    "cardgames": "Card set_score",
    "sim3d.tower": "Move Pull Restack Slot Tap TowerView",
    "sim3d.rl": "env solo_env strategy",
    "sim3d.conformance": "cases check",
    "sim3d.cards": """COLOURS DECK NUMBERS SUITS THE_DECK Back Bunch Card CardGame Cards Cell Draw Flip Gesture Hand
        Move Option Pass Place Row Stack Stop Table TableMove TableView Throw Tokens bots_from changed searching side
        total without""",
}


@pytest.fixture
def small(tower):
    def start(*layers, game="sushi-tower"):
        options = {"die": False} if game == "sushi-tower" else {}
        return sim3d.start(game, 2, 1, options=options, scene=tower(*layers), physics="statics")

    return start


def play(match, text):
    seat = match.to_move[0]
    match.play(seat, match.parse(seat, text))
    return match.view(seat)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_public_module_exports_all_that_it_did(name):
    module = importlib.import_module(name)
    assert set(module.__all__) >= set(EXPORTS[name].split())
    assert [export for export in EXPORTS[name].split() if not hasattr(module, export)] == []


def test_a_match_is_played_by_bots_saved_and_loaded():
    match = sim3d.start(game="first-out", players=[sim3d.Player("Ann"), sim3d.Player(name="Bo")], seed=1)
    players, rng = [sim3d.bot("first-out", "novice"), sim3d.bot(game="first-out", name="random")], random.Random(0)
    assert isinstance(match, sim3d.Match)
    assert match.result is None
    while match.to_move:
        seat = match.to_move[0]
        match.play(seat=seat, move=players[seat](match.view(seat=seat), match.moves(seat=seat), rng))
    assert match.to_move == ()
    assert isinstance(match.result, sim3d.Result)
    assert match.view(1).result == match.result
    assert sum(match.result.payoffs) == 1
    match.save(path="game.sushi")
    assert sim3d.load(path="game.sushi").result == match.result


def test_copies_and_pickles_are_independent_and_a_concession_lets_the_rivals_win():
    match = sim3d.start("first-out", [sim3d.Player(name) for name in ("Ann", "Bo", "Cy")], 1)
    for twin in (match.copy(), pickle.loads(pickle.dumps(match))):
        assert twin.view(0) == match.view(0)
        twin.concede(seat=1)
        assert (tuple(twin.result.winners), twin.result.reason) == ((0, 2), "Bo conceded")
        assert match.result is None


def test_an_illegal_move_is_bad_input_and_changes_nothing():
    match = sim3d.start("first-out", 2, 1)
    seat = match.to_move[0]
    before = match.view(seat)
    illegal = next(move for move in before.repertoire if move not in match.moves(seat))
    for mover, move in ((seat, illegal), (1 - seat, match.moves(seat)[0])):
        with pytest.raises(sim3d.IllegalMove):
            match.play(mover, move)
    with pytest.raises(sim3d.IllegalMove):
        match.parse(seat=seat, text="no such move")
    assert match.view(seat) == before
    assert issubclass(sim3d.IllegalMove, sim3d.BadInput)


@pytest.mark.parametrize(
    "call",
    [
        lambda: sim3d.start("no-such-game"),
        lambda: sim3d.start("diet", 99),
        lambda: sim3d.start("diet", options={"no_such_option": True}),
        lambda: sim3d.start("sushi-tower", physics="no-such-level"),
        lambda: sim3d.start("sushi-tower", scene="no-such-scene.toml"),
        lambda: sim3d.bot("diet", "no-such-bot"),
        lambda: sim3d.load("no-such-file.sushi"),
        lambda: sim3d.run("diet", ["random", "no-such-bot"]),
    ],
)
def test_a_bad_name_option_or_file_raises_bad_input(call):
    with pytest.raises(sim3d.BadInput):
        call()


def test_a_card_view_hides_what_is_unseen_and_imagines_it_anew():
    view = sim3d.start("first-out", 2, 1).view(1)
    assert isinstance(view, TableView)
    assert isinstance(view, sim3d.View)
    assert (view.seat, view.turns.seats, view.turns.begun, view.result) == (1, 2, 1, None)
    assert {"hands", "deck"} <= set(view.state)
    assert [isinstance(card, Card) for card in view.hands[1]] == [True] * 3
    assert [isinstance(card, Back) for card in (*view.hands[0], *view.deck)] == [True] * 14
    imagined = [view.imagine(random.Random(seed)) for seed in range(4)]
    assert all(match.view(1) == view for match in imagined)
    assert len({match.view(0).hands[0] for match in imagined}) > 1
    assert len(sim3d.start("remember-three", 2, 1).view(0).grid) == 18


def test_seats_that_choose_in_secret_or_race_are_all_to_move():
    assert sim3d.start("sushi-belt", 3, 1).to_move == (0, 1, 2)
    assert sim3d.start("sushi-dominoes", 2, 1, physics="statics").to_move == (0, 1)


def test_cards_are_parsed_and_scored():
    card = cardgames.Card.parse("T1")
    assert (card.suit, card.number, cardgames.Card) == ("T", 1, Card)
    hands = ["T6 C6 S1", "T1 C2 S3 T5", "T1 T2 T4 T6", "T2 C5"]
    assert [cardgames.set_score(cards=[Card.parse(text) for text in hand.split()]) for hand in hands] == [11, 1, 13, -5]


def test_a_tower_move_is_built_written_and_read_back(small):
    match, a, b = small(), Slot(layer=5, place="a"), Slot(5, "b")
    texts = {
        "tap 5b": Tap(b),
        "tap 5b firmly": Tap(slot=b, firm=True),
        "pull 5b forward to a": Pull(b, "forward", "a"),
        "pull 5b back to b": Pull(slot=b, way="back", to="b", speed_mm_s=80),
        "pull 5a sideways at 300 mm/s to c shifted -4 mm": Pull(a, "sideways", "c", speed_mm_s=300, shift_mm=-4),
        "pull 5b forward to a with 0.9 N": Pull(b, "forward", "a", pinch_n=0.9),
        "restack to b": Restack(to="b"),
    }
    for text, move in texts.items():
        assert isinstance(move, Move)
        assert (str(move), match.parse(match.to_move[0], text)) == (text, move)
    pull = Pull(a, "sideways", "c", speed_mm_s=300, shift_mm=-4, pinch_n=2)
    assert (pull.slot, pull.way, pull.to, pull.speed_mm_s, pull.shift_mm, pull.pinch_n) == (
        a,
        "sideways",
        "c",
        300,
        -4,
        2,
    )
    assert (str(b), b.layer, b.place, Tap(b).slot, Tap(b).firm, Restack("c").to) == ("5b", 5, "b", b, False, "c")


@pytest.mark.parametrize(
    ("game", "text"),
    [
        ("sushi-tower", "drag 5b 10,0,0*30 60,0,0*120 0,0,0*60 0,0,0!"),
        ("no-touching", "toss at 2.87 m/s turned -1.5 degrees"),
        ("packing-puzzle", "put 12 at 3.5,-2 turned 90"),
        ("packing-puzzle", "put 12 at 3.5,-2 turned 90 sliding 180"),
        ("chopstick-tower", "put 12 at 0,0 turned 0 gripped at 5 mm with 0.1 N"),
        ("sushi-dominoes", "stand at 30,-120 facing 15 in 0.5 s"),
        ("sushi-dominoes", "put back 7 in 0.5 s"),
        ("sushi-dominoes", "push 0 in 0.3 s"),
        ("sushi-dominoes", "wait in 2 s"),
    ],
)
def test_a_moves_text_is_read_and_written_back(game, text):
    match = sim3d.start(game, 2, 1, physics="statics")
    move = match.parse(match.to_move[0], text)
    assert str(move) == text
    assert match.parse(match.to_move[0], text.replace(" turned 0", "")) == move


def test_moves_beyond_the_standard_ones_are_played():
    assert len(play(sim3d.start("no-touching", 1, 1), "toss at 2.87 m/s turned -1.5 degrees").events) > 0
    story = sim3d.start("card-story", 2, 1, options={"free_text": True})
    assert "one red fox" in str(play(story, "tell one red fox").events[-1])
    assert "recited" in str(play(story, "recite one red fox").events[-1])


def test_a_tower_view_shows_its_pieces_and_margins(small):
    match = small("TQS", "#.#", "###", "###")
    view, rng = match.view(match.to_move[0]), random.Random(0)
    assert isinstance(view, TowerView)
    assert view.layers == ("###", "#.#", "###", "###")
    assert (view.die, view.committed, tuple(view.scores), len(view.aside), len(view.taps)) == (None, None, (0, 0), 0, 0)
    assert [(piece.number, str(piece.slot), piece.topping) for piece in view.pieces[:3]] == [
        (0, "1a", "tuna"),
        (1, "1b", "squid"),
        (2, "1c", "salmon"),
    ]
    side = view.pieces[3]
    assert (side.x_mm, side.y_mm, side.yaw_deg) == pytest.approx((-15.3, 0, 90), abs=1)
    safe, fatal = Pull(Slot(1, "b"), "forward", "b"), Pull(Slot(2, "a"), "forward", "b")
    assert len(view.margins_mm()) == 3
    assert view.margins_mm(Slot(2, "a"))[1] < 0 < min(view.margins_mm(move=safe))
    assert view.margin_mm(fatal) < 0 < view.margin_mm(move=safe) <= view.margin_mm() + 1
    assert view.risk(fatal, rng) == view.risk(move=fatal, rng=rng, tries=2, physics="statics") == 1
    assert view.imagine(rng=rng, physics="statics").view(view.seat).layers == view.layers
    rolled = sim3d.start("sushi-tower", 2, 1, physics="statics").view(0)
    assert rolled.die in ("red", "white", "yellow", "blue", "orange", "black")
    assert str(rolled.events[-1]) == f"rolled {rolled.die}"


def test_a_tap_is_felt_and_the_turn_goes_on_for_twelve(small):
    match = small()
    (seat,) = match.to_move
    view = play(match, "tap 3b")
    felt = view.felt(slot=Slot(3, "b"))
    assert (felt.place, felt.firm, list(view.taps), view.felt(Slot(3, "a"))) == ("3b", False, [felt], None)
    assert felt.slip_mm >= 0
    assert str(view.events[-1]) == f"tapped 3b: {'loose' if felt.loose else 'tight'}"
    for _ in range(11):
        play(match, "tap 3b")
    assert match.to_move == (seat,)
    assert not any(isinstance(move, Tap) for move in match.moves(seat))


def test_whoever_takes_a_layers_only_support_loses(small):
    match = small("###", ".#.", "###", "###")
    seat = play(match, "pull 2b forward to b").seat
    assert tuple(match.result.winners) == (1 - seat,)


@pytest.mark.parametrize("speed", [-4, 30000])
def test_a_pull_beyond_the_hand_is_illegal(small, speed):
    with pytest.raises(sim3d.IllegalMove):
        play(small(), f"pull 3b forward at {speed} mm/s to a")


@pytest.mark.parametrize("physics", ["full", "fast", "statics"])
def test_each_level_of_physics_plays_a_move(tower, physics):
    match = sim3d.start("sushi-tower", 1, 1, options={"die": False}, scene=tower("###", "###", "###"), physics=physics)
    assert str(play(match, "tap 1b").events[-1]).startswith("tapped 1b")


def test_the_other_towers_add_to_the_view():
    menu, wasabi = (sim3d.start(game, 2, 1, physics="statics").view(0) for game in ("menu-tower", "wasabi-tower"))
    assert [len(held) for held in menu.held] == [0, 0]
    assert not wasabi.opened
    assert not any(wasabi.found)
    assert not wasabi.restacking


def test_a_race_shows_a_rivals_progress_only_up_to_ones_own_clock():
    match = sim3d.start("sushi-dominoes", 2, 1, physics="statics")
    match.play(0, match.parse(0, "wait in 2 s"))
    assert [[progress.clock_s for progress in match.view(seat).progress] for seat in (0, 1)] == [[2, 0], [0, 0]]
