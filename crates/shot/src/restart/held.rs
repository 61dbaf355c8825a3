//! Bodies that are held, or still asleep, where the new shot starts.

use manyworlds_physics::Role;
use toml_edit::{Array, TableLike, Value, value};

use super::Restart;
use crate::document::Result;
use crate::rests;

impl Restart<'_> {
    /// Whether a hold has a body that was once released back on its keyframes.
    pub(super) fn is_back_on_keys(&self, body: usize) -> Result<bool> {
        let body = &self.shot.scene.blueprint().bodies[body];
        if !matches!(body.role, Role::Animated { .. }) || body.held.iter().all(|span| span[1] <= self.time) {
            return Ok(false);
        }
        if body.unheld_from(self.time) > self.time {
            return Ok(true);
        }
        let cause =
            format!("{:?} has left its keyframes, and `held` is still to put it back on them", body.name);
        Err(self.refusal(cause).help("choose a frame at which it is held, or one after its last span"))
    }

    /// Keeps what is left of the spans.
    pub(super) fn held(&self, table: &mut dyn TableLike, body: usize) {
        let end = |time: f64| match time.is_finite() {
            true => Value::from(self.shift.after(time).max(0.0)),
            false => Value::from("end"),
        };
        let spans = self.shot.scene.blueprint().bodies[body].held.iter().filter(|span| span[1] > self.time);
        let spans = Array::from_iter(spans.map(|span| Value::from_iter(span.map(end))));
        if spans.is_empty() {
            table.remove("held");
        } else {
            table.insert("held", value(spans));
        }
    }

    /// A body that has woken and is moving must not be put back to sleep.
    pub(super) fn asleep(&self, table: &mut dyn TableLike, body: usize) {
        if self.shot.scene.blueprint().bodies[body].starts_asleep {
            table.insert("asleep", value(rests(&self.states[body])));
        }
    }
}
