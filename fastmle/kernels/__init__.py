"""The compiled kernels, as built for the best instruction set that this machine runs."""

import os
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING


def _load(name: str) -> ModuleType:
    try:
        return import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        raise ImportError(
            f"fastmle's compiled module {name} is not in {os.path.dirname(__file__)}. Inside a "
            "checkout, Python finds the sources before an installed copy: change directory, or "
            "build in place with `pip install -e .`"
        ) from error


def available() -> tuple[str, ...]:
    """Return the instruction sets that this machine can run, the fastest last."""
    names: tuple[str, ...] = _load("baseline.cpu").available()
    return names


INSTRUCTION_SET = os.environ.get("FASTMLE_SIMD") or available()[-1]
if INSTRUCTION_SET not in available():
    raise ImportError(
        f"FASTMLE_SIMD is {INSTRUCTION_SET!r}, but this machine runs only {', '.join(available())}"
    )


def load(module: str) -> ModuleType:
    """Import a kernel module as built for the instruction set in use."""
    return _load(f"{INSTRUCTION_SET}.{module}")


if TYPE_CHECKING:
    from . import engine as engine
else:
    engine = load("engine")
