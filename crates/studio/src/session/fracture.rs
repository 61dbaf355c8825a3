//! Fracturing bodies, and handling each as one thing until it breaks.

use indexmap::IndexSet;
use manyworlds_shot::{Goal, GoalKind};
use nalgebra::Isometry3;
use toml_edit::Value;

use super::author::{round, to_step};
use super::{Item, Session};
use crate::command::Switch;
use crate::document::edit::{Edit, number, table};
use crate::document::references::{self, BODIES};
use crate::stage::Uncut;

/// Of a body that has just been fractured.
const PIECES: i64 = 30;
/// In m/s: the strength of one that takes no blow yet, and the least that is given to any.
const STRENGTHS: [f64; 2] = [3.0, 0.5];
/// The keys of a `fracture` that leave its pieces as they are.
const UNCUT_KEYS: [&str; 4] = ["breaks_at", "gap", "inside", "rough"];

/// A new `fracture`, for a body whose hardest blow has this speed. At 1.42 times its strength, all of it comes apart.
pub fn fracture_for(blow: f64) -> Value {
    let [usual, least] = STRENGTHS;
    let strength = if blow > 1.5 * least { (blow / 1.5).min(usual) } else { usual };
    table([("pieces", PIECES.into()), ("breaks_at", number(to_step(strength, round(strength) / 5.0)))]).into()
}

impl Session {
    /// The least and the most that [`Self::explosion`] may be.
    pub const EXPLOSIONS: [f64; 2] = [0.02, 2.0];

    /// The fractured body that is active as one thing, and not by one of its pieces.
    pub fn selected_whole(&self) -> Option<&Uncut> {
        let Item::Body(name) = &self.selected else { return None };
        self.stage.whole_named(name)
    }

    /// The body that is active, or the first piece of the whole that is.
    pub fn active_body(&self) -> Option<usize> {
        self.selected_body().or_else(|| Some(self.selected_whole()?.pieces.start))
    }

    /// A body's own item, or for a piece, its whole's.
    pub fn uncut_item(&self, body: usize) -> Item {
        let own = &self.shot().bodies[body];
        Item::Body(if self.stage.whole(body).is_some() { own.uncut() } else { own }.name.clone())
    }

    /// What a body is a piece of, unless that has broken by a time in the world in view.
    pub fn intact_whole(&self, body: usize, time: f64) -> Option<&Uncut> {
        let (whole, piece) = (self.stage.whole(body)?, self.shot().bodies[body].piece.as_ref()?);
        let pose = |number: usize| self.pose(whole.pieces.start + number, time);
        (time == 0.0 || piece.whole.unbroken_pose(pose).is_some()).then_some(whole)
    }

    /// What the pointer takes when it is on a body. A piece is taken alone once it can be seen alone.
    pub fn item_under_pointer(&self, body: usize) -> Item {
        match self.intact_whole(body, self.playback.time) {
            Some(_) if !self.is_exploded() => self.uncut_item(body),
            _ => self.item_of(body),
        }
    }

    /// These bodies, with the rest of each whole that is unbroken at the playhead.
    pub fn with_intact_wholes(&self, bodies: Vec<usize>) -> Vec<usize> {
        let firsts = self.stage.one_of_each_whole(&bodies).into_iter();
        let intact = firsts.filter_map(|first| self.intact_whole(first, self.playback.time));
        bodies.into_iter().chain(intact.flat_map(|whole| whole.pieces.clone())).collect()
    }

    /// Where a body is before physics takes it over, or for a piece, where its whole is.
    pub fn uncut_set_up_pose(&self, body: usize) -> Isometry3<f64> {
        self.stage.uncut_pose(body, self.set_up_pose(body))
    }

    /// Whether pieces are drawn apart. Only the first frame is, so that no motion is ever seen to be other than it is.
    pub fn is_exploded(&self) -> bool {
        self.is_on(Switch::Exploded) && self.playback.time == 0.0 && !self.is_foreign()
    }

    /// The first body of the table of each selected item that has a `fracture`, or else of each that could have one.
    pub fn selected_for_fracture(&self, is_fractured: bool) -> impl Iterator<Item = usize> {
        let suits = |item: &&Item| self.kind_of(item) == "body";
        let firsts = self.selected_items().filter(suits).filter_map(|it| self.bodies_of(it).first().copied());
        let firsts = firsts.map(|body| self.stage.family(body).map_or(body, |family| family.bodies[0]));
        let suits = move |&body: &usize| {
            self.stage.props[body].bounds.is_some() && self.stage.whole(body).is_some() == is_fractured
        };
        firsts.filter(suits)
    }

    /// Each is made weak enough to break in the world in view, if anything strikes it there.
    pub fn fracture(&mut self) {
        let mut blows = vec![0.0_f64; self.stage.props.len()];
        for impact in self.motion().and_then(|motion| motion.impacts()).unwrap_or_default() {
            impact.bodies.iter().for_each(|&body| blows[body] = blows[body].max(impact.speed));
        }
        let bodies = IndexSet::<usize>::from_iter(self.selected_for_fracture(false));
        let named = Vec::from_iter(bodies.iter().map(|&it| (self.table_name(it).to_owned(), blows[it])));
        self.document.seal();
        self.together("fracture", |session| {
            for (name, blow) in &named {
                session.edit_body("", name, |path| vec![Edit::set(path, "fracture", fracture_for(*blow))]);
            }
        });
        self.select(named.into_iter().map(|(name, _)| Item::Body(name)));
        self.explode();
    }

    /// Shows the pieces, which is the only way to see that a body has any.
    pub(super) fn explode(&mut self) {
        self.switches.insert(Switch::Exploded);
        self.seek(0.0);
    }

    /// Whether some pieces of a whole are selected, and not all.
    pub(super) fn is_whole_partly_selected(&self) -> bool {
        let body = |item: &Item| if let Item::Body(name) = item { self.stage.body_named(name) } else { None };
        let own = self.selected_items().filter(|item| self.layer_of(item).is_none());
        let bodies = IndexSet::<usize>::from_iter(own.filter_map(body));
        let firsts = self.stage.one_of_each_whole(&Vec::from_iter(bodies.iter().copied()));
        let mut pieces =
            firsts.into_iter().filter_map(|it| self.stage.whole(it)).flat_map(|it| it.pieces.clone());
        pieces.any(|piece| !bodies.contains(&piece))
    }

    /// If an edit of a body's table cuts it another way, removes the goals that name its pieces. Those names would
    /// go to other pieces, or to none.
    pub fn forget_pieces(&mut self, table: &str, edit: &Edit) {
        let (Edit::Set(path, _) | Edit::Remove(path)) = edit else { return };
        let Some(key) = path.strip_prefix(table).and_then(|it| it.strip_prefix(".fracture.")) else { return };
        if UNCUT_KEYS.iter().any(|it| key.starts_with(it)) {
            return;
        }
        let is_piece = |name: &String| {
            let own = self.stage.body_named(name).and_then(|body| self.shot().bodies[body].table);
            own.is_some_and(|own| table == format!("body.{own}"))
        };
        // From the last to the first, since each moves up those after it.
        let of_kind = |kind| (0..self.document.count(kind)).rev().map(move |index| format!("{kind}.{index}"));
        let names_one = |goal: &String| {
            self.document.get(goal).is_some_and(|it| references::named(it, &["body"]).iter().any(is_piece))
        };
        let gone =
            Vec::from_iter(GoalKind::ALL.map(GoalKind::word).into_iter().flat_map(of_kind).filter(names_one));
        if !gone.is_empty() {
            self.news.push("The pieces are new, so the goals on single ones have gone".into());
            self.document.edit("", gone.into_iter().map(Edit::Remove));
        }
    }

    /// Takes away the `fracture` of the selected bodies, and the goals that only pieces could meet. Whatever else
    /// named a piece names its whole.
    pub fn unfracture(&mut self) {
        let bodies = IndexSet::<usize>::from_iter(self.selected_for_fracture(true));
        let (shot, stage) = (self.shot().clone(), self.stage.clone());
        let tables = IndexSet::<usize>::from_iter(bodies.iter().filter_map(|&it| shot.bodies[it].table));
        let is_mended = |body: usize| shot.bodies[body].table.is_some_and(|it| tables.contains(&it));
        let is_idle = |goal: &&Goal| {
            let table = format!("{}.{}", goal.kind.word(), goal.index);
            let is_of_pieces = !goal.events.breakage.is_empty()
                || goal.formation.is_some()
                || self.document.value(&table, "part").is_some()
                || stage.whole(goal.bodies[0]).is_some_and(|it| goal.bodies.len() < it.pieces.len());
            is_of_pieces && goal.bodies.iter().all(|&body| is_mended(body))
        };
        // From the last to the first, since each moves up those after it.
        let mut idle = Vec::from_iter(shot.goals.iter().filter(is_idle).map(|it| (it.kind.word(), it.index)));
        idle.sort_unstable_by(|a, b| b.cmp(a));
        let Some(mut toml) = self.document.toml().cloned() else { return };
        tables.iter().for_each(|table| Edit::Remove(format!("body.{table}.fracture")).apply(&mut toml));
        idle.iter().for_each(|(kind, index)| Edit::Remove(format!("{kind}.{index}")).apply(&mut toml));
        references::respell(&mut toml, BODIES, |name| {
            let piece = stage.body_named(name).filter(|&body| is_mended(body))?;
            Some(shot.bodies[piece].uncut().name.clone())
        });
        self.document.seal();
        self.document.change("make whole", |now| now.text = toml.to_string().into());
        self.select(Vec::from_iter(bodies.iter().map(|&body| Item::Body(self.table_name(body).into()))));
        if !idle.is_empty() {
            self.news.push("The goals about its pieces have gone with them".into());
        }
    }
}
