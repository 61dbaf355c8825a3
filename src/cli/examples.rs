//! The example shots, which are built in.

use manyworlds_shot::Source;

/// Each file under `examples/` that is a shot or a mesh: its path there, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// By name, such as `die.toml`. Each has the meshes that it names, and a first line that describes it.
pub fn all() -> Vec<Source> {
    let source = |&(name, text): &(&str, &str)| {
        let named = FILES.iter().filter(|(path, _)| text.contains(&format!("\"{path}\"")));
        let files = named.map(|&(path, content)| (path.into(), content.as_bytes().into())).collect();
        Source { files, ..Source::new(name, text) }
    };
    FILES.iter().filter(|(name, _)| name.ends_with(".toml")).map(source).collect()
}
