//! Adding a formation, keeping its table whole as it is edited, and where its places are drawn.

use indexmap::IndexSet;
use manyworlds_shot::{Goal, Source, keys};
use nalgebra::{Point3, Vector3};
use toml_edit::{InlineTable, Value};

use super::Session;
use super::author::{fresh_name, round, to_step};
use crate::document::edit::{self, Edit, as_numbers, number, numbers, table};
use crate::document::project::build;
use crate::view::{Bounds, Ray};

/// As many bodies make a letter that can be read.
const BODIES_A_LETTER: usize = 14;
/// The first texts, by their number of letters.
const WORDS: [&str; 5] = ["I", "HI", "YES", "WORD", "HELLO"];
/// The keys that can give the places.
const SOURCES: [&str; 4] = ["text", "picture", "mesh", "places"];
/// The width of a block of a new rain, in metres. The next two suit it, and are scaled for other bodies.
const BLOCK: f64 = 0.08;
/// In metres.
const LETTER_WIDTH: f64 = 1.0;
/// The limit of velocity with which a body can be aimed, in m/s.
const AIM: f64 = 1.5;
/// In degrees a second.
const SPIN: i64 = 400;
/// In widths of a body.
const TOLERANCE: f64 = 0.125;
/// The limits of impacts with which pieces can be steered: of the normal, in degrees, and of the bounce.
const STEERING: (f64, f64) = (20.0, 0.3);

fn bodies_for(text: &str) -> i64 {
    (BODIES_A_LETTER * text.chars().filter(|it| !it.is_whitespace()).count()) as i64
}

fn formation_table(body: Value, text: &str, middle: Point3<f64>, size: f64) -> InlineTable {
    let center = edit::axes([Some(middle.x), None, Some(middle.z)]);
    let tolerance = number(round(TOLERANCE * size));
    table([("body", body), ("text", text.into()), ("center", center), ("tolerance", tolerance)])
}

impl Session {
    /// A word for the selected bodies, or else for a new rain of blocks, as one step to undo.
    pub(super) fn add_formation(&mut self) {
        let mut bodies = self.selected_bodies();
        if let ([_], Some(family)) = (&bodies[..], self.selected_family()) {
            bodies.clone_from(&family.bodies);
        }
        let is_limb = |body| self.stage.family(body).is_some_and(|family| family.ragdoll.is_some());
        bodies.retain(|&body| self.stage.props[body].is_loose && !is_limb(body));
        self.document.seal();
        self.together("add a formation", |session| match bodies.len() {
            0 | 1 => session.add_rain(),
            _ if session.stage.whole(bodies[0]).is_some() => session.add_word_of_pieces(&bodies),
            _ => session.add_word_for(&bodies),
        });
    }

    fn add_rain(&mut self) {
        let (name, text) = (fresh_name("block", |name| self.shot().is_taken(name)), WORDS[WORDS.len() - 1]);
        let focus = self.view.focus().map(|it| to_step(it, 0.5));
        let ground = self.ground_under(focus + Vector3::y() * self.view.distance);
        if ground.is_none() {
            let floor = fresh_name("floor", |name| self.shot().is_taken(name));
            self.append("body", table([("name", floor.into()), ("plane", true.into())]));
        }
        let middle = Point3::new(focus.x, ground.unwrap_or(0.0), focus.z);
        let half_width = LETTER_WIDTH * text.len() as f64 / 2.0;
        let corner = |side: f64, height| {
            numbers(&(middle.coords + Vector3::new(side * half_width, height, side / 2.0)))
        };
        let scatter = table([("min", corner(-1.0, 0.9)), ("max", corner(1.0, 2.6))]);
        let vary = table([("rotation", 180.into()), ("velocity", number(AIM)), ("spin", SPIN.into())]);
        let rain = table([
            ("name", name.as_str().into()),
            ("count", bodies_for(text).into()),
            ("scatter", scatter.into()),
            ("box", numbers(&[BLOCK; 3])),
            ("color", "#e8833a".into()),
            ("vary", vary.into()),
        ]);
        self.append("body", rain);
        self.append("formation", formation_table(name.into(), text, middle, BLOCK));
    }

    fn add_word_for(&mut self, bodies: &[usize]) {
        let starts = bodies.iter().map(|&body| self.stage.props[body].start * Point3::origin());
        let Some(starts) = Bounds::of(starts) else { return };
        let (size, middle) = (self.width_of(bodies), starts.centre());
        let scale = size / BLOCK;
        // They must also make up for what the word is wider than they are, in about half a second.
        let letters = (bodies.len() / BODIES_A_LETTER).clamp(1, WORDS.len());
        let lacking = LETTER_WIDTH * scale * letters as f64 / 2.0 - starts.half_size().x;
        let speed = AIM * scale.sqrt() + 2.0 * lacking.max(0.0) / scale.sqrt();
        let body = self.names_value(bodies);
        self.let_aim(bodies, to_step(speed, round(speed) / 10.0));
        let middle = middle.map(|it| to_step(it, round(size)));
        self.append("formation", formation_table(body, WORDS[letters - 1], middle, size));
    }

    /// Pieces are thrown as one, so only their own bounces can sort them. The word lies about where they land.
    fn add_word_of_pieces(&mut self, pieces: &[usize]) {
        let ends = pieces.iter().map(|&piece| self.position(piece, self.shot().duration).coords);
        let (size, middle) = (self.width_of(pieces), ends.sum::<Vector3<f64>>() / pieces.len() as f64);
        let (impact, (tilt, bounce)) = (self.shot().scene.blueprint().impact, STEERING);
        let limits = [("normal", impact.tilt.to_degrees(), tilt), ("bounce", impact.bounce, bounce)];
        let narrow = Vec::from_iter(limits.into_iter().filter(|(_, now, needed)| *now < 0.99 * needed));
        if !narrow.is_empty() {
            self.news.push("So that the pieces can be steered, impacts may now vary more".into());
        }
        self.document.edit("", narrow.iter().map(|(key, _, it)| Edit::set("impact", key, number(*it))));
        let word = WORDS[(pieces.len() / BODIES_A_LETTER).clamp(1, WORDS.len()) - 1];
        let middle = middle.map(|it| to_step(it, round(size))).into();
        self.append("formation", formation_table(self.names_value(pieces), word, middle, size));
    }

    /// Widens the limits of those that cannot be aimed, unless their scatter would then have no room for them.
    fn let_aim(&mut self, bodies: &[usize], speed: f64) {
        let (shot, stage) = (self.shot().clone(), self.stage.clone());
        let vary = |body: usize| &shot.scene.blueprint().bodies[body].vary;
        let is_narrow = |&&body: &&usize| vary(body).velocity.xz().min() < 0.6 * speed;
        let first = |&body: &usize| stage.family(body).map_or(body, |family| family.bodies[0]);
        let narrow = IndexSet::<usize>::from_iter(bodies.iter().filter(is_narrow).map(first));
        for &body in &narrow {
            let family = stage.family(body);
            let name = family.map_or(&shot.bodies[body].name, |family| &family.name);
            let table_now = self.table_of(&super::Item::Body(name.clone()));
            let preset =
                table_now.and_then(|path| self.document.value(&path, "vary")?.as_str().map(Value::from));
            self.edit_body("", name, |path| {
                let mut edits =
                    Vec::from_iter(preset.map(|it| Edit::set(path, "vary", table([("preset", it)]))));
                edits.push(Edit::set(path, "vary.velocity", number(speed)));
                if vary(body).spin.min().to_degrees() < SPIN as f64 {
                    edits.push(Edit::set(path, "vary.spin", SPIN));
                }
                // Any other body may lie on something, which a turn would put it inside.
                let is_scattered = family.is_some_and(|family| family.scatter.is_some());
                edits.extend(is_scattered.then(|| Edit::set(path, "vary.rotation", 180)));
                edits
            });
        }
        let Some(toml) = self.document.toml().filter(|_| !narrow.is_empty()) else { return };
        let source = Source { text: toml.to_string(), ..shot.source.clone() };
        if build(&source, self.location.folder.as_deref()).is_ok() {
            self.news
                .push("So that they can be aimed, the bodies' velocity and spin may now vary more".into());
        } else {
            self.document.take_gathered();
            self.document.gather();
            self.news.push(
                "The bodies have no room to be aimed. Widen their scatter, and then their Velocity ±".into(),
            );
        }
    }

    /// Sets what gives a formation its places, and says whether `path` is of that. The keys that applied only to
    /// another source go. A rain that has as many bodies as suit its text is kept so.
    pub fn set_places(&mut self, formation: &str, path: &str, value: &Value) -> bool {
        let source = SOURCES.into_iter().find(|key| edit::join(formation, key) == path);
        let Some(source) = source.filter(|_| formation.starts_with("formation.")) else { return false };
        let text = value.as_str().filter(|_| source == "text");
        if text.is_some_and(|text| bodies_for(text) == 0) {
            self.news.push("A formation's text needs at least one letter".into());
            return true;
        }
        let mut edits = text.and_then(|text| self.refit_rain(formation, text)).unwrap_or_default();
        for key in keys::inside(&keys::all(keys::SHOT), "formation") {
            let needs = key.row.needs;
            if needs.iter().any(|it| SOURCES.contains(it)) && !needs.contains(&source) {
                edits.push(Edit::remove(formation, key.name));
            }
        }
        edits.push(Edit::Set(path.into(), value.clone()));
        self.document.edit("", edits);
        true
    }

    fn refit_rain(&self, formation: &str, new: &str) -> Option<Vec<Edit>> {
        let text = |key| self.document.value(formation, key)?.as_str();
        let (old, rain) = (text("text")?, self.document.named("body", text("body")?)?);
        self.document.value(&rain, "count")?.as_integer().filter(|&count| count == bodies_for(old))?;
        let corner = |key| as_numbers(self.document.value(&rain, key)?, 3);
        let (mut min, mut max) = (corner("scatter.min")?, corner("scatter.max")?);
        let longest = |text: &str| text.lines().map(|line| line.chars().count()).fold(1, usize::max) as f64;
        let (middle, half) = (min[0].midpoint(max[0]), (max[0] - min[0]) / 2.0 * longest(new) / longest(old));
        (min[0], max[0]) = (middle - half, middle + half);
        Some(vec![
            Edit::set(&rain, "count", bodies_for(new)),
            Edit::set(&rain, "scatter.min", numbers(&min)),
            Edit::set(&rain, "scatter.max", numbers(&max)),
        ])
    }

    /// The height of whatever of the set is under a point.
    fn ground_under(&self, origin: Point3<f64>) -> Option<f64> {
        let down = Ray { origin, direction: -Vector3::y() };
        let set = self.stage.props.iter().filter(|prop| !prop.moves);
        Some(origin.y - set.filter_map(|prop| prop.hit(&prop.start, &down)).reduce(f64::min)?)
    }

    /// That of the largest, in metres.
    pub fn width_of(&self, bodies: &[usize]) -> f64 {
        let bounds = bodies.iter().filter_map(|&body| self.stage.props[body].bounds);
        bounds.map(|it| 2.0 * it.half_size().mean()).reduce(f64::max).unwrap_or(BLOCK)
    }

    /// Where a formation's places are shown. Those whose height is free are where a body would lie on the set.
    pub fn places_of(&self, goal: &Goal) -> Vec<Point3<f64>> {
        let Some(formation) = &goal.formation else { return Vec::new() };
        let start = self.stage.props[goal.bodies[0]].start * Point3::origin();
        let filled_in = |place: &[Option<f64>; 3], height: f64| {
            Point3::new(place[0].unwrap_or(start.x), place[1].unwrap_or(height), place[2].unwrap_or(start.z))
        };
        let above = Bounds::of(formation.places.iter().map(|place| filled_in(place, start.y)));
        let ground = above.and_then(|above| self.ground_under(above.centre()));
        let height = ground.map_or(start.y, |ground| ground + self.width_of(&goal.bodies) / 2.0);
        formation.places.iter().map(|place| filled_in(place, height)).collect()
    }
}
