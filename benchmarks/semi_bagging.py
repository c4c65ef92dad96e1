"""CS-SemiBagging, against the plain loop that refits `SVC` on all its rows in every round. One thread each.

scikit-learn's `SelfTrainingClassifier` is left out. It needs probabilities, which cost an SVM five more fits in each
round, and it picks other rows.

libsvm stops within 0.001 of the solution, which can change the rows picked, and each round builds on the last. So even
the plain loop differs from itself when the rows come in reverse order. That is the agreement to compare ours with.
"""

import argparse

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import timed
from fundus_methods.algorithms import SemiBaggingClassifier
from fundus_methods.algorithms.semi_bagging import bootstraps
from fundus_methods.evaluation.provenance import hardware
from tests.reference import plain_semi_bagging, shifted_table


def compare(X: np.ndarray, y: np.ndarray, **options: object) -> None:
    model = SemiBaggingClassifier(random_state=0, **options)
    ours = timed(model.fit, X, y)
    bags = bootstraps(np.where(y < 0, 0, 2 * y - 1), model.rates, model.random_state)
    plain = timed(plain_semi_bagging, X, y, bags, model.shares_, model.rule)
    reverse = plain_semi_bagging(X[::-1], y[::-1], [bag[::-1] for bag in bags], model.shares_, model.rule)[::-1]
    same, itself = (np.mean((f > 0) == (plain.result > 0)) for f in (model.staged_scores_[-1], reverse))
    print(
        f"{np.sum(y >= 0):6,} labelled, {np.sum(y < 0):6,} unlabelled, {len(bags)} members, {model.rule:5}: "
        f"{ours.cpu:6.2f} CPU s against {plain.cpu:7.2f}, {plain.cpu / ours.cpu:4.1f}x; "
        f"same decisions {same:.2%} (the plain loop with itself: {itself:.2%})",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--table", help="an .npz file of X and y (0, 1, or -1 for unlabelled), in place of made-up rows"
    )
    path = parser.parse_args().table
    print(hardware())
    SemiBaggingClassifier(rates=[1]).fit(*shifted_table(20, 20))  # compile
    with threadpool_limits(1):
        if path:
            with np.load(path) as table:
                compare(table["X"], table["y"], rates=[0.7])
        else:
            compare(*shifted_table(100, 500))
            compare(*shifted_table(1000, 5000))
            compare(*shifted_table(1000, 5000), rates=[0.7], rule="boost")
            compare(*shifted_table(3000, 20_000), rates=[0.7])
            compare(*shifted_table(8000, 80_000), rates=[0.7])
