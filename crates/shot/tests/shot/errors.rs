use crate::{build, try_build, warnings};

const BALL: &str = "[[body]]\nname = \"ball\"\nsphere = 0.1\n";

#[test]
fn a_typo_is_reported_with_its_place_and_the_nearest_key() {
    let error = try_build(&format!("{BALL}  fricton = 0.5"), &[]).unwrap_err();
    let expected =
        "unknown key `fricton` in body \"ball\"\n  --> shot.toml:5:3\nhelp: did you mean `friction`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn each_fault_is_refused_with_its_cause_on_its_own_line() {
    let joint = "[[joint]]\nbodies = ['ball']\nanchor = [0, 0, 0]\naxis = 'z'\n";
    let want = "[[want]]\nbody = 'ball'\n";
    let faults = [
        ("", "Friction = 1", "did you mean `friction`?"),
        ("", "colour = '#fff'", "did you mean `color`?"),
        ("", "color = 'red'", "must be a colour"),
        ("", "vary = { velocty = 1 }", "unknown key `vary.velocty`"),
        ("", "vary = { velocity = -1 }", "must be at least 0"),
        ("", "vary = { bounce = 0.4 }", "must be at most 0.3"),
        ("", "vary = 3", "must be a table"),
        ("", "bounce = 1.5", "must be at most 1"),
        ("", "mass = 0", "must be positive"),
        ("", "mass = 1,5", "write a decimal with a point"),
        ("", "mass = .5", "write a 0 before the point"),
        ("", "mass = '2'", "must be a number, not \"2\""),
        ("", "mass = 99999999999999999999", "must be a finite number"),
        ("", "velocity = [1,5, 0, 0]", "write a decimal with a point"),
        ("", "velocity = [inf, 0, 0]", "must be a finite number"),
        ("", "position = [1e300, 0, 0]", "must be at most"),
        ("", "rotation = [17,5, 29, 40]", "three angles, or a quaternion"),
        ("", "rotation = [0, 0, 0, 0]", "three angles, or a quaternion"),
        ("", "fixed = True", "lower case"),
        ("", "plane = true", "cannot go with `sphere`"),
        ("", "scale = 2", "applies only to a `mesh`"),
        ("", "release = 1", "needs `animation`"),
        ("", "count = 40", "needs a region to fill"),
        ("", "collider = 'box'", "must be \"hull\", or a shape"),
        ("", "animation = [{ time = 1 }, { time = 1 }]", "later than the keyframe before"),
        ("density = 5\n", "mass = 1", "cannot go with `density`"),
        ("[[body]]\nsphere = 1\n", "name = 'ball'", "is that of an earlier body"),
        ("", "[[body]]", "body 2 needs `name`"),
        ("[[body]]\nname = 'cup'\n", r#"mesh = "C:\props\cup.obj""#, "forward slashes"),
        (joint, "kind = 'hinged'", "did you mean `hinge`?"),
        (&format!("{joint}kind = 'hinge'\n"), "swing = 30", "does not apply to a hinge joint"),
        (&format!("{joint}kind = 'hinge'\n"), "twist = [10, 30]", "must include 0"),
        (&format!("{joint}kind = 'ball'\n"), "side = 'z'", "must not lie along `axis`"),
        (&format!("{joint}kind = 'generic'\n"), "angular.x.limits = [-200, 200]", "at most 360° apart"),
        (&format!("{joint}kind = 'generic'\n"), "linear = 'lock'", "did you mean `locked`?"),
        (&format!("{joint}kind = 'ball'\n"), "length = 1", "does not apply to a ball joint"),
        ("[[joint]]\nkind = 'fixed'\n", "bodies = ['ball', 'ball']", "names one body twice"),
        ("[[want]]\nresting = true\n", "body = 'bal'", "did you mean `ball`?"),
        (want, "at = 2.5", "from 0 to the shot's 2 s"),
        (want, "during = [1.5, 1]", "the wrong way round"),
        (want, "up = 'w'", "must be an axis"),
        (want, "inside = { min = [0, 1, 0], max = [1, 0, 1] }", "`min` above `max` in y"),
        (want, "inside = { min = [0, 0, 0], radius = 1 }", "must be one of"),
        (want, "in_view = 'main'", "names no camera"),
        (want, "hits = 'ball'", "cannot hit itself"),
        (want, "times = 2", "needs `hits`"),
        ("[[key]]\nbody = 'ball'\ntime = 1\n", "position = { w = 1 }", "unknown key `position.w`"),
    ];
    for (before, fault, cause) in faults {
        let error = try_build(&format!("{BALL}{before}{fault}"), &[]).expect_err(fault);
        assert!(error.to_string().contains(cause), "{fault}: {error}");
        assert_eq!(error.place.unwrap().line, 5 + before.lines().count(), "{fault}: {error}");
    }
}

#[test]
fn faults_at_the_top_level_are_refused() {
    let faults = [
        ("speed = 0", "`speed` must be positive"),
        ("speed = [{ time = 1, speed = 1 }, { time = '24f', speed = 2 }]", "later than the keyframe before"),
        ("fps = 0", "`fps` must be from"),
        ("fps = '24/0'", "`fps` must be from"),
        ("start_frame = 1.5", "a whole number"),
        ("[body]\nname = 'a'", "head each with [[body]]"),
        ("[[bodies]]", "unknown key `bodies`"),
        ("[[body]]\nname = 'a'", "has no shape"),
        ("[[body]]\nname = 'a'\nsphere = 1\nmass = 2\nvary.mass = 2", "not below its mass"),
        ("[[body]]\nname = 'a'\nsphere = 1\n[[want]]\nbody = 'a'", "asks for nothing"),
        ("[[body]]\nname = 'a'\ncylinder = { radius = 1e-5, height = 1e4 }", "too thin"),
    ];
    for (fault, cause) in faults {
        let error = try_build(fault, &[]).expect_err(fault).to_string();
        assert!(error.contains(cause), "{fault}: {error}");
    }
}

#[test]
fn a_text_cut_anywhere_is_read_or_refused_without_a_panic() {
    let text = format!(
        "{BALL}vary = {{ spin = [1, 2, 3] }} # groß\n[[camera]]\nname = 'Kamera é'\n[[want]]\nbody = 'ball'\nin_view = 'Kamera é'\n"
    );
    let refused = text.char_indices().filter(|&(end, _)| try_build(&text[..end], &[]).is_err()).count();
    assert!(refused > text.len() / 2 && try_build(&text, &[]).is_ok());
    assert!(try_build(&format!("wind = {}", "[".repeat(100_000)), &[]).is_err());
}

#[test]
fn keys_that_cannot_act_are_warned_of() {
    let push = "[[push]]\nbody = 'ball'\nforce = [1, 0, 0]";
    let shot = build(&format!("{BALL}fixed = true\nvelocity = [1, 0, 0]\nvary.spin = 5\n{push}"), &[]);
    for part in ["`velocity` in body \"ball\" cannot move it", "`vary` in body", "push 1 has no effect"] {
        assert!(warnings(&shot).contains(part), "{}", warnings(&shot));
    }
}

#[test]
fn a_time_after_the_shot_is_warned_of() {
    let shot = |time: f64| {
        let push = format!("[[push]]\nbody = 'ball'\nforce = [1, 0, 0]\nduring = [{time}, 'end']");
        warnings(&build(&format!("{BALL}animation = [{{ time = 0 }}]\nrelease = {time}\n{push}"), &[]))
    };
    assert_eq!(shot(24.0).matches("after the shot's 2 s").count(), 2);
    assert_eq!(shot(1.0), "");
}

#[test]
fn a_goals_label_is_one_plain_line() {
    let name = r#""a\n\u001b[2J""#;
    let shot = build(&format!("[[body]]\nname = {name}\nsphere = 1\n[[want]]\nbody = {name}\nup = 'y'"), &[]);
    assert_eq!(shot.goals[0].label, "want a??[2J: up");
}

#[test]
fn thousands_of_bodies_in_one_place_are_refused() {
    let ball = |i: u32| format!("[[body]]\nname = 'b{i}'\nsphere = 0.1\n");
    let refusal = try_build(&String::from_iter((0..2000).map(ball)), &[]).unwrap_err().to_string();
    assert!(refusal.starts_with("body \"b0\" is inside more than 100 other bodies"), "{refusal}");
}

#[test]
fn bodies_that_start_inside_each_other_are_warned_of_unless_they_are_joined() {
    let other = |x: f64| format!("{BALL}[[body]]\nname = 'other'\nsphere = 0.1\nposition = [{x}, 0, 0]\n");
    assert!(
        warnings(&build(&other(0.15), &[])).starts_with("body \"other\" starts 50.00 mm inside \"ball\"")
    );
    assert_eq!(warnings(&build(&other(0.2), &[])), "");
    assert_eq!(
        warnings(&build(&(other(0.15) + "[[joint]]\nkind = 'fixed'\nbodies = ['ball', 'other']"), &[])),
        ""
    );
    assert!(
        warnings(&build(&format!("{BALL}[[body]]\nname = 'floor'\nplane = true"), &[])).contains("0.100 m")
    );
}

#[test]
fn a_shot_in_which_nothing_varies_says_what_to_add() {
    let advice = build(BALL, &[]).nothing_varies().unwrap().to_string();
    assert!(advice.contains("nothing varies") && advice.contains("vary = {") && advice.contains("\"ball\""));
    for variation in ["vary.velocity = [0, 0, 1]", "[impact]\nnormal = 1", "[vary]\ngravity = 1"] {
        assert_eq!(build(&format!("{BALL}{variation}"), &[]).nothing_varies(), None, "{variation}");
    }
}
