//! The hierarchy that is written: the original's nodes, driven by their bodies, and a node for each other body.

mod node;
mod original;

use std::sync::Arc;

use nalgebra::Isometry3;
use rustc_hash::{FxHashMap, FxHashSet};

use self::node::converted;
pub use self::node::{RigNode, scale_changes};
pub use self::original::{cannot_move, decompose};
use super::keep_sign;
use crate::error::{Fault, Faulty};
use crate::{Animation, AnimationTrack, CameraTrack, Mesh, Space, Timeline, WIDEST_TURN};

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
}
