"""All that a window is sent, as the bytes that cross its pipe."""

import json
import queue
import random
import threading

import pytest

import sim3d
from sim3d.core.match import recording_of
from sim3d.core.owner import apply_step, game_of, reopen_match
from sim3d.core.recording import unpack_recording
from sim3d.core.registry import all_games, find_game
from sim3d.host.company import players_for
from sim3d.host.link import Link
from sim3d.host.messages import Begin, Concede, Over, Play, Refused, Seated, Seen, Undo
from sim3d.host.serving import host_game
from sim3d.host.wire import Reader, Writer
from sim3d.physics.levels import find_level
from sim3d.replay.resume import setup_of

SEED = 987_654_321_987
SECRET_KINDS = {"Match", "Recording", "Opening", "Step"}


class End:
    """Of a pipe. It keeps what it was sent."""

    def __init__(self, incoming, outgoing):
        self.incoming, self.send, self.heard = incoming, outgoing.put, []

    def receive(self, patience_s):
        try:
            message = self.incoming.get(timeout=min(patience_s, 60))
        except queue.Empty:
            return None
        if message is None:
            raise EOFError
        self.heard.append(message)
        return message


@pytest.fixture
def sit():
    threads = []

    def serve(link):
        with pytest.raises(EOFError):
            host_game(link, link.receive())

    def begin(game, kinds):
        up, down = queue.Queue(), queue.Queue()
        threads.append((thread := threading.Thread(target=serve, args=(Link(End(up, down)),)), up))
        thread.start()
        link = Link(end := End(down, up))
        link.send(Begin(game.set_up(players_for(kinds), {}, None, find_level("statics")), SEED))
        return link, end

    yield begin
    for thread, up in threads:
        up.put(None)
        thread.join()


def play_out(link, most):
    """As seat 0, at random, from nothing but what is sent. Returns each sight, and the recording."""
    rng, sights, asked = random.Random(0), [], False
    while not isinstance(update := link.receive(), Over):
        assert update is not None
        if isinstance(seen := update.seen if isinstance(update, Seated) else update, Seen):
            sights.append(seen)
            asked &= not (seen.made and seen.made.seat == 0)
            if 0 in seen.to_move and not seen.event and not asked:
                moves, asked = seen.views[0].imagine(rng).moves(0), True
                link.send(Concede(0) if seen.steps >= most else Play(0, str(rng.choice(moves))))
    return sights, unpack_recording(update.recording)


def lists_in(plain):
    if isinstance(plain, list):
        yield plain
        for part in plain:
            yield from lists_in(part)


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.id)
def test_a_window_is_sent_no_match_no_seed_and_no_unseen_card(sit, game):
    link, end = sit(game, ["you", *["random"] * (game.usual_seats() - 1)])
    sights, recording = play_out(link, most=4 if game.physical else 30)
    assert recording.opening.seed == SEED
    seen_by_step = [set()]

    def look(game, told=None):
        if hasattr(game, "shown"):
            seen_by_step[-1] |= {(card.suit, card.number) for card in (*game.shown, *game.seen[0])}

    match = reopen_match(setup_of(recording.opening), recording.opening, look)
    look(game_of(match))
    for step in recording.steps:
        seen_by_step.append(set(seen_by_step[-1]))
        apply_step(match, step)
        look(game_of(match))
    reader, steps = Reader(), 0
    for message in end.heard[:-1]:  # the last is the recording, once nothing is secret
        assert str(SEED).encode() not in message
        seen = getattr(update := reader.read(message), "seen", update)
        steps = getattr(seen, "steps", steps)
        if isinstance(seen, Seen):
            assert set(seen.views) == {0, -1}
            assert seen.pile.thicknesses == ()
        for tag, *parts in lists_in(json.loads(message)):
            kind = str(tag).rpartition(":")[2]
            assert kind not in SECRET_KINDS
            assert kind != "Card" or tuple(parts) in seen_by_step[steps]
    assert sights[-1].views[0] == match.view(0)


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.id)
def test_every_view_and_move_crosses_a_link_unchanged(game):
    match, rng, writer, reader = sim3d.start(game.id, seed=1, physics="statics"), random.Random(1), Writer(), Reader()
    while match.to_move and len(recording_of(match).steps) < (3 if game.physical else 25):
        asked = match.view(seat := match.to_move[0]), match.moves(seat)
        assert reader.read(writer.write(asked)) == asked
        match.play(seat, rng.choice(match.moves(seat)))


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        (Play(1, "pass"), "not yours"),
        (Concede(1), "not yours"),
        (Play(7, "pass"), "not yours"),
        (Play(0, "fly"), "not a legal move"),
        (Undo(), "nothing to take back"),
    ],
)
def test_a_wrong_request_is_refused_and_the_game_goes_on(sit, asked, reason):
    link, _ = sit(find_game("first-out"), ["you", "random"])
    while 0 not in getattr(getattr(update := link.receive(), "seen", update), "to_move", ()):
        pass
    link.send(asked)
    while not isinstance(update := link.receive(), Refused):
        assert update is not None
    assert reason in update.reason
    link.send(Concede(0))
    while not isinstance(update := link.receive(), Over):
        assert update is not None


def test_what_is_not_plain_data_cannot_be_sent():
    with pytest.raises(TypeError, match="not plain data"):
        Writer().write(sim3d.start("first-out", seed=1))
    with pytest.raises(TypeError, match="not plain data"):
        Reader().read(b'["os:system", "true"]')
