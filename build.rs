//! Lists the example shots and their meshes, so that the program can carry them.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=examples");
    let mut entries = Vec::new();
    for (folder, extension) in [("", "toml"), ("meshes/", "obj")] {
        for entry in fs::read_dir(Path::new("examples").join(folder))? {
            let name = format!("{folder}{}", entry?.file_name().display());
            if Path::new(&name).extension().is_some_and(|it| it == extension) {
                let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", {name:?})"#);
                entries.push(format!("({name:?}, include_str!({path}))"));
            }
        }
    }
    entries.sort();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), format!("&[{}]", entries.join(",\n")))?;
    Ok(())
}
