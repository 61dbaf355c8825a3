//! `import`: a scene's nodes as bodies, joints and cameras.

mod body;
mod collider;
mod joint;
mod keyframes;
mod surface;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use manyworlds_formats::{NodeChoice, Original, Projection, SceneGraph, split_rigid};
use manyworlds_physics::{Blueprint, Ignore};
use nalgebra::{Isometry3, Matrix4, Vector3};

use crate::camera::Zoom;
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Objection};
use crate::mesh::SharedMesh;
use crate::shape::ShapeSource;
use crate::{Camera, Clock, Diagnostic, advice, limits, trace};

pub struct ImportOptions<'a> {
    /// The shot's, on screen.
    pub duration: f64,
    pub clock: Clock,
    /// Whether nodes are fixed where the scene does not say.
    pub fixed: bool,
    /// Patterns of the nodes that physics moves, whatever else is said of them.
    pub loose: Vec<Value<'a>>,
    /// Whether the shot states the scene's units or scale.
    pub sized: bool,
}

/// What an `import` table says of which nodes to take.
pub fn choice(table: &Table) -> Result<NodeChoice> {
    let items = |key: &str| table.read(key, |it| it.list(0..=limits::TABLES)).map(Option::unwrap_or_default);
    let texts = |key: &str| items(key)?.iter().map(|it| it.text().map(String::from)).collect::<Result<_>>();
    let variants = items("variants")?.iter().map(Value::parsed).collect::<Result<_>>()?;
    Ok(NodeChoice { only: texts("only")?, without: texts("without")?, variants })
}

pub struct Importer<'a> {
    /// The value that names the file, at which messages point.
    file: Value<'a>,
    pub original: Original,
    /// One for each of the scene's meshes.
    models: Vec<Arc<SharedMesh>>,
    options: ImportOptions<'a>,
    /// For each node, the index of the body that it is part of.
    owners: Vec<Option<usize>>,
    warnings: Vec<Diagnostic>,
    /// What is to be said of nodes, and of which.
    remarks: BTreeMap<String, Vec<usize>>,
}

impl<'a> Importer<'a> {
    pub fn new(
        file: Value<'a>,
        original: Original,
        models: Vec<Arc<SharedMesh>>,
        options: ImportOptions<'a>,
    ) -> Self {
        let owners = vec![None; original.scene.nodes.len()];
        Self { file, original, models, options, owners, warnings: Vec::new(), remarks: BTreeMap::new() }
    }

    /// The scene's bodies, parents first. A node that is `named` by a `[[body]]` is always one.
    pub fn bodies(&mut self, named: &[&str]) -> Result<Vec<Draft>> {
        let scene = self.original.scene.clone();
        let groups = self.group(&scene, &named.iter().copied().collect());
        if groups.len() > limits::TABLES {
            return Err(self.file.error(format!(
                "has {} bodies, and the limit is {}",
                groups.len(),
                limits::TABLES
            )));
        }
        let (mut drafts, mut kept, has_physics) = (Vec::new(), Vec::new(), scene.has_physics());
        let loose = self.loose(&scene, &groups)?;
        for (nodes, is_loose) in groups.into_iter().zip(loose) {
            if let Some(draft) = self.body(&scene, &nodes, has_physics, is_loose)? {
                nodes.iter().for_each(|&node| self.owners[node] = Some(drafts.len()));
                drafts.push(draft);
                kept.push(nodes);
            }
        }
        self.filters(&scene, &kept, &mut drafts);
        self.ignores(&scene, &mut drafts);
        let is_ghost = |&node: &usize| {
            scene.nodes[node].mesh.is_some() && !scene.nodes[node].is_left_out && self.owners[node].is_none()
        };
        if let Some(names) = listed(&scene, scene.shown().into_iter().filter(is_ghost)) {
            let warning = self
                .file
                .remark(format!("nothing collides with {names}, to which the scene gives no physics"));
            self.warnings.push(warning.help("a [[body]] with a node's name makes it a body"));
        }
        self.doubt_size(&drafts);
        self.doubt_start(&scene);
        Ok(drafts)
    }

    /// The nodes of each body, its own first.
    fn group(&self, scene: &SceneGraph, named: &BTreeSet<&str>) -> Vec<Vec<usize>> {
        let has_physics = scene.has_physics();
        // A character that is animated is no rigid body, and would stand in its bind pose.
        let has_clip = scene.nodes.iter().any(|node| node.keyframes.change());
        let mut groups = Vec::<Vec<usize>>::new();
        let mut group_of = vec![None::<usize>; scene.nodes.len()];
        for index in scene.shown().into_iter().filter(|&index| !scene.nodes[index].is_left_out) {
            let node = &scene.nodes[index];
            let above = node.parent.and_then(|parent| group_of[parent]);
            let head = above.map(|group| &scene.nodes[groups[group][0]]);
            let is_own_body = if has_physics {
                node.motion.is_some()
                    || node.collider.is_some() && head.is_none_or(|head| head.motion.is_none())
            } else {
                // An object, or a named group, takes all the meshes below it.
                (node.mesh.is_some() || node.is_object)
                    && !(node.skinned && has_clip)
                    && head.is_none_or(|head| head.mesh.is_some() && !head.is_object)
            };
            group_of[index] = if is_own_body || named.contains(node.name.as_str()) {
                groups.push(Vec::new());
                Some(groups.len() - 1)
            } else {
                above
            };
            if let Some(group) = group_of[index] {
                groups[group].push(index);
            }
        }
        groups
    }

    /// For each body's nodes, whether `loose` names its own.
    fn loose(&self, scene: &SceneGraph, groups: &[Vec<usize>]) -> Result<Vec<bool>> {
        let patterns = self.options.loose.iter().map(Value::text).collect::<Result<Vec<_>>>()?;
        let fitting = Vec::from_iter(groups.iter().map(|nodes| scene.fitting(&patterns, nodes[0])));
        let used = BTreeSet::from_iter(fitting.iter().flatten());
        if let Some(unused) = (0..patterns.len()).find(|place| !used.contains(place)) {
            let error = self.options.loose[unused]
                .error(format!("fits no body of the scene: {:?}", patterns[unused]));
            return Err(error.help("`manyworlds inspect` lists its nodes"));
        }
        Ok(fitting.iter().map(|places| !places.is_empty()).collect())
    }

    fn ignores(&self, scene: &SceneGraph, drafts: &mut [Draft]) {
        for (node, owner) in scene.nodes.iter().zip(&self.owners) {
            let Some(body) = *owner else { continue };
            let others = node.ignores.iter().filter_map(|&other| self.owners[other]).filter(|&it| it != body);
            drafts[body]
                .body
                .ignores
                .extend(others.map(|other| Ignore { other, during: [0.0, f64::INFINITY] }));
        }
    }

    /// In m/s², if the scene states it.
    pub fn gravity(&self) -> Option<Vector3<f64>> {
        let scene = &self.original.scene;
        // The shot's `scale` changes sizes, and not gravity.
        let gravity = self.original.to_world.transform_vector(&scene.gravity?) / self.unit();
        Some((gravity * scene.stated.metres.unwrap_or(1.0)).cap_magnitude(limits::COORDINATE))
    }

    /// After other bodies were put among its own. `places` has the new index of each.
    pub fn renumber(&mut self, places: &[usize]) {
        self.owners.iter_mut().flatten().for_each(|body| *body = places[*body]);
    }

    /// Adds the scene's joints.
    pub fn connect(&mut self, blueprint: &mut Blueprint) {
        let scene = self.original.scene.clone();
        for node in scene.shown() {
            if let Some(joint) = scene.nodes[node].joint.as_ref().filter(|_| !scene.nodes[node].is_left_out) {
                let joint = self.joint(node, joint, &blueprint.bodies);
                blueprint.joints.extend(joint);
            }
        }
    }

    pub fn cameras(&self) -> Vec<Arc<Camera>> {
        let scene = &self.original.scene;
        let camera = |node: usize| {
            let camera = scene.nodes[node].camera?;
            let (projection, scale) = match camera.projection {
                Projection::Orthographic { height } => {
                    (Projection::Orthographic { height: height * self.unit() }, self.unit())
                }
                perspective => (perspective, 1.0),
            };
            let zoom = scene.nodes[node].zoom.as_ref().map(|curve| Zoom {
                curve: curve.scaled(scale),
                start: self.original.start,
                speed: self.options.clock.speed.clone(),
                sensor_height: None,
            });
            let (name, aspect) =
                (scene.nodes[node].name.clone(), camera.aspect.unwrap_or(Camera::USUAL_ASPECT));
            let keyframes = trace::to_physical(&self.keyframes(node), &self.options.clock, None);
            Some(Arc::new(Camera {
                name,
                keyframes,
                projection,
                zoom,
                aspect,
                sensor_width: None,
                plate: None,
            }))
        };
        scene.shown().into_iter().filter_map(camera).collect()
    }

    /// What holds for many nodes is said once.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let remark = |(what, nodes): (&String, &Vec<usize>)| {
            let name = &self.original.scene.nodes[nodes[0]].name;
            let others = listed(&self.original.scene, nodes[1..].iter().copied());
            let others = others.map(|names| format!(" (likewise {names})")).unwrap_or_default();
            let names = nodes.iter().map(|&node| &self.original.scene.nodes[node].name);
            self.file.remark(format!("node {name:?} {what}{others}")).about(names)
        };
        self.warnings.iter().cloned().chain(self.remarks.iter().map(remark)).collect()
    }

    /// From a node's own coordinates to the world's, at a time on screen.
    fn matrix(&self, node: usize, time: f64) -> Matrix4<f64> {
        self.original.to_world * self.original.scene.world_matrix(node, Some(self.original.start + time))
    }

    pub fn pose(&self, node: usize, time: f64) -> Isometry3<f64> {
        split_rigid(&self.matrix(node, time)).0
    }

    /// The metres in one of the file's units.
    fn unit(&self) -> f64 {
        self.original.to_world.column(0).norm()
    }

    /// `what` follows the node's name.
    fn warn(&mut self, node: usize, what: &str) {
        self.remarks.entry(what.into()).or_default().push(node);
    }

    fn refusal(&self, node: usize, what: &str, help: &str) -> Diagnostic {
        self.file
            .remark(format!("node {:?} {what}", self.original.scene.nodes[node].name))
            .help(help)
            .refusal()
    }

    /// Refuses the shot, unless the body's table turns out to have one of these keys.
    fn object(&self, draft: &mut Draft, keys: &'static [&'static str], what: &str, help: &str) {
        let refusal = draft.binding.map(|binding| self.refusal(binding.node, what, help));
        draft.objections.extend(refusal.map(|refusal| Objection { keys, refusal }));
    }

    /// Whether a node that the first edition misread must be misread again, to go with a store's motion. No new
    /// world is then simulated.
    fn is_outdated(&mut self, node: usize) -> bool {
        if self.file.is_first_edition() {
            let cause = "was not simulated as its scene says when this store was made";
            self.warnings.push(self.refusal(node, cause, "make new worlds from the shot's own file"));
        }
        self.file.is_first_edition()
    }

    /// Judges by the middle size among the props, so that one huge or tiny prop raises no doubt.
    fn doubt_size(&mut self, drafts: &[Draft]) {
        let has_props = drafts.iter().any(|draft| draft.mover.is_simulated());
        let extent = |draft: &Draft| {
            let of_piece = |piece: &crate::shape::DraftShape| match &piece.form {
                ShapeSource::Mesh(model, _) => model.extent(),
                ShapeSource::Primitive(_) if piece.is_plane() => 0.0,
                ShapeSource::Primitive(geometry) => {
                    geometry.mesh().bounds().map_or(0.0, |bounds| bounds.size().max())
                }
            };
            draft.shown.iter().map(of_piece).fold(0.0, f64::max)
        };
        let judged =
            drafts.iter().filter(|draft| !self.options.sized && draft.mover.is_simulated() == has_props);
        let mut sizes: Vec<_> =
            judged.map(|draft| (extent(draft), &draft.body.name)).filter(|it| it.0 > 0.0).collect();
        sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(&(size, name)) = sizes.get(sizes.len().saturating_sub(1) / 2)
            && let Some((doubt, help)) = advice::doubtful_size(size, has_props)
        {
            let help = format!("in `import = {{ file, units }}`, {help}");
            self.warnings.push(self.file.remark(format!("node {name:?} {doubt}")).help(help));
        }
    }

    fn doubt_start(&mut self, scene: &SceneGraph) {
        let times =
            scene.nodes.iter().filter(|node| node.keyframes.change()).flat_map(|node| node.keyframes.times());
        let (first, last) =
            times.fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), time| (a.min(time), b.max(time)));
        let (from, to) = (self.original.start, self.original.start + self.options.duration);
        if first <= last && (last <= from || first >= to) {
            let [first, last, from, to] = [first, last, from, to].map(|time| time as f32);
            let warning = self
                .file
                .error(format!("is keyed from {first} to {last} s, but the shot covers {from} to {to} s"));
            self.warnings.push(warning.help(format!("write `import = {{ file, start = {first} }}`")));
        }
    }
}

/// The first few names, if there are any.
fn listed(scene: &SceneGraph, nodes: impl Iterator<Item = usize>) -> Option<String> {
    let names: Vec<_> = nodes.map(|node| format!("{:?}", scene.nodes[node].name)).collect();
    match names.len() {
        0 => None,
        1..=5 => Some(names.join(", ")),
        count => Some(format!("{} and {} more", names[..4].join(", "), count - 4)),
    }
}
