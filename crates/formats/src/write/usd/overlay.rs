//! A take as `over`s on the prims of the stage that it came from.

use std::collections::BTreeMap;
use std::io;

use nalgebra::Matrix4;

use super::encoder::{Datum, Metadatum, PrimHeader};
use super::mesh::{BINDS_MATERIAL, colors};
use super::writer::{SurfaceColor, UsdWriter, matrices};
use crate::error::{Fault, Faulty};
use crate::scene::linear;
use crate::scene::stage::{NodeOrigin, StageSource};
use crate::write::rig::{ExportRig, RigNode, cannot_move};
use crate::write::{check_keys, keep_sign};
use crate::{Animation, AnimationTrack, Original, Timeline, Transform, split_rigid};

/// A body that stays this near to where the stage has it is left alone: in metres, and as a share of its size. An
/// import follows a prim's own animation a little more closely than this.
const UNMOVED: f64 = 3e-5;

/// Stretches that differ by less than this share of themselves are the same.
const SAME: f64 = 1e-7;

/// What the layer says of one prim.
#[derive(Default)]
struct PrimOver {
    /// The node of the body that it is, if that moves, is painted or is born late.
    body: Option<usize>,
    moves: bool,
    /// If it is a PointInstancer: its node, and for each point that moves, the node of the body.
    points: Option<(usize, BTreeMap<usize, usize>)>,
    /// Whether it must stop being an instance, so that the layer has a say below it.
    is_opened: bool,
}

pub struct StageOverlay<'a> {
    original: &'a Original,
    stage: &'a StageSource,
    timeline: &'a Timeline,
    /// For each node, its body, and the map from its own coordinates to that body's.
    bodies: Vec<Option<(&'a AnimationTrack, Matrix4<f64>)>>,
    /// By its node, the key at which each fractured body that breaks gives way to its pieces.
    end_keys: BTreeMap<usize, usize>,
    /// By the names in their paths, and so parents first.
    overs: BTreeMap<Vec<&'a str>, PrimOver>,
    pub warning: Option<&'static str>,
}

impl<'a> StageOverlay<'a> {
    pub fn new(animation: &'a Animation, original: &'a Original, stage: &'a StageSource) -> Faulty<Self> {
        let (timeline, mut bodies) = (&animation.timeline, vec![None; original.scene.nodes.len()]);
        check_keys(animation.tracks.iter().filter(|it| !it.fixed).count().saturating_mul(timeline.keys()))?;
        for track in animation.tracks.iter().chain(animation.wholes.iter().map(|whole| &whole.track)) {
            track
                .binding
                .into_iter()
                .for_each(|binding| bodies[binding.node] = Some((track, binding.to_body)));
        }
        let broken = animation.wholes.iter().filter(|whole| whole.broken_key < timeline.keys());
        let end_keys =
            broken.filter_map(|whole| Some((whole.track.binding?.node, whole.broken_key))).collect();
        let mut this =
            Self { original, stage, timeline, bodies, end_keys, overs: BTreeMap::new(), warning: None };
        stage.variants.keys().for_each(|path| _ = this.over(path));
        original.scene.shown().into_iter().try_for_each(|node| this.add_body(node))?;
        Ok(this)
    }

    /// Every prim above it gets one too.
    fn over(&mut self, path: &'a str) -> &mut PrimOver {
        let names = Vec::from_iter(path.split('/').skip(1));
        for (length, (end, _)) in path.match_indices('/').enumerate().skip(1) {
            let is_opened = self.stage.instances.contains(&path[..end]);
            self.overs.entry(names[..length].into()).or_default().is_opened = is_opened;
        }
        self.overs.entry(names).or_default()
    }

    fn add_body(&mut self, node: usize) -> Faulty<()> {
        let (Some((track, _)), scene, stage) = (self.bodies[node], &*self.original.scene, self.stage) else {
            return Ok(());
        };
        let moves = (0..self.key_count(node))
            .any(|key| !is_unmoved(&self.placed(node, key), &self.world(Some(node), key)));
        let is_restyled = track.paint.is_some() || track.first_key > 0 || self.end_keys.contains_key(&node);
        if let NodeOrigin::Prim { path, .. } = &stage.origins[node] {
            if moves && self.is_flat(self.parent(node)) {
                return Err(cannot_move(&track.name));
            }
            if moves || is_restyled {
                let over = self.over(path);
                (over.body, over.moves) = (Some(node), moves);
            }
            return Ok(());
        }
        if is_restyled {
            self.warning = Some(
                "the points of the set's PointInstancers get no paint or births, and do not vanish when they break",
            );
        }
        if !moves {
            return Ok(());
        }
        let refusal = |cause: &str| {
            Fault::unsupported(format!("{:?} cannot move in a layer, since {cause}", track.name))
        };
        let point = scene.ancestry(node).find_map(|it| match stage.origins[it] {
            NodeOrigin::Point(index) => Some((it, index, scene.nodes[it].parent?)),
            _ => None,
        });
        let point = point
            .filter(|it| scene.subtree(it.0).into_iter().all(|it| it == node || self.bodies[it].is_none()));
        let Some((_, index, instancer)) = point else {
            return Err(refusal("it is neither a prim nor the whole of a PointInstancer's point"));
        };
        let shears = |key: usize| !Transform::can_hold(&linear(&self.point_matrix(node, key)));
        if self.is_flat(Some(instancer)) || (0..self.key_count(node)).any(shears) {
            return Err(refusal("its PointInstancer is scaled unevenly"));
        }
        if let NodeOrigin::Prim { path, .. } = &stage.origins[instancer] {
            self.over(path).points.get_or_insert((instancer, BTreeMap::new())).1.insert(index, node);
        }
        Ok(())
    }

    /// Whether a node is ever scaled to nothing.
    fn is_flat(&self, node: Option<usize>) -> bool {
        let count = node.map_or(1, |node| self.key_count(node));
        (0..count).any(|key| !linear(&self.world(node, key)).determinant().is_normal())
    }

    /// All keys, or one if neither a node nor any above it moves.
    fn key_count(&self, node: usize) -> usize {
        let scene = &self.original.scene;
        let moves = |it: usize| {
            scene.nodes[it].keyframes.change() || self.bodies[it].is_some_and(|body| !body.0.fixed)
        };
        if scene.ancestry(node).any(moves) { self.timeline.keys() } else { 1 }
    }

    /// The node of a prim's parent.
    fn parent(&self, node: usize) -> Option<usize> {
        self.original.scene.ancestry(node).skip(1).find(|&it| self.stage.origins[it] != NodeOrigin::Part)
    }

    fn time(&self, key: usize) -> f64 {
        self.original.start + self.timeline.time(key)
    }

    /// From a node's own coordinates to the world's, in the take. `None` is the stage itself.
    fn world(&self, node: Option<usize>, key: usize) -> Matrix4<f64> {
        match node.map(|node| (node, self.bodies[node])) {
            None => self.original.to_world,
            Some((_, Some((track, to_body)))) => track.pose(key).to_homogeneous() * to_body,
            Some((node, None)) => self.placed(node, key),
        }
    }

    /// The same, if the node kept its own transform.
    fn placed(&self, node: usize, key: usize) -> Matrix4<f64> {
        let node = &self.original.scene.nodes[node];
        self.world(node.parent, key) * node.transform_at(Some(self.time(key))).matrix()
    }

    /// The transform of the point that a body is in.
    fn point_matrix(&self, body: usize, key: usize) -> Matrix4<f64> {
        let (scene, mut node, mut inside) = (&self.original.scene, body, Matrix4::identity());
        while let (NodeOrigin::Part, Some(parent)) = (&self.stage.origins[node], scene.nodes[node].parent) {
            (node, inside) = (parent, scene.nodes[node].transform_at(Some(self.time(key))).matrix() * inside);
        }
        inverse(self.world(scene.nodes[node].parent, key)) * self.world(Some(body), key) * inverse(inside)
    }

    pub fn write(&self, writer: &mut UsdWriter) -> io::Result<()> {
        let mut depth = 0;
        for (names, over) in &self.overs {
            (names.len()..=depth).try_for_each(|_| writer.layer.close())?;
            depth = names.len();
            writer.layer.open(&self.header(names, over))?;
            if let Some((node, (track, to_body))) =
                over.body.and_then(|node| Some((node, self.bodies[node]?)))
            {
                if over.moves {
                    self.motion(writer, node, track, &to_body)?;
                }
                writer.visibility(track.first_key, self.end_keys.get(&node).copied())?;
                if let Some(color) = track.paint {
                    let strength = Metadatum::Token("bindMaterialAs", "strongerThanDescendants".into());
                    writer.set("color3f[] primvars:displayColor", colors([color]))?;
                    writer.bind(SurfaceColor::Plain(color), &[strength])?;
                }
            }
            over.points.iter().try_for_each(|(instancer, moved)| self.points(writer, *instancer, moved))?;
        }
        (0..depth).try_for_each(|_| writer.layer.close())
    }

    fn header(&self, names: &[&str], over: &PrimOver) -> PrimHeader {
        let is_scope =
            |node: usize| matches!(self.stage.origins[node], NodeOrigin::Prim { is_movable: false, .. });
        let type_name = if over.body.is_some_and(is_scope) { "Xform" } else { "" };
        let variants = self.stage.variants.get(&format!("/{}", names.join("/")));
        let is_painted = over.body.and_then(|node| self.bodies[node]?.0.paint).is_some();
        PrimHeader { is_over: true, ..PrimHeader::def(type_name, names[names.len() - 1]) }
            .with(over.is_opened.then_some(Metadatum::Flag("instanceable", false)))
            .with(variants.map(|choices| Metadatum::Variants(choices.clone().into_iter().collect())))
            .with(is_painted.then(|| Metadatum::Schemas(vec![BINDS_MATERIAL])))
    }

    /// The operations have names of their own, since the prim's may be of other types. In order, they undo an uneven
    /// scale of its parent's, move it rigidly, and give it its size. So it stays rigid between frames too.
    fn motion(
        &self,
        writer: &mut UsdWriter,
        node: usize,
        track: &AnimationTrack,
        to_body: &Matrix4<f64>,
    ) -> io::Result<()> {
        let (parent, count) = (self.parent(node), self.key_count(node));
        let above = Vec::from_iter((0..count).map(|key| split_rigid(&self.world(parent, key))));
        let size = above[0].1.column(0).norm();
        let undo = |key: usize| inverse((above[key].1 / size).to_homogeneous());
        let differs =
            |other: Matrix4<f64>| (0..count).any(|key| (undo(key) - other).amax() > SAME * other.amax());
        let is_square = Transform::can_hold(&linear(to_body));
        let scale = if is_square { linear(to_body).diagonal() / size } else { Transform::default().scale };
        let mut poses = Vec::from_iter(above.iter().enumerate().map(|(key, (frame, _))| {
            let own = frame.inv_mul(&track.pose(key));
            Transform { translation: own.translation.vector / size, rotation: own.rotation, scale }
        }));
        keep_sign(poses.iter_mut().map(|it| &mut it.rotation));
        let own = RigNode { keys: poses, animated: true, ..RigNode::default() };
        let keys = match count {
            1 => Vec::new(),
            _ if parent.is_some_and(|parent| self.key_count(parent) > 1) => (0..count).collect(),
            _ => ExportRig::default().keys_of(&own, self.timeline),
        };

        let is_detached = matches!(self.stage.origins[node], NodeOrigin::Prim { is_detached: true, .. });
        let mut order = Vec::from_iter(is_detached.then(|| "!resetXformStack!".to_owned()));
        if differs(Matrix4::identity()) {
            let keys = if differs(undo(0)) { &keys[..] } else { &[] };
            writer.animate("matrix4d xformOp:transform:unscale", keys, |key| matrices([undo(key)]))?;
            order.push("xformOp:transform:unscale".into());
        }
        order.extend(writer.operations(&own.keys, &keys, ":take")?);
        if !is_square {
            writer.set(
                "matrix4d xformOp:transform:shape",
                matrices([(linear(to_body) / size).to_homogeneous()]),
            )?;
            order.push("xformOp:transform:shape".into());
        }
        writer.order(order)
    }

    /// An array is replaced whole, so the points that stay are written too.
    fn points(
        &self,
        writer: &mut UsdWriter,
        instancer: usize,
        moved: &BTreeMap<usize, usize>,
    ) -> io::Result<()> {
        let points = self.stage.points.get(&instancer).map_or(&[][..], Vec::as_slice);
        let at = |key: usize| {
            points.iter().enumerate().map(move |(index, (rest, keyframes))| match moved.get(&index) {
                Some(&body) => Transform::from_matrix(&self.point_matrix(body, key)),
                None => keyframes.at(self.time(key), rest),
            })
        };
        let keys = Vec::from_iter(0..self.timeline.keys());
        writer.animate("point3f[] positions", &keys, |key| {
            Datum::of(at(key).flat_map(|it| it.translation.data.0[0]))
        })?;
        writer.orientations(&keys, |key| at(key).map(|it| it.rotation).collect())?;
        writer
            .animate("float3[] scales", &keys, |key| Datum::of(at(key).flat_map(|it| it.scale.data.0[0])))?;
        [
            "vector3f[] velocities",
            "vector3f[] angularVelocities",
            "vector3f[] accelerations",
            "float3[] extent",
        ]
        .into_iter()
        .try_for_each(|stale| writer.set(stale, Datum::Blocked))
    }
}

/// Those that have none were refused before.
fn inverse(matrix: Matrix4<f64>) -> Matrix4<f64> {
    matrix.try_inverse().unwrap_or_else(Matrix4::identity)
}

fn is_unmoved(a: &Matrix4<f64>, b: &Matrix4<f64>) -> bool {
    (a - b).column(3).amax() <= UNMOVED && linear(&(a - b)).amax() <= UNMOVED * linear(a).amax()
}
