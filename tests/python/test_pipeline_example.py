"""The script of docs/guides/pipeline.md, on thinly stocked shelves. usd-core judges what it writes."""

import subprocess
import sys
from pathlib import Path

import pytest
from command import ROOT
from pxr import Gf, Usd, UsdGeom  # type: ignore[import-untyped]

LAST = 1121


def test_the_layer_empties_the_shelves_and_stops_the_tin_before_the_lens_with_its_label_upright() -> None:
    subprocess.run([sys.executable, ROOT / "examples/pipeline.py", "--stock=low", "--worlds=8"], check=True)
    stage = Usd.Stage.Open("take.usda")
    (below,) = stage.GetRootLayer().subLayerPaths
    assert Path(below).samefile(ROOT / "examples/sets/aisle.usda")

    # The set is in centimetres with Z up, and its camera looks along +Y.
    goods = UsdGeom.PointInstancer(stage.GetPrimAtPath("/Aisle/Goods")).GetPositionsAttr()
    first, last = ([z for _, _, z in goods.Get(frame)] for frame in (1001, LAST))
    assert len(last) == 12 and max(first) == pytest.approx(85) and max(last) < 30

    poses = UsdGeom.XformCache(LAST)
    tin, lens = (
        poses.GetLocalToWorldTransform(stage.GetPrimAtPath(it)) for it in ("/take/tin", "/Aisle/Lens")
    )
    assert (tin.ExtractTranslation() - lens.ExtractTranslation()).GetLength() < 55
    assert tin.TransformDir(Gf.Vec3d(0, 0, 1)).GetNormalized()[2] > 0.9
