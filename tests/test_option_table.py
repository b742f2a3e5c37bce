"""The manual's table of family against option, which running this file prints."""

from pathlib import Path

import pytest

import fastmle as fm


def route_for_incomplete(family):
    try:
        family.check_incomplete("mle")
    except ValueError:
        return "no meaning"
    return "compiled" if family.incomplete_kernel else "general"


def table():
    rows = [["family", "`Censored`, `truncated`", "`Between`", "`suffstats`"], ["---"] * 4]
    for name, family in sorted(fm.families.items()):
        between = "compiled, then general" if family.terrain.multimodal else "compiled"
        summary = "yes" if family.summarizes else "no"
        rows.append([f"`{name}`", route_for_incomplete(family), between, summary])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def test_the_manual_has_the_table_of_the_records():
    assert table() in (Path(__file__).parents[1] / "docs/censoring.md").read_text("utf-8")


@pytest.mark.parametrize(
    "name", [k for k, each in fm.families.items() if route_for_incomplete(each) == "no meaning"]
)
def test_a_pairing_without_meaning_is_refused(name):
    known = {"population": 9} if name == "hypergeometric" else {}
    with pytest.raises(ValueError, match="neither censored nor truncated"):
        fm.families[name].fit([0, 1], truncated=(0, 1), **known)


if __name__ == "__main__":
    print(table())
