//! Copying, pasting and duplicating. What is copied is a part of a shot's TOML, which can be pasted into any shot.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use manyworlds_formats::composed;
use manyworlds_shot::keys::{self, ValueType};
use manyworlds_shot::{Shot, Source};
use nalgebra::Vector3;
use toml_edit::{DocumentMut, InlineTable, Value};

use super::author::round;
use super::resting::overlap;
use super::revise::DEPENDENTS;
use super::{Item, Session};
use crate::Error;
use crate::document::edit::{Edit, as_numbers, numbers};
use crate::document::references::{self, BODIES, CAMERAS, FILES};
use crate::document::{ShotDocument, Snapshot, project};
use crate::stage::Stage;
use crate::view::Bounds;

/// The tables that have a place in the world, and the keys that give it. `*` is each entry of a list.
const PLACES: [(&[&str], &[&str]); 2] = [
    (
        &["body", "ragdoll", "camera"],
        &[
            "position",
            "look_at",
            "rest.position",
            "animation.*.position",
            "copies.*.position",
            "copies.*.rest.position",
            "scatter.min",
            "scatter.max",
            "scatter.center",
        ],
    ),
    (&["joint", "spring", "field"], &["anchor", "anchors.*", "center"]),
];

/// Tables, each with its kind.
struct Clipping(Vec<(&'static str, InlineTable)>);

impl Clipping {
    fn of(document: &ShotDocument) -> Self {
        let kinds = keys::all(keys::SHOT).into_iter().filter(|key| matches!(key.value, ValueType::Tables(_)));
        let tables = |kind: &'static str| {
            (0..document.count(kind))
                .filter_map(move |index| Some((kind, document.table(&format!("{kind}.{index}"))?)))
        };
        Self(kinds.flat_map(|key| tables(key.name)).collect())
    }

    fn edits(&self) -> impl Iterator<Item = Edit> {
        self.0.iter().map(|(kind, table)| Edit::Append((*kind).into(), table.clone()))
    }

    fn respell(&mut self, keys: &[&str], mut new: impl FnMut(&str) -> Option<String>) {
        self.0.iter_mut().for_each(|(_, table)| references::respell_table(table, keys, &mut new));
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|it| is_solid(it.0)).filter_map(|it| it.1.get("name")?.as_str())
    }

    fn shift(&mut self, by: &Vector3<f64>) {
        for (kind, table) in &mut self.0 {
            let is_placed_otherwise =
                ["scatter", "track", "ride", "animation"].iter().any(|key| table.contains_key(key));
            if is_solid(kind) && !is_placed_otherwise {
                table.get_or_insert("position", numbers(&[0.0; 3]));
            }
            let mut whole = Value::from(std::mem::take(table));
            for path in PLACES.iter().filter(|it| it.0.contains(kind)).flat_map(|it| it.1) {
                shift(&mut whole, &Vec::from_iter(path.split('.')), by);
            }
            *table = whole.as_inline_table_mut().map(std::mem::take).unwrap_or_default();
        }
    }
}

fn is_solid(kind: &str) -> bool {
    ["body", "ragdoll"].contains(&kind)
}

fn shift(value: &mut Value, path: &[&str], by: &Vector3<f64>) {
    match (path, &mut *value) {
        ([], _) => {
            if let Some(place) = as_numbers(value, 3) {
                let decor = value.decor().clone();
                *value = numbers(&(Vector3::from_vec(place) + by));
                *value.decor_mut() = decor;
            }
        }
        (["*", rest @ ..], Value::Array(entries)) => entries.iter_mut().for_each(|it| shift(it, rest, by)),
        ([key, rest @ ..], Value::InlineTable(table)) => {
            table.get_mut(key).into_iter().for_each(|it| shift(it, rest, by))
        }
        _ => {}
    }
}

/// Gives out names that nothing has yet.
#[derive(Default)]
struct NamePool {
    taken: HashSet<String>,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, usize>,
}

impl NamePool {
    /// A body's id is taken too, since two bodies of one id would vary alike.
    fn of_bodies(shot: &Shot) -> Self {
        let own = shot.scene.blueprint().bodies.iter().flat_map(|body| [&body.name, &body.id]);
        let names = own
            .map(|name| name.strip_suffix(".1").unwrap_or(name))
            .chain(shot.groups.iter().map(|it| &*it.name));
        Self { taken: names.map(composed).collect(), ..Self::default() }
    }

    fn fresh(&mut self, base: &str) -> String {
        let stem = base.trim_end_matches(|it: char| it.is_ascii_digit());
        let (number, mut name) = (self.numbers.entry(stem.into()).or_insert(1), base.to_owned());
        while !self.taken.insert(composed(&name)) {
            *number += 1;
            name = format!("{stem}{number}");
        }
        name
    }
}

impl Session {
    /// The selection's tables, with the joints, springs, pairs and forces that tie them to each other, to the world or
    /// to the set. An imported body has no shape in the text, and is left out.
    fn clipping(&self) -> Clipping {
        let (shot, document) = (self.shot(), &self.document);
        let is_own = |item: &&Item| {
            self.bodies_of(item).iter().take(1).all(|&it| shot.bodies[it].uncut().binding.is_none())
        };
        let held = self.selected_items().filter(is_own).filter_map(|item| Some((self.table_of(item)?, item)));
        let held = IndexMap::<String, &Item>::from_iter(held);
        let names = self.names_and_groups(held.values().copied());
        let own = held.iter().filter_map(|(path, item)| {
            Some((self.kind_of(item), self.with_color(item, document.table(path)?)))
        });
        let mut tables = Vec::from_iter(own);
        let is_set =
            |name: &str| self.stage.body_named(name).is_some_and(|body| !self.stage.props[body].moves);
        for kind in DEPENDENTS.into_iter().filter(|kind| *kind != "field") {
            for path in (0..document.count(kind)).map(|index| format!("{kind}.{index}")) {
                let tied = document.get(&path).map_or(Vec::new(), |it| references::named(it, BODIES));
                let is_tied = |name: &String| names.contains(name) && !is_set(name);
                // A copy is put aside, where of all the set it can still touch only a plane.
                let is_in_reach = |name: &str| {
                    is_set(name)
                        && (kind != "glue"
                            || self
                                .stage
                                .body_named(name)
                                .is_some_and(|it| self.stage.props[it].bounds.is_none()))
                };
                let comes =
                    tied.iter().any(is_tied) && tied.iter().all(|it| names.contains(it) || is_in_reach(it));
                tables.extend(
                    document.table(&path).filter(|_| comes && !held.contains_key(&path)).map(|it| (kind, it)),
                );
            }
        }
        Clipping(tables)
    }

    /// The colour that the studio gives a body goes by its name, so a copy is given it in writing.
    fn with_color(&self, item: &Item, mut table: InlineTable) -> InlineTable {
        let Some(&body) = self.bodies_of(item).first() else { return table };
        let (prop, look) = (self.stage.uncut_prop(body), self.shot().bodies[body].uncut().visuals.first());
        let is_one_color = self
            .stage
            .family(body)
            .is_none_or(|family| family.ragdoll.is_some() || self.stage.whole_named(&family.name).is_some());
        let is_default = look.is_some_and(|it| it.color.is_none()) && !self.stage.has_own_colors(body);
        if prop.moves && is_one_color && is_default {
            let [r, g, b, _] = prop.color();
            table.get_or_insert("color", format!("#{r:02x}{g:02x}{b:02x}"));
        }
        table
    }

    /// Files are named in full, since the shot that it is pasted into may be in another folder.
    pub fn copied_text(&self) -> Result<String, Error> {
        let (mut clipping, mut toml) = (self.clipping_or_why_not()?, DocumentMut::new());
        let folder = self.location.folder.as_deref();
        clipping.respell(FILES, |name| Some(references::on_disk(name, folder)?.to_string_lossy().into()));
        clipping.edits().for_each(|edit| edit.apply(&mut toml));
        Ok(toml.to_string())
    }

    fn clipping_or_why_not(&self) -> Result<Clipping, Error> {
        let why = "an imported body cannot be copied. For more of it, choose Start + → Copies";
        Some(self.clipping()).filter(|it| !it.0.is_empty()).ok_or_else(|| Error::Refused(why.into()))
    }

    /// Returns how far aside the copies have been put.
    pub fn duplicate(&mut self) -> Result<Vector3<f64>, Error> {
        let mut clipping = self.clipping_or_why_not()?;
        let extent = extent_on(&self.stage, clipping.names());
        self.rename_all(&mut clipping);
        Ok(self.put_down("duplicate", clipping, extent))
    }

    /// Where it was copied from, or if that place is taken, beside it.
    pub fn paste(&mut self, text: &str) -> Result<(), Error> {
        let text = self.location.folder.as_ref().map_or(text.into(), |to| references::moved(text, None, to));
        let mut clipping =
            Clipping::of(&ShotDocument::new(Snapshot { text: text.into(), ..Snapshot::default() }));
        self.drop_what_is_tied_to_nothing(&mut clipping);
        let Some(mut toml) = self.document.toml().filter(|_| !clipping.0.is_empty()).cloned() else {
            return Err(Error::Refused("the clipboard holds no part of a shot".into()));
        };
        self.rename_all(&mut clipping);
        clipping.edits().for_each(|edit| edit.apply(&mut toml));
        let source = Source { text: toml.to_string(), ..self.shot().source.clone() };
        let tried = project::build(&source, self.location.folder.as_deref())
            .map_err(|it| Error::Refused(format!("it cannot be pasted here: {}", it.message)))?;
        let extent = extent_on(&Stage::new(Arc::new(tried), Some(&self.stage)), clipping.names());
        self.put_down("paste", clipping, extent);
        Ok(())
    }

    /// A joint to the set of another shot stays behind.
    fn drop_what_is_tied_to_nothing(&self, clipping: &mut Clipping) {
        let groups = clipping.0.iter().filter_map(|it| it.1.get("group")?.as_str());
        let own = HashSet::<String>::from_iter(clipping.names().chain(groups).map(String::from));
        let exists =
            |name: &String| stems(name).any(|it| own.contains(it)) || self.shot().bodies_named(name).is_ok();
        clipping.0.retain(|(kind, table)| {
            !DEPENDENTS.contains(kind) || references::named(&table.clone().into(), BODIES).iter().all(exists)
        });
    }

    /// Gives each table a name that the shot does not have, and has the tables name each other by those.
    fn rename_all(&self, clipping: &mut Clipping) {
        let (shot, own) = (self.shot(), HashSet::<String>::from_iter(clipping.names().map(String::from)));
        let mut pools = HashMap::from([("body", NamePool::of_bodies(shot))]);
        let (mut bodies, mut cameras) = (HashMap::<String, String>::new(), HashMap::new());
        // A copy of a whole group is a new one. A copy of a part of it joins it.
        for group in self.named_groups() {
            if group.bodies.iter().all(|&body| stems(&shot.bodies[body].name).any(|it| own.contains(it))) {
                bodies
                    .extend(pools.get_mut("body").map(|pool| (group.name.clone(), pool.fresh(&group.name))));
            }
        }
        for (kind, table) in &mut clipping.0 {
            table.remove("id");
            let Some(old) = table.get("name").and_then(Value::as_str).map(String::from) else { continue };
            let pool = pools.entry(if is_solid(kind) { "body" } else { kind }).or_insert_with(|| {
                let named =
                    self.document.get(kind).map_or(Vec::new(), |all| references::named(all, &["name", "id"]));
                let names =
                    named.iter().chain(shot.cameras.iter().map(|it| &it.name).filter(|_| *kind == "camera"));
                NamePool { taken: names.map(|name| composed(name)).collect(), ..NamePool::default() }
            });
            let new = pool.fresh(&old);
            table.insert("name", new.as_str().into());
            match *kind {
                "camera" => cameras.insert(old, new),
                _ if is_solid(kind) => bodies.insert(old, new),
                _ => None,
            };
        }
        let is_another = |name: &str| {
            !own.contains(name)
                && self.stage.body_named(name).is_some_and(|it| self.stage.family(it).is_none())
        };
        clipping.respell(&[BODIES, &["group"]].concat(), |name| {
            let new =
                stems(name).find_map(|stem| Some(format!("{}{}", bodies.get(stem)?, &name[stem.len()..])));
            new.filter(|_| !is_another(name))
        });
        clipping.respell(CAMERAS, |name| cameras.get(name).cloned());
    }

    /// Adds the tables at the first free place along Z, selects them, and returns how far along that is.
    fn put_down(&mut self, label: &str, mut clipping: Clipping, extent: Option<Bounds>) -> Vector3<f64> {
        let mut aside = Vector3::zeros();
        if let Some(extent) = extent {
            let (half, mut others) = (extent.half_size(), self.obstacles(2.0 * extent.half_size().max()));
            let step = round(3.0 * half.z.max(0.05 * half.max()));
            others.sort_by(|a, b| a.min.z.total_cmp(&b.min.z));
            for other in others {
                if overlap(&Bounds::around(extent.centre() + aside, half), &other) {
                    aside.z = ((other.max.z - extent.min.z) / step).ceil() * step;
                }
            }
        }
        if aside.z != 0.0 {
            clipping.shift(&aside);
        }
        let (has_bodies, mut counts) = (clipping.names().next().is_some(), HashMap::new());
        let items = clipping.0.iter().filter_map(|(kind, table)| {
            let index =
                counts.entry(kind).and_modify(|it| *it += 1).or_insert_with(|| self.document.count(kind));
            match *kind {
                _ if is_solid(kind) => Some(Item::Body(table.get("name")?.as_str()?.into())),
                // They follow their bodies.
                _ if has_bodies && DEPENDENTS.contains(kind) => None,
                _ => Some(Item::Table(kind, *index)),
            }
        });
        let items = Vec::from_iter(items);
        self.document.commit(label, clipping.edits());
        self.document.seal();
        self.select(items);
        aside
    }
}

/// A name, and each start of it that could be the name of its family: `figure.arm.L`, `figure.arm` and `figure`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0))
}

/// The box around all the bodies of the tables that have these names.
fn extent_on<'a>(stage: &Stage, names: impl Iterator<Item = &'a str>) -> Option<Bounds> {
    let bodies = Vec::from_iter(names.filter_map(|name| stage.shot.bodies_named(name).ok()).flatten());
    let props = stage.with_limbs(&bodies).into_iter().map(|body| &stage.props[body]);
    Bounds::of(props.flat_map(|prop| prop.corners(&prop.start)))
}
