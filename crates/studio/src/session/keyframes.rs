//! The keyframes that the shot's text gives the selected body or camera.

use manyworlds_shot::keys::EASES;
use toml_edit::Value;

use super::{Item, Session};
use crate::document::edit::{self, Edit, numbers, table};

pub struct WrittenKeyframe {
    /// On screen. It may lie outside the shot.
    pub seconds: f64,
    /// Its place in [`EASES`].
    pub ease: usize,
}

impl Session {
    fn animation(&self) -> Option<String> {
        Some(edit::join(&self.table_of(&self.selected)?, "animation"))
    }

    pub fn keyframes(&self) -> Vec<WrittenKeyframe> {
        let Some(list) = self.animation().and_then(|path| self.document.get(&path)) else {
            return Vec::new();
        };
        let keyframe = |index: usize| {
            let written = list.get(index)?;
            let word = written.get("ease").and_then(|it| it.as_str()).unwrap_or_default();
            let ease = EASES.iter().position(|it| it.0.eq_ignore_ascii_case(word.trim())).unwrap_or(0);
            Some(WrittenKeyframe { seconds: self.screen_time_of(written.get("time")?.as_value()?)?, ease })
        };
        (0..).map_while(keyframe).collect()
    }

    /// Moves one to the frame nearest a time, short of its neighbours. A release that was on it goes along.
    pub fn retime_keyframe(&mut self, index: usize, time: f64) {
        let (keyframes, clock) = (self.keyframes(), self.clock());
        let (Some(table), Some(old)) = (self.table_of(&self.selected), keyframes.get(index)) else { return };
        let rate = clock.fps.per_second();
        let frame_of = |index: Option<usize>| Some(keyframes.get(index?)?.seconds * rate);
        let least = frame_of(index.checked_sub(1)).map_or(0.0, |frame| (frame + 0.01).ceil());
        let most = frame_of(Some(index + 1)).map_or(f64::INFINITY, |frame| (frame - 0.01).floor());
        if least > most {
            return;
        }
        let seconds = (clock.screen(self.on_frame(time)) * rate).round().clamp(least, most) / rate;
        let key = format!("animation.{index}.time");
        let new = self.screen_value(seconds, self.document.value(&table, &key).is_some_and(Value::is_str));
        let release = self.document.value(&table, "release").and_then(|it| self.time_of(it));
        let is_release = release.is_some_and(|it| self.is_same_time(it, clock.physical(old.seconds)));
        let released = is_release.then(|| Edit::set(&table, "release", new.clone()));
        self.document.edit("retime a keyframe", released.into_iter().chain([Edit::set(&table, &key, new)]));
        self.seek(clock.physical(seconds));
    }

    pub fn ease_keyframe(&mut self, index: usize, ease: usize) {
        let Some(path) = self.animation().map(|path| format!("{path}.{index}")) else { return };
        let edit =
            if ease == 0 { Edit::remove(&path, "ease") } else { Edit::set(&path, "ease", EASES[ease].0) };
        self.document.commit("ease a keyframe", [edit]);
    }

    /// Without its last keyframe, it stays where that had it.
    pub fn delete_keyframe(&mut self, index: usize) {
        let Some(table) = self.table_of(&self.selected) else { return };
        let mut edits = vec![Edit::remove(&table, &format!("animation.{index}"))];
        if self.keyframes().len() == 1 {
            let kept = |key| {
                Some(Edit::set(
                    &table,
                    key,
                    self.document.value(&table, &format!("animation.0.{key}"))?.clone(),
                ))
            };
            edits.extend(["position", "rotation"].into_iter().filter_map(kept));
            edits.extend(["animation", "release", "vary.release"].map(|key| Edit::remove(&table, key)));
        }
        self.document.commit("delete a keyframe", edits);
    }

    /// Whether the selection is a camera, or one body with a shape, that nothing else animates.
    pub fn can_have_keyframes(&self) -> bool {
        let has = |key| {
            self.table_of(&self.selected).is_some_and(|table| self.document.value(&table, key).is_some())
        };
        let is_free = |body: usize| {
            let prop = self.stage.uncut_prop(body);
            prop.bounds.is_some()
                && self.stage.family(body).is_none_or(|it| self.stage.whole_named(&it.name).is_some())
                && (prop.is_loose || !prop.moves || has("animation"))
        };
        self.active_body().is_some_and(is_free) || matches!(self.selected, Item::Table("camera", _))
    }

    /// Keys the selection on the frame in view: where its keyframes have it, or if it has none, where it starts.
    pub fn set_keyframe(&mut self) {
        let (item, time, is_first) = (self.selected.clone(), self.playback.time, self.keyframes().is_empty());
        let of_body = |body: usize| {
            let pose = if is_first { self.stage.props[body].start } else { self.pose(body, time) };
            self.stage.uncut_pose(body, pose)
        };
        let Some(pose) = self.active_body().map(of_body).or(self.selected_camera().map(|it| it.pose(time)))
        else {
            return;
        };
        self.document.seal();
        if !is_first {
            return self.place("set a keyframe", &item, &pose, &["position", "rotation"]);
        }
        let keyframe = table([
            ("time", self.time_value(time)),
            ("position", numbers(&pose.translation.vector)),
            ("rotation", numbers(&edit::degrees(&pose.rotation))),
        ]);
        let edits = |path: &str| {
            let idle =
                ["fixed", "velocity", "spin", "vary", "asleep", "look_at"].map(|key| Edit::remove(path, key));
            idle.into_iter()
                .chain([Edit::set(path, "animation", Value::from_iter([keyframe]))])
                .collect::<Vec<_>>()
        };
        match (&item, self.table_of(&item)) {
            (Item::Body(name), _) => self.edit_body("set a keyframe", name, edits),
            (_, Some(path)) => self.document.edit("set a keyframe", edits(&path)),
            _ => {}
        }
    }
}
