"""What every game must do, as checks that its author can run; see docs/writing-games.md."""

import copy
import itertools
import pickle
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim3d.engine.errors import IllegalMove
from sim3d.engine.events import as_event
from sim3d.engine.game import Game
from sim3d.engine.match import Match, game_of, open_match, recording_of
from sim3d.engine.moves import Move
from sim3d.engine.recording import Recording, read_recording
from sim3d.engine.registry import find_game
from sim3d.engine.table.card import DECK, Card
from sim3d.engine.table.card_game import CardGame
from sim3d.engine.table.game import TableGame
from sim3d.engine.table.secrets import can_hold, swapped
from sim3d.engine.table.shuffle import number_of, order_of
from sim3d.engine.table.table import EVERYBODY, NOBODY, spread_of
from sim3d.physics.levels import find_level
from sim3d.replay.resume import positions

__all__ = ["cases", "check"]

MAX_MOVES = 20_000
LOOKS = 12  # positions of each game that get the slower checks


@dataclass(frozen=True)
class _Nonsense(Move):
    pass


def cases(game: str | type[Game]) -> list[tuple[int, dict[str, Any]]]:
    """Each player count with: the defaults, each other value of each option, and every option changed at once."""
    found = find_game(game) if isinstance(game, str) else game
    others = {option.name: [value for value in option.values if value != option.default] for option in found.options}
    settings = [{}, *({name: value} for name, values in others.items() for value in values)]
    if len(others) > 1:
        settings.append({name: values[-1] for name, values in others.items()})
    return list(itertools.product(found.seats, settings))


def check(game: str | type[Game], players: int, options: Mapping[str, object] | None = None, games: int = 3) -> None:
    """Play some games at random. Raises AssertionError at the first fault, with the seed that shows it."""
    found = find_game(game) if isinstance(game, str) else game
    setup = found.set_up(players, options or {}, None, find_level("statics"))
    for seed in range(games):
        try:
            _check_game(open_match(setup, seed), random.Random(seed))
        except AssertionError as error:
            raise AssertionError(
                f"{found.id}, {players} players, {dict(setup.options)}, seed {seed}: {error}"
            ) from error


def _require(truth: object, fault: str) -> None:
    if not truth:
        raise AssertionError(fault)


def _check_game(match: Match, rng: random.Random) -> None:
    moments, views = [match.copy()], [_views(match)]
    while match.to_move:
        _require(len(moments) < MAX_MOVES and not match.result, "play does not end")
        _require(all(map(match.moves, match.to_move)), "a seat to move has no move")
        seat = rng.choice(match.to_move)
        match.play(seat, rng.choice(match.moves(seat)))
        moments.append(match.copy())
        views.append(_views(match))
    _check_result(match)
    cards = isinstance(game_of(match), CardGame)
    laid = isinstance(game_of(match), TableGame)
    for moment in moments if cards else ():
        _check_cards_are_conserved(game_of(moment))
    replayed = _check_recording(match)
    for number in sorted({0, len(moments) - 1, *rng.sample(range(len(moments)), min(LOOKS, len(moments)))}):
        moment = moments[number]
        _require(_views(moment) == views[number], "a copy changed when its original was played on")
        _require(_views(replayed[number]) == views[number], "its recording replays through other positions")
        _require(_views(pickle.loads(pickle.dumps(moment))) == _views(moment), "a pickled match comes back changed")
        _check_imagining(moment, rng)
        for seat in moment.to_move:
            _check_moves(moment, seat, rng)
            _check_sealing(moment, seat, rng)
            if laid:
                _check_gestures(moment, seat)
        if cards and not moment.result:
            _check_secrets(moment, rng)
    if laid:
        _check_what_is_shown(recording_of(match), type(game_of(match)))


def _views(match: Match) -> list[Any]:
    return [match.view(seat) for seat in game_of(match).everyone]


def _check_result(match: Match) -> None:
    result, seats = match.result, game_of(match).everyone
    _require(result and result.reason, "the game stops with no result, or gives no reason")
    assert result
    _require(len(result.scores) == len(result.payoffs) == len(seats), "the result is not for every seat")
    _require(all(0 <= payoff <= 1 for payoff in result.payoffs), "a payoff is not between 0 and 1")
    _require(all(result.payoffs[seat] == max(result.payoffs) for seat in result.winners), "a winner is paid less")


def _check_recording(match: Match) -> list[Match]:
    with tempfile.TemporaryDirectory() as folder:
        match.save(path := Path(folder) / "game.sushi")
        replayed = list(positions(read_recording(path), type(game_of(match))))
    _require(replayed[-1].result == match.result, "its recording replays to another result")
    return replayed


def _check_moves(match: Match, seat: int, rng: random.Random) -> None:
    game, moves, before = game_of(match), match.moves(seat), copy.deepcopy(_views(match))
    _require(len(set(moves)) == len(moves), "a move is listed twice")
    for move in rng.sample(moves, min(len(moves), 8)):
        _require(match.parse(seat, str(move)) == move, f"{move} does not parse back to itself")
    illegal: list[tuple[int, Move]] = [(seat, _Nonsense())]
    illegal += [(other, moves[0]) for other in game.everyone if other not in match.to_move]
    if isinstance(game, TableGame):
        repertoire, legal = list(game.repertoire()), set(moves)
        _require(legal <= set(repertoire), "a legal move is missing from the repertoire")
        others = [move for move in repertoire if move not in legal]
        illegal += [(seat, move) for move in rng.sample(others, min(len(others), 4))]
    for mover, move in illegal:
        try:
            match.play(mover, move)
        except IllegalMove:
            continue
        raise AssertionError(f"seat {mover} was allowed the illegal move {move}")
    match.copy().play(seat, rng.choice(moves))
    match.copy().concede(seat)
    _require(_views(match) == before, "a refused move, or a move on a copy, changed the match")


def _check_sealing(match: Match, seat: int, rng: random.Random) -> None:
    if len(match.to_move) > 1 and not game_of(match).race:
        sealed = match.copy()
        sealed.play(seat, rng.choice(match.moves(seat)))
        rivals = [other for other in game_of(match).everyone if other != seat]
        _require(all(sealed.view(other) == match.view(other) for other in rivals), "a sealed move shows to a rival")


def _check_imagining(match: Match, rng: random.Random) -> None:
    for view in _views(match):
        imagined = view.imagine(rng)
        _require(imagined.view(view.seat) == view, "an imagined match does not fit the view that it came from")
        _require(imagined.moves(view.seat) == match.moves(view.seat), "an imagined match has other legal moves")
        if isinstance(game := game_of(imagined), CardGame):
            _check_cards_are_conserved(game)


def _cards_in(value: object) -> Iterator[Card]:
    if isinstance(value, Card):
        yield value
    elif isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _cards_in(part)


def _check_cards_are_conserved(game: CardGame) -> None:
    held = Counter(_cards_in(tuple(getattr(game, zone) for zone in game.zones)))
    _require(held == Counter(DECK), f"{', '.join(game.zones)} do not hold each card once")
    _require(all(can_hold(clue, {}) for clue in game.clues), "the rules vouch for something untrue")


def _check_secrets(match: Match, rng: random.Random) -> None:
    """Play the same moves with two cards exchanged that a seat has not seen. If it hears the same, it sees the same."""
    game, recording = game_of(match), recording_of(match)
    seat = rng.choice(game.everyone)
    unseen = [card for card in DECK if card not in game.shown + game.seen[seat]]
    if len(unseen) < 2:
        return
    a, b = rng.sample(unseen, 2)
    parts: list[Any] = [recording.opening, *recording.steps]
    last = max(place for place, part in enumerate(parts) if part.draws)
    *earlier, shuffle = parts[last].draws
    parts[last] = replace(parts[last], draws=(*earlier, number_of(swapped(order_of(shuffle), {a: b, b: a}))))
    try:
        *_, other = positions(Recording(parts[0], tuple(parts[1:])), type(game))
    except ValueError:  # a rival's move needed one of the two, so the seat could have told them apart
        return
    if other.view(seat).events == match.view(seat).events:
        _require(other.view(seat) == match.view(seat), f"seat {seat}'s view depends on where {a} and {b} are, unseen")


def _check_gestures(match: Match, seat: int) -> None:
    spread = game_of(match).layout(match.view(seat))
    if spread.tossing is not None:
        return
    _require({offer.move for offer in spread.offers} == set(match.moves(seat)), "a legal move has no gesture")
    there = {*(thing.target for thing in (*spread.cards, *spread.pieces, *spread.areas)), *spread.buttons}
    made: dict[Sequence[Any], Move] = {}
    for offer in spread.offers:
        _require(there.issuperset(offer.targets), f"{offer.move} needs something that is not on the table")
        _require(made.setdefault(offer.targets, offer.move) == offer.move, f"{offer.move} has another's gesture")
    for targets, move in made.items():
        _require(not any(targets[:size] in made for size in range(len(targets))), f"{move} is cut short by another")


def _check_what_is_shown(recording: Recording, kind: type[Game]) -> None:
    """At each of the first and last events: it names no secret card, and the table can be laid for every viewer."""
    moments: list[tuple[Any, Any]] = []
    *_, end = positions(recording, kind, lambda game, told: moments.append((copy.copy(game), told)))
    for game, told in [*moments[:20], *moments[20:][-5:], (game_of(end), None)]:
        named = set(_cards_in(getattr(as_event(told), "about", ()))) if told else set()
        _require(
            not (secret := named - set(getattr(game, "shown", ()))), f"an event names {secret}, which not all have seen"
        )
        for viewer in (*game.everyone, NOBODY, EVERYBODY):
            known = game if viewer == EVERYBODY else game.seen_by(viewer).game
            laid = [card.id for card in spread_of(known, viewer, 0, offering=False).cards]
            _require(len(set(laid)) == len(laid), "a card is laid on the table twice")
