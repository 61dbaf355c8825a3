//! The nodes of an imported scene, in the output's units and axes, each made to follow its body.

use std::sync::Arc;

use nalgebra::{Matrix3, Matrix4, Vector3};

use super::{ExportRig, RigNode, SAME};
use crate::error::{Fault, Faulty};
use crate::names::UniqueNames;
use crate::scene::{linear, square_axes};
use crate::write::check_keys;
use crate::{Animation, AnimationTrack, Binding, Original, Space, Timeline, Transform};

impl ExportRig {
    pub(super) fn add_original(
        &mut self,
        original: &Original,
        animation: &Animation,
        space: Space,
    ) -> Faulty<()> {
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
