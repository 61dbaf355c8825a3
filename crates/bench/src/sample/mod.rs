//! Worlds a second on one core, beside other engines that play the same starts.

mod job;
mod rapier;

use std::path::{Path, PathBuf};
use std::process::Command;

use job::PeerScene;

use crate::Result;
use crate::common::{self, timed};

const SHOTS: [&str; 5] = ["die", "trick-shot", "dice", "chair", "heap"];

const PYTHON_PEERS: [&str; 2] = ["pybullet", "mujoco"];

#[derive(clap::Args)]
pub struct SampleArgs {
    /// About how long each engine runs on each shot
    #[arg(long, default_value_t = 3.0)]
    seconds: f64,
    /// Leave out the peers that need Python
    #[arg(long)]
    rapier_only: bool,
    /// A Python that has the peers already; by default they are installed under target/
    #[arg(long)]
    python: Option<PathBuf>,
}

pub fn run(options: &SampleArgs) -> Result {
    let (binary, folder) = (common::binary()?, tempfile::tempdir()?);
    let python = match &options.python {
        None if !options.rapier_only => Some(install_peers()?),
        given => given.clone(),
    };
    common::table(&["shot", "manyworlds", "Rapier", "PyBullet", "MuJoCo", "× Rapier"]);
    for name in SHOTS {
        let job = PeerScene::new(&common::example(name)?, options.seconds)?;
        let ours = worlds_a_second(&binary, name, folder.path(), options.seconds)?;
        let rapier = rapier::worlds_a_second(&job);
        let path = folder.path().join("job.json");
        std::fs::write(&path, serde_json::to_vec(&job)?)?;
        let mut others = Vec::new();
        for peer in PYTHON_PEERS {
            others.push(match &python {
                Some(python) => format!("{:.1}", python_peer(python, peer, &path)?),
                None => "not run".into(),
            });
        }
        println!("| {name} | {ours:.1} | {rapier:.1} | {} | {:.1} |", others.join(" | "), ours / rapier);
    }
    Ok(())
}

/// The whole command, from its start to a finished store. The count grows until a run is long enough.
fn worlds_a_second(binary: &Path, shot: &str, folder: &Path, seconds: f64) -> Result<f64> {
    let mut count = 8.0_f64;
    loop {
        let store = folder.join(format!("{shot}-{count}.worlds"));
        let mut sample = common::sampling(binary, shot, count as u64, &store);
        let (done, took) = timed(|| common::run(sample.args(["--threads", "1"])));
        done?;
        if took > 0.7 * seconds {
            return Ok(count / took);
        }
        count = (count * (seconds / took).min(50.0)).ceil();
    }
}

fn python_peer(python: &Path, peer: &str, job: &Path) -> Result<f64> {
    let printed = common::run(
        Command::new(python).arg(common::root().join("crates/bench/peers.py")).arg(peer).arg(job),
    )?;
    Ok(printed.lines().last().unwrap_or_default().trim().parse()?)
}

fn install_peers() -> Result<PathBuf> {
    let environment = common::root().join("target/peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        common::run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    common::run(Command::new(&python).args(["-m", "pip", "install", "mujoco~=4.2.0", "pybullet==3.2.7"]))?;
    Ok(python)
}
