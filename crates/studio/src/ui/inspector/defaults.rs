//! The values that fields have where the shot's text gives none.

use toml_edit::InlineTable;

use crate::document::edit::{self, number, numbers};
use crate::session::{Session, box_value};

/// What a body has in the compiled shot, as an imported body has its node's pose.
pub fn actual(session: &Session, body: usize) -> InlineTable {
    let (physical, prop) = (&session.shot().scene.blueprint().bodies[body], &session.stage.props[body]);
    let [r, g, b, _] = prop.color();
    edit::table([
        ("fixed", (!prop.moves).into()),
        ("position", numbers(&prop.start.translation.vector)),
        ("rotation", numbers(&edit::degrees(&prop.start.rotation))),
        ("velocity", numbers(&physical.velocity)),
        ("spin", numbers(&physical.spin.map(f64::to_degrees))),
        ("friction", number(physical.material.friction)),
        ("bounce", number(physical.material.bounce)),
        ("color", format!("#{r:02x}{g:02x}{b:02x}").into()),
    ])
}

/// What the `$words` of the schema stand for, so that a field which is added starts from what is in view.
pub fn words(session: &Session) -> Vec<(&'static str, String)> {
    let shot = session.shot();
    let body = session.selected_body().or(session.watched_bodies().first().copied());
    let time =
        session.selected_goal().map_or(session.playback.time, |goal| goal.when.window(shot.duration)[1]);
    let mut words = vec![
        ("$now", number(session.playback.time)),
        ("$end", number(shot.duration)),
        ("$eye", numbers(&session.view.eye().coords)),
        ("$name", "unnamed".into()),
        ("$camera", shot.cameras.first().map_or("", |camera| &camera.name).into()),
    ];
    let camera = session.selected_camera().map(|camera| camera.pose(time));
    let pose = camera.or(body.map(|body| session.pose(body, time))).unwrap_or_default();
    let here = if camera.is_some() { session.view.focus().coords } else { pose.translation.vector };
    words.extend([
        ("$start", numbers(&pose.translation.vector)),
        ("$here", numbers(&here)),
        ("$turn", numbers(&edit::degrees(&pose.rotation))),
    ]);
    if let Some(body) = body {
        let state = session.motion().map(|it| it.state(body, time));
        words.extend([
            ("$box", box_value(&session.region_near(body, time))),
            ("$other", session.other_than(body).map_or("", |other| &shot.bodies[other].name).into()),
            ("$velocity", numbers(&state.map(|it| it.velocity).unwrap_or_default())),
            ("$spin", numbers(&state.map(|it| it.spin.map(f64::to_degrees)).unwrap_or_default())),
        ]);
    }
    words.into_iter().map(|(word, value)| (word, value.to_string())).collect()
}
