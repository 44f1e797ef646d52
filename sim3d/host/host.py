"""The one seat loop. Whoever plays, and wherever they are, this holds the match and they are its clients."""

import random
from collections.abc import Callable, Sequence

from sim3d.bots.roster import ask, make_bot
from sim3d.core.game import Game
from sim3d.core.match import Attempt, Match, View, recording_of
from sim3d.core.moves import Move
from sim3d.core.notes import one_line
from sim3d.core.owner import annotate, bot_stream, forfeit, game_of, last_step
from sim3d.core.recording import Recording
from sim3d.host.audience import Audience
from sim3d.host.messages import Concede, Hint, Play, Refused, Request, Undo
from sim3d.replay.filmed import FilmedMove
from sim3d.replay.resume import before_last_turn
from sim3d.system.errors import IllegalMove


class Forfeit(Exception):
    """A strategy crashed, hung or broke the rules. The message begins with its file and line."""


Client = Callable[[View, Sequence[Move], random.Random], Play]  # or raises Forfeit


class Host:
    """A seat with no client is a person's, whose requests come from the `audience`.

    A `strict` host raises a forfeit, for whoever is debugging.
    """

    def __init__(
        self, match: Match, clients: Sequence[Client | None], audience: Audience | None = None, strict: bool = False
    ) -> None:
        self._match, self._clients, self._audience, self._strict = match, clients, audience, strict
        self._before = game_of(match)  # as it was before the last step

    def run(self, until: Callable[[Game], object] | None = None) -> Match:
        """Until there is nobody left to ask. An audience may undo the last move, so with one it never returns."""
        audience, clients = self._audience, self._clients
        while not (until and until(game_of(self._match))):
            match = self._match
            # Bots go first, so that they seal their moves while people think.
            seat = next((seat for seat in match.to_move if clients[seat]), None)
            if audience and (request := audience.receive(wait=seat is None)):
                self._serve(audience, request)
            elif seat is not None and (client := clients[seat]):
                self._ask(seat, client)
            elif not audience:
                break
        return self._match

    def last_move(self) -> FilmedMove | None:
        """If it was filmed."""
        if not (step := last_step(self._match)).outcome:
            return None
        events = game_of(self._match).told_since(self._before, step.seat or 0)
        return FilmedMove(0.0, step.outcome, self._before.pile, events)

    def _ask(self, seat: int, client: Client) -> None:
        match = self._match
        try:
            answer = client(match.view(seat), match.moves(seat), bot_stream(match, seat))
            try:
                self._play(answer)
            except IllegalMove as error:
                if not answer.origin:
                    raise
                raise Forfeit(one_line(f"{answer.origin} {error}")) from None
        except Forfeit as fault:
            if self._strict:
                raise
            forfeit(self._match, seat, str(fault))
            self._tell()

    def _serve(self, audience: Audience, request: Request) -> None:
        try:
            if isinstance(request, Undo):
                self._match = audience.seat(self._undone())
            elif request.seat not in audience.people:
                raise IllegalMove("That seat is not yours.")
            elif isinstance(request, Play):
                self._play(request)
            elif isinstance(request, Concede):
                self._match.concede(request.seat)
                self._tell()
            else:
                audience.answer(Hint(self._hint(request.seat)))
        except IllegalMove as error:
            audience.answer(Refused(str(error)))

    def _play(self, play: Play) -> None:
        match, seat = self._match, play.seat
        move = match.parse(seat, play.move) if isinstance(play.move, str) else play.move
        self._before = game_of(match).__copy__()
        if not self._audience:
            match.play(seat, move)
        elif not self._audience.watch(Attempt(match, seat, move), play.aim):
            return
        annotate(match, play.note)
        self._tell()

    def _tell(self) -> None:
        if self._audience:
            self._audience.tell(self._match)

    def _hint(self, seat: int) -> Move:
        game = game_of(self._match).setup.game
        if seat not in self._match.to_move or "expert" not in game.bots:
            raise IllegalMove("There is no hint to be had.")
        return ask(self._match, seat, make_bot(game, "expert"))

    def _undone(self) -> Recording:
        seats = [seat for seat, player in enumerate(game_of(self._match).setup.players) if player.undo]
        if not (earlier := before_last_turn(recording_of(self._match), seats)):
            raise IllegalMove("There is nothing to take back.")
        return earlier
