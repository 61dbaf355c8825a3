//! The benchmarks. Each area prints Markdown tables, whose current figures are in the docs.
//!
//!     cargo run --release -p manyworlds-bench -- AREA

mod browse;
mod common;
mod meshes;
mod sample;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
#[command(about = "Benchmarks of manyworlds. Build them with --release, and run them on a quiet machine.")]
enum Area {
    /// Worlds a second on one core, beside Rapier, PyBullet and MuJoCo
    Sample(sample::Options),
    /// Seconds to prepare large meshes, and to build a shot again after an edit
    Meshes,
    /// Large stores: their size, their queries, and refining
    Browse(browse::Options),
}

fn main() -> Result {
    match Area::parse() {
        Area::Sample(options) => sample::run(&options),
        Area::Meshes => meshes::run(),
        Area::Browse(options) => browse::run(&options),
    }
}
