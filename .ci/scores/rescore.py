"""Scores the exported runs again with scikit-learn and SciPy, and compares the reports with that."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment  # type: ignore[import-untyped]
from scipy.stats import binomtest  # type: ignore[import-untyped]
from sklearn import metrics, preprocessing  # type: ignore[import-untyped]

Case = dict[str, Any]
NULL, NO_ANSWER = "(null)", "(no answer)"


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


def scores(report: Any) -> Any:
    return np.array(
        [
            np.mean([value["verdict"] == "right" for value in sample["values"]])
            for sample in report["samples"]
        ]
    )


def check_comparison(case: Case) -> None:
    before, after = scores(case["baseline"]), scores(case["report"])
    better, worse = int((after > before).sum()), int((after < before).sum())
    assert (case["better"], case["worse"]) == (better, worse)
    agree("score", case["score"], after.mean())
    p_value = binomtest(better, better + worse).pvalue if better + worse else 1.0
    agree("p", case["p_value"], p_value)
    print(f"{len(after)} samples: {better} better, {worse} worse, p = {p_value:.3g}")


def main() -> None:
    cases = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    assert cases
    for case in cases:
        check_enum(case)
        check_option(case)
        check_set(case)
        check_matching(case)
        check_comparison(case)


if __name__ == "__main__":
    main()
