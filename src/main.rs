//! The command line.

fn main() -> std::process::ExitCode {
    manyworlds::run_command(std::env::args_os().collect()).into()
}
