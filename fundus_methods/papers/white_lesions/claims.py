"""What Gao, Shen, Wang, Liang and Zuo claim, and the rule that decides each claim."""

from functools import partial

import numpy as np
from scipy.optimize import minimize

from fundus_methods.algorithms.median_clustering import iffcm
from fundus_methods.evaluation.claims import Check, Claim, Gain, Measure, Score, Untestable
from fundus_methods.evaluation.consistency import fit_one_matrix

ORIGINAL_DATA = ()
IDRID, DIARETDB1 = ("idrid",), ("diaretdb1",)
N_DISEASED, N_HEALTHY = 45, 20
REPORTED = {  # all that our copy's text keeps of table 3, by setting and metric
    "": {"image_se": "1.0000", "image_sp": "0.950", "image_acc": "0.9846"},
    "hard exudates": {"se": "0.9642", "ppv": "0.9003"},
    "cotton-wool spots": {"se": "0.9715", "ppv": "0.9118"},
}
SPEED_UP, SECONDS = 2.3, 35.56
SAME_RESULT, TOLERATED_LOSS = 0.9, 0.02  # in Dice overlap with FCM's candidates, and in F1
PRIVATE = "the paper's 120 photographs are private, and only they would settle it"
SILENCES = "alpha, the colour space, the features' formulas, the search's settings and the rule for matching lesions"
EARLIER = "the earlier method, from the paper's one sentence on it; its even light, features and classifier are ours"
STARTS = "the stopping test, FCM's random start, and k-means from k-means++ seeds"
LATE = "; added after the first full run, when its result could be foreseen"
FOUR_PIXELS = np.array([[9, 2, 0, 9]])


def _image_scores_fit() -> bool:
    se, sp, acc = REPORTED[""].values()
    return fit_one_matrix(se, sp, acc, (N_DISEASED, N_HEALTHY))


def _memberships_are_least() -> bool:
    """Compare eq. 4 with a general optimiser, at the second of four pixels, whose window holds 9, 2 and 0."""
    run = iffcm(FOUR_PIXELS, 3, alpha=0.7, window=3, init=[1, 4, 8], max_iter=1)
    distances = (FOUR_PIXELS[0, :3] - run.centres) ** 2
    costs = distances[:, 1] + 0.7 * np.median(distances, axis=1)
    whole = {"type": "eq", "fun": lambda u: u.sum() - 1}
    least = minimize(lambda u: u**2 @ costs, np.full(3, 1 / 3), constraints=whole, tol=1e-12)
    return np.allclose(run.memberships[0, 1], least.x, atol=1e-4)


def _centres_never_raise_the_objective() -> bool:
    before, after = iffcm(FOUR_PIXELS, 1, alpha=1, window=3, init=[5], max_iter=1).objective
    return bool(after <= before)


def _fuzziness_has_its_limits() -> bool:
    image = np.random.default_rng(0).uniform(0, 255, (6, 6))
    hard, vague = (iffcm(image, 3, window=3, fuzziness=m, max_iter=1).memberships for m in (1.001, 500))
    return np.allclose(hard.max(axis=2), 1, atol=0.01) and np.allclose(vague, 1 / 3, atol=0.01)


def _gain(experiment: str, method: str, metric: str, setting: str = "", margin: float = 0.0) -> Gain:
    return Gain(Measure(experiment, DIARETDB1 if "image" in metric else IDRID, method, metric, setting), margin)


_SCORES = tuple(
    Claim(
        "-".join([*setting.split(), metric.replace("_", "-")]),
        f"{metric.removeprefix('image_').upper()} for {setting or 'whole photographs'} is {value}",
        "table 3",
        Untestable(PRIVATE, Measure("headline", IDRID if setting else DIARETDB1, "paper", metric, setting)),
        "white-headline" if setting else "white-images",
        float(value),
    )
    for setting, scores in REPORTED.items()
    for metric, value in scores.items()
)
_SPEEDS = tuple(
    Claim(
        f"{method}-{cost.replace('_', '-')}",
        f"{title} is about {SPEED_UP} times as fast as FCM, {reading}",
        place,
        Score(Measure("iterations", IDRID, method, "speed_up", cost), any_data=True),
        "white-speed",
        SPEED_UP,
        STARTS,
    )
    for method, title, place in (("kmeans-fcm", "K-means + FCM", "table 1"), ("iffcm", "IFFCM", "conclusion"))
    for cost, reading in {
        "iterations": "counting fuzzy iterations only",
        "all_iterations": "counting k-means' iterations too",
        "plain_seconds": "timing equally plain code",
    }.items()
)
_noise = partial(
    Claim,
    anchor="white-noise",
    reconstruction="the noise; alpha = 1; read as the F1 of the candidates' pixels, averaged over six kinds and levels",
)
_earlier = partial(
    Claim,
    place="table 3",
    anchor="white-earlier",
    reconstruction=EARLIER,
)

CLAIMS = (
    *_SCORES,
    Claim(
        "seconds",
        f"A photograph takes {SECONDS} seconds",
        "table 3",
        Untestable("it needs the authors' program and computer", Measure("headline", IDRID, "paper", "seconds")),
        "white-earlier",
        SECONDS,
    ),
    Claim(
        "one-matrix",
        "The three scores for whole photographs fit 45 diseased and 20 healthy ones",
        "table 3",
        Check("arithmetic", _image_scores_fit, "tested at the printed digits"),
        "white-arithmetic",
    ),
    Claim(
        "disc-cluster",
        "The disc's cluster holds the white lesions",
        "section 2.1.2",
        _gain("headline", "paper", "ceiling", "over 60 pixels", margin=0.5),
        "white-ceiling",
        reconstruction="read as over half of the lesions that are large enough to survive the median",
    ),
    *(
        _earlier(name, statement, rule=_gain("headline", "paper", f"{metric}_gain", f"{kind}over region-growing"))
        for name, statement, metric, kind in (
            (
                "beats-growing-exudates",
                "It finds hard exudates better than region growing, by F1",
                "f1",
                "hard exudates, ",
            ),
            (
                "beats-growing-cotton-wool",
                "It finds cotton wool better than region growing, by F1",
                "f1",
                "cotton-wool spots, ",
            ),
            ("beats-growing-images", "It is right about more photographs than region growing", "image_acc", ""),
            ("beats-growing-time", "It takes less time than region growing", "seconds", ""),
        )
    ),
    *(
        _earlier(
            f"candidates-{kind.replace(' ', '-')}",
            f"Its candidates hold more of the {kind} than region growing's",
            rule=_gain("headline", "paper", "ceiling_gain", f"{kind}, over region-growing"),
            place=place,
            reconstruction=EARLIER + LATE,
        )
        for kind, place in (("hard exudates", "section 4"), ("cotton-wool spots", "sections 2.1.1 and 4"))
    ),
    *(
        Claim(
            f"svm-beats-{rival}",
            f"The SVMs name more candidates rightly than {title}",
            "table 4",
            _gain("classifiers", "paper-svm", "acc_gain", f"over {rival}"),
            "white-classifiers",
            reconstruction=f"both rivals; {SILENCES}",
        )
        for rival, title in (("rbf-network", "an RBF network"), ("bayes", "a Bayes classifier"))
    ),
    *_SPEEDS,
    Claim(
        "kmeans-close",
        "K-means' centres are nearly always close to FCM's",
        "section 2.1.1",
        _gain("iterations", "kmeans-fcm", "start_close", margin=0.5),
        "white-speed",
        reconstruction="read as pairing off, by nearness, with the centres from a random start in over half of the "
        "photographs; this reading was made stricter after the first full run",
    ),
    Claim(
        "kmeans-cheap",
        "K-means costs far less than FCM",
        "introduction",
        _gain("iterations", "kmeans", "speed_up", "plain_seconds", margin=2),
        "white-speed",
        reconstruction="read as under half the time, in equally plain code" + LATE,
    ),
    *(
        Claim(
            f"{method}-same-result",
            f"{title} finds the same candidates as FCM",
            place,
            _gain("iterations", method, "dice", margin=SAME_RESULT),
            "white-speed",
            reconstruction=f"read as a Dice overlap above {SAME_RESULT}; {STARTS}",
        )
        for method, title, place in (("kmeans-fcm", "K-means + FCM", "figure 3"), ("iffcm", "IFFCM", "section 4"))
    ),
    *(
        _noise(f"noise-{name}", f"Under noise, IFFCM {statement}", place, _gain("noise", "iffcm 1", "f1_gain", rival))
        for name, statement, place, rival in (
            ("beats-fcm", "finds the lesions better than FCM", "figure 4", "over fcm"),
            ("beats-filter", "finds them better than the same filter, then FCM", "section 5", "over filter first"),
            (
                "beats-small-filter",
                "finds them better than a 3x3 filter, then FCM",
                "section 5",
                "over 3x3 filter first",
            ),
        )
    ),
    *(
        _noise(
            f"noise-steadier-than-{rival.split()[0]}",
            f"Under noise, IFFCM's clusters stay truer than {title}",
            "section 5",
            _gain("noise", "iffcm 1", "agreement_gain", f"over {rival}"),
            reconstruction="the noise; alpha = 1; read as agreement with FCM on the clean photograph" + LATE,
        )
        for rival, title in (("fcm", "FCM's"), ("filter first", "those of the same filter followed by FCM"))
    ),
    *(
        Claim(
            f"best-{name.replace('_', '-')}",
            f"{title} is a good choice",
            "section 4",
            _gain("choices", name, "f1_gain", "over the best other", -TOLERATED_LOSS),
            "white-choices",
            reconstruction=f"read as a pixel F1 within {TOLERATED_LOSS} of the best value that we tried",
        )
        for name, title in (("n_clusters", "c = 7"), ("fuzziness", "m = 2"), ("window", "An 11x11 window"))
    ),
    Claim(
        "memberships",
        "The membership update makes the objective least, for fixed centres",
        "eq. 4",
        Check("mathematics", _memberships_are_least, "compared with a general constrained optimiser"),
        "white-updates",
        reconstruction="the equations, from the symbols that our copy keeps",
    ),
    Claim(
        "centres",
        "The centre update makes the objective least, for fixed memberships",
        "eq. 5",
        Check("mathematics", _centres_never_raise_the_objective, "on four pixels it raises the objective"),
        "white-rises",
        reconstruction="the equations, from the symbols that our copy keeps",
    ),
    Claim(
        "fuzziness-limits",
        "Memberships are 0 or 1 as m nears 1, and all 1/c as m grows",
        "section 4",
        Check("mathematics", _fuzziness_has_its_limits, "checked at m = 1.001 and m = 500"),
        "white-updates",
    ),
    Claim(
        "no-public-data",
        "There was no public data set on which to test such a method",
        "section 3.1",
        Untestable("no experiment decides it, but DIARETDB1 dates from 2007 and the paper cites work of 2012"),
        "white-differences",
    ),
)
