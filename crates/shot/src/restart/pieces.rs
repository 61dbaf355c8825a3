//! Fractured and glued bodies. A shot's text can start them only as they were before anything broke.

use std::collections::BTreeSet;

use manyworlds_physics::{Body, BodyState, Break, BreakCause, Whole};

use super::RestartWriter;
use crate::Shot;
use crate::document::Result;

const WAY_OUT: &str = "choose an earlier frame, or make this take a [[layer]] of a new shot";

impl RestartWriter<'_> {
    /// The whole whose first piece a body is. That piece stands for it here.
    pub(super) fn whole(&self, body: usize) -> Option<&Whole> {
        self.shot.bodies[body].piece.as_ref()?;
        self.shot.scene.blueprint().wholes.iter().find(|whole| whole.pieces[0] == body)
    }

    /// As its table has it.
    pub(super) fn written(&self, body: usize) -> &Body {
        self.whole(body).map_or(&self.shot.scene.blueprint().bodies[body], |whole| &whole.body)
    }

    /// Of what its table describes.
    pub(super) fn state(&self, body: usize) -> BodyState {
        let own = &self.states[body];
        self.shot.bodies[body].piece.as_ref().map_or(*own, |piece| piece.whole_state(own))
    }

    pub(super) fn refuse_broken(&self, breaks: &[Break]) -> Result<()> {
        let Some(first) = breaks.first().filter(|it| it.time <= self.time) else { return Ok(()) };
        let name = &self.shot.bodies[first.body].uncut().name;
        let cause = match first.cause {
            BreakCause::Blow { .. } => format!("{name:?} has broken by then"),
            BreakCause::Overload { .. } => format!("a joint of {name:?} has broken by then"),
        };
        Err(self.refusal(cause).help(WAY_OUT))
    }

    /// Glue joins what touches at the start, which in the new shot must be the same bodies.
    pub(super) fn check_glue(&self, new: &Shot) -> Result<()> {
        fn bonds(shot: &Shot) -> BTreeSet<[&String; 2]> {
            let each = shot.scene.blueprint().bonds.iter();
            each.map(|bond| bond.bodies.map(|body| &shot.bodies[body].name)).collect()
        }
        let (old, new) = (bonds(self.shot), bonds(new));
        let cause = match (old.difference(&new).next(), new.difference(&old).next()) {
            (Some([a, b]), _) => format!("{a:?} and {b:?} are glued, and would not be then"),
            (_, Some([a, b])) => format!("{a:?} and {b:?} touch then, and would be glued"),
            _ => return Ok(()),
        };
        Err(self.refusal(cause).help(WAY_OUT))
    }
}
