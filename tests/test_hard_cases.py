"""Made-up inputs, each of a kind that has broken another library; answers from mpmath."""

import json
from pathlib import Path

import pytest
from support.checks import allow_fit_warnings, assert_close

import fastmle as fm

LINES = (Path(__file__).parent / "data" / "hard.jsonl").read_text("utf-8").splitlines()
HARD = [case for case in map(json.loads, LINES) if case["family"] in fm.families]
STATUSES = {None: {"OK", "NOT_UNIQUE"}, "no_mle": {"NO_MLE", "BOUNDARY"}, "boundary": {"BOUNDARY"}}


@allow_fit_warnings
@pytest.mark.parametrize("case", HARD, ids=lambda case: case["id"])
def test_hard_case(case):
    def fit():
        family = fm.families[case["family"]]
        return family.fit(case["data"], weights=case.get("weights"), **case["fixed"])

    if case.get("expect_status") == "invalid_data":
        with pytest.raises(fm.DataError):
            fit()
        return
    result = fit()
    assert result.status.name in STATUSES[case.get("expect_status")]
    for name, value in case.get("expect", {}).items():
        unit = case["expect"].get("scale", 0) if name == "loc" else 0
        assert_close(getattr(result.params, name), value, case["rtol"], unit, name)
    if case["loglik"] is not None:
        assert abs(result.loglik - case["loglik"]) <= case["loglik_atol"]
