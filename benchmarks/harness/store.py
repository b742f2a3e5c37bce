"""The latest result of every row, in an untracked file a section."""

import json
from dataclasses import asdict
from pathlib import Path

from fastmle.kernels import INSTRUCTION_SET

from .measure import Result

ROOT = Path(__file__).parents[2]
_FOLDER = ROOT / ".benchmarks" / "ratios" / INSTRUCTION_SET


def load(section: str) -> dict[str, Result]:
    """Return the stored results by the labels of their cases."""
    path = _FOLDER / f"{section}.json"
    stored = json.loads(path.read_text()) if path.exists() else {}
    return {label: Result(**members) for label, members in stored.items()}


def save(section: str, results: dict[str, Result]) -> None:
    """Store these results, and keep those of the section's other rows."""
    merged = {label: asdict(result) for label, result in (load(section) | results).items()}
    _FOLDER.mkdir(parents=True, exist_ok=True)
    (_FOLDER / f"{section}.json").write_text(json.dumps(merged))
