import subprocess
import sys
from pathlib import Path

import pytest

from fundus_methods.datasets.catalogue import SETS, status
from fundus_methods.errors import InputError
from tests.datasets.made_up import chase, drive, messidor, stare, write

TREES = {
    "drive": list(drive()),
    "stare": list(stare()),
    "chase": list(chase()),
    "idrid": [f"A. Segmentation/IDRiD_{n:02}.jpg" for n in range(1, 82)]
    + [
        f"A. Segmentation/IDRiD_{n + 1:02}_{mark}.tif"
        for mark, count in {"MA": 81, "HE": 80, "EX": 81, "OD": 81, "SE": 40}.items()
        for n in range(count)
    ],
    "idrid-grading": [f"a. Training Set/IDRiD_{n:03}.jpg" for n in range(1, 414)]
    + [f"b. Testing Set/IDRiD_{n:03}.jpg" for n in range(1, 104)]
    + ["a. IDRiD_Disease Grading_Training Labels.csv", "b. IDRiD_Disease Grading_Testing Labels.csv"],
    "messidor": [name.replace(".csv", ".xls") for name in messidor()],
    "glaucoma-staging": ["glaucoma-staging-master/data/data.csv"],
}


@pytest.mark.parametrize("name", TREES)
def test_a_set_is_known_by_names_alone_and_taken_for_no_other(tmp_path, name):
    write(tmp_path, dict.fromkeys([*TREES[name], "other/data.csv", "other/image001.png"], b""))
    assert {other: str(status(other, tmp_path)) for other in SETS} == dict.fromkeys(SETS, "absent") | {name: "present"}


@pytest.mark.parametrize(
    ("name", "lost", "text"),
    [
        ("chase", 1, "incomplete: lacks Image_14R_2ndHO.png"),
        ("stare", 6, "incomplete: lacks im0319.ppm, im0324.ppm, im0319.ah.ppm and 3 more"),
        ("idrid", 2, "incomplete: lacks 2 of the 40 files IDRiD_*_SE.tif"),
    ],
)
def test_what_is_missing_is_named(tmp_path, name, lost, text):
    held = status(name, write(tmp_path, dict.fromkeys(TREES[name][:-lost], b"")))
    assert (held.state, str(held)) == ("incomplete", text)


def test_a_root_that_does_not_exist(tmp_path):
    assert {status(name, tmp_path / "nowhere").state for name in SETS} == {"absent"}
    assert not any(tmp_path.iterdir())


def test_an_unknown_name_lists_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"'driev'.*drive, stare"):
        status("driev", tmp_path)


def test_importing_is_light():
    code = "import sys, fundus_methods.datasets.catalogue; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "sklearn", "numba", "pooch"} & set(modules)


def test_the_guide_gives_every_set_and_its_address():
    guide = (Path(__file__).parents[2] / "book/guide/data.md").read_text(encoding="utf-8")
    assert [name for name in SETS if f"`{name}`" not in guide or SETS[name].address.split()[0] not in guide] == []


@pytest.mark.real_data
@pytest.mark.parametrize("name", SETS)
def test_real_sets_are_recognised_as_whole(data_root, name):
    held = status(name, data_root)
    if held.state == "absent":
        pytest.skip(f"{name} is absent")
    assert held.missing == []
