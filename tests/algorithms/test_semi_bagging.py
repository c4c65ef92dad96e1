import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from fundus_methods.algorithms import CostSensitiveSVC, CoTrainingSVC, SelfTrainingSVC, SemiBaggingClassifier
from fundus_methods.algorithms.pseudo_labels import RULES, LabelledNeighbours, boost, decision_neighbours
from fundus_methods.algorithms.semi_bagging import bootstraps
from tests.reference import plain_evidence, plain_member, plain_semi_bagging, shifted_table

SEEDS = st.integers(0, 10_000)
X, Y = shifted_table(100, 200)
POOL = Y == -1
KINDS = [SemiBaggingClassifier, SelfTrainingSVC, CoTrainingSVC]


def small(**options):
    return SemiBaggingClassifier(**{"gamma": 1, "rates": (0.5, 1), "random_state": 0} | options)


@parametrize_with_checks(
    [small(), SelfTrainingSVC(), CoTrainingSVC()],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "it uses -1 as a class, and -1 means unlabelled"},
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(st.lists(st.integers(-8, 8), min_size=1, max_size=20), st.integers(1, 25))
def test_decision_neighbours_are_the_nearest_other_scores_even_among_ties(values, K):
    scores = np.array(values, float)
    expected = np.sort(abs(scores[:, None] - scores))[:, 1 : K + 1]
    np.testing.assert_array_equal(np.sort(abs(decision_neighbours(scores, K) - scores[:, None])), expected)


@given(SEEDS, st.integers(1, 30), st.sampled_from(list(RULES)))
def test_evidence_from_a_growing_search_equals_a_fresh_one(seed, K, rule):
    rng = np.random.default_rng(seed)
    labels, neighbours = rng.choice([-1.0, 1.0], len(X)), LabelledNeighbours(X, K, gamma=2)
    for n in (20, 150, 290):
        signs, waiting, f = labels * (np.arange(300) < n), np.arange(n, 300), rng.normal(size=300 - n)
        evidence = RULES[rule](neighbours.votes(waiting, signs), f, decision_neighbours(f, K))
        assert evidence == pytest.approx(plain_evidence(X, signs, waiting, f, rule, K, gamma=2), rel=1e-4, abs=1e-3)


@given(SEEDS, st.floats(-2, 2))
def test_semiboost_p_and_q_bound_the_objective_and_give_its_slope(seed, a):
    rng = np.random.default_rng(seed)
    H, h, y = rng.normal(size=8), rng.choice([-1, 1], 8), rng.choice([-1, 1], 5)
    S, T = rng.random((8, 5)), np.exp(-((H[:, None] - H) ** 2)) - np.eye(8)

    def objective(H):
        return (S * np.exp(-2 * np.outer(H, y))).sum() + (T * np.exp(H[:, None] - H)).sum()

    p = np.exp(-2 * H) * (S @ (y > 0)) + (T * np.exp(H - H[:, None])).sum(axis=1) / 2
    q = np.exp(2 * H) * (S @ (y < 0)) + (T * np.exp(H[:, None] - H)).sum(axis=1) / 2
    assert objective(H + a * h) <= p @ np.exp(-2 * a * h) + q @ np.exp(2 * a * h) + 1e-9
    slope = [(objective(H + d) - objective(H - d)) / 2e-6 for d in 1e-6 * np.eye(8)]
    assert -2 * boost(S * y, H, decision_neighbours(H, 7)) == pytest.approx(slope, abs=1e-4)


@pytest.mark.parametrize(("rule", "size"), [("vote", (100, 200)), ("boost", (100, 200)), ("vote", (1200, 1500))])
def test_the_decisions_are_those_of_the_plain_loop(rule, size):
    X, y = shifted_table(*size)
    model = small(rule=rule, step=0.25).fit(X, y)
    plain = plain_semi_bagging(X, y, bootstraps(np.where(y < 0, 0, 2 * y - 1), model.rates, 0), model.shares_, rule)
    assert np.mean((model.staged_scores_[-1] > 0) == (plain > 0)) > 0.998
    assert np.median(abs(model.staged_scores_[-1] - plain)) < 0.005


def test_self_training_is_the_plain_loop_on_the_svms_own_scores():
    model = SelfTrainingSVC(gamma=1).fit(X, Y)
    plain = plain_member(X, Y, 1 * ~POOL, model.shares_, rule=None)
    assert model.decision_function(X) == pytest.approx(plain.decision_function(X), abs=0.005)


def test_each_view_labels_for_the_other():
    views = (range(5), range(5, 22))
    model = CoTrainingSVC(views, gamma=1, max_share=0.5, step=0.5, selection="overall").fit(X, Y)
    first = [CostSensitiveSVC(gamma=1).fit(X[~POOL][:, v], Y[~POOL]).decision_function(X[POOL][:, v]) for v in views]
    assert model.staged_scores_[0] == pytest.approx(np.mean(first, axis=0), abs=0.005)
    for labels, f in zip(model.pseudo_labels_[:, POOL], first[::-1], strict=True):
        g = f - max(0, np.sort(f)[-21])  # a tenth of the labelled rows are positive, so at most 20 of these 200 are
        np.testing.assert_array_equal(labels, np.where(abs(g) > np.median(abs(g)), g > 0, -1))


@settings(max_examples=5)
@given(SEEDS, st.integers(0, 8))
def test_a_longer_run_passes_through_a_shorter_one_at_any_n_jobs(seed, n_rounds):
    short = small(max_share=n_rounds / 10, random_state=seed).fit(X, Y)
    long = small(max_share=0.9, random_state=seed, n_jobs=2).fit(X, Y)
    np.testing.assert_array_equal(short.staged_scores_, long.staged_scores_[: n_rounds + 1])
    assert short.decision_function(X) == pytest.approx(list(long.staged_decision_function(X))[n_rounds])


@pytest.mark.parametrize("model", [small(), SelfTrainingSVC(), CoTrainingSVC()])
def test_the_record_of_the_rounds(model):
    model.set_params(max_share=1, step=0.3).fit(X, Y)
    assert model.shares_.tolist() == [0, 0.3, 0.6, 0.9, 1]
    np.testing.assert_allclose(list(model.staged_decision_function(X[POOL])), model.staged_scores_, atol=1e-9)
    for rounds, labels in zip(model.labelled_round_, model.pseudo_labels_, strict=True):
        assert np.bincount(rounds[POOL]).tolist() == [0, 60, 60, 60, 20]
        np.testing.assert_array_equal(labels[~POOL], np.where(rounds == 0, Y, -1)[~POOL])


def test_without_unlabelled_rows_it_is_the_first_stage():
    bagging = small().fit(X[~POOL], Y[~POOL])
    assert bagging.staged_scores_.shape == (1, 0)
    assert bagging.decision_function(X[POOL]) == pytest.approx(small().fit(X, Y).staged_scores_[0])


def test_the_majority_decides_and_a_tie_goes_to_the_side_whose_least_sure_member_is_surer():
    model = SemiBaggingClassifier(random_state=0).fit(X, Y)
    f = np.concatenate([member.scores(X, 1, slice(-1, None)) for member in model.members_])
    lead, surer = np.sign(f).sum(axis=0), f.min(0, where=f > 0, initial=99) > (-f).min(0, where=f < 0, initial=99)
    assert np.any(lead == 0)
    np.testing.assert_array_equal(model.predict(X), np.where(lead == 0, surer, lead > 0))


@settings(max_examples=5)
@given(SEEDS)
def test_only_selection_overall_starves_the_rare_class(seed):
    X, y = shifted_table(400, 400, seed, shift=0)
    per_class, overall = (
        small(rates=[1], max_share=0.3, step=0.3, selection=way).fit(X, y) for way in ("per-class", "overall")
    )
    fair = 0.3 * np.sum(per_class.staged_scores_[0] > 0)
    assert np.sum(per_class.pseudo_labels_[0, y < 0] == 1) >= 0.7 * fair
    assert np.sum(overall.pseudo_labels_[0, y < 0] == 1) <= 0.2 * fair


@pytest.mark.parametrize("rule", RULES)
def test_one_row_of_each_class_and_one_unlabelled(rule):
    model = SemiBaggingClassifier(gamma=1, max_share=1, rule=rule).fit([[0], [3], [2.9]], [0, 1, -1])
    assert model.predict([[0], [3]]).tolist() == [0, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_names_as_classes_and_labels_that_clash_with_the_mark(kind):
    rows, names = [[0, 0], [1, 1], [0.9, 0.9]], ["noise", "spot", -1]
    assert kind().fit(rows, np.array(names, object)).predict(rows).tolist() == ["noise", "spot", "spot"]
    with pytest.raises(ValueError, match="dtype=object"):
        kind().fit(rows, names)
    for labels in ([-1, 1, 1], [-1, -1, -1]):
        with pytest.raises(ValueError, match="recode them as 0 and 1"):
            kind().fit(rows, labels)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        *((SemiBaggingClassifier, "rates", rates) for rates in ([], 0.5, [30, 40])),
        *((CoTrainingSVC, "views", views) for views in ([[0]], [[0], []], [[0], [22]], [0, 1], [["a"], ["b"]])),
        (SemiBaggingClassifier, "n_neighbors", 0),
        (SemiBaggingClassifier, "rule", "mean"),
        (SemiBaggingClassifier, "max_share", 70),
        (SelfTrainingSVC, "step", 0),
        (SelfTrainingSVC, "selection", "best"),
        (SelfTrainingSVC, "cost_factor", -1),
    ],
)
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        kind(**{name: value}).fit(X, Y)


def test_unlabelled_rows_are_not_scored_as_mistakes():
    model = small().fit(X, Y)
    assert model.score(X, Y) == np.mean(model.predict(X[~POOL]) == Y[~POOL])


@pytest.mark.parametrize("unit", [1 / 64, 1024])
def test_by_default_the_features_units_do_not_matter(unit):
    model = SemiBaggingClassifier(rates=[1], random_state=0)
    assert np.mean(model.fit(X, Y).predict(X) == model.fit(unit * X, Y).predict(unit * X)) > 0.99
    plain = SVC(C=10, class_weight={0: 1, 1: 9}).fit(unit * X[~POOL], Y[~POOL]).decision_function(unit * X)
    assert CostSensitiveSVC().fit(unit * X[~POOL], Y[~POOL]).decision_function(unit * X) == pytest.approx(plain)
