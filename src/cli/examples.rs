//! The example shots, which are built in.

use manyworlds_shot::Source;

/// Each file under `examples/` but the Rust programs: its path there, and its bytes.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// By name, such as `die.toml`. Each has the files that it names, and a first line that describes it.
pub fn all() -> Vec<Source> {
    let source = |&(name, text): &(&str, &[u8])| {
        let text = String::from_utf8_lossy(text);
        let named = FILES.iter().filter(|(path, _)| text.contains(&format!("\"{path}\"")));
        let files = named.map(|&(path, content)| (path.into(), content.into())).collect();
        Source { files, ..Source::new(name, text) }
    };
    FILES.iter().filter(|(name, _)| name.ends_with(".toml") && !name.contains('/')).map(source).collect()
}
