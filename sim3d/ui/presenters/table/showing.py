"""A table game as far as it has been shown: the moment on the table, the next one, and whose eyes they are for."""

from sim3d.core.game import EVERYBODY, NOBODY
from sim3d.families.table.replay import Moment
from sim3d.families.table.spread import Spread
from sim3d.host.messages import Seen
from sim3d.ui.session import Session


class Showing:
    """One person sees their own hand throughout, and an audience of bots sees all.

    Among several people a hand is shown only after a curtain has been lifted for its owner, until their move is over.
    """

    def __init__(self, session: Session) -> None:
        self._session, self.people = session, session.people
        self.curtain: int | None = None  # whom it waits for: a seat, or EVERYBODY
        self._near = self.people[0] if self.people else 0
        self._alone_with: int | None = None  # the person for whom the others are looking away
        self._coming: Moment | None = None
        self._known: set[int] = set()  # the cards in the hand of that person when they last chose
        self.moment: Moment
        self.spread: Spread
        self.coming()
        self.go_on()

    @property
    def seat(self) -> int | None:
        """The person whose move is wanted now."""
        if self.moment.event or self._coming or self._session.ordered is not None:
            return None
        return next((seat for seat in self._session.seen.to_move if seat in self.people), None)

    @property
    def caught_up(self) -> bool:
        return self._coming is None

    @property
    def lingering(self) -> bool:
        """The hand is about to be hidden, and holds a card that its owner has only just got."""
        coming, to_move = self._coming, self._session.seen.to_move
        leaving = coming and not coming.event and not coming.game.result and self._alone_with not in (None, *to_move)
        return bool(leaving and self._held() - self._known)

    def _held(self) -> set[int]:
        return {card.id for card in self.spread.cards if card.held}

    def hand_over(self) -> None:
        self._known = self._held()

    def coming(self) -> Moment | None:
        """The next moment, if it is ready."""
        while not self._coming and (update := self._session.take()):
            if isinstance(update, Seen):
                self._take(update)
        return self._coming if self.curtain != EVERYBODY else None

    def go_on(self) -> bool:
        """Returns whether it has. Something that all should see first waits for those who are looking away."""
        assert self._coming
        if self._alone_with is not None:
            coming = self._coming.spread(self._alone_with, self._near)
            if coming.dwell_s and not coming.private:
                self._call_everybody()
                return False
        self.moment, self._coming = self._coming, None
        self._look()
        return True

    def _call_everybody(self) -> None:
        self._alone_with, self.curtain, self.spread = None, EVERYBODY, self.moment.spread(NOBODY, self._near)

    def lift_curtain(self) -> None:
        self._alone_with, self.curtain = None if self.curtain == EVERYBODY else self.curtain, None
        self._look()

    def _take(self, seen: Seen) -> None:
        made = seen.made
        self._coming = Moment(seen.views.__getitem__, seen.event, made.outcome.film if made and made.outcome else None)
        if made and made.seat == self.curtain:  # they have conceded
            self.curtain = None
        if made and made.seat == self._alone_with and self.moment.game.sealed is not None:
            self._alone_with = None
            if seen.event or not any(seat in self.people for seat in seen.to_move):
                self._call_everybody()

    def _look(self) -> None:
        moment, seat = self.moment, self.seat
        if len(self.people) < 2:
            viewer = self.people[0] if self.people else self._session.onlooker
            self.spread = moment.spread(viewer, self._near, seat is not None)
            return
        if self._alone_with not in (self._session.seen.to_move or (moment.game.mover,)) or moment.game.result:
            self._alone_with = None
        if seat is not None and seat != self._alone_with and moment.spread(seat, self._near).private:
            self.curtain = self._near = seat
            seat = None
        viewer = next((viewer for viewer in (seat, self._alone_with) if viewer is not None), NOBODY)
        self.spread = moment.spread(viewer, self._near, seat is not None)
        if seat is not None:
            self.hand_over()
