"""fastmle's side of every timed case under pytest-benchmark, to compare one commit with another."""

import pytest

from .harness import answers
from .sections import SECTIONS, in_running_order


def _name(section, case):
    # As `-k` can spell it.
    return f"{section.name} {case.label}".replace(" × ", "x").replace(",", "")


CASES = [
    pytest.param(section, case, id=_name(section, case))
    for section, case in in_running_order({section: section.cases() for section in SECTIONS})
    if not case.memory and not case.simd
]


@pytest.mark.filterwarnings("ignore::fastmle.FitWarning", "ignore:::numbagg", "ignore:::scipy")
@pytest.mark.benchmark(max_time=0.1, min_rounds=3)
@pytest.mark.parametrize(("section", "case"), CASES)
def test_speed(benchmark, pytestconfig, section, case):
    mine, *peers = case.build(pytestconfig.getoption("quick"))
    benchmark.group = f"{section.name}: {case.family}"
    answer = benchmark(mine.call)
    for peer in peers:
        kept = answers.keep(peer, peer.call())
        assert answers.agrees(peer, answer, kept), peer.name or peer.role
