"""What the CS-SemiBagging paper claims, and the rule that decides each claim."""

from functools import partial

from fundus_methods.evaluation.claims import Claim, Gain, Measure, Score
from fundus_methods.papers.dr_grading.arithmetic import ARITHMETIC_CLAIMS, REPORTED
from fundus_methods.papers.dr_grading.experiments import GRADED
from fundus_methods.papers.dr_grading.svm_claims import SVM_CLAIMS

ORIGINAL_DATA = ("messidor",)
SILENCES = "the candidates, the features, their labels and scaling, and eqs 6 and 7"
RIVALS = f"{SILENCES}; each rival is our version of its kind"
MEASURES = {"acc": "grades more accurately", "referable_auc": "ranks referable eyes better"}
TITLES = {
    "paper": "CS-SemiBagging",
    "bagging": "the same bagging with no unlabelled data",
    "co-training": "co-training",
    "self-training": "self-training",
    "cs-svm": "the cost-sensitive SVM",
    "svm": "the plain SVM",
    "radon": "the Radon method",
}
ORDER = (
    ("svm", "radon"),
    ("cs-svm", "svm"),
    ("self-training", "cs-svm"),
    ("co-training", "cs-svm"),
    ("paper", "self-training"),
    ("paper", "co-training"),
    ("paper", "bagging"),
)
LISTED_LATE = (("paper", "cs-svm"), ("paper", "svm"), ("paper", "radon"))
_swept = partial(Measure, "sweeps", GRADED, "paper", "acc_gain")


def _beats(ours: str, theirs: str, metric: str) -> Claim:
    place = "table 4" if metric == "acc" else "table 4; the measure is ours"
    late = "; measured in the first full run, but listed after it" if (ours, theirs) in LISTED_LATE else ""
    return Claim(
        f"{ours}-over-{theirs}-{metric.split('_')[-1]}",
        f"{TITLES[ours][0].upper()}{TITLES[ours][1:]} {MEASURES[metric]} than {TITLES[theirs]}",
        "implied by section 2.4.3" if theirs == "bagging" else place,
        Gain(Measure("headline", GRADED, ours, f"{metric}_gain", f"over {theirs}")),
        "grading-order",
        reconstruction=RIVALS + late,
    )


CLAIMS = (
    *(
        Claim(
            f"messidor-{metric}",
            f"{metric.upper()} on MESSIDOR is {value}",
            "introduction",
            Score(Measure("headline", GRADED, "paper", metric)),
            "grading-scores",
            float(value),
            SILENCES,
        )
        for metric, value in REPORTED.items()
    ),
    *(_beats(ours, theirs, metric) for metric in MEASURES for ours, theirs in ORDER + LISTED_LATE),
    *(
        Claim(
            name,
            f"{best} grades more accurately than {other}",
            place,
            Gain(_swept(f"{best}, over {other}")),
            "grading-sweeps",
            reconstruction=SILENCES,
        )
        for name, best, other, place in (
            ("k-rises", "K = 10", "K = 5", "figure 5"),
            ("k-falls", "K = 10", "K = 25", "figure 5"),
            ("share-rises", "T_up = 70%", "T_up = 30%", "figure 6"),
            ("share-falls", "T_up = 70%", "T_up = 90%", "figure 6"),
        )
    ),
    Claim(
        "cleaner-labels",
        "Asking the neighbours gives fewer wrong pseudo-labels",
        "sections 1.2 and 3",
        Gain(Measure("lesions", ("idrid",), "paper", "labels_right_gain", "over self-training")),
        "grading-pseudo-labels",
        reconstruction=f"{SILENCES}; compared with self-training, at a T_up of 70%",
    ),
    *ARITHMETIC_CLAIMS,
    *SVM_CLAIMS,
)
