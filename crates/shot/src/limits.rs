//! The limits of size. Beyond them a shot is refused before any work is done on it.

use std::ops::RangeInclusive;

/// In seconds, both on screen and physical.
pub const DURATION: RangeInclusive<f64> = 0.001..=3600.0;
/// Physical seconds for each second on screen.
pub const SPEED: RangeInclusive<f64> = 1e-4..=1e3;
pub const FRAMES: usize = 1_000_000;
/// Of bodies, and of each other kind of table; also of one body's parts.
pub const TABLES: usize = 100_000;
/// Of one body or camera.
pub const KEYFRAMES: usize = 1_000_000;
/// Pairs of bodies that ignore each other.
pub const IGNORES: usize = 1_000_000;
/// The bodies that all `[[pair]]` tables name, with each group counted in full.
pub const PAIRED: usize = 1_000_000;
/// Pairs of bodies that are glued.
pub const BONDS: usize = 2_000_000;
/// The bodies that each field moves, in sum.
pub const FIELDS: usize = 1_000_000;
/// In 1/s. At this rate a body stops within a few milliseconds.
pub const DAMPING: f64 = 1000.0;
/// Of any shape, in metres.
pub const SIZE: RangeInclusive<f64> = 1e-5..=1e5;
/// Of a position, a velocity, a spin or a coefficient, in the file's units.
pub const COORDINATE: f64 = 1e6;
/// In kilograms, and of a density in kg/m³.
pub const MASS: RangeInclusive<f64> = 1e-12..=1e12;
/// Of a force, a torque, a stiffness or a damping.
pub const STRENGTH: f64 = 1e12;
/// Of a shot or a criteria file.
pub const TEXT_BYTES: usize = 64_000_000;
/// Of one ragdoll's bodies.
pub const SEGMENTS: usize = 200;
/// The height of a ragdoll, in metres.
pub const FIGURE: RangeInclusive<f64> = 0.01..=1000.0;

/// In frames, either way.
pub const PLATE_OFFSET: i32 = 100_000_000;
/// Of one formation's bodies, and so of its places. Giving each a place takes time that grows with the cube of this.
pub const FORMATION: usize = 4000;
/// Of one formation's text.
pub const LETTERS: usize = 400;
