//! Warnings of values that are allowed, but will not do what they seem to say.

use manyworlds_physics::Body;

use super::ShotReader;
use crate::document::{Table, Value};

impl ShotReader<'_> {
    /// If physics moves none of the bodies that a joint or a force acts on.
    pub fn warn_if_idle(&mut self, table: &Table, bodies: &[Body], mut ends: impl Iterator<Item = usize>) {
        if !ends.any(|body| bodies[body].role.is_simulated()) {
            self.warnings.push(table.error("has no effect: physics moves none of its bodies"));
        }
    }

    /// If a release, the start of a span, or the last of some births comes after the shot, as a frame's number would
    /// if it were typed without its `f`.
    pub fn warn_of_late_times(&mut self, table: &Table) {
        let end = self.clock.screen(self.duration) as f32;
        for key in ["release", "during", "born"] {
            let time_of = |value: &Value| {
                let ends = value.one_or_more(2).ok()?;
                if key == "born" { ends.last() } else { ends.first() }?.time(&self.clock).ok()
            };
            let Some(value) = table.get(key).filter(|it| time_of(it) > Some(self.duration)) else { continue };
            let cause = match key {
                "born" => format!("comes after the shot's {end} s, so a body never appears"),
                _ => format!("has no effect: it comes after the shot's {end} s"),
            };
            let warning = value.error(cause).help("a number is in seconds: write a frame as \"1086f\"");
            self.warnings.push(warning.advised("choose an earlier frame, or lengthen the shot"));
        }
    }
}
