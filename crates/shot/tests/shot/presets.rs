//! `vary = "natural"` and its like.

use manyworlds_physics::Vary;
use manyworlds_shot::Shot;

use crate::{assert_close, assert_near, build, try_build};

const FLOOR: &str = "[[body]]\nname = 'floor'\nplane = true\n";

fn ball(name: &str, radius: f64, height: f64, more: &str) -> String {
    format!("[[body]]\nname = '{name}'\nsphere = {radius}\nposition = [0, {height}, 0]\n{more}\n")
}

fn vary(shot: &Shot, name: &str) -> Vary {
    shot.scene.blueprint().bodies[shot.body(name).unwrap()].vary
}

#[test]
fn a_preset_varies_a_scale_model_as_it_does_the_real_thing() {
    // Under one gravity, a model at a hundredth of the size has a tenth of the speeds, and ten times the spins.
    let real = build(&ball("a", 1.0, 5.0, "velocity = [4, 0, 0]\nspin = [0, 30, 0]\nvary = 'natural'"), &[]);
    let model =
        build(&ball("a", 0.01, 0.05, "velocity = [0.4, 0, 0]\nspin = [0, 300, 0]\nvary = 'natural'"), &[]);
    let [real, model] = [real, model].map(|shot| vary(&shot, "a"));
    assert_near(real.velocity, [0.1 * (4.0 + 9.81f64.sqrt()); 3]);
    assert_near(model.velocity * 10.0, real.velocity.into());
    assert_near(model.spin / 10.0, real.spin.into());
    assert_eq!(real.position.norm() + real.rotation.norm(), 0.0);
}

#[test]
fn each_preset_is_wider_than_the_last_in_throws_and_in_impacts() {
    let limits = ["none", "subtle", "Natural", "LOOSE"].map(|word| {
        let shot = build(&format!("vary = '{word}'\n{}", ball("a", 0.1, 1.0, "")), &[]);
        let (own, impact) = (vary(&shot, "a"), shot.scene.blueprint().impact);
        [own.velocity.x, own.spin.x, impact.tilt, impact.bounce]
    });
    assert_eq!(limits[0], [0.0; 4]);
    assert!(limits.array_windows().all(|[less, more]| less.iter().zip(more).all(|(less, more)| less < more)));
}

#[test]
fn a_pile_at_rest_does_not_twitch_and_what_slides_does_not_hop() {
    let (pile, slider) = (
        ball("low", 0.1, 0.1, "") + &ball("top", 0.1, 0.3, ""),
        "[[body]]\nname = 'puck'\nsphere = 0.1\nposition = [1, 0.1, 0]\nvelocity = [2, 0, 0]",
    );
    let shot =
        build(&format!("vary = 'natural'\n{FLOOR}{pile}{}{slider}", ball("dropped", 0.1, 1.0, "")), &[]);
    for name in ["floor", "low", "top"] {
        assert_eq!(vary(&shot, name).velocity.norm() + vary(&shot, name).spin.norm(), 0.0, "{name}");
    }
    assert!(vary(&shot, "dropped").velocity.min() > 0.0);
    assert_near(vary(&shot, "puck").velocity, [0.2, 0.0, 0.2]);
    assert_near(vary(&shot, "puck").spin, [0.0, 1.0, 0.0]);
}

#[test]
fn what_lies_on_a_hinged_or_a_sleeping_body_does_not_twitch() {
    for borne in
        ["asleep = true", "[[joint]]\nkind = 'hinge'\nbodies = ['low']\nanchor = [0, 1, 0]\naxis = 'z'"]
    {
        let pile = ball("top", 0.1, 1.2, "") + &ball("low", 0.1, 1.0, borne);
        assert_eq!(build(&format!("vary = 'natural'\n{pile}"), &[]).scene.varied(), []);
    }
}

#[test]
fn a_thrown_body_varies_by_the_speed_of_its_keyframes() {
    let thrown =
        "animation = [{ time = 0 }, { time = 1, position = [3, 1, 0] }]\nrelease = 1\nvary = 'loose'";
    let thrown = thrown.replace("{ time = 0 }", "{ time = 0, position = [0, 1, 0] }");
    let shot = build(&format!("gravity = [0, 0, 0]\n{}", ball("a", 0.1, 1.0, &thrown)), &[]);
    assert_near(vary(&shot, "a").velocity, [0.75; 3]);
}

#[test]
fn limits_that_are_written_out_win_over_presets() {
    let bodies = ball("own", 0.1, 1.0, "vary.spin = 10")
        + &ball("mixed", 0.1, 2.0, "vary = { preset = 'loose', spin = 0 }");
    let shot =
        build(&format!("vary = {{ preset = 'natural', wind = 1 }}\n[impact]\nnormal = 1\n{bodies}"), &[]);
    assert_eq!((vary(&shot, "own").velocity.norm(), vary(&shot, "mixed").spin.norm()), (0.0, 0.0));
    assert!(vary(&shot, "mixed").velocity.min() > 0.0);
    assert_close(shot.scene.blueprint().impact.tilt.to_degrees(), 1.0);
    assert_close(shot.scene.blueprint().impact.bounce, 0.1);
    assert!(try_build("vary = 'natrual'", &[]).unwrap_err().to_string().contains("did you mean `natural`?"));
}
