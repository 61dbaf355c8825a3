//! Samples throws of a die, counts those that end with +y up, then steers one onto its mark and exports it.
//!
//!     cargo run --release --no-default-features --example throw

use manyworlds::Shot;

const FACE_UP: &str = r#"
    [[want]]
    body = "die"
    at = "end"
    up = "+y"
"#;

fn main() -> manyworlds::Result<()> {
    let shot = Shot::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/die.toml"))?;

    let worlds = shot.sample(3000, 0)?;
    println!("{} of {} throws show the face", worlds.find_by(FACE_UP)?.len(), worlds.count());

    let solution = shot.solve(0, None)?;
    solution.misses.iter().for_each(|miss| println!("missed: {miss}"));
    println!("the solved throw stops at {:.4?}", solution.take.state("die", shot.duration())?.position);
    solution.take.export("throw.glb")?;
    Ok(())
}
