//! Gluing bodies together, and the bonds that a `[[glue]]` table has made.

use manyworlds_physics::Bond;
use toml_edit::Value;

use super::{Item, Session};
use crate::Error;
use crate::document::edit::table;
use crate::document::references;

/// A body is glued to the parts of the set that are within this many metres. The shot's own reach is no shorter, but
/// for bodies that are very small.
const TOUCHING: f64 = 1e-3;
/// A bond has broken once its bodies are this far from their places on each other, in metres or in radians.
const PARTED: f64 = 1e-5;

impl Session {
    /// Glues the selected bodies to each other, or one alone to the parts of the set that it touches.
    pub fn glue(&mut self) -> Result<(), Error> {
        let mut bodies = self.with_intact_wholes(self.selected_bodies());
        if let [only] = self.stage.one_of_each_whole(&bodies)[..] {
            let (props, own) = (&self.stage.props, self.bodies_of(&self.uncut_item(only)));
            let touches = |&other: &usize| {
                let gap = |&body: &usize| {
                    self.gap((body, props[body].start), (other, props[other].start), 2.0 * TOUCHING)
                };
                other != only && props[other].released.is_none() && own.iter().any(|it| gap(it) <= TOUCHING)
            };
            let set = Vec::from_iter((0..props.len()).filter(touches));
            if set.is_empty() {
                return Err(Error::Refused(format!(
                    "“{}” touches no part of the set\nhelp: drop it to the floor, or select what to glue it to as well",
                    self.shot().bodies[only].uncut().name
                )));
            }
            bodies = [own, set].concat();
        }
        let names = Value::from_iter(self.names_of(&bodies));
        self.append("glue", table([("bodies", names)]));
        self.seek(0.0);
        Ok(())
    }

    /// Those that the selected `[[glue]]` names.
    pub fn glued_bodies(&self) -> Vec<usize> {
        let Item::Table("glue", index) = self.selected else { return Vec::new() };
        let table = self.document.get(&format!("glue.{index}"));
        let names = table.map(|it| references::named(it, &["bodies"])).unwrap_or_default();
        names.iter().filter_map(|name| self.shot().bodies_named(name).ok()).flatten().collect()
    }

    /// The bonds that the selected `[[glue]]` has made. Those within a fractured body are that body's own.
    pub fn selected_bonds(&self) -> Vec<Bond> {
        let (bodies, mut is_named) = (self.glued_bodies(), Vec::new());
        if bodies.is_empty() {
            return Vec::new();
        }
        is_named.resize(self.stage.props.len(), false);
        bodies.into_iter().for_each(|body| is_named[body] = true);
        let is_made = |&&Bond { bodies: [a, b], .. }: &&Bond| {
            is_named[a] && is_named[b] && !self.stage.whole(a).is_some_and(|whole| whole.pieces.contains(&b))
        };
        self.shot().scene.blueprint().bonds.iter().filter(is_made).copied().collect()
    }

    /// Whether a bond's bodies are still in their places on each other, at the playhead.
    pub fn bond_holds(&self, bond: &Bond) -> bool {
        let [a, b] = bond.bodies;
        let [then, now] = [0.0, self.playback.time].map(|it| self.pose(a, it).inv_mul(&self.pose(b, it)));
        let slip = then.inv_mul(&now);
        slip.translation.vector.norm() < PARTED && 2.0 * slip.rotation.imag().norm() < PARTED
    }

    /// Whether glue would be left with nothing to join if it named only these.
    pub(super) fn is_too_little_to_glue(&self, names: &Value) -> bool {
        let names = names.as_array().into_iter().flatten().filter_map(Value::as_str);
        let bodies = Vec::from_iter(names.filter_map(|name| self.shot().bodies_named(name).ok()).flatten());
        self.stage.one_of_each_whole(&bodies).len() < 2
            || bodies.iter().all(|&body| self.stage.props[body].released.is_none())
    }
}
