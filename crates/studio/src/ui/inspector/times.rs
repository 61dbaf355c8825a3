//! The editors of times, which show frames however the text has them.

use eframe::egui::Ui;
use manyworlds_shot::Time;
use manyworlds_shot::keys::{ValueType, ranged};
use toml_edit::Value;

use super::editors::Editor;
use super::numbers::short;
use crate::document::edit::as_number;

impl Editor<'_> {
    /// A time that is not changed stays as it was written.
    pub(super) fn frames(
        &self,
        ui: &mut Ui,
        values: &[&Value],
        kind: ValueType,
    ) -> Option<Option<Vec<Value>>> {
        let (session, shot) = (self.session, self.session.shot());
        let (fps, first) = (shot.fps.per_second(), f64::from(shot.start_frame));
        let is_free = matches!(kind, ValueType::AnyTime | ValueType::LastFrame);
        let range = if is_free { -1e7..=1e7 } else { first..=first + shot.last_frame() as f64 };
        let frame =
            |value: &&Value| Some((session.screen_time_of(value)? * fps * 100.0).round() / 100.0 + first);
        let shown: Vec<f64> = values.iter().map(frame).collect::<Option<_>>()?;
        Some(self.numbers(ui, shown.clone(), ranged("", 0.2, range)).map(|frames| {
            let written = |index: usize| {
                let (old, seconds) = (values[index], (frames[index].round() - first) / fps);
                let seconds = if is_free { seconds } else { seconds.min(shot.screen_duration) };
                let is_frame = old.as_str().is_some_and(|it| it.ends_with(['f', 'F']));
                let is_same = frames[index] == shown[index];
                if is_same { old.clone().decorated("", "") } else { session.screen_value(seconds, is_frame) }
            };
            let mut order = Vec::from_iter(0..frames.len());
            order.sort_by(|&a, &b| frames[a].total_cmp(&frames[b]));
            order.into_iter().map(written).collect()
        }))
    }

    pub(super) fn lapse(&self, ui: &mut Ui, value: &Value) -> Option<Option<Value>> {
        let frames = match value.as_str().map(str::parse) {
            Some(Ok(Time::Frame(frames))) => frames,
            _ => as_number(value)? * self.session.shot().fps.per_second(),
        };
        let changed = self.numbers(ui, vec![frames], ranged("fr", 0.05, 0.0..=1e6));
        Some(changed.map(|it| format!("{}f", short(it[0], 4)).into()))
    }
}
