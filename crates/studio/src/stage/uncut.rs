//! Fractured bodies as the things that were cut, which is how an artist places them.

use std::ops::Range;

use manyworlds_physics::{Body, Role};
use manyworlds_shot::Shot;
use nalgebra::{Isometry3, Point3, Vector3};

use super::wholes::WholeProp;
use super::{Prop, Stage};
use crate::view::Bounds;

pub struct Uncut {
    pub pieces: Range<usize>,
    /// As it would be if it were not fractured.
    pub prop: Prop,
    /// The piece that is nearest to its centre of mass, which stands for it until it breaks.
    pub middle: usize,
    /// Its place among the blueprint's wholes.
    index: usize,
}

/// In the order of their pieces. What a layer plays is left out, since it cannot be placed.
pub fn all(shot: &Shot, props: &[Prop], drawn: &[WholeProp]) -> Vec<Uncut> {
    let wholes = &shot.scene.blueprint().wholes;
    let uncut = |drawn: &WholeProp| {
        let (pieces, first) = (drawn.pieces.clone(), drawn.pieces.start);
        let index = wholes.binary_search_by_key(&first, |whole| whole.pieces[0]).ok()?;
        let (body, offset) = (&wholes[index].body, |piece| offset(shot, piece));
        let boxes = pieces.clone().filter_map(|piece| {
            let own = props[piece].bounds?;
            Some(Bounds::around(own.centre() + offset(piece), own.half_size()))
        });
        let prop = Prop {
            solids: drawn.solids.clone(),
            bare: Vec::new(),
            planes: Vec::new(),
            bounds: boxes.reduce(Bounds::union),
            start: shot.bodies[first].piece.as_ref()?.whole_pose(&props[first].start),
            moves: !matches!(body.role, Role::Fixed),
            is_loose: matches!(body.role, Role::Loose),
            released: match body.role {
                Role::Fixed => None,
                Role::Loose => props[first].released,
                Role::Animated { release, .. } => release.map(|time| (time - body.vary.release).max(0.0)),
            },
            family: props[first].family,
        };
        let distance = |piece: usize| (offset(piece) - body.mass.center).norm();
        let middle = pieces.clone().min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
        Some(Uncut { pieces, prop, middle, index })
    };
    drawn.iter().filter_map(uncut).collect()
}

/// Where a piece lies in its whole's own frame.
fn offset(shot: &Shot, piece: usize) -> Vector3<f64> {
    shot.bodies[piece].piece.as_ref().map(|it| it.offset()).unwrap_or_default()
}

impl Stage {
    pub fn fractured(&self) -> &[Uncut] {
        &self.uncut
    }

    /// What a body is a piece of.
    pub fn whole(&self, body: usize) -> Option<&Uncut> {
        let whole = self.uncut.get(self.uncut.partition_point(|it| it.pieces.end <= body));
        whole.filter(|it| it.pieces.contains(&body))
    }

    pub fn whole_named(&self, name: &str) -> Option<&Uncut> {
        let first = (!self.uncut.is_empty()).then(|| self.body_named(&format!("{name}.1")))??;
        self.whole(first).filter(|it| it.pieces.start == first)
    }

    /// A body's prop, or for a piece, its whole's.
    pub fn uncut_prop(&self, body: usize) -> &Prop {
        self.whole(body).map_or(&self.props[body], |whole| &whole.prop)
    }

    /// The same for the body as the engine has it.
    pub fn uncut_body(&self, body: usize) -> &Body {
        let blueprint = self.shot.scene.blueprint();
        self.whole(body).map_or(&blueprint.bodies[body], |whole| &blueprint.wholes[whole.index].body)
    }

    /// A body's pose, or for a piece that has this pose, that of its unbroken whole.
    pub fn uncut_pose(&self, body: usize, pose: Isometry3<f64>) -> Isometry3<f64> {
        let piece = self.shot.bodies[body].piece.as_ref().filter(|_| self.whole(body).is_some());
        piece.map_or(pose, |piece| piece.whole_pose(&pose))
    }

    /// These bodies, with each whole's first piece in place of all of them.
    pub fn one_of_each_whole(&self, bodies: &[usize]) -> Vec<usize> {
        let firsts = bodies.iter().map(|&body| self.whole(body).map_or(body, |whole| whole.pieces.start));
        indexmap::IndexSet::<usize>::from_iter(firsts).into_iter().collect()
    }

    /// How far a piece at this pose is moved in an exploded view, which spreads the pieces by a share of their
    /// distance from the middle. They are lifted as far as keeps them out of a floor at 0.
    pub fn explosion(&self, body: usize, pose: &Isometry3<f64>, share: f64) -> Vector3<f64> {
        let Some(Uncut { prop, .. }) = self.whole(body) else { return Vector3::zeros() };
        let Some(bounds) = Bounds::of(prop.corners(&self.uncut_pose(body, *pose))) else {
            return Vector3::zeros();
        };
        let lift = (share * bounds.half_size().y - bounds.min.y.max(0.0)).max(0.0);
        (pose * Point3::origin() - bounds.centre()) * share + Vector3::y() * lift
    }
}
