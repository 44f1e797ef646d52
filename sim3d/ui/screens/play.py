"""A game in progress: its family's presenter, with a pause menu, the rules, and a line that explains a refusal."""

from collections.abc import Callable
from functools import partial

from sim3d.host.messages import Failed, Seated
from sim3d.replay.opening import replay_of
from sim3d.system.errors import BadInput
from sim3d.toybox import records
from sim3d.ui import hud, sheets
from sim3d.ui.app import App, Screen
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.pointer import Input, Key
from sim3d.ui.lobby import draw_absences, draw_lobby
from sim3d.ui.options import draw_settings
from sim3d.ui.presenters.presenter import Presenter
from sim3d.ui.presenters.registry import presenter_of
from sim3d.ui.session import Session
from sim3d.ui.sheets import Choice


class PlayScreen(Screen):
    """If it was `commanded`, from the terminal, then that is where a bad input is reported."""

    def __init__(self, app: App, session: Session, commanded: bool = False) -> None:
        super().__init__(app)
        self.session, self._commanded = session, commanded
        self.presenter: Presenter | None = None  # while the table is set
        self._seated: Seated | None = None
        self._sheet: Callable[[Canvas], None] | None = None

    @property
    def busy(self) -> bool:
        return not self.presenter or self.presenter.busy or self.presenter.notice_s > 0 or bool(self.session.company)

    @property
    def moving(self) -> bool:
        return not self.presenter or self.presenter.moving

    @property
    def keys_steer(self) -> bool:
        return not self.presenter or self.presenter.keys_steer

    def handle(self, event: Input) -> bool:
        presenter = self.presenter
        if presenter and not self._sheet and presenter.handle(event):
            return True
        if event == Key("u") and presenter:
            self._undo(presenter)
        elif event in (Key("escape"), Key("h"), Key("f1")):
            self._open(None if self._sheet else self._draw_menu if event == Key("escape") else self._draw_controls)
        else:
            return False
        return True

    def update(self, seconds: float) -> None:
        session = self.session
        session.poll()
        if session.failure:
            self._report(session.failure)
        elif session.seated is not self._seated:
            self._seated, self.presenter = session.seated, None
            if session.seated:
                kind = presenter_of(session.evening.setup.game, session.evening.guided)
                self.presenter, self.controls = kind(self.app, session), kind.controls
        if not (presenter := self.presenter):
            return
        presenter.paused, presenter.notice_s, steps = (
            bool(self._sheet) or session.calling,
            presenter.notice_s - seconds,
            session.seen.steps,
        )
        presenter.update(seconds)
        if news := session.refusal or (session.seen.steps != steps and session.seen.unsaved):
            presenter.say(news)
            session.refusal = None
        if session.recording and presenter.shown_all and not self._sheet:
            self._undo(presenter) if presenter.tries_again else self._end(presenter)

    def _end(self, presenter: Presenter) -> None:
        session = self.session
        assert session.recording and session.seated
        session.evening.results.append(session.view(None).result)
        if not session.seen.unsaved and session.seated.path:
            print(f"Recorded: {session.seated.path}", flush=True)
        try:
            session.new_best = records.enter(session.recording)
        except OSError as error:
            print(f"Cannot keep the record: {error.strerror}.", flush=True)
        finale = presenter.finale(replay_of(session.recording))
        end = partial(self.app.end, session, finale)
        if (prelude := finale.prelude()) and session.seen.may_undo:
            prelude.more_keys["u"] = partial(self.app.take_back_the_end, session)
        self.app.watch(prelude, end) if prelude else end()

    def _undo(self, presenter: Presenter) -> None:
        session = self.session
        self._open(None)
        if not session.evening.setup.game.game_family.undo:
            presenter.say(f"{session.evening.setup.game.title} has no undo.")
        elif not any(session.players[seat].undo for seat in session.people):
            presenter.say("Undo is off. It is switched on for a seat before the game.")
        elif not session.seen.may_undo:
            presenter.say("There is nothing to take back.")
        else:
            session.undo()
            self.presenter = None

    def _open(self, sheet: Callable[[Canvas], None] | None) -> None:
        self._sheet = sheet
        if self.presenter:
            self.presenter.paused = bool(sheet)
            self.presenter.let_go()

    def _report(self, failure: Failed) -> None:
        if failure.bad_input and self._commanded:
            raise BadInput(failure.message)
        choices: list[Choice] = [("Menu", self.app.menu)]
        choices += [("Join again", self.app.ask_the_way)] * bool(self.session.visit)
        self._open(partial(sheets.draw_choices, title="The game cannot go on", choices=choices, note=failure.message))

    def draw(self, canvas: Canvas) -> None:
        if presenter := self.presenter:
            presenter.draw(canvas)
            self._draw_buttons(canvas, presenter)
            if company := self.session.company:
                draw_absences(canvas, self.session, company)
        elif (company := self.session.company) and not self.session.failure:
            draw_lobby(canvas, self.session, company, self.app.menu, "Leave")
        else:
            hud.draw_hint(canvas, "Calling the host…" if self.session.visit else "Setting the table…")
        if self._sheet:
            self._sheet(canvas)

    def _draw_buttons(self, canvas: Canvas, presenter: Presenter) -> None:
        pages = [("Rules", self._draw_rules), ("Help", self._draw_controls), ("Menu", self._draw_menu)]
        buttons: list[Choice] = [*presenter.buttons(), *((label, partial(self._open, page)) for label, page in pages)]
        x, notice_at = presenter.margins(canvas, 76 * len(buttons) - 6)
        for place, (label, click) in enumerate(buttons):
            canvas.button(label, Box(x + place * 76, canvas.height - hud.MARGIN - 38, 70, 38), click, size=15)
        if presenter.notice_s > 0:
            hud.draw_notice(canvas, presenter.notice, *notice_at)

    def _draw_controls(self, canvas: Canvas) -> None:
        sheets.draw_controls(canvas, self.controls, partial(self._open, None))

    def _draw_settings(self, canvas: Canvas) -> None:
        draw_settings(canvas, self.app.settings, partial(self._open, None))

    def _draw_table(self, canvas: Canvas) -> None:
        assert self.session.company
        draw_lobby(canvas, self.session, self.session.company, partial(self._open, None), "Close")

    def _draw_rules(self, canvas: Canvas) -> None:
        sheets.draw_rules(canvas, self.session.evening.setup.game, partial(self._open, None))

    def _draw_menu(self, canvas: Canvas) -> None:
        session, choices = self.session, list[Choice]([("Carry on", partial(self._open, None))])
        if presenter := self.presenter:
            pages = {"Rules": self._draw_rules, "Controls": self._draw_controls, "Settings": self._draw_settings}
            pages |= {"Table": self._draw_table} if session.company else {}
            choices += [(label, partial(self._open, page)) for label, page in pages.items()]
            choices += presenter.choices()
            if any(session.players[seat].undo for seat in session.people):
                choices.append(("Undo", partial(self._undo, presenter)))
            if (seat := presenter.seat) is not None:
                choices.append(("Concede", partial(self._ask, "Concede", partial(session.concede, seat))))
            choices += [("Restart", partial(self.app.begin, session.evening))] * (not session.company)
        choices += [("Leave the game", self.app.menu), ("Quit", self.app.quit)]
        after = "Join again to get your seat back." if session.visit else "The menu will offer to continue."
        sheets.draw_choices(canvas, "Menu" if session.company else "Paused", choices, f"Every move is kept. {after}")

    def _ask(self, label: str, action: Callable[[], object]) -> None:
        def act() -> None:
            self._open(None)
            action()

        choices: list[Choice] = [("Carry on", partial(self._open, None)), (label, act)]
        self._open(partial(sheets.draw_choices, title="Are you sure?", choices=choices, note="This ends the game."))
