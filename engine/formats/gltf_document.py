"""A glTF 2.0 file as its JSON and one buffer.

The JSON stays plain dictionaries, so that all that we do not understand in a character's file,
such as VRM's extensions, is written back as it came.
"""

import base64
import json
import struct
from dataclasses import dataclass
from os.path import normpath
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from engine.errors import FineMotionError

MOST_BYTES = 500_000_000  # of a file with its buffers and images
_MOST_ELEMENTS = 10_000_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_SHAPES = {"SCALAR": (), "VEC2": (2,), "VEC3": (3,), "VEC4": (4,), "MAT4": (4, 4)}
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_IMAGE_TYPES = {b"\x89PNG": "image/png", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}
VERTEX_DATA, INDEX_DATA = 34962, 34963


@dataclass
class Document:
    tree: dict[str, Any]
    blob: bytearray

    def copy(self) -> Document:
        """One whose lists can be added to. The items in them are shared."""
        tree = {key: [*item] if isinstance(item, list) else item for key, item in self.tree.items()}
        return Document(tree, self.blob.copy())

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def append(self, content: bytes) -> int:
        """Gives where in the buffer it starts."""
        self.blob += bytes(-len(self.blob) % 4) + content
        return len(self.blob) - len(content)

    def add_view(self, content: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.append(content), "byteLength": len(content)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def store(self, values: np.ndarray, target: int | None = None, bounded: bool = False) -> int:
        """Adds `values` [count, ...], and gives the index of their accessor."""
        values = values.astype("<f4") if values.dtype.kind == "f" else values
        accessor = {
            "bufferView": self.add_view(values.tobytes(), target),
            "componentType": next(k for k, code in _COMPONENTS.items() if values.dtype == code),
            "count": len(values),
            "type": next(k for k, shape in _SHAPES.items() if values.shape[1:] == shape),
        }
        if bounded:
            rows = values.reshape(len(values), -1)
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        return memoryview(self.blob)[view["byteOffset"] :][: view["byteLength"]]

    def _rows(self, place: dict[str, Any], component: int, count: int, width: int) -> np.ndarray:
        kind, view = np.dtype(_COMPONENTS[component]), place["bufferView"]
        stride = self.tree["bufferViews"][view].get("byteStride") or width * kind.itemsize
        start, strides = place.get("byteOffset", 0), (stride, kind.itemsize)
        return np.ndarray((count, width), kind, self.view(view), start, strides).copy()

    def array(self, index: int) -> np.ndarray:
        """An accessor's values as [count, width]."""
        accessor = self.tree["accessors"][index]
        component, count = accessor["componentType"], accessor["count"]
        width = int(np.prod(_SHAPES[accessor["type"]]))
        if count > _MOST_ELEMENTS:
            raise FineMotionError(f"it has an array longer than the limit of {_MOST_ELEMENTS:,}")
        if "bufferView" in accessor:
            values = self._rows(accessor, component, count, width)
        else:
            values = np.zeros((count, width), _COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            places, changed = sparse["indices"], min(sparse["count"], count)
            rows = self._rows(places, places["componentType"], changed, 1)[:, 0]
            values[rows] = self._rows(sparse["values"], component, changed, width)
        if accessor.get("normalized"):
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        if not np.isfinite(values).all():
            raise FineMotionError("it has a value that is not a finite number")
        return values

    def _json(self, **buffer: str) -> bytes:
        tree = self.tree | {"buffers": [{"byteLength": len(self.blob), **buffer}]}
        return json.dumps(tree, separators=(",", ":")).encode()

    def as_text(self) -> bytes:
        """One .gltf file, with the buffer inside it."""
        return self._json(
            uri="data:application/octet-stream;base64," + base64.b64encode(self.blob).decode()
        )

    def as_binary(self) -> bytes:
        text = self._json()
        chunks = b""
        for kind, content, filler in ((b"JSON", text, b" "), (b"BIN\0", self.blob, b"\0")):
            padding = filler * (-len(content) % 4)
            chunks += struct.pack("<I4s", len(content) + len(padding), kind) + content + padding
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    name = " ".join(path.name.splitlines())
    try:
        if path.stat().st_size > most:
            raise FineMotionError(f"it is larger than the limit of {MOST_BYTES / 1e6:g} MB")
        if not path.is_file():
            raise FineMotionError(f"{name} is not a file")
        return path.read_bytes()
    except OSError as error:
        raise FineMotionError(f"cannot read {name}: {error.strerror}") from error


def _fetch(uri: str, folder: Path, most: int) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    folder = folder.resolve()
    path = Path(normpath(folder / unquote(uri).replace("\\", "/")))
    # First by its spelling: on Windows, merely resolving //host/share would call that host.
    inside = not urlsplit(uri).scheme and path.is_relative_to(folder)
    if not inside or not path.resolve().is_relative_to(folder):
        raise FineMotionError(f"it refers to {uri[:80]!r}, which is outside its own folder")
    return read_bytes(path, most)


def _chunks(content: bytes) -> tuple[bytes, bytes]:
    """The JSON and the buffer that comes with it."""
    if not content.startswith(b"glTF"):
        return content, b""
    version, size, text_size = struct.unpack_from("<III", content.ljust(20), 4)
    if len(content) < size:
        raise FineMotionError("it is cut off")
    if version != 2:
        raise FineMotionError(f"it is glTF {version}, and only glTF 2 can be read")
    return content[20 : 20 + text_size], content[28 + text_size : size]


def read(path: Path) -> Document:
    """With its buffers and images gathered into one buffer, from its own folder only."""
    text, inside = _chunks(read_bytes(path))
    try:
        tree = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FineMotionError("it is not a glTF file, or is cut off") from error
    if not tree["asset"]["version"].startswith("2"):
        raise FineMotionError("only glTF 2 can be read")
    for kind in ("animations", "accessors", "bufferViews"):  # an export adds to these
        items = tree.get(kind, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise FineMotionError(f"its {kind} are damaged")
    if packed := _COMPRESSIONS.intersection(tree.get("extensionsUsed", ())):
        raise FineMotionError(f"it uses {min(packed)}; export it again without compression")

    document, starts = Document(tree, bytearray()), []
    for buffer in tree.get("buffers", ()):
        room = MOST_BYTES - len(document.blob)
        content = _fetch(buffer["uri"], path.parent, room) if "uri" in buffer else inside
        if len(content) < buffer["byteLength"] or len(content) > room:
            raise FineMotionError("a buffer is cut off, or too large")
        starts.append(document.append(content))
    for view in tree.get("bufferViews", ()):
        view |= {"buffer": 0, "byteOffset": starts[view["buffer"]] + view.get("byteOffset", 0)}
    for image in tree.get("images", ()):
        if "uri" in image:
            content = _fetch(image.pop("uri"), path.parent, MOST_BYTES - len(document.blob))
            image["mimeType"] = _IMAGE_TYPES.get(content[:4], "image/jpeg")
            image["bufferView"] = document.add_view(content)
    return document
