"""Plain, slow versions of what the package does quickly. The tests and the benchmarks share them."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import LeaveOneOut
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def leaf_of(nodes, row):
    feature, threshold, left = nodes[0]
    while feature >= 0:
        feature, threshold, left = nodes[left + (row[feature] > threshold)]
    return left


def tree_vectors(tree, table):
    nodes, leaves = tree
    return np.array([leaves[leaf_of(nodes, row)] for row in table]) / 2**16


def split_impurity(goes_left, labels, weights):
    sides = [np.bincount(labels[side], weights[side]) for side in (goes_left, ~goes_left)]
    return sum(counts.sum() * (1 - np.sum((counts / counts.sum()) ** 2)) for counts in sides)


def least_impurity(table, labels, weights):
    return min(split_impurity(column <= t, labels, weights) for column in table.T for t in np.unique(column)[:-1])


def windows_of(patches, window, stride):
    """Copy out every window of every patch: (n_patches, n_places, window * window)."""
    top, left = np.divmod(patches.corners, patches.image.shape[1])
    cut = sliding_window_view(patches.image, (patches.side, patches.side))[top, left]
    views = sliding_window_view(cut, (window, window), axis=(1, 2))[:, ::stride, ::stride]
    return views.reshape(len(cut), -1, window * window)


def scikit_learn_pair(n_trees, **options):
    """A random forest and a completely random one."""
    return [
        RandomForestClassifier(n_trees, **options),
        ExtraTreesClassifier(n_trees, max_features=1, bootstrap=True, **options),
    ]


def fusion_by_leave_one_out(curves, glaucoma):
    """Ke et al.'s eqs 1 to 11 with our settings, from plain scikit-learn parts. Gives each eye's fused logit."""

    def shapes(b):
        centred = b - b.mean(axis=-1, keepdims=True)
        return centred / np.abs(centred).mean(axis=-1, keepdims=True)

    logits = np.zeros(len(curves))
    for (train, test), b in product(LeaveOneOut().split(curves), curves.swapaxes(0, 1)):
        normal = b[train][~glaucoma[train]]
        typical = normal[np.argsort(shapes(normal) @ shapes(normal.mean(axis=0)))[len(normal) // 2 :]]
        x = np.column_stack([b.mean(axis=1), shapes(b) @ shapes(typical.mean(axis=0))])
        model = make_pipeline(StandardScaler(), SVC()).fit(x[train], glaucoma[train])
        logits[test] += model.decision_function(x[test])
    return logits


def plain_evidence(X, signs, waiting, f, rule, K, gamma):
    """Both reconstructions of eqs 6 and 7. `signs` is 0 for a row with no label; `f` scores the waiting rows."""
    known = np.flatnonzero(signs)
    distance, near = NearestNeighbors(n_neighbors=min(K, len(known))).fit(X[known]).kneighbors(X[waiting])
    S, y, H = np.exp(-gamma * distance**2), signs[known][near], f[:, None]
    peers = f[NearestNeighbors(n_neighbors=min(K, len(f) - 1)).fit(H).kneighbors()[1]]
    T = np.exp(-((H - peers) ** 2))
    if rule == "vote":
        return (S * y).sum(axis=1) + (T * np.sign(peers)).sum(axis=1)
    p = (S * (y > 0) * np.exp(-2 * H)).sum(axis=1) + (T * np.exp(peers - H)).sum(axis=1) / 2
    q = (S * (y < 0) * np.exp(2 * H)).sum(axis=1) + (T * np.exp(H - peers)).sum(axis=1) / 2
    return p - q


def plain_member(X, y, drawn, shares, rule="vote", K=10, C=10, gamma=1, selection="per-class"):
    """Refit `SVC` on all its rows in every round, and give the last. With no rule, f is the evidence."""
    signs, weights, pool = np.where(drawn > 0, 2 * y - 1, 0), np.maximum(drawn, 1), y == -1
    costs = {-1: 1, 1: drawn[y == 0].sum() / drawn[y == 1].sum()}
    for n in [*np.diff(np.rint(shares * pool.sum()).astype(int)), None]:
        rows, waiting = signs != 0, np.flatnonzero(pool & (signs == 0))
        svm = SVC(C=C, gamma=gamma, class_weight=costs).fit(X[rows], signs[rows], weights[rows])
        if n is None:
            break
        f = svm.decision_function(X[waiting])
        g = plain_evidence(X, signs, waiting, f, rule, K, gamma) if rule else f
        order, n_positive = np.argsort(-abs(g), kind="stable"), round(n * (g > 0).sum() / len(g))
        if selection == "overall":
            n_positive = np.sum(g[order[:n]] > 0)
        signs[waiting[order[g[order] > 0][:n_positive]]] = 1
        signs[waiting[order[g[order] <= 0][: n - n_positive]]] = -1
    return svm


def plain_semi_bagging(X, y, bags, shares, rule="vote", selection="per-class"):
    """Give the median score of the unlabelled rows. `bags` counts each member's draws of each row."""
    members = [plain_member(X, y, bag, shares, rule, selection=selection) for bag in bags]
    return np.median([member.decision_function(X[y == -1]) for member in members], axis=0)


def shifted_table(n_labelled, n_unlabelled, seed=0, shift=0.3):
    """Make 22 related features and a noisy class of one row in ten. The unlabelled rows are shifted."""
    rng, n = np.random.default_rng(seed), n_labelled + n_unlabelled
    truth, causes = (np.arange(n) % 10 == 0).astype(int), rng.normal(size=(n, 8))
    causes[:, :2] += 1.1 * truth[:, None]
    causes[n_labelled:] += shift * rng.normal(size=8)
    X = causes @ rng.normal(size=(8, 22)) / 3 + 0.3 * rng.normal(size=(n, 22))
    X[:, ::2] = np.exp(X[:, ::2] / 2)
    X = (X - X[:n_labelled].min(axis=0)) / np.ptp(X[:n_labelled], axis=0)
    return X, np.where(np.arange(n) < n_labelled, truth, -1)
