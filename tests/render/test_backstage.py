import pytest

from sim3d.engine.match import Attempt
from sim3d.engine.physical import Aim, Phase
from sim3d.engine.tower.moves import Drag, Slot
from sim3d.render import backstage


class StillPointer:
    """A pipe on which no further aim ever comes."""

    def poll(self, timeout=0):
        if timeout is None:
            raise TimeoutError
        return False

    def send(self, report):
        pass


def test_chopsticks_go_on_to_pull_while_the_pointer_is_held_still(small, monkeypatch):
    monkeypatch.setattr(backstage.time, "sleep", lambda seconds: None)
    attempt = Attempt(small("###", "###", "###", "###", "#..", players=1, chopsticks=True), 0, Drag(Slot(3, "b")))
    with pytest.raises(TimeoutError):  # only once there is nothing left to do does it wait
        backstage._perform(StillPointer(), attempt, Aim(70, 0))
    assert attempt.stepper.phase is Phase.HOVERING
