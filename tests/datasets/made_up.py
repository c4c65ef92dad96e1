"""Tiny stand-ins for the public sets, under the publishers' file names, and for a user's own eyes."""

import io

import numpy as np
import pandas as pd
from PIL import Image
from skimage.draw import polygon2mask

from fundus_methods.datasets.messidor import DUPLICATES, ERRATA

Y, X = np.mgrid[-30:30, -32:32]
FIELD = np.hypot(X, Y) < 28
FIRST, SECOND = FIELD & (X == 0), FIELD & (Y == 0)
PHOTO = (FIELD[..., None] * [200, 100, 50]).astype(np.uint8)
STARE = (1, 2, 3, 4, 5, 44, 77, 81, 82, 139, 162, 163, 235, 236, 239, 240, 255, 291, 319, 324)


def encode(pixels, kind):
    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels).save(file, kind)
    return file.getvalue()


def drive():
    files = {}
    for n in range(1, 41):
        side = "test" if n <= 20 else "training"
        files[f"{side}/images/{n:02}_{side}.tif"] = encode(PHOTO, "TIFF")
        files[f"{side}/mask/{n:02}_{side}_mask.gif"] = encode(FIELD & (n > Y), "GIF")
        files[f"{side}/1st_manual/{n:02}_manual1.gif"] = encode(FIRST, "GIF")
    return files | {f"test/2nd_manual/{n:02}_manual2.gif": encode(SECOND, "GIF") for n in range(1, 21)}


def stare():
    kinds = {"": PHOTO, ".ah": FIRST, ".vk": SECOND}
    return {f"im{n:04}{kind}.ppm": encode(pixels, "PPM") for n in STARE for kind, pixels in kinds.items()}


def chase():
    kinds = {".jpg": encode(PHOTO, "JPEG"), "_1stHO.png": encode(FIRST, "PNG"), "_2ndHO.png": encode(SECOND, "PNG")}
    return {f"Image_{n:02}{side}{end}": kinds[end] for n in range(1, 15) for side in "LR" for end in kinds}


def idrid():
    palette, file = Image.fromarray(FIRST.astype(np.uint8)), io.BytesIO()
    palette.putpalette([0, 0, 0, 255, 0, 0])
    palette.save(file, "TIFF")
    counts = {"EX": 80, "SE": 40, "MA": 81, "HE": 80, "OD": 81}
    files = {f"IDRiD_{n + 1:02}_{mark}.tif": file.getvalue() for mark, count in counts.items() for n in range(count)}
    files["IDRiD_81_EX.tif"] = encode((FIRST[..., None] * [255, 0, 0, 0] + [0, 0, 0, 255]).astype(np.uint8), "TIFF")
    return files | {f"IDRiD_{n:02}.jpg": encode(PHOTO, "JPEG") for n in range(1, 82)}


def idrid_grading():
    files, photo = {}, encode(PHOTO, "JPEG")
    for letter, side, count in (("a", "Training", 413), ("b", "Testing", 103)):
        files |= {f"{letter}. {side} Set/IDRiD_{n:03}.jpg": photo for n in range(1, count + 1)}
        rows = "".join(f"IDRiD_{n:03},{n % 5},0,,\n" for n in range(1, count + 1))
        table = f"Image name,Retinopathy grade,Risk of macular edema ,,\n{rows}"
        files[f"2. Groundtruths/{letter}. IDRiD_Disease Grading_{side} Labels.csv"] = table.encode()
    return files


def diaretdb1():
    levels = encode(np.where(FIRST, 189, 126 * SECOND).astype(np.uint8), "PNG")
    folders = dict.fromkeys(("hardexudates", "softexudates", "redsmalldots", "hemorrhages"), levels)
    folders["ddb1_fundusimages"] = encode(PHOTO, "PNG")
    names = [f"image{n:03}.png" for n in range(1, 90)]
    return {f"{folder}/{name}": content for folder, content in folders.items() for name in names} | {
        "ddb1_fundusmask/fmask.tif": encode(FIELD, "TIFF"),
        "traindatasets/trainset.txt": "\r\n".join(names[:28]).encode(),
        "testdatasets/testset.txt": "\n".join(names[28:]).encode(),
    }


def messidor(suffix=".csv", pictures=(PHOTO,) * 4):
    """MESSIDOR as first published, 546/153/247/254, with `pictures[grade]` as each photograph. Or use `.xlsx`."""
    known = [(key, first) for key, (first, _) in ERRATA.items()]
    rest = np.random.default_rng(0).permutation(np.repeat(range(4), [546 - 26, 153 - 1, 247 - 1, 254 - 2]))
    graded = known + [(f"20060101_{n:05}_0200", grade) for n, grade in enumerate(rest.tolist())]
    graded[1000:1000] = [(key, 0) for pair in DUPLICATES.items() for key in pair]
    files, photos = {}, [encode(picture, "TIFF") for picture in pictures]
    for k, base in enumerate(f"Base{site}{part}" for site in "123" for part in "1234"):
        rows = [[f"{key}_PP.tif", "Hospital", grade, 0] for key, grade in graded[100 * k : 100 * k + 100]]
        files |= {f"{base}/{name}": photos[grade] for name, _, grade, _ in rows}
        rows.insert(0, ["Image name", "Ophthalmologic department", "Retinopathy grade", "Risk of macular edema "])
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        files[f"{base}/Annotation{'_ '[k % 2]}{base}{suffix}"] = text.encode() if suffix == ".csv" else workbook(rows)
    return files


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def own_eyes(folder, eyes):
    """Write simulated examinations as a user's files, in turn as points and a report, and as masks and numbers."""
    lines = ["patient,side,label,disc,cup,curve,box_left,box_top,box_right,box_bottom,axis_min,axis_max,ink"]
    (folder / "files").mkdir(parents=True)
    for k, eye in enumerate(eyes):
        names = [
            f"files/{k}-{part}.{'png' if (part == 'curve') == (k % 2 == 0) else 'csv'}"
            for part in ("disc", "cup", "curve")
        ]
        disc, cup, curve = (folder / name for name in names)
        for path, points in ((disc, eye.disc), (cup, eye.cup)):
            if k % 2:
                ordered = points[np.argsort(np.arctan2(*(points - points.mean(axis=0)).T))]
                path.write_bytes(encode(polygon2mask((420, 420), ordered), "PNG"))
            else:
                np.savetxt(path, points[:, ::-1], "%.2f", ",", header="x,y", comments="")
        if k % 2:
            np.savetxt(curve, eye.true_fibres, "%.2f", header="thickness", comments="")
        else:
            curve.write_bytes(encode(eye.fibres.picture, "PNG"))
        plot = [""] * 7 if k % 2 else [*eye.fibres.box, *eye.fibres.limits, eye.fibres.ink]
        lines.append(
            ",".join(map(str, [f"Name {k}", eye.side, "glaucoma" if eye.glaucoma else "normal", *names, *plot]))
        )
    (folder / "eyes.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return folder / "eyes.csv"


def workbook(rows):
    file = io.BytesIO()
    pd.DataFrame(rows).to_excel(file, header=False, index=False, engine="openpyxl")
    return file.getvalue()
