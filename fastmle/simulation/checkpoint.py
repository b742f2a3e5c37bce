"""The file from which a killed run resumes: NumPy arrays and a JSON header in a zip archive."""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT = "fastmle.simulate"
# Besides the layout, the version stands for which stream of a key serves which replication.
VERSION = 1
# What the samplers make of a stream. Raise it when any of them changes what a seed draws.
SAMPLERS = 1


@dataclass(frozen=True)
class Checkpoint:
    """What a run has to remember: what it is, and how far it got."""

    key: list[int]
    design: Mapping[str, Any]
    arrays: Mapping[str, NDArray[np.float64]]
    samplers: int

    def write(self, path: Path) -> None:
        """Replace the file in one step, so that a kill leaves the old one or the new one."""
        origin = {"format": FORMAT, "version": VERSION, "samplers": self.samplers}
        header = json.dumps(origin | {"key": self.key, "design": self.design})
        contents: dict[str, Any] = {"header": np.frombuffer(header.encode(), np.uint8)}
        contents |= self.arrays
        partial = path.with_name(f"{path.name}.partial")
        with partial.open("wb") as file:
            np.savez(file, **contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        """Load a file, or raise ValueError if it is damaged, foreign or of another version."""
        with path.open("rb") as file:
            try:
                header, arrays = _unpack(file)
                version = header["version"]
                if version == VERSION:
                    key, design = list(map(int, header["key"])), dict(header["design"])
                    return cls(key, design, arrays, int(header.get("samplers", 1)))
            # What zipfile and NumPy raise depends on which byte is wrong.
            except Exception as error:
                raise ValueError(
                    f"{path} is damaged, or is not a checkpoint of simulate ({error}). "
                    "Delete it or choose another path."
                ) from error
        raise ValueError(
            f"{path} is a checkpoint of version {version}; this fastmle reads version {VERSION}"
        )


def _unpack(file: Any) -> tuple[dict[str, Any], dict[str, NDArray[np.float64]]]:
    with zipfile.ZipFile(file) as archive:

        def read(name: str) -> NDArray[Any]:
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)

        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("it is compressed")
        # The header comes first, as the rest of a foreign file can be large.
        header = json.loads(read("header.npy").tobytes())
        if header["format"] != FORMAT:
            raise ValueError("it holds something else")
        if damaged := archive.testzip():
            raise ValueError(f"{damaged} fails its checksum")
        names = set(archive.namelist()) - {"header.npy"}
        arrays = {name.removesuffix(".npy"): read(name) for name in names}
    if any(array.dtype.kind != "f" for array in arrays.values()):
        raise ValueError("it holds something else")
    return header, arrays
