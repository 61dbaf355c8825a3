//! Fractured bodies, which are drawn with no cracks until they break.

use std::ops::Range;
use std::sync::Arc;

use manyworlds_formats::Color;
use manyworlds_shot::{Shot, ShotWhole};
use nalgebra::Isometry3;

use super::Paint;
use super::shapes::{ShapeMeshes, default_color};
use crate::render::Drawable;

pub struct WholeProp {
    whole: Arc<ShotWhole>,
    pub pieces: Range<usize>,
    pub solids: Vec<Drawable>,
}

pub fn props(shot: &Shot, shapes: &mut ShapeMeshes, earlier: Option<&ShapeMeshes>) -> Vec<WholeProp> {
    let prop = |(whole, pieces): (&Arc<ShotWhole>, Range<usize>)| {
        let mut solids = Vec::new();
        for visual in &whole.shown.visuals {
            // It has none of a die's marks, since its pieces have none.
            shapes.add(&mut solids, visual, false, color(shot, pieces.start), earlier);
        }
        WholeProp { whole: whole.clone(), pieces, solids }
    };
    shot.wholes().map(prop).collect()
}

/// The default colour of a piece, which is that of its whole. A piece's id is the whole's and a number.
pub fn color(shot: &Shot, piece: usize) -> Color {
    default_color(shot.scene.blueprint().bodies[piece].id.rsplit_once('.').map(|(whole, _)| whole))
}

impl WholeProp {
    /// `None` if its pieces must be drawn: since they have parted, or are not all painted or outlined alike.
    pub fn place(
        &self,
        coats: &[Option<Color>],
        place: impl Fn(usize) -> (Isometry3<f64>, Paint),
    ) -> Option<(Isometry3<f64>, Paint)> {
        let pose = self.whole.unbroken_pose(|number| place(self.pieces.start + number).0)?;
        let paint = place(self.pieces.start).1;
        let is_alike = |piece: usize| place(piece).1 == paint && coats.get(piece).is_none_or(Option::is_none);
        self.pieces.clone().all(is_alike).then_some((pose, paint))
    }
}
