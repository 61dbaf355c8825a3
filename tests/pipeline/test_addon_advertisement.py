"""The advertisement of the guide, with fewer and larger sweets."""

import runpy
from types import SimpleNamespace

import bpy
import numpy as np
from harness import ROOT
from sets import findings

SWEET = 0.026


def ends():
    """Where each sweet lies on the last frame, and whether it is red."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_end)
    sweets = [it for it in scene.objects if it.data == scene.objects["sweet"].data]
    assert {it.active_material.name for it in sweets} == {"candy"}
    sweets.sort(key=lambda it: it.name)
    return np.array([it.matrix_world.translation for it in sweets]), np.array(
        [it.color[1] < 0.1 for it in sweets]
    )


def assert_shows_the_logo(places, are_red):
    """Of the sweets that lie wholly on the heart, or wholly off it."""
    logo = bpy.data.objects["logo"]
    alpha = np.pad(np.array(logo.data.pixels).reshape(128, 128, 4)[..., 3], 128)
    pixel = logo.empty_display_size / 128
    spots = ((places - logo.location)[:, [2, 0]] / pixel + 192).astype(int)
    reach = int(SWEET / 4 / pixel) + 1
    cover = np.array([alpha[y - reach : y + reach, x - reach : x + reach].mean() for y, x in spots])
    assert min((cover == 1).sum(), (cover == 0).sum()) >= 3
    assert are_red[cover == 1].all() and not are_red[cover == 0].any()


def test_textured_sweets_form_the_logo_and_do_so_again_in_another_glass(addon):
    script = SimpleNamespace(**runpy.run_path(ROOT / "integrations/blender/examples/advertisement.py"))
    script.make(SWEET)
    approved, were_red = ends()
    assert_shows_the_logo(approved, were_red)
    assert (abs(approved[:, :2]) < (script.WIDTH / 2, script.DEPTH / 2)).all()
    assert findings()["a sweet is spilt"].text == "avoided"
    tree = bpy.data.materials["candy"].node_tree
    product = tree.nodes["Principled BSDF"].inputs["Base Color"].links[0].from_node
    assert [it.links[0].from_node.type for it in product.inputs[:2]] == ["TEX_IMAGE", "OBJECT_INFO"]

    script.flute_the_glass()
    places, are_red = ends()
    assert np.array_equal(places, approved) and np.array_equal(are_red, were_red)
    assert findings()["Exactly as approved"].text == f"{len(places)} of sweet"

    script.flare_the_glass()
    places, are_red = ends()
    assert_shows_the_logo(places, are_red)
    assert abs(places - approved).max() > 0.001 and findings()["a sweet is spilt"].text == "avoided"
    assert [it.icon for it in findings().values()].count("TRACKING") == 1
