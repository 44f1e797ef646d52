"""What screens and presenters may use of the window, and where they may ask to go, without importing it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from sim3d.core.game import Game
from sim3d.host.messages import Continue, TakeOver, Visit
from sim3d.piles.geometry import Pose
from sim3d.replay.replay import Replay
from sim3d.toybox.draft import Draft
from sim3d.ui.clip import Clip, Saving
from sim3d.ui.evening import Evening
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.display import Display
from sim3d.ui.gfx.orbit import Array, Orbit
from sim3d.ui.gfx.pointer import Input, Pointer
from sim3d.ui.gfx.sound import Speaker
from sim3d.ui.gfx.steering import Steering
from sim3d.ui.session import Session
from sim3d.ui.settings import Settings
from sim3d.ui.sheets import MENU_CONTROLS

Back = Callable[[], None]


class Scenery(Protocol):
    """What stands in the room: pieces or cards."""

    changed: bool  # set whenever the picture would differ, and cleared by whoever draws it
    scale: float  # of the room
    pose: Pose  # of the table, which may be shaken or tilted

    @property
    def height(self) -> float: ...
    @property
    def radius(self) -> float: ...
    def light(self, eye: Array) -> None:
        """Called before a changed table is drawn."""

    def remove(self) -> None: ...


S = TypeVar("S", bound=Scenery)


class Screen:
    """What the window asks, each frame, of whatever it shows."""

    controls: Sequence[tuple[str, str]] = MENU_CONTROLS  # what H shows

    def __init__(self, app: "App") -> None:
        self.app = app

    @property
    def busy(self) -> bool:
        """Whether it needs updating with no input. A window that is not busy barely uses the processor."""
        return self.moving

    @property
    def moving(self) -> bool:
        """Whether the table is about to change again, so that a slow, fine frame would be felt as a stutter."""
        return False

    @property
    def keys_steer(self) -> bool:
        """Whether the keys may move the camera."""
        return True

    def handle(self, event: Input) -> bool:
        """Whether the event was used. If not, the camera gets it."""
        return False

    def update(self, seconds: float) -> None:
        pass

    def draw(self, canvas: Canvas) -> None:
        pass


class Playback(Screen, ABC):
    """A family's replay on the stage, and the place in it. The replay screen adds the controls."""

    close_label = "Close"
    has_pile = False

    def __init__(self, app: "App", replay: Replay) -> None:
        super().__init__(app)
        self.recording = replay.recording
        self.speed, self.playing, self.backwards = 1.0, True, False
        self.more_keys: dict[str, Callable[[], object]] = {}  # of whoever shows it
        self.touched = False  # the viewer has taken control
        self.finished = False  # it closes by itself
        self.filming: tuple[float, float] | None = None  # the shares of the timeline, while it is drawn for a clip
        self.marks: tuple[float, float] | None = None  # the shares that the viewer has chosen for one

    @abstractmethod
    def toggle(self) -> None: ...

    @abstractmethod
    def scrub(self, share: float) -> None: ...

    @property
    @abstractmethod
    def share(self) -> float:
        """How far along the timeline it is."""

    @abstractmethod
    def steps_before_now(self) -> int:
        """Of the recording, for whoever takes over."""

    @abstractmethod
    def keys(self) -> dict[str, Callable[[], object]]: ...

    @abstractmethod
    def draw_on_bar(self, canvas: Canvas, line: Box, room: Box) -> None:
        """Its own marks on the timeline, and its own buttons."""

    @abstractmethod
    def clip(self, marks: tuple[float, float] | None) -> Clip: ...

    def as_draft(self) -> Draft | None:
        """The table as this turn began, to build on."""
        return None

    @abstractmethod
    def begin_clip(self, clip: Clip, longest_s: float) -> None:
        """Go to the clip's start with the controls hidden, and play."""

    def show_share(self, share: float) -> None:
        """So far through the clip."""
        assert self.filming
        self.scrub(self.filming[0] + share * (self.filming[1] - self.filming[0]))

    @property
    def clip_share(self) -> float:
        assert self.filming
        return (self.share - self.filming[0]) / max(self.filming[1] - self.filming[0], 1e-9)


class Finale(Screen, ABC):
    """A family's table when the game is over, and its words for the result. The end screen adds the tally."""

    width = 430.0  # of the panel that it leaves room for
    together: bool  # they played alone or as a team, against no rival
    score: str  # the headline, if so
    reason: str
    explanations: Sequence[str] = ()  # of the scores

    def __init__(self, app: "App", replay: Replay) -> None:
        super().__init__(app)
        self.replay = replay

    def prelude(self) -> Playback | None:
        """What is worth seeing first."""
        return None

    @abstractmethod
    def set_stage(self) -> None: ...


class App(ABC):
    settings: Settings
    display: Display
    pointer: Pointer
    canvas: Canvas
    speaker: Speaker
    orbit: Orbit
    steering: Steering
    savings: list[Saving]  # clips, which are finished before the program ends
    scenery: Scenery | None = None
    last_visit = Visit("", "")

    def set_scenery(self, scenery: S) -> S:
        if self.scenery:
            self.scenery.remove()
        self.scenery, self.orbit.scale = scenery, scenery.scale
        return scenery

    def take_back_the_end(self, session: Session) -> None:
        session.evening.results.pop()
        session.undo()
        self.play(session)

    @abstractmethod
    def show(self, screen: Screen) -> None: ...

    @abstractmethod
    def sandbox(self, draft: Draft) -> None: ...

    @abstractmethod
    def challenges(self) -> None: ...

    @abstractmethod
    def menu(self) -> None: ...

    @abstractmethod
    def guide(self) -> None: ...

    @abstractmethod
    def seats(
        self, game: type[Game], evening: Evening | None = None, players: int | None = None, others: str = "novice"
    ) -> None: ...

    @abstractmethod
    def begin(self, evening: Evening) -> None: ...

    @abstractmethod
    def ask_the_way(self, address: str = "") -> None:
        """To somebody else's table."""

    @abstractmethod
    def join(self, visit: Visit, evening: Evening | None = None) -> None: ...

    @abstractmethod
    def resume(self, start: Continue | TakeOver) -> None: ...

    @abstractmethod
    def play(self, session: Session) -> None: ...

    @abstractmethod
    def end(self, session: Session, finale: Finale) -> None: ...

    @abstractmethod
    def replay(self, replay: Replay, back: Back | None = None) -> None:
        """With nowhere to go `back` to, closing it quits."""

    @abstractmethod
    def watch(self, playback: Playback, back: Back) -> None: ...

    @abstractmethod
    def show_settings(self) -> None: ...

    @abstractmethod
    def show_controls(self) -> None: ...

    @abstractmethod
    def quit(self) -> None: ...
