//! `manyworlds completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Arguments, Result, Status, console};

/// Print a script with which a shell completes commands, flags and file names.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds completions bash > ~/.local/share/bash-completion/completions/manyworlds
  manyworlds completions zsh > ~/.zfunc/_manyworlds
  manyworlds completions fish > ~/.config/fish/completions/manyworlds.fish
  manyworlds completions powershell >> $PROFILE")]
pub struct CompletionsArgs {
    /// The shell that is to run it
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "manyworlds", &mut script);
        console::print(String::from_utf8_lossy(&script).trim_end())?;
        Ok(Status::Done)
    }
}
