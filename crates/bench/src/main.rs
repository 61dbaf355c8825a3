//! The benchmarks. Each area prints Markdown tables, whose current figures are in the docs.
//!
//!     cargo run --release -p manyworlds-bench -- AREA

mod browse;
mod common;
mod crowds;
mod drag;
mod fracture;
mod heaps;
mod hourglass;
mod ik;
mod integrators;
mod jobs;
mod layers;
mod meshes;
mod peer;
mod ragdoll;
mod sample;
mod scaling;
mod shards;
mod solve;
mod soundness;
#[cfg(feature = "studio")]
mod studio;
mod track;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
#[command(about = "Benchmarks of manyworlds. Build them with --release, and run them on a quiet machine.")]
enum Area {
    /// Worlds a second on one core, beside Rapier, PyBullet and MuJoCo
    Sample(sample::SampleArgs),
    /// Shots of many bodies beside Rapier, Box3D and Jolt, and how cost grows with a heap
    Heaps(heaps::HeapsArgs),
    /// One engine's part of `heaps`
    #[command(hide = true)]
    Play(heaps::PlayArgs),
    /// Milliseconds for a world on top of a layer, beside simulating the layer
    Layers,
    /// The flow of beads out of a silo, beside Beverloo's law
    Hourglass(hourglass::HourglassArgs),
    /// How sampling gains from threads, and what a Jacobian costs
    Scaling,
    /// Failures, overlaps and gains of energy over very many worlds
    Soundness(soundness::SoundnessArgs),
    /// The errors of the textbook integrators, and of the engine's
    Integrators,
    /// Seconds to prepare large meshes, to build a shot again after an edit, and to play it
    Meshes,
    /// Seconds to cut meshes into pieces, and to load them again from the cache
    Fracture,
    /// Large stores: their size, their queries, and refining
    Browse(browse::BrowseArgs),
    /// Milliseconds for a frame of the studio, and for a moved region to be counted
    #[cfg(feature = "studio")]
    Studio(studio::StudioArgs),
    /// Simulations and seconds to solve each example, by each method alone and by all together
    Solve(solve::SolveArgs),
    /// Seconds to solve the phone, and to carry a take through several edits
    Jobs(jobs::JobsArgs),
    /// Seconds to solve crowds, and how natural their motion is
    Crowds(crowds::CrowdsArgs),
    /// A ragdoll's fall: its cost, how well its joints hold, and seconds to solve it
    Ragdoll(ragdoll::RagdollArgs),
    /// How quickly the die follows a drag
    Drag(drag::DragArgs),
    /// How quickly a piece of a broken body is sent to a spot
    Shards(shards::ShardsArgs),
    /// Error, iterations and time of the three methods of inverse kinematics, on the same targets
    Ik(ik::IkArgs),
    /// Seconds to clean a track of 100,000 rows, and its errors
    Track,
}

fn main() -> Result {
    match Area::parse() {
        Area::Sample(options) => sample::run(&options),
        Area::Heaps(options) => heaps::run(&options),
        Area::Play(options) => heaps::play(&options),
        Area::Layers => layers::run(),
        Area::Hourglass(options) => hourglass::run(&options),
        Area::Scaling => scaling::run(),
        Area::Soundness(options) => soundness::run(&options),
        Area::Integrators => integrators::run(),
        Area::Meshes => meshes::run(),
        Area::Fracture => fracture::run(),
        Area::Browse(options) => browse::run(&options),
        #[cfg(feature = "studio")]
        Area::Studio(options) => studio::run(&options),
        Area::Solve(options) => solve::run(&options),
        Area::Jobs(options) => jobs::run(&options),
        Area::Crowds(options) => crowds::run(&options),
        Area::Ragdoll(options) => ragdoll::run(&options),
        Area::Drag(options) => drag::run(&options),
        Area::Shards(options) => shards::run(&options),
        Area::Ik(options) => ik::run(&options),
        Area::Track => track::run(),
    }
}
