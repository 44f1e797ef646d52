from pathlib import Path

from tools.art import pieces, room
from tools.art.cards import write_cards
from tools.art.glb import write_glb
from tools.art.sounds import write_sounds

PROJECT = Path(__file__).resolve().parents[2]


def main() -> None:
    font = PROJECT / "models" / "font" / "mplus1-bold.otf"
    meshes, cards, sounds = (PROJECT / "models" / name for name in ("meshes", "cards", "sounds"))
    for folder in (meshes, cards, sounds):
        folder.mkdir(exist_ok=True)
    for kind in pieces.KINDS:
        write_glb(meshes / f"{kind}.glb", pieces.piece(kind))
    write_glb(meshes / "block.glb", pieces.block())
    write_glb(meshes / "room.glb", room.room())
    write_glb(meshes / "die.glb", room.die(font))
    write_glb(meshes / "token.glb", room.token())
    write_cards(cards, font)
    write_sounds(sounds)


if __name__ == "__main__":
    main()
