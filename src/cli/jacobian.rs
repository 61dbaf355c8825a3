//! `manyworlds jacobian`: ∂S/∂u for the shot as written.

use std::path::PathBuf;

use manyworlds::Time;

use super::{Result, Status, console, load_shot};

/// Print how a body's state at one time changes with each parameter
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds jacobian die.toml --body die --time 0.5")]
pub struct JacobianArgs {
    /// A .toml shot, or a glTF scene that carries physics
    shot: PathBuf,
    /// The body whose state is differentiated
    #[arg(long, value_name = "NAME")]
    body: String,
    /// In seconds, or a frame such as 1086f
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Time,
}

impl JacobianArgs {
    pub fn run(self) -> Result<Status> {
        let found = load_shot(&self.shot)?.jacobian(&self.body, self.time)?;
        console::report(&found, [self.table(&found)])?;
        Ok(Status::Done)
    }

    /// A line for each parameter, since there may be hundreds, with the position and rotation across.
    fn table(&self, found: &manyworlds::Jacobian) -> String {
        const SHOWN: usize = 6;
        let width = found.parameters.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let line = |name: &str, cells: Vec<String>| {
            cells.iter().fold(format!("\n{name:width$}"), |line, cell| format!("{line} {cell:>12}"))
        };
        let [x, y, z] = found.position;
        let mut table = format!("{} at {} is at ({x:.6}, {y:.6}, {z:.6})\n", self.body, self.time);
        table += &line("", found.rows[..SHOWN].iter().map(ToString::to_string).collect());
        for (column, name) in found.parameters.iter().enumerate() {
            table += &line(name, found.jacobian[..SHOWN].iter().map(|row| number(row[column])).collect());
        }
        table
    }
}

fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e-3..1e5 => format!("{value:.5}"),
        _ => format!("{value:.3e}"),
    }
}
