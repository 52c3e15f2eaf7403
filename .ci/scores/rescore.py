"""Scores the exported runs again with scikit-learn and SciPy, and compares the reports with that."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment  # type: ignore[import-untyped]
from scipy.stats import binomtest, permutation_test  # type: ignore[import-untyped]
from sklearn import metrics, preprocessing  # type: ignore[import-untyped]

Case = dict[str, Any]
NULL, NO_ANSWER = "(null)", "(no answer)"
OVERLOADED = 529
# A comparison is exact for up to 32 samples that changed, and otherwise resamples.
MAX_EXACT, RESAMPLES = 32, 100_000
# SciPy lists every choice of signs, which is too slow for more than this many.
SCIPY_MAX_EXACT, SCIPY_RESAMPLES = 18, 50_000


def agree(what: str, ours: float | None, theirs: float) -> None:
    """A share of nothing is null in a report, and NaN in scikit-learn."""
    is_same = (
        math.isnan(theirs) if ours is None else math.isclose(ours, theirs, rel_tol=1e-9)
    )
    assert is_same, f"{what}: {ours}, where {theirs} is right"


def labels(case: Case, key: str) -> tuple[list[str], list[str]]:
    expected = [order[key] or NULL for order in case["expected"]]
    answers = [order[key] or NULL if order else NO_ANSWER for order in case["answers"]]
    return expected, answers


def field(case: Case, name: str) -> Any:
    return next(it for it in case["report"]["fields"] if it["field"] == name)


def check_enum(case: Case) -> None:
    expected, answers = labels(case, "kind")
    names = ["Goods", "Service", "Refund", NO_ANSWER]
    confusion = field(case, "/kind")["confusion"]
    ours = [[confusion.get(row, {}).get(name, 0) for name in names] for row in names]
    assert ours == metrics.confusion_matrix(expected, answers, labels=names).tolist()
    agree("kind", case["shares"]["/kind"][0], metrics.accuracy_score(expected, answers))


def check_shares(
    what: str, ours: list[float | None], expected: Any, answers: Any, **options: Any
) -> None:
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        expected, answers, average="micro", zero_division=np.nan, **options
    )
    agree(f"{what} precision", ours[1], precision)
    agree(f"{what} recall", ours[2], recall)


def check_option(case: Case) -> None:
    expected, answers = labels(case, "vendor")
    ours = case["shares"]["/vendor"]
    agree("vendor", ours[0], metrics.accuracy_score(expected, answers))
    check_shares("vendor", ours, expected, answers, labels=["Acme", "Bolt", "Corix"])


def check_set(case: Case) -> None:
    binarizer = preprocessing.MultiLabelBinarizer(classes=list("abcd"))
    expected, answers = (
        binarizer.fit_transform([order["tags"] if order else [] for order in case[key]])
        for key in ("expected", "answers")
    )
    check_shares("tags", case["shares"]["/tags/*"], expected, answers)


def check_matching(case: Case) -> None:
    samples = case["report"]["samples"]
    for expected, answer, sample in zip(case["expected"], case["answers"], samples):
        left, right = expected["lines"], answer["lines"] if answer else []
        shared = [[len(a.items() & b.items()) for b in right] for a in left]
        weights = np.array(shared, dtype=int).reshape(len(left), len(right))
        best = weights[linear_sum_assignment(weights, maximize=True)].sum()
        values = [it for it in sample["values"] if it["field"].startswith("/lines/*")]
        assert sum(it["verdict"] == "right" for it in values) == best, sample["id"]


def scores(report: Any, answers: list[Any]) -> dict[str, float]:
    """The score of each sample that the server did not fail, by its id."""
    return {
        sample["id"]: float(
            np.mean([it["verdict"] == "right" for it in sample["values"]])
        )
        for sample, answer in zip(report["samples"], answers, strict=True)
        if answer != OVERLOADED
    }


def reference_p_value(changes: Any) -> tuple[float, int | None]:
    """SciPy's p-value, and the number of its resamples unless it is exact."""
    if len(changes) < 2:
        return 1.0, None
    if np.all(np.abs(changes) == 1):
        return binomtest(int((changes > 0).sum()), len(changes)).pvalue, None
    resamples = None if len(changes) <= SCIPY_MAX_EXACT else SCIPY_RESAMPLES
    result = permutation_test(
        (changes,),
        # Rounding lets sums that are equal as fractions tie.
        lambda signed, axis: np.abs(signed.sum(axis=axis)).round(9),
        permutation_type="samples",
        alternative="greater",
        n_resamples=resamples or np.inf,
        batch=2_000,
        rng=0,
    )
    return result.pvalue, resamples


def check_p_value(ours: float, changes: Any) -> None:
    theirs, resamples = reference_p_value(changes)
    draws = [resamples] if resamples else []
    if len(changes) > MAX_EXACT:
        draws.append(RESAMPLES)
    if draws:
        # Each estimate has a binomial error, and is never below one in its draws.
        share = sum(1 / count for count in draws)
        tolerance = 4 * math.sqrt(theirs * (1 - theirs) * share) + 2 * share
        assert abs(ours - theirs) <= tolerance, f"p: {ours}, where {theirs} is right"
    else:
        agree("p", ours, theirs)
    how = "resampled" if draws else "exact"
    print(f"{len(changes)} changed, {how}: p = {ours:.6g}, SciPy {theirs:.6g}")


def check_comparison(case: Case) -> None:
    before = scores(case["baseline"], case["baseline_answers"])
    after = scores(case["report"], case["answers"])
    agree("score", case["score"], float(np.mean(list(after.values()))))
    shared = [key for key in after if key in before]
    old = np.array([before[key] for key in shared])
    new = np.array([after[key] for key in shared])
    assert case["compared"] == len(shared)
    assert case["better"] == (new > old).sum()
    assert case["worse"] == (new < old).sum()
    agree("before", case["before"], old.mean())
    agree("after", case["after"], new.mean())
    check_p_value(case["p_value"], (new - old)[new != old])


def without_server_failures(case: Case) -> Case:
    kept = [at for at, answer in enumerate(case["answers"]) if answer != OVERLOADED]
    samples = [case["report"]["samples"][at] for at in kept]
    return case | {
        "expected": [case["expected"][at] for at in kept],
        "answers": [case["answers"][at] for at in kept],
        "report": case["report"] | {"samples": samples},
    }


def main() -> None:
    cases = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    assert cases
    for case in cases:
        check_comparison(case)
        scored = without_server_failures(case)
        check_enum(scored)
        if "vendor" in case["expected"][0]:
            check_option(scored)
            check_set(scored)
            check_matching(scored)


if __name__ == "__main__":
    main()
