"""Awkward sizes, types and layouts for the same values."""

import numpy as np

BLOCK = 2**17


def around(*sizes):
    return sorted({size + step for size in sizes for step in (-1, 0, 1)})


# Vectors have 2, 4 or 8 lanes, a tile has 256 rows, and a long sample is cut into blocks.
LENGTHS = around(2, 4, 8, 16, 32, 64, 256, 512, 1024, 2048, 4096)
LONG_LENGTHS = [*around(BLOCK), 2 * BLOCK + 9]
COUNTS = [*around(2, 4, 8, 512), 1031]

# A lone sample, a batch with a ragged last vector, a few long samples, and one of several blocks.
SHAPES = [(13,), (19, 13), (3, 2500), (BLOCK + 77,)]

DTYPES = [
    np.dtype(code)
    for code in [*"?bBhHiIlLqQefdg", ">i2", ">u2", ">i4", ">u4", ">i8", ">u8", ">f2", ">f4", ">f8"]
] + [np.dtype("g").newbyteorder()]


def unaligned(x):
    raw = np.zeros(x.nbytes + 1, np.uint8)
    moved = raw[1:].view(x.dtype).reshape(x.shape)
    moved[...] = x
    return moved


def read_only(x):
    frozen = x.copy()
    frozen.flags.writeable = False
    return frozen


def _poison(shape, dtype):
    return np.full(shape, np.nan if dtype.kind == "f" else 99).astype(dtype)


def strided(x):
    """Every third entry each way, with values between that would spoil a fit."""
    view = _poison([3 * size for size in x.shape], x.dtype)[(slice(1, None, 3),) * x.ndim]
    view[...] = x
    return view


def window(x, order="C"):
    """Contiguous runs in a larger array, with such values all around."""
    outer = np.asarray(_poison([size + 3 for size in x.shape], x.dtype), order=order)
    view = outer[(slice(1, -2),) * x.ndim]
    view[...] = x
    return view


def record_field(x):
    records = np.zeros(x.shape, [("tag", "u1"), ("value", x.dtype), ("flag", "u2")])
    records["value"] = x
    return records["value"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "reversed-fortran": lambda x: np.flip(np.flip(x).copy("F")),
    "strided": strided,
    "window": window,
    "window-fortran": lambda x: window(x, "F"),
    "unaligned": unaligned,
    "record-field": record_field,
    "read-only": read_only,
}
