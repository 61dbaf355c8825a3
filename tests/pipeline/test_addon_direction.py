"""Layers, paint, and the targets that name other bodies, judged by playing the scene."""

import tomllib
from math import radians

import bpy
import numpy as np
import pytest
from harness import add_box
from jobs import add_camera
from sets import add_target, build_drop, draw_panels, findings, path, pose, press

FRAMES = range(1001, 1061)


def sent(addon):
    return tomllib.loads(addon.shot.write(bpy.context.scene)[0].read_text(encoding="utf-8"))


def test_a_new_body_is_solved_on_top_of_a_take_that_plays_as_it_did(addon):
    crate = build_drop()
    add_target(crate, (0.1, 0, 0), turn="UP")
    press("solve")
    approved = path("crate", FRAMES)
    press("build_on")

    crate.name = "base"
    die = add_box("die", 0.05, (0, 0.1, 0.5), "ACTIVE")
    die.manyworlds.vary, die.manyworlds.is_born, die.manyworlds.born = "CUSTOM", True, 1025
    target = add_target(die, (0, 0, 0), place="ON_TOP", under=crate)
    press("solve")
    assert abs(path("base", FRAMES) - approved).max() < 1e-6
    assert pose("die", 1060).translation.z == pytest.approx(0.225, abs=1e-3)
    assert findings()[target.name].text == "met by die" and "layer" in draw_panels(addon)


def test_copies_are_painted_by_where_they_end_and_clearing_gives_the_material_back(addon):
    crate, settings = build_drop(), bpy.context.scene.manyworlds
    crate.data.materials.append(wood := bpy.data.materials.new("wood"))
    press("add_region", crate)
    crate.manyworlds.count, crate.manyworlds.region.scale = 6, (3, 1, 1)
    add_camera((0, -0.01, 8), (0, 0, 0), 30)
    image = bpy.data.images.new("halves", 32, 18)
    image.pixels = np.tile([1, 0, 0, 1] * 16 + [0, 0, 1, 1] * 16, 18).tolist()
    image.filepath_raw = settings.picture = bpy.path.abspath("//halves.png")
    image.save()
    add_target(crate, (0, 0, 0), place="ANY", when="FRAME", frame=1001, turn="STANDING")
    before = sent(addon)
    press("solve")

    cast = [it for it in bpy.data.objects if it.data == crate.data]
    sides = {it: pose(it.name, 1060).translation.x for it in cast}
    sides = {it: x for it, x in sides.items() if abs(x) > 0.15}
    assert len(cast) == 6 and min(sides.values()) < 0 < max(sides.values())
    for it, x in sides.items():
        assert list(it.color) == ([1, 0, 0, 1] if x < 0 else [0, 0, 1, 1])
        assert it.active_material.node_tree.nodes["Object Info"].outputs["Color"].is_linked
    assert sent(addon) == before and crate.active_material != wood
    press("clear")
    assert (crate.active_material, list(crate.color)) == (wood, [1, 1, 1, 1])


def test_a_body_behind_a_pane_is_visible_only_through_it(addon):
    crate, pane = build_drop(), add_box("pane", (4, 4, 0.01), (0, 0, 2), "PASSIVE")
    add_camera((0, -0.01, 8), (0, 0, 0), 30)
    empty = add_target(crate, (0, 0, 0), place="ANY", sight="VISIBLE")
    crate.manyworlds.vary = bpy.context.scene.manyworlds.vary = "NONE"
    for empty.manyworlds.target.through, icon in ((None, "ERROR"), (pane, "CHECKMARK")):
        press("solve")
        assert findings()[empty.name].icon == icon


def test_a_throw_goes_through_a_hoop_and_hits_in_order_what_it_must_and_not_what_it_must_avoid(addon):
    crate, ground = build_drop(), bpy.data.objects["ground"]
    crate.manyworlds.velocity = (2, 0, 0)
    wall = add_box("wall", (0.1, 3, 1), (1, 0, 0.5), "PASSIVE")
    lamp = add_box("lamp", 0.1, (0.8, 0, 0.05), "PASSIVE")
    hoop = add_target(crate, (0.3, 0.06, 0.4), place="THROUGH", in_order=True)
    hoop.rotation_euler.y, hoop.empty_display_size = radians(90), 0.02
    for body in (ground, wall):
        press("change_hits")
        hoop.manyworlds.target.hits[-1].body = body
    assert {"in_order", "is_avoided", "manyworlds.change_hits"} <= set(draw_panels(addon))
    add_target(crate, (0, 0, 0), place="ANY", is_avoided=True).manyworlds.target.hits.add().body = lamp
    assert (sent(addon)["want"][0]["hits_in_order"], sent(addon)["avoid"][0]["hits"]) == (
        ["ground", "wall"],
        ["lamp"],
    )

    press("solve")
    assert [it.icon for it in findings().values()] == ["CHECKMARK"] * 3
    x, y, z = path("crate", range(1001, 1008))[:, :3, 3].T
    assert np.hypot(np.interp(0.3, x, y) - 0.06, np.interp(0.3, x, z) - 0.4) < 0.023


def test_rows_beats_turns_and_relative_places_are_sent_in_the_shots_axes(addon):
    crate, dice = build_drop(), bpy.data.collections.new("dice")
    for number in (10, 9):
        dice.objects.link(add_box(f"die {number}", 0.1, (number, 0, 1), "ACTIVE"))
    add_target(crate, (0, 0, 0), collection=dice, place="ROW", spacing=0.2).rotation_euler.z = radians(90)
    add_target(crate, (0, 0, 0), collection=dice, place="ANY", when="SETTLES", frame=1020, has_beat=True)
    other = bpy.data.objects["die 9"]
    add_target(
        crate, (9, 2, 1.5), place="EXACT", relative_to=other, turn="FALLEN", counts_turns=True, turns=2
    )
    add_target(crate, (9, 0, 1), place="INSIDE", relative_to=other, when="ANYTIME", is_avoided=True)
    shot = sent(addon)
    (row, beat, beside), (apart,) = shot["key"], shot["avoid"]
    assert row["body"] == beat["body"] == ["die 9", "die 10"] and (beat["settles"], beat["every"]) == (
        "1020f",
        "12f",
    )
    assert row["in_row"] == pytest.approx({"x": 0, "z": -0.2}, abs=1e-6)
    assert (beside["position"], beside["standing"], beside["turns"]) == ([0, 0.5, -2], False, 2)
    assert (apart["relative_to"], apart["inside"]["max"]) == ("die 9", pytest.approx([0.2] * 3))
    assert addon.shot.has_goals(addon.shot.path_of(bpy.context.scene))
