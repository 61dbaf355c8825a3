//! Lists the example shots and their files, so that the program can carry them.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=examples");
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
