"""What a tower strategy builds its moves from; see docs/strategies.md."""

from sim3d.core.moves import Move
from sim3d.families.tower.moves import Pull, Restack, Slot, Tap
from sim3d.families.tower.view import TowerView

__all__ = ["Move", "Pull", "Restack", "Slot", "Tap", "TowerView"]
