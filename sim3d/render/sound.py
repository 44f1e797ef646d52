"""Short sounds. Where there is no sound device, there is silence and no complaint."""

from panda3d.core import AudioManager, AudioSound, Filename

from sim3d.engine.files import data_path
from sim3d.engine.quiet import muted_stderr


class Speaker:
    def __init__(self) -> None:
        self.muted = False
        with muted_stderr():
            self._manager = AudioManager.create_AudioManager()
            files = sorted(data_path("models", "sounds").glob("*.wav")) if self._manager.is_valid() else []
            self._sounds: dict[str, AudioSound] = {
                file.stem: self._manager.get_sound(Filename.from_os_specific(str(file))) for file in files
            }

    def play(self, name: str) -> None:
        if not self.muted and name in self._sounds:
            self._manager.update()
            self._sounds[name].play()

    def close(self) -> None:
        self._sounds.clear()
        self._manager.shutdown()
