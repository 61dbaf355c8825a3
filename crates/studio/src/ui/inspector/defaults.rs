//! The values that fields have where the shot's text gives none.

use manyworlds_formats::{MeshFormat, Projection};
use manyworlds_physics::Role;
use manyworlds_shot::keys;
use nalgebra::{Isometry3, Vector3};
use toml_edit::{InlineTable, Value};

use crate::document::edit::{self, number, numbers};
use crate::session::{Session, box_value, round};
use crate::view::Bounds;

/// In place of the unit, the up axis or the colours of a file that has its own.
pub const AS_STATED: &str = "the file's";

/// What the selection has in the compiled shot, as an imported body has its node's pose, and a preset its limits.
pub fn actual(session: &Session) -> InlineTable {
    let blueprint = session.shot().scene.blueprint();
    let (family, time) = (session.selected_family(), session.playback.time);
    let table = session.table_of(&session.selected);
    let keyed = |pose: Isometry3<f64>| {
        let angles = session.keyed_degrees(table.as_deref(), time, &pose.rotation);
        edit::table([("position", numbers(&pose.translation.vector)), ("rotation", numbers(&angles))])
    };
    if let Some(camera) = session.selected_camera() {
        return keyed(camera.pose(time));
    }
    let Some(body) = family.map(|family| family.bodies[0]).or(session.selected_body()) else {
        let tilt = number(blueprint.impact.tilt.to_degrees());
        let mut actual =
            edit::table([("impact.normal", tilt), ("impact.bounce", number(blueprint.impact.bounce))]);
        actual.insert("gravity", numbers(&blueprint.gravity));
        if session.shot().import.as_ref().is_some_and(|it| it.scene.stated.metres.is_some()) {
            actual.extend(["import.units", "import.up"].map(|key| (key, AS_STATED)));
        }
        return actual;
    };
    let (physical, prop) = (session.stage.uncut_body(body), session.stage.uncut_prop(body));
    let [r, g, b, _] = prop.color();
    let color =
        if session.stage.has_own_colors(body) { AS_STATED.into() } else { format!("#{r:02x}{g:02x}{b:02x}") };
    let limits = |it: Vector3<f64>| if it.min() == it.max() { number(it.x) } else { numbers(&it) };
    let mut actual = edit::table([
        ("friction", number(physical.material.friction)),
        ("bounce", number(physical.material.bounce)),
        ("color", color.into()),
        ("vary.velocity", limits(physical.vary.velocity.map(|it| (it * 1e3).round() / 1e3))),
        ("vary.spin", limits(physical.vary.spin.map(|it| (it.to_degrees() * 10.0).round() / 10.0))),
    ]);
    actual.extend(match family.and_then(|family| family.ragdoll).map(|it| &session.shot().ragdolls[it]) {
        Some(ragdoll) => edit::table([
            ("start", number(ragdoll.clip.start)),
            ("height", rough(ragdoll.anatomy.height * ragdoll.clip.placement.scaling())),
            ("mass", rough(blueprint.bodies[ragdoll.bodies.clone()].iter().map(|it| it.mass.mass).sum())),
        ]),
        None => edit::table([
            ("fixed", (!prop.moves).into()),
            ("material", "not named".into()),
            ("mass", rough(physical.mass.mass)),
            ("velocity", numbers(&physical.velocity)),
            ("spin", numbers(&physical.spin.map(f64::to_degrees))),
        ]),
    });
    let mesh = table.as_deref().and_then(|table| session.document.value(table, "mesh"));
    let format = mesh.and_then(|file| MeshFormat::of(file.as_str()?));
    if matches!(format, Some(MeshFormat::Fbx | MeshFormat::Usd)) {
        actual.extend(["units", "up"].map(|key| (key, AS_STATED)));
    }
    if !actual.contains_key("height") {
        let frame = session.selected_arrangement().map(|it| it.frame);
        actual.extend(keyed(frame.unwrap_or_else(|| session.uncut_set_up_pose(body))));
    }
    actual
}

fn default_of(table: &str, key: &str) -> Value {
    let keys = keys::inside(&keys::all(keys::SHOT), table);
    keys::forms(&keys, key).find_map(|key| key.default_text()?.parse().ok()).unwrap_or(0.into())
}

/// To three significant figures.
pub fn rough(value: f64) -> Value {
    let step = 10_f64.powf(value.max(1e-6).log10().floor() - 2.0);
    number((value / step).round() * step)
}

/// The name of the joint of the selected limb, unless that is a ragdoll's first, and what it has in the shot.
pub fn limb(session: &Session) -> Option<(&str, InlineTable)> {
    let (body, ragdoll) =
        (session.selected_body()?, &session.shot().ragdolls[session.selected_family()?.ragdoll?]);
    let segment = Some(&ragdoll.anatomy.segments[body - ragdoll.bodies.start])
        .filter(|_| body > ragdoll.bodies.start)?;
    let mut actual = edit::table([("mass", rough(session.shot().scene.blueprint().bodies[body].mass.mass))]);
    let radius = segment.capsules.first().map(|capsule| capsule.radius * ragdoll.clip.placement.scaling());
    actual.extend(radius.map(|radius| ("radius", rough(radius))));
    if let Some(limit) = ragdoll.anatomy.limits[segment.joint] {
        let degrees = |angles: [f64; 2]| numbers(&angles.map(|it| (it.to_degrees() * 10.0).round() / 10.0));
        actual.insert("twist", degrees(limit.twist));
        actual.extend(limit.swing.map(|swing| ("swing", degrees(swing))));
    }
    Some((&ragdoll.clip.skeleton.joints[segment.joint].name, actual))
}

/// What the selected body could ride on: animated bodies, the nearest first, and then animated nodes.
pub fn carriers(session: &Session) -> Vec<&str> {
    let (shot, own) = (session.shot(), session.active_body());
    let bodies = &shot.scene.blueprint().bodies;
    let place = |body: usize| session.stage.props[body].start.translation.vector;
    let apart = |body: usize| own.map_or(0.0, |own| (place(body) - place(own)).norm());
    let is_carrier = |&body: &usize| Some(body) != own && matches!(bodies[body].role, Role::Animated { .. });
    let mut animated = Vec::from_iter((0..bodies.len()).filter(is_carrier));
    animated.sort_by(|&a, &b| apart(a).total_cmp(&apart(b)));
    let nodes = shot.import.iter().flat_map(|import| {
        let animated = import.scene.nodes.iter().enumerate().filter(|it| import.scene.is_animated(it.0));
        animated.map(|it| it.1.name.as_str()).filter(|name| session.stage.body_named(name).is_none())
    });
    animated.into_iter().map(|body| bodies[body].name.as_str()).chain(nodes).collect()
}

/// What the `$words` of the keys' examples stand for, so that a field which is added starts from what is in view.
pub fn words(session: &Session) -> Vec<(&'static str, String)> {
    let shot = session.shot();
    let body = session.selected_body().or(session.watched_bodies().first().copied());
    let time =
        session.selected_goal().map_or(session.playback.time, |goal| goal.when.window(shot.duration)[1]);
    let table = session.table_of(&session.selected).unwrap_or_default();
    let of_selection = |key| session.document.value(&table, key).map(|it| it.clone().decorated("", ""));
    let mut words = vec![
        ("$now", session.time_value(session.playback.time)),
        ("$first", session.time_value(0.0)),
        (
            "$soon",
            session.screen_value(session.clock().screen(session.playback.time) + shot.fps.time_of(6), false),
        ),
        (
            "$later",
            session.time_value(if session.playback.time > 0.0 {
                session.playback.time
            } else {
                session.on_frame(shot.duration / 4.0)
            }),
        ),
        ("$carrier", carriers(session).first().copied().unwrap_or_default().into()),
        ("$stiffness", of_selection("stiffness").unwrap_or(default_of("ragdoll", "stiffness"))),
        ("$end", session.time_value(shot.duration)),
        ("$eye", numbers(&session.view.eye().coords)),
        ("$name", "unnamed".into()),
        ("$group", session.fresh_group().into()),
        ("$id", of_selection("name").unwrap_or("unnamed".into())),
        ("$gravity", numbers(&shot.scene.blueprint().gravity)),
        ("$wind", numbers(&shot.scene.blueprint().wind)),
        ("$watched", body.map_or("", |body| &shot.bodies[body].name).into()),
        ("$camera", session.camera().map_or("", |camera| &camera.name).into()),
        (
            "$viewer",
            session
                .camera()
                .map_or_else(|| numbers(&session.view.eye().coords), |it| it.name.as_str().into()),
        ),
    ];
    let camera = session.selected_camera().map(|camera| camera.pose(time));
    let pose = camera.or(body.map(|body| session.pose(body, time))).unwrap_or_default();
    let here = if camera.is_some() { session.view.focus().coords } else { pose.translation.vector };
    let (fov, height) = match session.selected_camera().map(|camera| camera.projection(time)) {
        Some(Projection::Perspective { fov }) => (number(fov.to_degrees()), 2.0),
        Some(Projection::Orthographic { height }) => (default_of("camera", "fov"), height),
        None => (default_of("camera", "fov"), 2.0),
    };
    words.extend([
        ("$fov", fov),
        ("$lens", rough(session.selected_camera().and_then(|it| it.focal_length(time)).unwrap_or(50.0))),
        ("$height", number(height)),
        ("$start", numbers(&pose.translation.vector)),
        ("$here", numbers(&here)),
        ("$turn", numbers(&session.keyed_degrees(Some(&table), time, &pose.rotation))),
    ]);
    if let Some(body) = body {
        let state = session.motion().map(|it| it.state(body, time));
        let rest = session.settles(body).unwrap_or(0.8 * shot.duration);
        // With room for about fifty.
        let (prop, other) = (
            session.stage.uncut_prop(body),
            session.other_than(body).map(|it| &shot.bodies[it].uncut().name),
        );
        let half = round(prop.bounds.map_or(0.1, |own| 7.0 * own.radius()));
        let scatter = Bounds::around(
            (prop.start.translation.vector + Vector3::y() * half).into(),
            Vector3::repeat(half),
        );
        let carrier = of_selection("ride.on")
            .or(of_selection("ride"))
            .filter(|it| it.as_str().is_some_and(|it| shot.body(it).is_ok()));
        words.extend([
            ("$friction", number(shot.scene.blueprint().bodies[body].material.friction)),
            ("$scatter", box_value(&scatter)),
            ("$ignored", carrier.or(other.map(Value::from)).unwrap_or("".into())),
            ("$rest", session.time_value(session.on_frame(rest))),
            ("$box", box_value(&session.region_near(body, time))),
            ("$other", other.map_or("", String::as_str).into()),
            ("$velocity", numbers(&state.map(|it| it.velocity).unwrap_or_default())),
            ("$spin", numbers(&state.map(|it| it.spin.map(f64::to_degrees)).unwrap_or_default())),
        ]);
    }
    words.into_iter().map(|(word, value)| (word, value.to_string())).collect()
}
