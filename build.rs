//! Lists the example shots and their files, so that the program can carry them, and sets its stack.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

/// The main thread's stack on Linux and macOS, in bytes. Windows gives an eighth of it unless the linker is told.
const STACK: usize = 8 << 20;

fn give_windows_a_stack() {
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|it| it == value);
    if is("CARGO_CFG_TARGET_OS", "windows") {
        let flag = if is("CARGO_CFG_TARGET_ENV", "msvc") { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{STACK}");
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=examples");
    give_windows_a_stack();
    let (mut folders, mut entries) = (vec![String::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(Path::new("examples").join(&folder))? {
            let entry = entry?;
            // Spelled as a shot spells it, on every system.
            let name = format!("{folder}{}", entry.file_name().display());
            let is_program = name.ends_with(".rs") || name.ends_with(".py");
            if entry.path().is_dir() {
                folders.push(format!("{name}/"));
            } else if !is_program && (!name.ends_with(".worlds") || folder == "takes/") {
                // Any other store was left there by someone who tried an example.
                let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", {name:?})"#);
                entries.push(format!("({name:?}, include_bytes!({path}))"));
            }
        }
    }
    entries.sort();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), format!("&[{}]", entries.join(",\n")))?;
    Ok(())
}
