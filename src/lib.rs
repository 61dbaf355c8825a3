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
//! Each command of the `manyworlds` program is a call here:
//!
//! | command | call |
//! | --- | --- |
//! | `new` | [`Example::write`] |
//! | `simulate` | [`Shot::simulate`] |
//! | `sample`, `refine`, `extend` | [`Shot::sample`], or a [`Sampler`] |
//! | `find` | [`Worlds::find`], [`Worlds::choose`], [`Worlds::explain`] |
//! | `merge`, `repair` | [`merge`], [`repair`] |
//! | `solve` | [`Shot::solve`], [`Shot::solve_with`], and for a score of your own, [`Shot::solve_scored`] |
//! | `jacobian` | [`Shot::jacobian`], [`Shot::jacobian_with`] |
//! | `export` | [`Take::export`], [`Take::export_with`], [`Worlds::export_clips`] |
//! | `restart` | [`Take::restart`] |
//! | `pose`, `track`, `inspect` | [`pose()`], [`clean_track`], [`inspect()`] |
//! | `schema` | [`json_schema`] |
//! | `preview`, `studio` | `Take::preview`, `Take::filmstrip`, `Worlds::contact_sheet`, `open_studio` |
//!
//! Nothing here prints but [`run_command`]. A failure is an [`Error`] with a kind, warnings are returned as [`Diagnostic`]s, and long
//! work takes a [`Monitor`] that hears its progress and can cancel it. Results serialize with serde to what the
//! commands print with `--json`. Options may gain fields, so end each with `..Default::default()`.
//!
//! Build with `default-features = false` to leave out the window and the previews, which need a graphics library.
#![warn(missing_docs)]

// The command line uses the library by its public names alone, as any other program would.
extern crate self as manyworlds;

mod cli;
mod diagnostic;
mod error;
mod examples;
mod explain;
mod export;
mod inspect;
mod jacobian;
mod monitor;
mod pose;
#[cfg(feature = "studio")]
mod preview;
mod query;
mod restart;
mod sample;
mod shot;
mod solution;
mod solve;
mod source;
mod states;
mod store;
mod take;
pub mod text;
mod track;
mod worlds;

pub use cli::run_command;
pub use diagnostic::{Diagnostic, Place};
pub use error::{Error, ErrorKind, Result};
pub use examples::Example;
#[cfg(feature = "studio")]
pub use examples::open_studio;
pub use explain::{CriterionReport, Explanation, FailedWorld, NearMiss};
pub use export::{ExportOptions, Exported, ExportedClip};
pub use inspect::{Inspection, inspect};
pub use jacobian::Jacobian;
pub use manyworlds_director::{Ending, Fitted};
pub use manyworlds_formats::{Unit, UpAxis};
pub use manyworlds_ik::Method;
pub use manyworlds_physics::Stats;
pub use manyworlds_shot::keys::json_schema;
pub use manyworlds_shot::{FrameRate, Time};
pub use manyworlds_worlds::StateColumns;
pub use monitor::{Monitor, Progress};
pub use pose::{PoseOptions, PoseReport, ReachReport, pose};
#[cfg(feature = "studio")]
pub use preview::{ContactSheet, PreviewFormat, PreviewOptions};
pub use query::{Chosen, Criteria, Query, Rank};
pub use restart::Restarted;
pub use sample::{Filled, RefineOptions, SampleOptions, Sampler};
pub use shot::Shot;
pub use solution::{ActiveLimit, Fit, GoalReport, Solution, Stray, Usage};
pub use solve::{LockedMotion, SolveOptions, Solved};
pub use states::Hit;
pub use store::{MergeOptions, Merged, Repaired, merge, repair};
pub use take::{SimulateOptions, State, Take};
pub use track::{Cleaned, TrackOptions, TrackQuality, clean_track};
pub use worlds::Worlds;
