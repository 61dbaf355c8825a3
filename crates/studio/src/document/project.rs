//! A document on disk: `NAME.toml`, and beside it a folder `NAME.takes` with a store for each take.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::{Warning, write_whole};
use manyworlds_shot::{Diagnostic, Shot, Source};
use manyworlds_worlds::{Motion, Plan, Recipe, Worlds, build_shot, load_shot};
use toml_edit::DocumentMut;

use super::edit::Edit;
use super::{ChosenWorld, SavedTake, Snapshot, TakeStore, references};
use crate::Error;

/// The store, among the takes, of the world that was in view. [`file_name`] never gives this name.
const IN_VIEW: &str = "_in-view.worlds";
/// The one that was in view before it.
const EARLIER_IN_VIEW: &str = "_in-view.worlds1";

const BLANK: &str = "\
duration = 3.0
fps = 24
vary = \"natural\"

[[body]]
name = \"floor\"
plane = true
";

/// Where a document lives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    pub title: String,
    /// Its `.toml` file, once it has one.
    pub file: Option<PathBuf>,
    /// What its paths are relative to.
    pub folder: Option<PathBuf>,
    /// The store or scene that it was opened from, which an export must not replace.
    pub origin: Option<PathBuf>,
}

impl Location {
    pub fn of(file: &Path) -> Self {
        let (title, folder) = (stem(file), file.parent().map(Path::to_owned));
        Self { title, file: Some(file.into()), folder, origin: None }
    }
}

/// All that opening a file gives.
pub struct Project {
    pub location: Location,
    pub shot: Arc<Shot>,
    pub snapshot: Snapshot,
    pub worlds: Option<Worlds>,
    /// Whether it holds work that is saved nowhere.
    pub unsaved: bool,
    /// Takes that could not be read. Their files are left alone.
    pub errors: Vec<Error>,
}

impl Project {
    pub fn new(location: Location, shot: Arc<Shot>) -> Self {
        let snapshot = Snapshot { text: plain(&shot.source.text).into(), ..Snapshot::default() };
        Self { location, shot, snapshot, worlds: None, unsaved: false, errors: Vec::new() }
    }

    pub fn built_in(source: &Source) -> Result<Self, Error> {
        let location = Location { title: stem(Path::new(&source.name)), ..Location::default() };
        Ok(Self::new(location, Arc::new(build_shot(source, None)?)))
    }

    pub fn blank() -> Result<Self, Error> {
        Self::built_in(&Source::new("untitled.toml", BLANK))
    }

    /// A shot that starts where a world is on a frame, counted from 0. It has no file yet.
    pub fn restarted(location: &Location, shot: &Shot, motion: &Motion, frame: usize) -> Result<Self, Error> {
        let source = shot.restarted(
            frame,
            |body, time| motion.state(body, time),
            |body| motion.birth(body),
            motion.breaks(),
        )?;
        let shot = Arc::new(build_shot(&source, location.folder.as_deref())?);
        let title = format!("{}-from-{}", location.title, shot.start_frame);
        let location = Location { title, file: None, origin: None, ..location.clone() };
        Ok(Self { unsaved: true, ..Self::new(location, shot) })
    }

    /// A shot that has nothing yet but a take as its layer. It carries the take until it is saved, and then the take is
    /// written beside it.
    pub fn layered(location: &Location, take: &Worlds) -> Result<Self, Error> {
        let folder = location.folder.as_deref();
        let mut names = (1..).map(|number| file_name(&format!("{}-layer-{number}", location.title)));
        let name = names.find(|name| references::on_disk(name, folder).is_none()).unwrap_or_default();
        let (mut toml, old) = (DocumentMut::new(), take.shot());
        let written: DocumentMut = plain(&old.source.text).parse().unwrap_or_default();
        for key in ["start_frame", "duration", "fps", "speed", "gravity", "wind", "impact", "vary"] {
            written.get(key).into_iter().for_each(|item| toml[key] = item.clone());
        }
        let layer = Edit::Append("layer".into(), super::edit::table([("take", name.as_str().into())]));
        let_vary(&toml).into_iter().chain([layer]).for_each(|edit| edit.apply(&mut toml));
        let title = format!("{}-layered", location.title);
        let files = BTreeMap::from([(name, Arc::from(take.to_bytes()?))]);
        let shot =
            build_shot(&Source { files, ..Source::new(format!("{title}.toml"), toml.to_string()) }, folder)?;
        let location = Location { title, file: None, origin: None, ..location.clone() };
        Ok(Self { unsaved: true, ..Self::new(location, Arc::new(shot)) })
    }

    /// A shot, a store, or a glTF scene that carries physics.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let whole = std::path::absolute(path).map_err(Error::io(path))?;
        let elsewhere = Location { file: None, origin: Some(whole.clone()), ..Location::of(&whole) };
        if has_extension(path, &["worlds"]) {
            let worlds = Worlds::open(path)?;
            let mut project = Self::new(Location { folder: None, ..elsewhere }, worlds.shot().clone());
            if let (1, Plan::Takes(_), Some(only)) = (worlds.count(), worlds.plan(), worlds.ranges().first())
            {
                let take =
                    SavedTake { name: stem(path), world: TakeStore(Arc::new(worlds.take(only.start)?)) };
                project.snapshot.choice = Some(ChosenWorld::of_take(&take, &project.shot)?);
            } else {
                project.worlds = Some(worlds);
            }
            return Ok(project);
        }
        let shot = Arc::new(load_shot(path)?);
        if manyworlds_formats::MeshFormat::is_scene(path) {
            let mut toml: DocumentMut = shot.source.text.parse().unwrap_or_default();
            let_vary(&toml).into_iter().for_each(|edit| edit.apply(&mut toml));
            let source = Source { text: toml.to_string(), ..shot.source.clone() };
            return Ok(Self::new(elsewhere, Arc::new(build_shot(&source, path.parent())?)));
        }
        let mut project = Self::new(Location::of(&whole), shot);
        project.read_takes(&whole);
        Ok(project)
    }

    pub fn read_takes(&mut self, file: &Path) {
        let entries = fs::read_dir(takes_folder(file)).into_iter().flatten().flatten();
        let mut stores: Vec<_> =
            entries.map(|entry| entry.path()).filter(|it| has_extension(it, &["worlds"])).collect();
        // By length first, so that "Take 10" follows "Take 9".
        stores.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
        for path in stores {
            if let Err(error) = self.add_take(&path) {
                self.errors.push(error);
            }
        }
    }

    fn add_take(&mut self, path: &Path) -> Result<(), Error> {
        let take = read_take(path)?;
        if is_take(path) {
            self.snapshot.takes.push(take);
        } else {
            let name = match take.world.0.recipe(0)? {
                Recipe { sample: Some(sample), layers } if layers.is_empty() => {
                    format!("World {}", sample.number)
                }
                _ => "Saved world".into(),
            };
            let take = SavedTake { name, ..take };
            self.snapshot.choice = Some(ChosenWorld::of_take(&take, &self.shot)?);
        }
        Ok(())
    }
}

/// A scene from another program has nothing that varies, so it starts from the middle preset.
pub fn let_vary(toml: &DocumentMut) -> Option<Edit> {
    (!toml.contains_key("vary")).then(|| Edit::set("", "vary", "natural"))
}

/// Whether a file in a folder of takes is a take.
pub fn is_take(path: &Path) -> bool {
    has_extension(path, &["worlds"]) && !path.ends_with(IN_VIEW)
}

pub fn read_take(path: &Path) -> Result<SavedTake, Error> {
    Ok(SavedTake { name: take_name(&stem(path)), world: TakeStore(Arc::new(Worlds::open(path)?.take(0)?)) })
}

/// One write of a document.
pub struct Save {
    pub file: PathBuf,
    pub snapshot: Snapshot,
    /// What this file held when it was last read or written.
    pub before: Snapshot,
    pub shot: Arc<Shot>,
}

impl Save {
    /// Takes are added before the text is written, and removed after, so that a failure loses none. Returns
    /// where any that it replaces are kept.
    pub fn write(&self) -> Result<Vec<Warning>, Error> {
        let (folder, mut kept) = (takes_folder(&self.file), Vec::new());
        let in_view = self.snapshot.choice(&self.shot).map(|choice| choice.keep(&self.shot)).transpose()?;
        let saved = folder.join(IN_VIEW);
        if saved.exists() && (in_view.is_none() || self.snapshot.choice != self.before.choice) {
            write_whole(&folder.join(EARLIER_IN_VIEW), &fs::read(&saved).map_err(Error::io(&saved))?)?;
        }
        let mut stores: BTreeMap<_, _> =
            self.snapshot.takes.iter().map(|it| (file_name(&it.name), &it.world)).collect();
        stores.extend(in_view.iter().map(|world| (IN_VIEW.to_owned(), world)));
        for (name, world) in &stores {
            let path = folder.join(name);
            let is_there =
                self.before.takes.iter().any(|it| file_name(&it.name) == *name && it.world == **world);
            if !is_there || !path.exists() {
                fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
                match name == IN_VIEW {
                    true => world.0.overwrite(&path)?,
                    false => kept.extend(world.0.save(&path)?),
                }
            }
        }
        let old = fs::read_to_string(&self.file).unwrap_or_default();
        write_whole(&self.file, in_the_manner_of(&old, &self.snapshot.text).as_bytes())?;

        let earlier = self.before.takes.iter().map(|take| file_name(&take.name)).chain([IN_VIEW.to_owned()]);
        for path in earlier.map(|name| folder.join(name)).filter(|path| path.exists()) {
            // Where file names ignore case, a take that was renamed in case alone is still the same file.
            if !stores.keys().any(|name| manyworlds_formats::same_file(&folder.join(name), &path)) {
                fs::remove_file(&path).map_err(Error::io(&path))?;
            }
        }
        // It stays if it holds anything.
        let _ = fs::remove_dir(&folder);
        Ok(kept)
    }
}

/// Writes out the files that came inside a store or an example, so that a shot saved in `to` finds them.
pub fn unpack(source: &Source, from: Option<&Path>, to: &Path) -> Result<(), Error> {
    for (name, bytes) in source.files.iter().filter(|(name, _)| references::on_disk(name, from).is_none()) {
        let path = to.join(name);
        let stays_inside =
            Path::new(name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        match fs::read(&path) {
            Ok(there) if there == **bytes => {}
            Ok(_) => {
                let advice = "differs from the shot's own copy; save in another folder";
                return Err(Error::Refused(format!("{} {advice}", path.display())));
            }
            Err(_) if stays_inside => {
                let parent = path.parent().unwrap_or(to);
                fs::create_dir_all(parent).map_err(Error::io(parent))?;
                write_whole(&path, bytes)?;
            }
            Err(_) => {
                let advice =
                    "save where that path leads to the file, or export the world as a take, which holds it";
                let refusal = format!("the shot names \"{name}\", outside its own folder; {advice}");
                return Err(Error::Refused(refusal));
            }
        }
    }
    Ok(())
}

pub fn takes_folder(file: &Path) -> PathBuf {
    file.with_extension("takes")
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// The text with no byte-order mark, and lines that end in LF.
pub fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn in_the_manner_of(old: &str, text: &str) -> String {
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    mark.to_owned() + &if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() }
}

/// Any character that some system forbids in a file's name, or gives a meaning, is written as `%XX`.
pub fn file_name(take: &str) -> String {
    // Windows takes these for devices, whatever their case and extension.
    let stem = take.split('.').next().unwrap_or(take).trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    let spell = |(at, letter): (usize, char)| {
        let reserved = letter.is_ascii_control()
            || r#"/\:*?"<>|%"#.contains(letter)
            || (at == 0 && (is_device || "._".contains(letter)));
        if reserved { format!("%{:02X}", u32::from(letter)) } else { letter.into() }
    };
    take.char_indices().map(spell).collect::<String>() + ".worlds"
}

/// Builds a shot whose text may name files by their whole paths, as one that has no folder yet does.
pub fn build(source: &Source, folder: Option<&Path>) -> Result<Shot, Diagnostic> {
    build_shot(source, Some(folder.unwrap_or(Path::new(""))))
}

fn take_name(stem: &str) -> String {
    percent_encoding::percent_decode_str(stem).decode_utf8_lossy().into_owned()
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_of_a_take_stays_in_its_folder_and_comes_back() {
        for name in ["Take 1", "../../up", "100% \"best\"", "_in-view", "C:\\wurf ü", "%2F"] {
            let file = file_name(name);
            assert!(!file.contains(['/', '\\', ':']) && !file.starts_with(['.', '_']), "{file}");
            assert_eq!(take_name(&stem(Path::new(&file))), name);
        }
        assert_eq!(
            ["aux", "Com1.b", "Cone"].map(file_name),
            ["%61ux.worlds", "%43om1.b.worlds", "Cone.worlds"]
        );
    }

    #[test]
    fn a_file_keeps_its_line_ends_and_its_byte_order_mark() {
        let old = "\u{feff}duration = 3\r\nfps = 24\r\n";
        assert_eq!(in_the_manner_of(old, &plain(old).replace('3', "4")), old.replace('3', "4"));
    }
}
