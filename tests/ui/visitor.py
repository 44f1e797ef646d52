"""A person who plays against another machine. As a program, the guest."""

import sys

from sim3d.physics.steering import Phase
from sim3d.ui.screens.ending import EndScreen
from sim3d.ui.window import Window
from tests.ui.desk import Desk
from tests.ui.table_desk import make


def my_turn(desk):
    desk.until(lambda: desk.ready or isinstance(desk.screen, EndScreen))
    desk.settle()
    return desk.ready


def play_cards(desk, who):
    while my_turn(desk):
        desk.look(f"{who}-cards")
        make(desk, desk.presenter.showing.spread.offers[0].move)
    desk.sharp(f"{who}-cards-end")


def play_tower(desk, who):
    """Each stacks one piece that it has found loose. Whoever is next concedes."""
    while my_turn(desk):
        view, session = desk.presenter.showing.view, desk.screen.session
        loose = [tap.piece for tap in view.taps if tap.loose]
        if min(view.scores):
            for name in ("Menu", "Concede", "Concede"):
                desk.push(name)
        elif not loose:
            middles = [middle for _, middle, _ in view.stack.layers[5:] if middle is not None]
            desk.click(desk.end_of(middles[len(view.taps)]))
        else:
            session.steady.add(view.seat)
            desk.hold(loose[0], 62, steps=16)
            desk.until(lambda: desk.presenter.fingers.phase is Phase.HOVERING)
            desk.release()
            desk.frames(40)
            desk.settle()
            desk.glide(desk.ghost(desk.presenter.showing.snapshot.spots[0].name))
            desk.look(f"{who}-tower")
            desk.xdo("click", 1)
            desk.until(lambda session=session: session.ordered is None)
    desk.sharp(f"{who}-tower-end")


if __name__ == "__main__":
    window = Window()
    window.menu()
    desk = Desk(window)
    desk.push("Join a game")
    for text in (*sys.argv[1:3], "Mio"):
        desk.xdo("type", text)
        desk.look("guest-join")
        desk.key("Return")
    globals()[sys.argv[3]](desk, "guest")
    window.close()
