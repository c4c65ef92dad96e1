"""CS-SemiBagging, against the plain loop that refits `SVC` on all its rows in every round. One thread each.

scikit-learn's `SelfTrainingClassifier` is left out. It needs probabilities, which cost an SVM five more fits in each
round, and it picks other rows.

libsvm stops within 0.001 of the solution, which can change the rows picked, and each round builds on the last. So even
the plain loop differs from itself when the rows come in reverse order. That is the agreement to compare ours with.
"""

import argparse

import numpy as np
from sklearn.preprocessing import MinMaxScaler
from threadpoolctl import threadpool_limits

from benchmarks.timing import timed
from fundus_methods.algorithms import SemiBaggingClassifier
from fundus_methods.algorithms.semi_bagging import bootstraps
from fundus_methods.datasets.lesion_sets import read_diaretdb1, read_idrid_grading
from fundus_methods.evaluation.provenance import hardware
from fundus_methods.papers.dr_grading.protocol import SCALES, pooled, source_and_target
from tests.reference import plain_semi_bagging, shifted_table


def real_table(root: str) -> tuple[np.ndarray, np.ndarray]:
    """Give the first stage's rows in the full experiment."""
    design = SCALES["full"]
    source, target = source_and_target([read_diaretdb1(root), read_idrid_grading(root)], design)
    (X, _, kinds), others = pooled(source, design.settings), pooled(target, design.settings)[0]
    scaled = MinMaxScaler(clip=True).fit(X[kinds >= 0]).transform(np.vstack([X[kinds >= 0], others]))
    return scaled, np.append(kinds[kinds >= 0] > 0, np.full(len(others), -1))


def compare(X: np.ndarray, y: np.ndarray, **options: object) -> None:
    model = SemiBaggingClassifier(gamma=1, random_state=0, **options)
    ours = timed(model.fit, X, y)
    bags = bootstraps(np.where(y < 0, 0, 2 * y - 1), model.rates, model.random_state)
    recipe = model.shares_, model.rule, model.selection
    plain = timed(plain_semi_bagging, X, y, bags, *recipe)
    reverse = plain_semi_bagging(X[::-1], y[::-1], [bag[::-1] for bag in bags], *recipe)[::-1]
    same, itself = (np.mean((f > 0) == (plain.result > 0)) for f in (model.staged_scores_[-1], reverse))
    print(
        f"{np.sum(y >= 0):6,} labelled, {np.sum(y < 0):6,} unlabelled, {len(bags)} members, {model.rule}, "
        f"{model.selection}: "
        f"{ours.cpu:6.2f} CPU s against {plain.cpu:7.2f}, {plain.cpu / ours.cpu:4.1f}x; "
        f"same decisions {same:.2%} (the plain loop with itself: {itself:.2%})",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a folder with DIARETDB1 and IDRiD B, for real candidates and not made-up rows")
    root = parser.parse_args().data
    table = real_table(root) if root else None
    print(hardware())
    SemiBaggingClassifier(rates=[1]).fit(*shifted_table(20, 20))  # compile
    with threadpool_limits(1):
        if table:
            for selection in ("per-class", "overall"):
                compare(*table, rates=[0.7], selection=selection)
        else:
            compare(*shifted_table(100, 500))
            compare(*shifted_table(1000, 5000))
            compare(*shifted_table(1000, 5000), rates=[0.7], rule="boost")
            compare(*shifted_table(3000, 20_000), rates=[0.7])
            compare(*shifted_table(8000, 80_000), rates=[0.7])
