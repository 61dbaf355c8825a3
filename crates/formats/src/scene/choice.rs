//! Choosing which of a scene's nodes are read, by patterns of their paths.

use std::str::FromStr;

use serde::Serialize;

use super::SceneGraph;
use super::stage::NodeOrigin;
use crate::error::Faulty;
use crate::fits_name;

/// The default takes the whole scene.
///
/// A pattern that starts with `/` is a whole path, and any other is the end of one. `*` stands for any part of a name.
#[derive(Clone, Debug, Default, Serialize)]
pub struct NodeChoice {
    /// If there are any, the nodes that are taken, with all below them.
    pub only: Vec<String>,
    pub without: Vec<String>,
    /// Of two for the same prim and set, the later wins.
    pub variants: Vec<VariantChoice>,
}

/// Written `/Set/Pot{model=Fancy}`, or `model=Fancy` for every prim that has the set.
#[derive(Clone, Debug, Serialize)]
pub struct VariantChoice {
    pub prims: String,
    pub set: String,
    pub variant: String,
}

impl FromStr for VariantChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (prims, choice) = text.strip_suffix('}').and_then(|it| it.split_once('{')).unwrap_or(("", text));
        let (set, variant) = choice.split_once('=').unwrap_or_default();
        if [set, variant].iter().any(|word| word.trim().is_empty() || word.contains(['{', '}', '/'])) {
            return Err(format!("`{text}` is not a choice of variant: write `/Set/Pot{{model=Fancy}}`"));
        }
        let prims = if prims.is_empty() { "*" } else { prims };
        Ok(Self { prims: prims.into(), set: set.trim().into(), variant: variant.trim().into() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Taken {
    Yes,
    /// No, but some node below it may be.
    Below,
    /// No, and nor is any below it.
    Aside,
    /// It is named in `without`.
    Never,
}

/// Applies a choice, and remembers which of its patterns have fitted.
pub(crate) struct Chooser<'a> {
    choice: &'a NodeChoice,
    unused: Vec<&'a String>,
}

impl<'a> Chooser<'a> {
    pub fn new(choice: &'a NodeChoice) -> Self {
        Self { choice, unused: choice.only.iter().chain(&choice.without).collect() }
    }

    /// What holds for the nodes at the top, unless a pattern fits them.
    pub fn top(&self) -> Taken {
        if self.choice.only.is_empty() { Taken::Yes } else { Taken::Below }
    }

    /// `path` has the names from the top down.
    pub fn judge(&mut self, path: &[&str], parent: Taken) -> Taken {
        self.unused.retain(|pattern| !fits(pattern, path));
        let NodeChoice { only, without, .. } = self.choice;
        if parent == Taken::Never || without.iter().any(|pattern| fits(pattern, path)) {
            Taken::Never
        } else if parent == Taken::Yes || only.iter().any(|pattern| fits(pattern, path)) {
            Taken::Yes
        } else if only.iter().any(|pattern| may_fit_below(pattern, path)) {
            Taken::Below
        } else {
            Taken::Aside
        }
    }

    /// A pattern of `only` that fits nothing is an error. Those of `without` are returned.
    pub fn finish(self) -> Faulty<Vec<String>> {
        if let Some(pattern) = self.unused.iter().find(|pattern| self.choice.only.contains(pattern)) {
            bail!("nothing in it fits {pattern:?}, which `only` names: `manyworlds inspect` lists its nodes");
        }
        Ok(self.unused.iter().map(|it| format!("nothing that is read fits {it:?}, in `without`")).collect())
    }

    /// Marks the nodes of a scene that was read whole.
    pub fn leave_out(mut self, scene: &mut SceneGraph) -> Faulty<Vec<String>> {
        let mut verdicts = vec![self.top(); scene.nodes.len()];
        for node in scene.shown() {
            let path = scene.path(node);
            verdicts[node] = self.judge(&path, verdicts[scene.nodes[node].parent.unwrap_or(node)]);
            scene.nodes[node].is_left_out = verdicts[node] != Taken::Yes;
        }
        self.finish()
    }
}

impl SceneGraph {
    /// The names from the top down to a node. Those of a stage are its prims' own, which need not be unique.
    fn path(&self, node: usize) -> Vec<&str> {
        let mut names = Vec::new();
        for above in self.ancestry(node) {
            let name = self.nodes[above].name.as_str();
            match self.stage.as_ref().map(|stage| &stage.origins[above]) {
                None => names.push(name),
                Some(NodeOrigin::Point(_) | NodeOrigin::Part) => names.extend(name.rsplit('/').next()),
                Some(NodeOrigin::Prim { path, .. }) => {
                    names.extend(path.trim_start_matches('/').rsplit('/'));
                    break;
                }
            }
        }
        names.reverse();
        names
    }

    /// The places of those patterns, as in a [`NodeChoice`], that fit a node or one above it.
    pub fn fitting(&self, patterns: &[&str], node: usize) -> Vec<usize> {
        let path = self.path(node);
        let is_within = |pattern: &str| (1..=path.len()).any(|depth| fits(pattern, &path[..depth]));
        (0..patterns.len()).filter(|&place| is_within(patterns[place])).collect()
    }
}

pub(crate) fn fits(pattern: &str, path: &[&str]) -> bool {
    let mut names = path.iter().rev();
    let mut parts = pattern.trim_matches('/').rsplit('/');
    parts.all(|part| names.next().is_some_and(|name| fits_name(part, name)))
        && (!pattern.starts_with('/') || names.next().is_none())
}

fn may_fit_below(pattern: &str, path: &[&str]) -> bool {
    let Some(mut parts) = pattern.strip_prefix('/').map(|whole| whole.split('/')) else { return true };
    path.iter().all(|name| parts.next().is_some_and(|part| fits_name(part, name)))
}
