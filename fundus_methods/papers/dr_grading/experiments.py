"""The grading paper's experiments, and the sets that each can use."""

from functools import partial

from fundus_methods.evaluation.experiment import Experiment
from fundus_methods.evaluation.transfer import Transfer
from fundus_methods.papers.dr_grading import grading, lesions
from fundus_methods.papers.dr_grading.protocol import SCALES

PAPER = "dr-grading"
GRADED = ("messidor", "idrid-grading")
_from_diaretdb1 = partial(Transfer, PAPER, settings=SCALES, every_set=True, trained_on="diaretdb1")
EXPERIMENTS = (
    _from_diaretdb1("headline", grading.headline, datasets=GRADED),
    _from_diaretdb1("sweeps", grading.sweeps, datasets=GRADED),
    Experiment(PAPER, "candidates", lesions.candidates, SCALES, ("idrid",)),
    Transfer(PAPER, "perfect-detector", grading.perfect_detector, SCALES, ("idrid-grading",), trained_on="idrid"),
    _from_diaretdb1("lesions", lesions.lesions, datasets=("idrid",)),
)
