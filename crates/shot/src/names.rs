//! References to bodies by name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use manyworlds_formats::{SceneGraph, composed, find_name, fits_name};

use crate::document::{Result, Table, Value, suggest};
use crate::keys::SHAPES;
use crate::{BodyGroup, Diagnostic, Shot, ShotBody, ShotPiece, limits};

/// The name of each `[[body]]`. One with no shape adjusts a node of the scene, and is spelled as that is.
pub fn of_tables<'a>(tables: &[Table<'a>], scene: Option<&'a SceneGraph>) -> Result<Vec<&'a str>> {
    let nodes = scene.map_or(&[][..], |scene| &scene.nodes);
    let name = |table: &Table<'a>| {
        let name = table.need("name")?.text()?;
        let is_final = name.is_ascii() || table.has_any(SHAPES);
        let node = if is_final { None } else { find_name(nodes.iter().map(|node| &node.name), name) };
        Ok(node.map_or(name, |node| nodes[node].name.as_str()))
    };
    tables.iter().map(name).collect()
}

pub struct BodyNames<'a> {
    bodies: &'a [ShotBody],
    groups: &'a [BodyGroup],
    pub index: Arc<NameIndex>,
}

/// The place of each body and group, by its name.
#[derive(Debug)]
pub struct NameIndex {
    bodies: HashMap<String, usize>,
    /// By their composed names.
    groups: HashMap<String, usize>,
}

impl NameIndex {
    pub fn new(bodies: &[ShotBody], groups: &[BodyGroup]) -> Self {
        Self {
            bodies: bodies.iter().map(|body| body.name.clone()).zip(0..).collect(),
            groups: groups.iter().enumerate().rev().map(|(at, group)| (composed(&group.name), at)).collect(),
        }
    }

    /// The body that is spelled exactly so.
    pub fn body(&self, name: &str) -> Option<usize> {
        self.bodies.get(name).copied()
    }
}

impl<'a> BodyNames<'a> {
    pub fn new(bodies: &'a [ShotBody], groups: &'a [BodyGroup]) -> Self {
        Self { bodies, groups, index: Arc::new(NameIndex::new(bodies, groups)) }
    }

    pub fn of(shot: &'a Shot) -> Self {
        Self { bodies: &shot.bodies, groups: &shot.groups, index: shot.names.clone() }
    }

    pub fn name(&self, body: usize) -> &'a str {
        &self.bodies[body].name
    }

    /// Of the sphere that holds what is shown of a body, about the middle of its box.
    pub fn diameter(&self, body: usize) -> f64 {
        let mesh = self.bodies[body].mesh();
        let middle = mesh.bounds().map(|it| it.center()).unwrap_or_default();
        2.0 * mesh.vertices.iter().map(|vertex| (vertex - middle).norm()).fold(0.0, f64::max)
    }

    pub fn shown(&self, body: usize) -> &'a ShotBody {
        &self.bodies[body]
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.index.body(name).or_else(|| find_name(self.bodies.iter().map(|body| &body.name), name))
    }

    /// Refuses a table whose body differs from another only in how the accents of its name are composed.
    pub fn namesake(&self, tables: &[Table]) -> Option<Diagnostic> {
        let mut seen = HashSet::new();
        let mut repeats = self.bodies.iter().filter(|body| !seen.insert(composed(&body.name)));
        let table = repeats.find_map(|body| body.table.filter(|_| body.binding.is_none()))?;
        let error =
            tables[table].error("has the name of an earlier body, with its accents composed in another way");
        Some(
            error
                .help("give it a name of its own; to adjust an imported body, give its shape as `collider`")
                .refusal(),
        )
    }

    /// The bodies of a group, or else one body, or else those that fit a name with `*` in it.
    pub fn find_all(&self, name: &str) -> Option<Vec<usize>> {
        let named =
            self.group(name).map(|group| group.bodies.clone()).or_else(|| Some(vec![self.find(name)?]));
        named.or_else(|| {
            let all = 0..if name.contains('*') { self.bodies.len() } else { 0 };
            Some(Vec::from_iter(all.filter(|&body| fits_name(name, self.name(body)))))
                .filter(|it| !it.is_empty())
        })
    }

    fn group(&self, name: &str) -> Option<&'a BodyGroup> {
        self.index.groups.get(&composed(name)).map(|&group| &self.groups[group])
    }

    /// The first piece of the fractured body that has this name.
    pub fn first_piece(&self, name: &str) -> Option<(usize, &'a ShotPiece)> {
        let group = self.group(name)?;
        let piece = self.bodies[group.bodies[0]].piece.as_ref()?;
        let is_all = piece.whole.shown.name == group.name && piece.whole.pieces() == group.bodies.len();
        is_all.then_some((group.bodies[0], piece))
    }

    /// For a name that is no body's.
    pub fn help(&self, name: &str) -> String {
        if let Some(group) = self.group(name) {
            let first = self.name(group.bodies[0]);
            return format!("it is a group, and one body is needed here, such as `{first}`");
        }
        let groups = self.groups.iter().map(|group| group.name.as_str());
        suggest(name, groups.chain(self.bodies.iter().map(|body| body.name.as_str())))
    }

    fn look_up<T>(&self, value: &Value, find: fn(&Self, &str) -> Option<T>) -> Result<T> {
        let name = value.text()?;
        find(self, name).ok_or_else(|| value.error(format!("names no body: {name:?}")).help(self.help(name)))
    }

    pub fn body(&self, value: &Value) -> Result<usize> {
        self.look_up(value, Self::find)
    }

    /// One body or several, in order.
    pub fn list(&self, value: &Value) -> Result<Vec<usize>> {
        value.one_or_more(limits::TABLES)?.iter().map(|item| self.body(item)).collect()
    }

    /// Bodies and groups, without repeats.
    pub fn set(&self, value: &Value) -> Result<Vec<usize>> {
        let (mut bodies, mut seen) = (Vec::new(), HashSet::new());
        for item in value.one_or_more(limits::TABLES)? {
            let named = self.look_up(&item, Self::find_all)?.into_iter();
            bodies.extend(named.filter(|&body| seen.insert(body)));
        }
        Ok(bodies)
    }
}
