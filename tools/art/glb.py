"""Writing a model as binary glTF: metres, with y up."""

import io
import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from tools.art.paint import Array
from tools.art.surface import Model, Part

_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_FLOAT, _UNSIGNED_SHORT = 5126, 5123


class _Document:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.binary = b""
        self._textures: dict[int, int] = {}

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes) -> int:
        start = len(self.binary)
        self.binary += data + b"\0" * (-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)})

    def accessor(self, values: Array) -> int:
        indices = values.ndim == 1
        values = values.astype("<u2" if indices else "<f4")
        kind = {"componentType": _UNSIGNED_SHORT, "type": "SCALAR"}
        if not indices:
            bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
            kind = {"componentType": _FLOAT, "type": f"VEC{values.shape[1]}", **bounds}
        return self.add("accessors", {"bufferView": self.view(values.tobytes()), "count": len(values), **kind})

    def primitive(self, part: Part) -> dict[str, Any]:
        surface = part.merged()
        finish: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": 1 - part.gloss / 2}
        if part.texture:
            if id(part.texture) not in self._textures:
                file = io.BytesIO()
                part.texture.save(file, "JPEG", quality=92, subsampling=0)
                image = self.add("images", {"bufferView": self.view(file.getvalue()), "mimeType": "image/jpeg"})
                self._textures[id(part.texture)] = self.add("textures", {"source": image})
            finish["baseColorTexture"] = {"index": self._textures[id(part.texture)]}
        attributes = {
            "POSITION": surface.points @ _Y_UP / 100,
            "NORMAL": surface.normals @ _Y_UP,
            "COLOR_0": np.clip(surface.colours, 0, 1) ** 2,  # glTF's vertex colours are linear
            "TEXCOORD_0": surface.uv,
        }
        return {
            "attributes": {name: self.accessor(values) for name, values in attributes.items()},
            "indices": self.accessor(surface.triangles.ravel()),
            "material": self.add("materials", {"pbrMetallicRoughness": finish}),
        }


def write_glb(path: Path, model: Model) -> None:
    document = _Document()
    groups: dict[str, list[int]] = defaultdict(list)
    for name, parts in model.items():
        group, _, leaf = name.rpartition("/")
        mesh = document.add("meshes", {"primitives": [document.primitive(part) for part in parts]})
        groups[group].append(document.add("nodes", {"name": leaf, "mesh": mesh}))
    roots = groups.pop("", [])
    roots += [document.add("nodes", {"name": group, "children": children}) for group, children in groups.items()]
    document.add("scenes", {"nodes": roots})
    document.add("buffers", {"byteLength": len(document.binary)})
    text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **document.lists}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(document.binary), b"BIN\0") + document.binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
