//! The manual's tables of keys, which are made from the declarations.
//!
//! A table follows a comment such as `<!-- keys of body: box sphere -->`, and ends at `<!-- end of keys -->`. With no
//! names, it has the keys that no other table has. `keys of want, key` counts as the table of both.

use std::fs;
use std::path::Path;

use manyworlds_shot::keys::{self, Absent, KeySpec, NumberSpec, ValueType};

const PAGES: [&str; 7] = [
    "shots.md",
    "guides/arranging.md",
    "guides/breaking.md",
    "guides/crowds.md",
    "guides/ragdolls.md",
    "guides/staging.md",
    "guides/tracks.md",
];
const OPENING: &str = "<!-- keys of ";
const CLOSING: &str = "<!-- end of keys -->";

#[test]
fn the_manuals_tables_match_the_declarations() {
    let paths = PAGES.map(|page| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page));
    let pages = paths.each_ref().map(|path| fs::read_to_string(path).unwrap());
    let markers = Vec::from_iter(pages.iter().flat_map(|page| page.lines().filter_map(Marker::of)));
    for (path, page) in paths.iter().zip(&pages) {
        let fresh = with_fresh_tables(page, &markers);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(path, fresh).unwrap();
        } else {
            assert!(*page == fresh, "{} is stale: run this test with UPDATE_DOCS=1", path.display());
        }
    }
    for table in keys::all(keys::SHOT).iter().filter(|key| matches!(key.value, ValueType::Tables(_))) {
        let has_the_rest = |marker: &Marker| marker.paths.contains(&table.name) && marker.names.is_empty();
        assert!(markers.iter().any(has_the_rest), "the manual has no table for [[{}]]", table.name);
    }
}

struct Marker<'a> {
    /// Such as `body.ride`, or `shot` for the top level.
    paths: Vec<&'a str>,
    names: Vec<&'a str>,
}

impl<'a> Marker<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let text = line.strip_prefix(OPENING)?.strip_suffix(" -->")?;
        let (paths, names) = text.split_once(':').unwrap_or((text, ""));
        Some(Self { paths: paths.split(", ").collect(), names: names.split_whitespace().collect() })
    }

    fn keys(&self, markers: &[Marker]) -> Vec<KeySpec> {
        let steps = self.paths[0].split('.').filter(|&step| step != "shot");
        let all = steps.fold(keys::all(keys::SHOT), |keys, step| keys::inside(&keys, step));
        let mut names = self.names.clone();
        if names.is_empty() {
            let others = markers.iter().filter(|other| other.paths.contains(&self.paths[0]));
            names = keys::names(&all);
            names.retain(|name| others.clone().all(|other| !other.names.contains(name)));
        }
        let forms = |name: &str| {
            let forms = Vec::from_iter(all.iter().copied().filter(|key| key.head() == name));
            assert!(!forms.is_empty(), "{} has no key `{name}`", self.paths[0]);
            forms
        };
        names.into_iter().flat_map(forms).filter(|key| !matches!(key.value, ValueType::Tables(_))).collect()
    }
}

fn with_fresh_tables(page: &str, markers: &[Marker]) -> String {
    let (mut fresh, mut lines) = (String::new(), page.lines());
    while let Some(line) = lines.next() {
        fresh += &format!("{line}\n");
        if let Some(marker) = Marker::of(line) {
            assert!(lines.any(|line| line == CLOSING), "{line} has no end");
            fresh += &format!("\n{}\n{CLOSING}\n", table(&marker.keys(markers)));
        }
    }
    fresh
}

fn table(keys: &[KeySpec]) -> String {
    let mut table = String::from("| key | value | default | meaning |\n| --- | --- | --- | --- |\n");
    for (index, key) in keys.iter().enumerate() {
        let is_repeat = index > 0 && keys[index - 1].name == key.name;
        let name = if is_repeat { String::new() } else { format!("`{}`", key.name) };
        let default = match key.absent {
            Absent::Value(toml) => format!("`{toml}`"),
            Absent::Means(words) => words.into(),
            Absent::Error if !is_repeat => "required".into(),
            _ => String::new(),
        };
        let has_one_kind = keys.iter().all(|other| other.kinds == key.kinds);
        let kinds = match key.kinds {
            kinds if kinds.is_empty() || is_repeat || has_one_kind => String::new(),
            kinds => format!(" For these kinds: {}.", kinds.join(", ")),
        };
        let row = format!("| {name} | {} | {default} | {}{kinds} |\n", described(key.value), key.help);
        table += &row.replace("|  |", "| |").replace("|  |", "| |");
    }
    table
}

fn described(value: ValueType) -> String {
    use ValueType::*;
    let braces = || format!("`{{ {} }}`", keys::names(&value.keys()).join(", "));
    match value {
        Flag => "true or false".into(),
        Text => "text".into(),
        Words(words) if words.len() > 7 => "a name".into(),
        Words(words) => Vec::from_iter(words.iter().map(|word| format!("`\"{word}\"`"))).join(", "),
        Color => "`\"#rrggbb\"`".into(),
        Number(it) | Seconds(it) => measured("number", it),
        Whole(it) => measured("whole number", it),
        Numbers(count, it) => measured(&format!("{count} numbers"), it),
        PerAxis(it) => measured("1 or 3 numbers", it),
        SomeAxes(count, it) => measured(&format!("{count} numbers, or some of {}", braces()), it),
        Rotation => "rotation".into(),
        Face | Direction => "axis".into(),
        Time | AnyTime | Lapse | ClipTime => "time".into(),
        Moment => "time, or `\"end\"`".into(),
        LastFrame => "frame".into(),
        Span => "`[from, to]`".into(),
        Preset => "preset".into(),
        BodyName | Carrier => "name".into(),
        Bodies(2) => "1 or 2 names".into(),
        Bodies(_) => "names".into(),
        CameraName => "camera".into(),
        Table(keys) if keys.len() > 10 => "table".into(),
        Table(_) => braces(),
        ShortTable(keys) => format!("{}, or {}", described(keys[0].value), braces()),
        Two([first, _]) => format!("pair of {}", described(first.value)),
        List(Part | BodyCopy) | Tables(_) | Part | BodyCopy => "list of tables".into(),
        List(item) => format!("list of {}", described(*item)),
        Map(item) => format!("for each joint's name, a {}", described(*item)),
    }
}

/// Ranges that only keep out absurd values are left to the table of limits.
fn measured(what: &str, NumberSpec { unit, range: [least, most], .. }: NumberSpec) -> String {
    let range = if most <= 1000.0 { format!(", {least} to {most}") } else { String::new() };
    if ["", "×"].contains(&unit) { format!("{what}{range}") } else { format!("{what}{range} ({unit})") }
}
