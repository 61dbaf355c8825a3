//! The hierarchy that is written: the original's nodes, driven by their bodies, and a node for each other body.

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::{Isometry3, Matrix3, Matrix4, Vector3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{check_keys, keep_sign};
use crate::error::{Fault, Faulty};
use crate::names::UniqueNames;
use crate::scene::{linear, square_axes};
use crate::{
    Animation, AnimationTrack, Binding, BodySamples, CameraTrack, Color, Lens, Mesh, Original, Space,
    Timeline, Transform, WIDEST_TURN,
};

/// Matrices that differ by less than this share of their scale are the same. Files hold single precision.
const SAME: f64 = 1e-6;

/// The nodes to write, in the output's units and axes.
#[derive(Default)]
pub struct ExportRig {
    /// The original's nodes come first, with their own indices.
    pub nodes: Vec<RigNode>,
    pub roots: Vec<usize>,
    /// For each of the original's nodes, the node that now holds its mesh, camera and children.
    pub holders: Vec<usize>,
    /// What the tops of the original's trees have been scaled by, to change its units.
    pub unit_scale: f64,
    original_roots: usize,
}

#[derive(Clone, Default)]
pub struct RigNode {
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Against the parent. One for each key if it is animated, else one.
    pub keys: Vec<Transform>,
    /// The motion of a moving body that has no node in the original. Until it is [`Self::sampled`], it has only its first key.
    pub motion: Option<(BodySamples, Space)>,
    pub animated: bool,
    /// Whether a body takes it away from where the original has it.
    pub driven: bool,
    /// It is hidden before this key, with all below it.
    pub first_key: usize,
    /// It is hidden again from this key on, if the timeline has it.
    pub end_key: Option<usize>,
    /// The name of the fractured body that it is, or is a piece of. Nodes that have the same share their materials.
    pub whole: Option<String>,
    pub mesh: Option<Arc<Mesh>>,
    /// In place of its mesh's own colours.
    pub paint: Option<Color>,
    /// Its camera's lens: one for each key if it zooms, else one. Empty if it has no camera.
    pub lenses: Vec<Lens>,
}

impl RigNode {
    /// With all of its keys.
    pub fn sampled(&self, timeline: &Timeline) -> Cow<'_, Self> {
        let Some((states, space)) = &self.motion else { return Cow::Borrowed(self) };
        let mut keys = Vec::from_iter((0..timeline.keys()).map(|key| converted(states, key, *space)));
        keep_sign(keys.iter_mut().map(|key| &mut key.rotation));
        Cow::Owned(Self { keys, ..self.clone() })
    }

    pub fn is_shown(&self, key: usize) -> bool {
        key >= self.first_key && self.end_key.is_none_or(|end| key < end)
    }

    pub fn is_ever_hidden(&self) -> bool {
        self.first_key > 0 || self.end_key.is_some()
    }

    /// The keys at which it appears or vanishes.
    pub fn switches(&self, timeline: &Timeline) -> Vec<usize> {
        let ends = [self.first_key].into_iter().chain(self.end_key);
        let is_switch = |&key: &usize| {
            (1..timeline.keys()).contains(&key) && self.is_shown(key) != self.is_shown(key - 1)
        };
        ends.filter(is_switch).collect()
    }

    pub fn scale_changes(&self) -> bool {
        scale_changes(&self.keys)
    }
}

fn converted(states: &BodySamples, key: usize, space: Space) -> Transform {
    let pose = states.at(key).pose;
    Isometry3::from_parts(space.point(&pose.translation.vector).into(), space.rotation(&pose.rotation)).into()
}

pub fn scale_changes(keys: &[Transform]) -> bool {
    let first = keys[0].scale;
    keys.iter().any(|key| (key.scale - first).amax() > SAME * first.amax())
}

impl ExportRig {
    pub fn new(animation: &Animation, space: Space) -> Faulty<Self> {
        let mut rig = Self { unit_scale: 1.0, ..Self::default() };
        if let Some(original) = &animation.original {
            rig.add_original(original, animation, space)?;
        }
        // Bodies that share a mesh share its converted copy too.
        let (mut converted, to_file) = (FxHashMap::default(), space.to_file().to_homogeneous());
        let in_figure = FxHashSet::from_iter(animation.figures.iter().flat_map(|figure| &figure.tracks));
        let tracks =
            Vec::from_iter(animation.tracks.iter().chain(animation.wholes.iter().map(|it| &it.track)));
        let mut nodes = Vec::from_iter(
            tracks.iter().map(|track| Some(animation.original.as_ref().and(track.binding)?.node)),
        );
        let tracks = tracks.into_iter().enumerate();
        for (index, track) in
            tracks.filter(|(index, track)| track.binding.is_none() && !in_figure.contains(index))
        {
            nodes[index] = Some(rig.nodes.len());
            let mesh = converted.entry(Arc::as_ptr(&track.mesh));
            rig.add_body(
                track,
                mesh.or_insert_with(|| Arc::new(track.mesh.transformed(&to_file))).clone(),
                space,
            );
        }
        rig.swap_at_breaks(animation, &nodes);
        animation.views.iter().for_each(|view| rig.add_view(view, space));
        rig.nodes.iter_mut().for_each(|node| keep_sign(node.keys.iter_mut().map(|key| &mut key.rotation)));
        Ok(rig)
    }

    /// Refuses the rig of another clip, of this name, that cannot be played on these nodes.
    pub fn check_same_nodes(&self, other: &Self, clip: &str) -> Faulty<()> {
        if other.nodes.iter().map(|node| &node.name).eq(self.nodes.iter().map(|node| &node.name)) {
            return Ok(());
        }
        let cause =
            "needs other nodes than the first clip, since an unevenly scaled one moves in only one of them";
        Err(Fault::unsupported(format!("{clip} {cause}: apply its scale")))
    }

    /// Has each whole give way to its pieces when it breaks. `nodes` has that of each track, and then of each whole.
    fn swap_at_breaks(&mut self, animation: &Animation, nodes: &[Option<usize>]) {
        for (whole, own) in animation.wholes.iter().zip(&nodes[animation.tracks.len()..]) {
            for &piece in nodes[whole.pieces.clone()].iter().flatten() {
                let node = &mut self.nodes[piece];
                (node.first_key, node.whole) =
                    (node.first_key.max(whole.broken_key), Some(whole.track.name.clone()));
            }
            if let Some(node) = own.map(|own| &mut self.nodes[own]) {
                node.end_key = Some(whole.broken_key).filter(|&key| key < animation.timeline.keys());
                node.whole = Some(whole.track.name.clone());
            }
        }
    }

    fn add_root(&mut self, node: RigNode) {
        self.roots.push(self.nodes.len());
        self.nodes.push(node);
    }

    fn add_body(&mut self, track: &AnimationTrack, mesh: Arc<Mesh>, space: Space) {
        self.add_root(RigNode {
            name: track.name.clone(),
            keys: vec![converted(&track.states, 0, space)],
            motion: (!track.fixed).then(|| (track.states.clone(), space)),
            animated: !track.fixed,
            first_key: track.first_key,
            mesh: (!mesh.triangles.is_empty()).then_some(mesh),
            paint: track.paint,
            ..RigNode::default()
        });
    }

    /// A camera looks along its own −Z whichever way is up, so its own axes are not converted.
    fn add_view(&mut self, view: &CameraTrack, space: Space) {
        let convert = |pose: &Isometry3<f64>| {
            Isometry3::from_parts(space.point(&pose.translation.vector).into(), space.turn() * pose.rotation)
        };
        self.add_root(RigNode {
            name: view.name.clone(),
            keys: view.poses.iter().map(|pose| convert(pose).into()).collect(),
            animated: view.poses.len() > 1,
            lenses: view.lenses.iter().map(|lens| lens.scaled(space.units_a_metre())).collect(),
            ..RigNode::default()
        });
    }

    fn add_original(&mut self, original: &Original, animation: &Animation, space: Space) -> Faulty<()> {
        let (scene, timeline) = (&original.scene, &animation.timeline);
        let moving = scene.nodes.iter().filter(|node| node.keyframes.change() || node.zoom.is_some()).count();
        let bodies = animation.tracks.iter().filter(|track| !track.fixed).count();
        check_keys((moving + bodies).saturating_mul(timeline.keys()))?;
        let mut names = UniqueNames::new('.');
        for node in &scene.nodes {
            let animated = node.keyframes.change();
            let times = |changes: bool| {
                (0..if changes { timeline.keys() } else { 1 }).map(|key| original.start + timeline.time(key))
            };
            self.nodes.push(RigNode {
                name: names.unique(&node.name),
                parent: node.parent,
                children: node.children.clone(),
                keys: times(animated).map(|time| node.transform_at(Some(time))).collect(),
                animated,
                motion: None,
                driven: false,
                first_key: 0,
                end_key: None,
                whole: None,
                mesh: node.mesh.map(|mesh| scene.meshes[mesh].clone()),
                paint: None,
                lenses: times(node.zoom.is_some()).map_while(|time| node.camera_at(time)).collect(),
            });
        }
        (self.roots, self.original_roots) = (scene.roots.clone(), scene.roots.len());
        self.holders = (0..scene.nodes.len()).collect();
        self.convert_roots(&(space.to_file().to_homogeneous() * original.to_world));
        let mut bound = vec![None; scene.nodes.len()];
        for track in animation.tracks.iter().chain(animation.wholes.iter().map(|whole| &whole.track)) {
            if let Some(binding) = &track.binding {
                bound[binding.node] = Some((track, binding));
            }
        }
        // A body's paint covers the nodes below it, down to those of other bodies.
        for node in scene.shown() {
            let above = self.nodes[node].parent.and_then(|parent| self.nodes[parent].paint);
            self.nodes[node].paint = bound[node].map_or(above, |(track, _)| track.paint);
        }
        for (track, binding) in scene.shown().into_iter().filter_map(|node| bound[node]) {
            self.nodes[binding.node].first_key = track.first_key;
            self.drive(track, binding, timeline, space, &mut names)?;
        }
        Ok(())
    }

    fn convert_roots(&mut self, conversion: &Matrix4<f64>) {
        if is_same(conversion, &Matrix4::identity()) {
            return;
        }
        let conversion = Transform::from_matrix(conversion);
        self.unit_scale = conversion.scale.x;
        // No scale above a camera reaches its lens.
        for lens in self.nodes.iter_mut().flat_map(|node| &mut node.lenses) {
            *lens = lens.scaled(self.unit_scale);
        }
        for &root in &self.roots {
            for key in &mut self.nodes[root].keys {
                key.translation =
                    conversion.translation + conversion.rotation * key.translation * self.unit_scale;
                key.rotation = conversion.rotation * key.rotation;
                key.scale *= self.unit_scale;
            }
        }
    }

    /// Moves the change of units from the scale of the original's roots into its vertices and translations.
    pub fn bake_units(&mut self) {
        let scale = std::mem::replace(&mut self.unit_scale, 1.0);
        if scale == 1.0 {
            return;
        }
        let mut stack = self.roots[..self.original_roots].to_vec();
        while let Some(index) = stack.pop() {
            let node = &mut self.nodes[index];
            for key in &mut node.keys {
                if node.parent.is_some() { key.translation *= scale } else { key.scale /= scale }
            }
            node.mesh =
                node.mesh.as_ref().map(|mesh| Arc::new(mesh.transformed(&Matrix4::new_scaling(scale))));
            stack.extend(&node.children);
        }
    }

    pub fn ancestry(&self, node: Option<usize>) -> impl Iterator<Item = &RigNode> {
        std::iter::successors(node, |&node| self.nodes[node].parent).map(|node| &self.nodes[node])
    }

    /// The keys that an animated, sampled node is written with. It has the added ones only where it, or a node above it,
    /// turns too far to do without.
    pub fn keys_of(&self, node: &RigNode, timeline: &Timeline) -> Vec<usize> {
        let mut keys = vec![0];
        for to in (1..timeline.keys()).filter(|&key| !timeline.is_added(key)) {
            let from = keys[keys.len() - 1];
            let turn = |node: &RigNode| -> f64 {
                node.keys[from..=to].array_windows().map(|[a, b]| a.rotation.angle_to(&b.rotation)).sum()
            };
            let is_fast = to > from + 1
                && self.ancestry(node.parent).chain([node]).any(|it| it.animated && turn(it) > WIDEST_TURN);
            keys.extend(if is_fast { from + 1..=to } else { to..=to });
        }
        keys
    }

    /// `None` is the world.
    fn world(&self, node: Option<usize>, key: usize) -> Matrix4<f64> {
        let local = |node: &RigNode| node.keys[if node.animated { key } else { 0 }].matrix();
        self.ancestry(node).fold(Matrix4::identity(), |below, node| local(node) * below)
    }

    /// Makes a node follow its body. All above it must be final.
    fn drive(
        &mut self,
        track: &AnimationTrack,
        binding: &Binding,
        timeline: &Timeline,
        space: Space,
        names: &mut UniqueNames,
    ) -> Faulty<()> {
        let node = binding.node;
        let animated = !track.fixed || self.ancestry(Some(node)).any(|node| node.animated);
        let keys = 0..if animated { timeline.keys() } else { 1 };
        let wanted = |key: usize| {
            space.to_file().to_homogeneous() * track.pose(key).to_homogeneous() * binding.to_body
        };
        if keys.clone().all(|key| is_same(&self.world(Some(node), key), &wanted(key))) {
            return Ok(());
        }
        let flat = || cannot_move(&track.name);
        let above: Vec<Matrix3<f64>> =
            keys.clone().map(|key| linear(&self.world(self.nodes[node].parent, key))).collect();
        if !above.iter().all(is_even) {
            let undo = undo_stretch(&above, self.unit_scale).ok_or_else(flat)?;
            self.insert_above(node, names.unique(&format!("{}_unscaled", track.name)), undo);
        }
        let parent = self.nodes[node].parent;
        let local = |key: usize| self.world(parent, key).try_inverse().map(|inverse| inverse * wanted(key));
        let mut locals: Vec<Matrix4<f64>> = keys.map(local).collect::<Option<_>>().ok_or_else(flat)?;
        // A node that was turned under an uneven scale is sheared, which takes two transforms to say.
        if let Some(axes) = square_axes(&linear(&locals[0])) {
            locals.iter_mut().for_each(|local| *local *= axes.to_homogeneous());
            let back = Transform { rotation: axes.inverse(), ..Transform::default() };
            self.insert_below(node, names.unique(&format!("{}_shape", track.name)), back);
        }
        let node = &mut self.nodes[node];
        let signs = node.keys[0].scale.map(f64::signum);
        node.keys = locals.iter().map(|local| decompose(local, &signs)).collect();
        (node.animated, node.driven) = (animated, true);
        Ok(())
    }

    fn insert_above(&mut self, node: usize, name: String, keys: Vec<Transform>) {
        let new = self.nodes.len();
        let parent = self.nodes[node].parent.replace(new);
        let siblings = parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children);
        siblings.iter_mut().filter(|child| **child == node).for_each(|child| *child = new);
        let (children, animated) = (vec![node], keys.len() > 1);
        self.nodes.push(RigNode { name, parent, children, animated, keys, ..RigNode::default() });
    }

    fn insert_below(&mut self, node: usize, name: String, transform: Transform) {
        let new = self.nodes.len();
        let outer = &mut self.nodes[node];
        let children = std::mem::replace(&mut outer.children, vec![new]);
        let (mesh, paint, lenses) = (outer.mesh.take(), outer.paint, std::mem::take(&mut outer.lenses));
        children.iter().for_each(|&child| self.nodes[child].parent = Some(new));
        let (parent, keys) = (Some(node), vec![transform]);
        self.nodes.push(RigNode { name, parent, children, keys, mesh, paint, lenses, ..RigNode::default() });
        self.holders[node] = new;
    }
}

fn is_same(a: &Matrix4<f64>, b: &Matrix4<f64>) -> bool {
    let (shift, reach) = ((a - b).column(3).amax(), a.column(3).amax());
    (linear(a) - linear(b)).amax() <= SAME * linear(a).amax() && shift <= SAME * reach
}

/// Whether a matrix keeps shapes, whatever it does to their size, turn and handedness.
fn is_even(matrix: &Matrix3<f64>) -> bool {
    let gram = matrix.transpose() * matrix;
    (gram - Matrix3::from_diagonal_element(gram[0])).amax() <= SAME * gram[0]
}

/// The transform that leaves each matrix with an even `scale`; only one if it does for all. `None` if one is flat.
fn undo_stretch(matrices: &[Matrix3<f64>], scale: f64) -> Option<Vec<Transform>> {
    let undo = |matrix: &Matrix3<f64>| {
        let rotation = square_axes(matrix).unwrap_or_default();
        let scale =
            Vector3::from_fn(|axis, _| scale / (matrix * (rotation * Vector3::ith(axis, 1.0))).norm());
        scale.iter().all(|s| s.is_finite()).then(|| Transform { rotation, scale, ..Transform::default() })
    };
    let first = undo(matrices.first()?)?;
    let does_for_all = matrices.iter().all(|matrix| is_even(&(matrix * linear(&first.matrix()))));
    if does_for_all { Some(vec![first]) } else { matrices.iter().map(undo).collect() }
}

/// Keeps a mirror on the axes on which the artist put it.
pub fn decompose(matrix: &Matrix4<f64>, signs: &Vector3<f64>) -> Transform {
    let mut transform = Transform::from_matrix(&(matrix * Matrix4::new_nonuniform_scaling(signs)));
    transform.scale.component_mul_assign(signs);
    transform
}

pub fn cannot_move(name: &str) -> Fault {
    Fault::unsupported(format!("\"{name}\" cannot move, since a node above it is scaled to nothing"))
}
