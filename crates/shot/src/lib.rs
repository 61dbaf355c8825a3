//! The artist's model and goals, checked and compiled to a physics scene.
//!
//! Internal to manyworlds: nothing here is a stable interface. Files hold degrees; everything here is in
//! metres, kilograms, seconds and radians.

mod advice;
mod arrangement;
mod assets;
mod body;
pub mod box_tree;
mod cache;
mod camera;
mod clock;
mod diagnostic;
mod document;
mod draft;
mod excerpt;
mod goal;
mod import;
pub mod keys;
mod layer;
mod layout;
pub mod limits;
mod load;
mod material;
mod mesh;
mod names;
mod note;
mod paint;
mod preset;
mod ragdoll;
mod rate;
mod read;
mod restart;
mod round;
mod scatter;
mod shape;
mod shatter;
mod shot;
mod signature;
mod source;
mod speed;
mod stipple;
mod stored;
mod trace;
mod whole;

pub use arrangement::{Arrangement, ArrangementCurve, ArrangementKind};
pub use body::{BodyGroup, ShotBody, Visual, VisualShape};
pub use camera::{Camera, Plate};
pub use clock::{Clock, Time, is_born};
pub use diagnostic::{Diagnostic, Place, length};
pub use goal::*;
pub use layer::{LayerStart, PlayedBody, PlayedTake, ShotLayer, TakeReader};
pub use mesh::{StandIn, stand_in_of};
pub use names::NameIndex;
pub use note::ArtistNote;
pub use paint::ShotPaint;
pub use ragdoll::{PlacedClip, Ragdoll, Strain};
pub use rate::FrameRate;
pub use read::{load_targets, parse_targets};
pub use shot::Shot;
pub use signature::MotionSignature;
pub use source::Source;
pub use speed::Speed;
pub use whole::{ShotPiece, ShotWhole};
