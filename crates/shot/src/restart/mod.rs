//! A new shot that starts where one world of another has got to.

mod pieces;
mod ragdoll;
mod text;

use manyworlds_physics::{BodyState, Break, ForceKind, Role};
use nalgebra::{Isometry3, Vector3};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use crate::assets::Assets;
use crate::document::Result;
use crate::keys::{self, CRITERIA, SHOT};
use crate::layout::{StartLayout, takeover};
use crate::names::BodyNames;
use crate::ragdoll::first_motion;
use crate::{Diagnostic, Shot, ShotBody, Source, Time, is_born, rests};
use text::{Shift, each, numbers, set_pose, tables, with_file};

/// What brought a body to where physics took it over.
const PRELUDE: [&str; 5] = ["animation", "ride", "release", "born", "track"];
/// The limits that would move a body off the frame.
const START_LIMITS: [&str; 5] = ["position", "rotation", "velocity", "spin", "release"];
/// Every body of the new shot must start this near to where it was, in metres and in radians. It leaves room for
/// the tracing of curves, on both sides.
const SAME_PLACE: f64 = 2e-4;
/// The same for a ragdoll's limb. Its joints have some play under load, which a pose cannot hold.
const SAME_LIMB: f64 = 5e-3;

impl Shot {
    /// The source of a shot that starts at a frame of one of this shot's worlds, counted from 0. `state` gives a
    /// body's state in that world at a physical time, and `birth` the time at which it appears. Nothing may
    /// have broken by then, among that world's `breaks`.
    ///
    /// It is this shot's text with the bodies put where they are, and with every time moved so that frames keep
    /// their numbers. It lasts as long as this shot does, and has no goals.
    pub fn restarted(
        &self,
        frame: usize,
        state: impl Fn(usize, f64) -> BodyState,
        birth: impl Fn(usize) -> f64,
        breaks: &[Break],
    ) -> Result<Source> {
        let time = self.clock().time_of(frame);
        let states = Vec::from_iter((0..self.bodies.len()).map(|body| state(body, time)));
        // A body that waits in vain is still to wait, which it would not do if it were due at the new start.
        let next_frame = self.clock().time_of(frame + 1);
        let due = |body: usize| match birth(body) {
            _ if !is_born(self.scene.due(body), time) => self.scene.due(body),
            f64::INFINITY => next_frame,
            birth => birth,
        };
        let births = Vec::from_iter((0..self.bodies.len()).map(due));
        let restart =
            RestartWriter { shot: self, shift: Shift::new(self.clock(), frame), time, states, births };
        let mut document: DocumentMut = self
            .source
            .text
            .trim_start_matches('\u{feff}')
            .parse()
            .map_err(|error| restart.refusal(format!("its text cannot be edited: {error}")))?;
        restart.refuse_broken(breaks)?;
        restart.timing(&mut document);
        restart.ragdolls(&mut document)?;
        restart.layers(&mut document)?;
        restart.bodies(&mut document)?;
        let source = Source { text: document.to_string(), ..self.source.clone() };
        restart.check(&source).map(|()| source)
    }
}

struct RestartWriter<'a> {
    shot: &'a Shot,
    shift: Shift,
    /// Of the frame, in physical seconds.
    time: f64,
    states: Vec<BodyState>,
    /// When each body appeared, or is due to.
    births: Vec<f64>,
}

impl RestartWriter<'_> {
    fn refusal(&self, cause: String) -> Diagnostic {
        let frame = self.shot.clock().frame_number(self.time);
        Diagnostic::new(&self.shot.source.name, format!("no shot can start at frame {frame}: {cause}"))
    }

    /// Whether physics has taken a body over by now.
    fn is_free(&self, body: usize) -> Result<bool> {
        if self.shot.scene.waits_for_room(body) {
            return Ok(is_born(self.births[body], self.time));
        }
        let body = self.written(body);
        let (Some(written), leeway) = (takeover(body), body.vary.release) else { return Ok(false) };
        if (written - leeway + 1e-9..written + leeway - 1e-9).contains(&self.time) {
            let refusal =
                self.refusal(format!("some worlds have released {:?}, and some have not", body.name));
            return Err(refusal.help("choose a frame before or after the span of its `vary.release`"));
        }
        Ok(self.time >= body.unheld_from(written + leeway) - 1e-9)
    }

    /// Whether a hold has a body that was once released back on its keyframes.
    fn is_back_on_keys(&self, body: usize) -> Result<bool> {
        let body = self.written(body);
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

    /// Each layer plays on from where it is.
    fn layers(&self, document: &mut DocumentMut) -> Result<()> {
        let mut played = self.shot.layers.iter().flat_map(|layer| layer.bodies.clone());
        if let Some(body) = played.find(|&body| self.is_tied(body)) {
            let name = &self.shot.bodies[body].name;
            return Err(
                self.refusal(format!("a joint or a spring is written for where a layer's {name:?} starts"))
            );
        }
        let mut takes = self.shot.layers.iter().map(|layer| &layer.take);
        each(document.get_mut("layer"), &mut |table| {
            if let Some(take) = takes.next() {
                table.insert("start", value(take.shot.clock().screen(take.start + self.time)));
            }
        });
        Ok(())
    }

    fn bodies(&self, document: &mut DocumentMut) -> Result<()> {
        let Some(tables) = tables(document, "body") else { return Ok(()) };
        let mut members = vec![Vec::new(); tables.len()];
        // A fractured body is written by its first piece.
        let is_later_piece = |body: &ShotBody| body.piece.as_ref().is_some_and(|piece| piece.number > 0);
        for (index, body) in self.shot.bodies.iter().enumerate().filter(|it| !is_later_piece(it.1)) {
            match body.table {
                Some(table) => members[table].push(index),
                None if body.binding.is_some() && (self.is_free(index)? || self.is_tied(index)) => {
                    tables.push(Table::from_iter([("name", body.name.as_str())]));
                    members.push(vec![index]);
                }
                None => {}
            }
        }
        for (table, members) in tables.iter_mut().zip(members) {
            match members[..] {
                [only] if !["count", "copies", "arrange"].iter().any(|key| table.contains_key(key)) => {
                    self.body(table, only)?
                }
                // Scenery stays a pattern, unless what it was set down on may have moved.
                [first, ..] if is_unmoved_pattern(table, &self.written(first).role) => {}
                _ => self.copies(table, &members)?,
            }
        }
        if tables.is_empty() {
            document.remove("body");
        }
        Ok(())
    }

    fn body(&self, table: &mut dyn TableLike, body: usize) -> Result<()> {
        let written = self.written(body);
        if self.is_tied(body) && !table.contains_key("rest") {
            let mut rest = InlineTable::new();
            set_pose(&mut rest, &written.pose);
            table.insert("rest", value(rest));
        }
        if self.is_free(body)? {
            if !self.is_back_on_keys(body)? {
                self.set_free(table, body);
                return Ok(());
            }
            hold_start(table);
            table.remove("asleep");
        }
        if is_born(self.births[body], self.time) {
            table.remove("born");
        } else {
            table.insert("born", value(self.shift.after(self.births[body])));
        }
        if let (Some(track), Some(end)) = (table.get_mut("track").and_then(with_file), takeover(written)) {
            track.remove("start");
            track.insert("end", value(self.shift.after(end)));
        }
        if let Some(ride) = table.get_mut("ride") {
            let skeleton = ride.as_table_like_mut().and_then(|ride| with_file(ride.get_mut("skeleton")?));
            skeleton.into_iter().for_each(|skeleton| self.advance_clip(skeleton));
            if ride.get("position").or(ride.get("rotation")).is_none() {
                set_pose(table, &self.state(body).pose());
            }
        }
        Ok(())
    }

    fn set_free(&self, table: &mut dyn TableLike, body: usize) {
        let (state, is_imported) = (&self.state(body), self.shot.bodies[body].uncut().binding.is_some());
        PRELUDE.iter().for_each(|key| drop(table.remove(key)));
        set_pose(table, &state.pose());
        let rests = rests(state);
        for (key, rate) in [("velocity", state.velocity), ("spin", state.spin.map(f64::to_degrees))] {
            let rate = if rests { Vector3::zeros() } else { rate };
            table.insert(key, numbers(rate.as_slice()));
            // An imported node may have rates of its own, which the zeros replace.
            if rests && !is_imported {
                table.remove(key);
            }
        }
        if matches!(self.written(body).role, Role::Animated { .. }) && is_imported {
            table.insert("fixed", value(false));
        }
        // One that has woken and is moving must not be put back to sleep.
        if self.written(body).starts_asleep {
            table.insert("asleep", value(rests));
        }
        hold_start(table);
    }

    /// Lists each copy, since a scatter or a pattern would place them again.
    fn copies(&self, table: &mut Table, members: &[usize]) -> Result<()> {
        let mut listed = Vec::new();
        each(table.get_mut("copies"), &mut |copy| listed.push(text::inline(copy)));
        listed.resize(members.len(), InlineTable::new());
        let all_free = members.iter().all(|&body| self.is_free(body).unwrap_or(false));
        let mut copies = Array::new();
        for (mut copy, &body) in listed.into_iter().zip(members) {
            // What free copies and waiting ones no longer share moves from the table into each.
            let own: &[&str] = if all_free { &["rest"] } else { &["velocity", "spin", "vary", "rest"] };
            for key in own {
                if let Some(shared) = table.get(key).and_then(|it| it.clone().into_value().ok()) {
                    copy.get_or_insert(*key, shared);
                }
            }
            if let Some(size) = self.shot.own_box(body) {
                copy.insert("box", size.iter().copied().collect());
            }
            set_pose(&mut copy, &self.written(body).pose);
            self.body(&mut copy, body)?;
            copy.fmt();
            copies.push_formatted(Value::from(copy).decorated("\n  ", ""));
        }
        copies.set_trailing("\n");
        copies.set_trailing_comma(true);
        let shared = [
            "count", "scatter", "arrange", "copies", "born", "position", "rotation", "velocity", "spin",
            "rest",
        ];
        shared.iter().for_each(|key| drop(table.remove(key)));
        if all_free {
            hold_start(table)
        } else {
            drop(table.remove("vary"))
        }
        table.insert("copies", value(copies));
        Ok(())
    }

    /// The two ends of each joint and spring. `None` is the world.
    fn ties(&self) -> impl Iterator<Item = [Option<usize>; 2]> {
        let blueprint = self.shot.scene.blueprint();
        let springs = blueprint.forces.iter().filter_map(|force| match force.kind {
            ForceKind::Spring(spring) => Some([Some(force.body), spring.other]),
            _ => None,
        });
        blueprint.joints.iter().map(|joint| [Some(joint.body), joint.base]).chain(springs)
    }

    /// Whether a joint or a spring is written for a pose that the body may have left.
    fn is_tied(&self, body: usize) -> bool {
        let own = body..body + self.whole(body).map_or(1, |whole| whole.pieces.len());
        !matches!(self.written(body).role, Role::Fixed)
            && self.ties().flatten().flatten().any(|end| own.contains(&end))
    }

    /// A clip plays in physical time, and counts its own frames.
    fn advance_clip(&self, table: &mut dyn TableLike) {
        let word = |key: &str| table.get(key).and_then(Item::as_str);
        let mut assets = Assets::new(None, self.shot.source.files.clone());
        let Ok(loaded) = assets.skeleton(word("file").unwrap_or_default(), word("clip")) else { return };
        let start = match table.get("start").and_then(Item::as_value).and_then(text::time) {
            Some(Time::Seconds(seconds)) => seconds,
            Some(Time::Frame(frame)) => frame * loaded.content.frame_time,
            None => first_motion(&loaded.content),
        };
        table.insert("start", value((start + self.time).min(loaded.content.duration())));
    }

    fn timing(&self, document: &mut DocumentMut) {
        // Goals were written for the motion that is now past.
        CRITERIA
            .keys
            .iter()
            .filter(|key| key.name != "camera")
            .for_each(|key| drop(document.remove(key.name)));
        document["start_frame"] = value(self.shot.clock().frame_number(self.time));
        self.shift.postpone(document.as_table_mut(), "duration", false);
        each(document.get_mut("import"), &mut |import| self.shift.postpone(import, "start", true));
        let keys = keys::all(SHOT);
        for key in keys::names(&keys) {
            let (inner, mut are_left) = (keys::inside(&keys, key), Vec::new());
            each(document.get_mut(key), &mut |table| are_left.push(self.shift.table(table, &inner)));
            if are_left.contains(&false)
                && let Some(tables) = tables(document, key)
            {
                let mut are_left = are_left.into_iter();
                tables.retain(|_| are_left.next().unwrap_or(true));
            }
        }
    }

    /// Builds the new shot, and refuses it unless every body starts where it was.
    fn check(&self, source: &Source) -> Result<()> {
        let new = Shot::build_with(source, None, self.shot.take_reader)
            .map_err(|error| self.refusal(error.message))?;
        let (layout, names) = (StartLayout::of(&new.scene), BodyNames::of(&new));
        for (body, old) in self.shot.bodies.iter().enumerate() {
            let most = if self.shot.ragdolls.iter().any(|it| it.bodies.contains(&body)) {
                SAME_LIMB
            } else {
                SAME_PLACE
            };
            let is_same = |index| is_near(&self.states[body].pose(), &layout.at(index, 0.0).pose, most);
            if !names.find(&old.name).is_some_and(is_same) {
                return Err(self.refusal(format!("a shot's text cannot put {:?} where it is then", old.name)));
            }
        }
        self.check_glue(&new)
    }
}

fn is_unmoved_pattern(table: &Table, role: &Role) -> bool {
    matches!(role, Role::Fixed) && table.get("arrange").is_some_and(|it| it.get("on").is_none())
}

/// `most` is in metres and in radians.
fn is_near(a: &Isometry3<f64>, b: &Isometry3<f64>, most: f64) -> bool {
    let change = a.inv_mul(b);
    change.translation.vector.norm().max(change.rotation.angle()) <= most
}

/// Takes out of a table's `vary` what would move its body off the frame. A preset leaves a resting body alone.
fn hold_start(table: &mut dyn TableLike) {
    if let Some(vary) = table.get_mut("vary").and_then(Item::as_table_like_mut) {
        START_LIMITS.iter().for_each(|key| drop(vary.remove(key)));
        vary.fmt();
        if vary.is_empty() {
            table.remove("vary");
        }
    }
}
