//! Adding the goals that are a director's notes: on top of that, in a row, on the beat.

use nalgebra::Vector3;
use toml_edit::Value;

use super::Session;
use super::author::round;
use crate::command::Note;
use crate::document::edit::{axes, number, numbers, table};

/// The beat of a new goal, in seconds on screen: that of music at 120 a minute.
const BEAT: f64 = 0.5;
/// A new row leaves this share of a body's width between two.
const GAP: f64 = 0.5;

impl Session {
    /// The selected bodies that physics moves, in the order in which they were selected.
    fn cast(&self) -> Vec<usize> {
        let mut bodies = Vec::from_iter(self.selected_items().flat_map(|item| self.bodies_of(item)));
        bodies.retain(|&body| self.stage.props[body].released.is_some());
        bodies
    }

    /// The body that goes on top, and the one under it, which is the one that was selected last.
    fn stack(&self) -> Option<[usize; 2]> {
        let under = self.selected_body().filter(|&body| self.stage.props[body].bounds.is_some())?;
        let mut others = self.cast().into_iter().chain(self.stage.leading().iter().copied());
        Some([others.find(|&body| body != under && self.stage.props[body].released.is_some())?, under])
    }

    pub fn may_add_note(&self, note: Note) -> Result<(), &'static str> {
        match note {
            Note::OnTop if self.stack().is_none() => Err("Select the body that another must end on"),
            Note::InRow | Note::OnBeat if self.cast().len() < 2 => {
                Err("Select two moving bodies or more, in order")
            }
            Note::Breaks | Note::StaysWhole if self.breakable().is_empty() => {
                Err("Fracture or glue a body first, or let a joint break")
            }
            _ => Ok(()),
        }
    }

    /// About the selected bodies, or else about this one.
    pub(super) fn add_note(&mut self, note: Note, subject: usize) {
        let name = |body: usize| Value::from(&self.shot().bodies[body].name);
        // A fractured body is one, unless its pieces are to be put in order.
        let is_one = self.selected_whole().is_some()
            && !self.has_many_selected()
            && !matches!(note, Note::InRow | Note::OnBeat);
        let cast = if is_one { Vec::new() } else { self.cast() };
        let mut goal = match cast[..] {
            [_, _, ..] if note != Note::OnTop => table([("body", cast.iter().copied().map(name).collect())]),
            _ => table([("body", self.name_in_goals(subject))]),
        };
        let prop = if is_one { self.stage.uncut_prop(subject) } else { &self.stage.props[subject] };
        let size = prop.bounds.map_or(Vector3::repeat(0.1), |own| 2.0 * own.half_size());
        match note {
            Note::OnTop => {
                let Some([body, under]) = self.stack() else { return };
                goal.extend([
                    ("body", self.name_in_goals(body)),
                    ("at", "end".into()),
                    ("resting", true.into()),
                    ("on_top_of", name(under)),
                ]);
            }
            Note::InRow => {
                let step = [Some(round(size.max()) * (1.0 + GAP)), None, Some(0.0)];
                goal.extend([
                    ("time", "end".into()),
                    ("in_row", axes(step)),
                    ("tolerance", number(round(0.05 * size.max()))),
                ]);
            }
            Note::OnBeat => {
                let (clock, beats) = (self.clock(), cast.len().saturating_sub(1).max(1) as f64);
                let own = self
                    .settles(cast.first().copied().unwrap_or(subject))
                    .unwrap_or(0.5 * self.shot().duration);
                let first = self.on_frame(if self.playback.time > 0.0 { self.playback.time } else { own });
                let room = (self.shot().screen_duration - clock.screen(first)) / beats;
                let frames = (BEAT.min(room) * clock.fps.per_second()).floor().max(1.0);
                goal.extend([("settles", self.time_value(first)), ("every", format!("{frames}f").into())]);
            }
            Note::Standing | Note::KnockedDown => {
                goal.extend([("at", Value::from("end")), ("standing", (note == Note::Standing).into())])
            }
            Note::Breaks | Note::StaysWhole => return self.want_broken(note == Note::Breaks),
            Note::Turns => goal.extend([("turns", 1_i64)]),
            Note::Hoop => goal.extend([("through", self.hoop_for(subject, size.norm()))]),
        }
        if cast.len() > 1 && !matches!(note, Note::OnTop | Note::InRow | Note::OnBeat) {
            goal.insert("all", true.into());
        }
        self.append(if matches!(note, Note::InRow | Note::OnBeat) { "key" } else { "want" }, goal);
    }

    /// The selected fixed body, or else a circle across the body's path at the playhead.
    fn hoop_for(&self, body: usize, size: f64) -> Value {
        if let Some(ring) = self.selected_body().filter(|&it| !self.stage.props[it].moves) {
            return self.shot().bodies[ring].name.as_str().into();
        }
        let time = self.playback.time.max(self.frames_after(0.0, 2));
        let heading = self.motion().and_then(|motion| motion.state(body, time).velocity.try_normalize(1e-3));
        let direction = numbers(&heading.unwrap_or(-Vector3::y()));
        table([
            ("center", numbers(&self.position(body, time).coords)),
            ("radius", number(round(size))),
            ("direction", direction),
        ])
        .into()
    }
}
