"""The binary FBX 7.4 container: a tree of named nodes with typed values."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

VERSION = 7400

# A plain int is stored in 32 bits. Object ids and times must be np.int64.
Value = bool | int | np.int64 | float | str | bytes | np.ndarray

_MAGIC = b"Kaydara FBX Binary  \x00\x1a\x00"
_END_OF_LIST = bytes(13)
_ARRAY_CODES = {"<f4": b"f", "<f8": b"d", "<i4": b"i", "<i8": b"l"}

# Autodesk's reader checks the file id and the footer id against the creation time, by a rule that
# it does not publish. These values are known to agree, so every file carries them.
_CREATION_TIME = "1970-01-01 10:00:00:000"
_TIME_STAMP = {
    "Year": 1970,
    "Month": 1,
    "Day": 1,
    "Hour": 10,
    "Minute": 0,
    "Second": 0,
    "Millisecond": 0,
}
_FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")


@dataclass(frozen=True)
class Node:
    """An empty list of children is not the same as None: it is still closed by an end mark."""

    name: str
    values: Sequence[Value] = ()
    children: Sequence[Node] | None = None


def fields(**values: Value) -> list[Node]:
    """One childless node for each name and value."""
    return [Node(name, [value]) for name, value in values.items()]


def _array_bytes(array: np.ndarray) -> bytes:
    """Uncompressed: keys and vertices shrink little, and deflating them is most of the work."""
    kind = array.dtype.newbyteorder("<")
    sizes = struct.pack("<III", array.size, 0, array.nbytes)
    return _ARRAY_CODES[kind.str] + sizes + array.astype(kind, copy=False).tobytes()


def _value_bytes(value: Value) -> bytes:
    match value:
        case bool():
            return b"C" + struct.pack("<?", value)
        case int():
            return b"I" + struct.pack("<i", value)
        case np.integer():
            return b"L" + struct.pack("<q", value)
        case float():
            return b"D" + struct.pack("<d", value)
        case str():
            return b"S" + struct.pack("<I", len(value.encode())) + value.encode()
        case bytes():
            return b"R" + struct.pack("<I", len(value)) + value
        case np.ndarray():
            return _array_bytes(value)
    raise TypeError(f"FBX has no type for {value!r}")


def _append_list(content: bytearray, nodes: Sequence[Node]) -> None:
    for node in nodes:
        start = len(content)
        values = b"".join(map(_value_bytes, node.values))
        content += struct.pack("<IIIB", 0, len(node.values), len(values), len(node.name))
        content += node.name.encode("ascii") + values
        if node.children is not None:
            _append_list(content, node.children)
        struct.pack_into("<I", content, start, len(content))  # where this node ends in the file
    content += _END_OF_LIST


def _header(creator: str) -> list[Node]:
    extension = [
        *fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
        Node("CreationTimeStamp", children=fields(Version=1000, **_TIME_STAMP)),
        *fields(Creator=creator),
    ]
    return [
        Node("FBXHeaderExtension", children=extension),
        *fields(FileId=_FILE_ID, CreationTime=_CREATION_TIME, Creator=creator),
    ]


def pack(sections: Sequence[Node], creator: str) -> bytes:
    """A whole file: the header, `sections` and the footer."""
    version = struct.pack("<I", VERSION)
    content = bytearray(_MAGIC + version)
    _append_list(content, [*_header(creator), *sections])
    content += _FOOTER_ID + bytes(4)
    content += bytes(16 - len(content) % 16)  # a full 16 where it is aligned already
    return bytes(content + version + bytes(120) + _FOOTER_MAGIC)
