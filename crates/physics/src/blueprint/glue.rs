//! What holds bodies together until a blow parts them.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Blueprint, Body};

/// Makes two bodies one rigid body. A bond to a body that physics never moves is an anchor: all that is bonded
/// together then goes where that body goes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bond {
    pub bodies: [usize; 2],
    /// The slowest approach that can break it, in m/s.
    pub breaks_at: f64,
}

/// A body that has been cut into pieces. They move and collide as that body until a bond between two of them breaks.
#[derive(Clone, Debug, Serialize)]
pub struct Whole {
    /// Loose bodies, which start where they lie in the whole. Joints and forces act on these.
    pub pieces: Vec<usize>,
    /// It is not among the blueprint's bodies. It may have any role, and its `vary` stands for theirs. If it breaks
    /// while physics is not moving it, its heaviest part goes on as it would have.
    pub body: Body,
}

impl Blueprint {
    /// Whether any of these bodies has a bond or a joint that can break.
    pub fn can_break(&self, bodies: &[usize]) -> bool {
        let bodies = BTreeSet::from_iter(bodies);
        let joints =
            self.joints.iter().filter(|it| it.breaks_under.is_some()).flat_map(|it| it.ends()).flatten();
        self.bonds.iter().flat_map(|bond| bond.bodies).chain(joints).any(|body| bodies.contains(&body))
    }

    /// The bodies of each bond, and then each piece with the first of its whole.
    pub(crate) fn glue(&self) -> impl Iterator<Item = [usize; 2]> {
        let pieces = self.wholes.iter().flat_map(|it| it.pieces.iter().map(|&piece| [it.pieces[0], piece]));
        self.bonds.iter().map(|bond| bond.bodies).chain(pieces)
    }
}
