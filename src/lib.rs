//! Direct rigid-body animation by browsing and steering thousands of plausible worlds.
//!
//! A [`Shot`] says what is set up, what may vary and what must happen. Sample it into [`Worlds`] and pick
//! one, or solve it; either gives a [`Take`] to read or export. Y is up, and the units are metres, kilograms,
//! seconds and degrees. `docs/shots.md` describes the text of a shot.
//!
//! ```
//! use manyworlds::Shot;
//!
//! let shot: Shot = r#"
//!     duration = 1
//!
//!     [[body]]
//!     name = "ball"
//!     sphere = 0.1
//!     velocity = [2, 5, 0]
//!     vary = { velocity = 1 }
//!
//!     [[key]]
//!     body = "ball"
//!     time = 1
//!     position = [2.5, 0, 0]
//! "#
//! .parse()?;
//!
//! let solution = shot.solve(0, None)?;
//! assert!(solution.met);
//! let [x, _, _] = solution.take.state("ball", 1.0)?.position;
//! assert!((x - 2.5).abs() <= 0.001);
//! # Ok::<(), manyworlds::Error>(())
//! ```
//!
//! Build with `default-features = false` to leave out the window, which the library does not use.
#![warn(missing_docs)]

mod error;
mod shot;
mod take;
mod worlds;

pub use error::{Error, Result};
pub use manyworlds_shot::keys::json_schema;
pub use shot::{Shot, Solution};
pub use take::{State, Take};
pub use worlds::Worlds;
