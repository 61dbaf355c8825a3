//! What a shot is made from: its text, and the files that the text names.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};
use std::sync::Arc;

use manyworlds_formats::{Files, MeshFormat, decode, read_file, write_whole};

use crate::assets::Assets;
use crate::document::{Result, TomlText};
use crate::{Diagnostic, FrameRate, limits};

/// How long a scene plays when it is opened as a shot, in seconds, unless its keyframes go on for longer.
const SCENE_DURATION: f64 = 5.0;
/// The extensions of other programs' scenes, which would otherwise be refused as bad TOML.
const FOREIGN: &[&str] = &["abc", "blend", "hip", "ma", "mb"];
/// The extensions of the files that are text, and may have names in them.
const TEXTS: &[&str] = &["bvh", "csv", "gltf", "mtl", "obj", "tsv", "txt"];

/// All that is needed to build a shot again, with no disk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// What messages call it: the path as the user gave it.
    pub name: String,
    /// TOML. For a scene that was opened as a shot, a few lines that import it.
    pub text: String,
    /// The original bytes of each file, by the path that the text gives it.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// Whether it comes from a store that was made while keyed angles took the shortest turn, meshes were not posed,
    /// and a scene's bodies lost their keyframes or were left out for having no shape. Such a store's shot is still
    /// read that way, since its cameras, its shapes and its list of bodies must go with the stored motion.
    pub is_first_edition: bool,
}

impl Source {
    /// With no files yet.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), ..Self::default() }
    }

    /// The comment on the first line, if there is one.
    pub fn summary(&self) -> &str {
        self.text.lines().next().and_then(|line| line.strip_prefix('#')).unwrap_or_default().trim()
    }

    /// Reads a shot's text, or writes one for a scene that carries physics.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let quoted = toml::Value::String(Files::beside(path).1).to_string();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match MeshFormat::of(path) {
            _ if MeshFormat::is_scene(path) => Self::of_scene(path, name, &quoted),
            Some(_) => Err(Diagnostic::new(&name, "this is a mesh, not a shot")
                .help(format!("name it in a shot's [[body]], as `mesh = {quoted}`"))),
            None if FOREIGN.contains(&extension.as_str()) => {
                Err(Diagnostic::new(&name, format!(".{extension} scenes cannot be read"))
                    .help("export it as USD or glTF, and name that in a shot's `import`"))
            }
            None if extension == "worlds" => Err(Diagnostic::new(&name, "this is a store, not a shot")
                .help("`find`, `refine` and `export` read stores")),
            None => Ok(Self::new(name, read_text(path)?)),
        }
    }

    /// Writes the text, and beside it the files that it names, unless they are there. Nothing is overwritten.
    pub fn write_new(&self, path: &Path) -> Result<()> {
        let refusal = |cause: String| Diagnostic::new(&path.display().to_string(), cause);
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            return Err(refusal(format!("{}: a shot's name ends in .toml", path.display())));
        }
        let (folder, mut files) = (path.parent().unwrap_or(Path::new("")), Vec::new());
        let mut beside = Files::in_folder(folder);
        for (name, bytes) in &self.files {
            if beside.read(name).is_ok_and(|there| there == *bytes) {
                continue;
            }
            // The names may come from someone else's store.
            if !Path::new(name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
            {
                let cause = format!(
                    "the shot names {name:?}, which is outside the folder of {}, and is missing there or has changed",
                    path.display()
                );
                return Err(refusal(cause).help("write the new shot beside the one that it comes from"));
            }
            files.push((folder.join(name), &**bytes));
        }
        files.push((path.into(), self.text.as_bytes()));
        if let Some((taken, _)) = files.iter().rfind(|(path, _)| path.exists()) {
            return Err(refusal(format!(
                "{} is already there: choose another place with -o",
                taken.display()
            )));
        }
        for (path, bytes) in files {
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)
                    .map_err(|error| refusal(format!("{}: {error}", folder.display())))?;
            }
            write_whole(&path, bytes).map_err(|error| refusal(error.to_string()))?;
        }
        Ok(())
    }

    /// The first edition took files in Latin-1, and a store keeps a file's bytes as they were. This brings such a store
    /// up to date, so that its bodies keep the names that its shot calls them by.
    pub(crate) fn upgraded(&self) -> Self {
        let mut source = self.clone();
        for (name, bytes) in source.files.iter_mut().filter(|_| self.is_first_edition) {
            let extension = name.rsplit('.').next().unwrap_or_default().to_lowercase();
            if TEXTS.contains(&extension.as_str()) && !bytes.contains(&0) && decode(bytes).1 {
                *bytes = String::from_iter(bytes.iter().copied().map(char::from)).into_bytes().into();
            }
        }
        source
    }

    fn of_scene(path: &Path, name: String, quoted: &str) -> Result<Self> {
        let mut assets = Assets::new(path.parent(), BTreeMap::new());
        let loaded = assets
            .scene(&Files::beside(path).1, &Default::default())
            .map_err(|error| Diagnostic::new(&name, error.to_string()))?;
        let scene = &loaded.content.scene;
        if !scene.has_physics() {
            let help = format!("write a shot with `import = {quoted}`, and say there what moves");
            return Err(Diagnostic::new(&name, "this scene carries no physics").help(help));
        }
        let frames =
            scene.frames.filter(|it| it.first.abs() <= 1e6 && (1.0..=FrameRate::MOST).contains(&it.fps));
        let [start, end] = frames.map_or([0.0; 2], |it| [it.first.round() / it.fps, it.last / it.fps]);
        let last_key = scene.nodes.iter().flat_map(|node| node.keyframes.times()).fold(end, f64::max);
        let duration = (last_key - start).ceil().clamp(SCENE_DURATION, *limits::DURATION.end());
        let timing =
            frames.map(|it| format!("fps = {:?}\nstart_frame = {}\n", it.fps, it.first.round() as i32));
        let timing = timing.unwrap_or_default();
        // Nothing in a scene says what may vary.
        let text = format!("duration = {duration:?}\n{timing}import = {quoted}\nvary = \"natural\"\n");
        Ok(Self { files: assets.used, ..Self::new(name, text) })
    }
}

/// Reads UTF-8, or the UTF-16 that some Windows programs save.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let error = |cause: String| Diagnostic::new(&name, format!("cannot read {name}: {cause}"));
    let bytes = read_file(path, limits::TEXT_BYTES).map_err(|cause| error(cause.to_string()))?;
    match decode(&bytes) {
        (text, false) => Ok(text.into()),
        (text, true) => {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let error = TomlText::new(&name, &text).at(at, "this is not UTF-8 text");
            Err(error.help("a shot is a TOML file, saved as UTF-8"))
        }
    }
}
