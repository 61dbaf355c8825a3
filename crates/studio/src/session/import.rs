//! Adding a file to the shot.

use std::path::Path;
use std::sync::Arc;

use manyworlds_shot::keys::SHAPE_KEYS;
use manyworlds_shot::{Diagnostic, Ragdoll, Shot, Source};
use toml_edit::{DocumentMut, InlineTable, Value};

use super::author::{fresh_name, round, to_step};
use super::fracture::fracture_for;
use super::{Item, Session};
use crate::Error;
use crate::document::edit::{self, Edit, number, table};
use crate::document::project::{self, let_vary};
use crate::document::references;
use crate::stage::Stage;
use crate::view::Bounds;

/// What a file is to be in the shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportRole {
    Prop,
    /// A prop that is fractured.
    Breakable,
    Set,
    Scene,
    /// A scene whose nodes are fixed, where it does not say.
    FixedScene,
    Ragdoll,
    /// The new look of the body of this `[[body]]` table, which goes on colliding as it did.
    Look(usize),
}

/// A file that has been read and found good.
pub struct Imported {
    edits: Vec<Edit>,
    /// What to select, if that changes.
    item: Option<Item>,
    /// The box around a prop, which is yet to be placed.
    prop: Option<Bounds>,
    /// What had to be guessed or ignored in it.
    warnings: Vec<String>,
}

/// Tries a file in the shot. It is slow for a large mesh, and leaves the document alone if it fails.
pub fn import(
    stage: &Stage,
    folder: Option<&Path>,
    file: &Path,
    role: ImportRole,
) -> Result<Imported, Error> {
    let spelled = references::spelled_from(&std::path::absolute(file).map_err(Error::io(file))?, folder);
    let name = fresh_name(&project::stem(file), |name| stage.shot.is_taken(name));
    let key = if role == ImportRole::Ragdoll { "skeleton" } else { "mesh" };
    let mut new = table([("name", name.as_str().into()), (key, spelled.as_str().into())]);
    if role == ImportRole::Set {
        new.insert("fixed", true.into());
    }
    if role == ImportRole::Breakable {
        new.insert("fracture", fracture_for(0.0));
    }
    let is_prop = matches!(role, ImportRole::Prop | ImportRole::Breakable);
    let toml: DocumentMut = stage.shot.source.text.parse().unwrap_or_default();
    let edits = |new: &InlineTable| match role {
        ImportRole::Prop | ImportRole::Breakable | ImportRole::Set => {
            vec![Edit::Append("body".into(), new.clone())]
        }
        ImportRole::Ragdoll => vec![Edit::Append("ragdoll".into(), new.clone())],
        ImportRole::Scene => {
            [Edit::set("", "import", spelled.as_str())].into_iter().chain(let_vary(&toml)).collect()
        }
        ImportRole::FixedScene => {
            let import = table([("file", spelled.as_str().into()), ("fixed", true.into())]);
            vec![Edit::set("", "import", import)]
        }
        ImportRole::Look(index) => new_look(&toml, &format!("body.{index}"), &spelled),
    };
    let attempt = |new: &InlineTable| {
        let mut toml = toml.clone();
        edits(new).into_iter().for_each(|edit| edit.apply(&mut toml));
        // The place in the text would point at a line that the artist never wrote.
        let source = Source { text: toml.to_string(), ..stage.shot.source.clone() };
        project::build(&source, folder).map_err(|it| {
            let help = it.help.map_or_else(String::new, |help| format!("\nhelp: {help}"));
            Error::Refused(it.message + &help)
        })
    };
    let mut shot = attempt(&new)?;
    if let (ImportRole::Ragdoll, Some(ragdoll)) = (role, shot.ragdolls.last()) {
        new.extend(figure_keys(&shot, ragdoll));
        shot = attempt(&new)?;
    }
    let is_new = |warning: &&Diagnostic| stage.shot.warnings.iter().all(|old| old.message != warning.message);
    // A prop is tried at the origin, and is only then put in a free place.
    let will_hold = |cause: &String| !is_prop || !cause.starts_with("It starts ");
    let causes = shot.warnings.iter().filter(is_new).map(|warning| warning.note.cause.clone());
    let warnings = causes.filter(will_hold).take(3).collect();
    let tried = Stage::new(Arc::new(shot), Some(stage));
    let body = tried.body_named(&name).or_else(|| Some(tried.whole_named(&name)?.pieces.start));
    let prop = body.and_then(|body| tried.uncut_prop(body).bounds).filter(|_| is_prop);
    let item = match role {
        ImportRole::Scene | ImportRole::FixedScene => Some(Item::Shot),
        ImportRole::Look(_) => None,
        ImportRole::Prop | ImportRole::Breakable | ImportRole::Set | ImportRole::Ragdoll => {
            Some(Item::Body(name))
        }
    };
    Ok(Imported { warnings, edits: edits(&new), item, prop })
}

/// Writes down the height that was taken, and releases the figure half way through its clip or the shot.
fn figure_keys(shot: &Shot, ragdoll: &Ragdoll) -> [(&'static str, Value); 3] {
    let height = ragdoll.anatomy.height * ragdoll.clip.placement.scaling();
    let frame = shot.clock().frame_at(ragdoll.clip.end().clamp(0.0, shot.duration) / 2.0);
    [
        ("height", number(to_step(height, round(height) / 100.0))),
        ("release", number(shot.fps.time_of(frame))),
        ("vary", "natural".into()),
    ]
}

fn new_look(toml: &DocumentMut, body: &str, file: &str) -> Vec<Edit> {
    let value = |key: &str| {
        Some(edit::get(toml, &edit::join(body, key))?.clone().into_value().ok()?.decorated("", ""))
    };
    let mut shape: InlineTable = SHAPE_KEYS.iter().filter_map(|&key| Some((key, value(key)?))).collect();
    shape.fmt();
    let mut edits = Vec::from_iter(value("collider").is_none().then(|| Edit::set(body, "collider", shape)));
    // A new model of a mesh is most likely made in the same units.
    let old = SHAPE_KEYS.iter().filter(|key| !["mesh", "scale", "units", "up"].contains(key));
    edits.extend(old.map(|key| Edit::remove(body, key)));
    edits.push(Edit::set(body, "mesh", file));
    edits
}

impl Session {
    pub fn accept(&mut self, imported: &Imported) {
        let mut edits = imported.edits.clone();
        if let (Some(bounds), Some(Edit::Append(_, body))) = (&imported.prop, edits.last_mut()) {
            body.extend(self.let_fall(bounds));
            if body.contains_key("fracture") {
                let place = body.get("position").and_then(|it| edit::as_numbers(it, 3));
                let fall = place.map_or(0.0, |it| it[1] + bounds.min.y).max(0.0);
                let gravity = self.shot().scene.blueprint().gravity.norm();
                body.insert("fracture", fracture_for((2.0 * gravity * fall).sqrt()));
                self.explode();
            }
        }
        self.document.commit("add a file", edits);
        imported.item.iter().for_each(|item| self.selected = item.clone());
        if !imported.warnings.is_empty() {
            let warnings = imported.warnings.join("\n");
            self.news.push(format!("Added, with warnings. They stay at the viewport's top left\n{warnings}"));
        }
        self.seek(0.0);
    }
}
