"""Works out each run's AUC and thresholds again, with scikit-learn and SciPy."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logsumexp  # type: ignore[import-untyped]
from scipy.stats import beta  # type: ignore[import-untyped]
from sklearn.metrics import roc_auc_score  # type: ignore[import-untyped]

# Each value's confidence, and whether it is wrong.
Sample = list[tuple[float, bool]]

STARTS = [0, 8, 16, 24, 36, 56, 80, 120]
STAKES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0])
LEVEL = 0.05 / len(STARTS)


def shares(samples: list[Sample], threshold: float) -> Any:
    """For each sample, the shares of its values that are accepted, and wrong too."""
    return np.array(
        [
            np.mean([(c >= threshold, c >= threshold and wrong) for c, wrong in it], 0)
            for it in samples
        ]
    ).T


def is_shown(samples: list[Sample], threshold: float, max_error: float) -> bool:
    accepted, wrong = shares(samples, threshold)
    if all(len(sample) == 1 for sample in samples):
        # The upper bound of Clopper and Pearson.
        right = accepted.sum() - wrong.sum()
        return bool(right and beta.ppf(1 - LEVEL, wrong.sum() + 1, right) <= max_error)
    gains = (max_error * accepted - wrong) / (1 - max_error)
    with np.errstate(divide="ignore"):
        capitals = np.log1p(np.outer(STAKES, gains).clip(-1)).sum(axis=1)
    return bool(logsumexp(capitals) - math.log(len(STAKES)) >= -math.log(LEVEL))


def lowest_threshold(samples: list[Sample], max_error: float) -> float | None:
    grid = {step: float(expit(step / 8)) for step in range(-32, 121)} | {-33: 0.0}
    shown: set[int] = set()
    for step in STARTS:
        while step in grid.keys() - shown and is_shown(samples, grid[step], max_error):
            shown.add(step)
            step -= 1
    confidences, wrong = np.concatenate(samples).T
    kept = [it for it in shown if wrong[confidences >= grid[it]].mean() <= max_error]
    return grid[min(kept)] if kept else None


def main() -> None:
    found = []
    for line in Path(sys.argv[1]).read_text().splitlines():
        case = json.loads(line)
        samples = [
            [(it["confidence"], it["verdict"] != "right") for it in sample["values"]]
            for sample in case["report"]["samples"]
        ]
        confidences, wrong = np.concatenate(samples).T
        assert math.isclose(case["auc"], roc_auc_score(1 - wrong, confidences))
        for max_error, ours in case["thresholds"]:
            threshold = lowest_threshold(samples, max_error)
            found.append(threshold is not None)
            if threshold is None:
                assert ours is None
            else:
                assert np.allclose(
                    ours, [threshold, shares(samples, threshold)[0].mean()]
                )
    assert any(found) and not all(found)
    print(f"Calibrations: {len(found)} agree, of which {sum(found)} have a threshold")


if __name__ == "__main__":
    main()
