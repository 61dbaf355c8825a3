//! Animation stacks, as straight keyframes. FBX keys Euler angles about pivots, in layers, so it is sampled.

use std::sync::Arc;

use nalgebra::{SVector, Vector1};

use super::convert::{node_index, place};
use super::nodes::Pivots;
use super::{camera, load};
use crate::error::{Faulty, Locate, within_limit};
use crate::read::{ReadContext, text};
use crate::{Curve, Keyframes, MAX_KEYS, SceneGraph, SceneNode, Transform};

/// Curves between keys that are frames apart are sampled at least this often a second.
const SAMPLE_RATE: f64 = 120.0;

/// The samples between two keys. Keys that are minutes apart get them less often.
const MOST_SAMPLES_A_SPAN: usize = 1 << 14;

/// The rate of a file that states none that can be believed.
const USUAL_RATE: f64 = 24.0;

pub struct KeyReader<'a> {
    file: &'a ufbx::Scene,
    pivots: &'a Pivots,
    file_bytes: usize,
    /// Frames a second.
    pub rate: f64,
    /// So far.
    keys: usize,
}

impl<'a> KeyReader<'a> {
    pub fn new(file: &'a ufbx::Scene, pivots: &'a Pivots, file_bytes: usize) -> Self {
        let rate = Some(file.settings.frames_per_second).filter(|it| (0.01..=100_000.0).contains(it));
        Self { file, pivots, file_bytes, rate: rate.unwrap_or(USUAL_RATE), keys: 0 }
    }

    /// Gives each node the keys of the first stack that has any for it.
    pub fn play_together(&mut self, scene: &mut SceneGraph, cx: &mut ReadContext) -> Faulty<()> {
        let file = self.file;
        let mut chosen = vec![None::<usize>; scene.nodes.len()];
        let mut is_contested = false;
        for (index, stack) in file.anim_stacks.iter().enumerate() {
            for node in keyed_nodes(file, stack) {
                // Blender writes each action once for every object that could play it, as `Cube|CubeAction`.
                let own = format!("{0}|{0}Action", scene.nodes[node].name);
                is_contested |= chosen[node].is_some_and(|first| first != index);
                if chosen[node].is_none() || *stack.element.name == own {
                    chosen[node] = Some(index);
                }
            }
            let is_shape = |it: &ufbx::AnimProp| it.element.type_ == ufbx::ElementType::BlendChannel;
            if properties(stack).any(|it| is_shape(it) && changes(it)) {
                cx.note("blend shapes are keyed, but a body is rigid: it keeps the shape of their default weights");
            }
        }
        if is_contested {
            let count = file.anim_stacks.count;
            cx.note(format!(
                "several of its {count} takes move the same node, and only one of them is played on it"
            ));
        }
        for (index, stack) in file.anim_stacks.iter().enumerate() {
            if chosen.contains(&Some(index)) {
                // A node that `ufbx` added has no keys of its own, and may still move.
                self.play(stack, 0.0, scene, |node| chosen[node].is_none_or(|it| it == index))?;
            }
        }
        Ok(())
    }

    /// Gives the `wanted` nodes a stack's keys, with their times counted from `start`.
    pub fn play(
        &mut self,
        stack: &ufbx::AnimStack,
        start: f64,
        scene: &mut SceneGraph,
        wanted: impl Fn(usize) -> bool,
    ) -> Faulty<()> {
        let options = ufbx::BakeOpts {
            temp_allocator: load::memory_for(self.file_bytes),
            result_allocator: load::memory_for(self.file_bytes),
            resample_rate: self.rate * (SAMPLE_RATE / self.rate).ceil(),
            // Keys on every frame were baked, and need nothing between them.
            minimum_sample_rate: 0.9 * self.rate,
            max_keyframe_segments: MOST_SAMPLES_A_SPAN,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(self.file, &stack.anim, options);
        let baked = baked.map_err(|error| load::fault(&error, self.file_bytes))?;
        let mut goes_on = vec![false; self.file.elements.count];
        properties(stack)
            .filter(|it| extrapolates(it))
            .for_each(|it| goes_on[it.element.element_id as usize] = true);
        for own in &baked.nodes {
            let node = &self.file.nodes[own.typed_id as usize];
            let Some(index) = node_index(node).filter(|&index| wanted(index)) else { continue };
            let vectors = own.translation_keys.iter().chain(&own.scale_keys).map(|key| key.time);
            let mut times = Vec::from_iter(vectors.chain(own.rotation_keys.iter().map(|key| key.time)));
            if goes_on[own.element_id as usize] {
                times.extend(self.frames(stack.time_begin, stack.time_end)?);
            }
            let times = self.in_order(times)?;
            let at =
                |&time: &f64| self.pivots.between(node, &ufbx::evaluate_transform(&stack.anim, node, time));
            let keys: Vec<Transform> = times.iter().map(at).collect::<Faulty<_>>()?;
            scene.nodes[index].keyframes = Keyframes {
                translation: curve(&times, start, keys.iter().map(|key| key.translation)),
                rotation: curve(&times, start, keys.iter().map(|key| key.rotation.coords)),
                scale: curve(&times, start, keys.iter().map(|key| key.scale)),
            };
        }
        for node in self.file.cameras.iter().flat_map(|camera| &camera.element.instances) {
            if let Some(index) = node_index(node).filter(|&index| wanted(index)) {
                self.zoom(stack, node, &mut scene.nodes[index]).at(|| place(node))?;
            }
        }
        Ok(())
    }

    fn zoom(&mut self, stack: &ufbx::AnimStack, own: &ufbx::Node, node: &mut SceneNode) -> Faulty<()> {
        let Some((camera, lens)) = own.camera.as_deref().zip(node.camera) else { return Ok(()) };
        let (name, height) = camera::zoom_property(camera);
        let is_zoom =
            |it: &&ufbx::AnimProp| it.element.element_id == camera.element.element_id && it.prop_name == name;
        let keys = properties(stack).filter(is_zoom).filter(|it| changes(it)).flat_map(curves);
        let mut times =
            self.in_order(keys.flat_map(|curve| &curve.keyframes).map(|key| key.time).collect())?;
        let (Some(rest), Some(&first), Some(&last)) =
            (camera.element.props.find_prop(name), times.first(), times.last())
        else {
            return Ok(());
        };
        times.extend(self.frames(first, last)?);
        let times = self.in_order(times)?;
        let value = |&time: &f64| ufbx::evaluate_prop(&stack.anim, &camera.element, name, time).value_vec4.x;
        let factors =
            Vec::from_iter(times.iter().map(|time| height(value(time)) / height(rest.value_vec4.x)));
        let is_sound = factors.iter().all(|factor| (1e-9..1e9).contains(factor));
        ensure!(is_sound, "its {} is keyed to a value that no lens has", text::quoted(name));
        node.zoom =
            curve(&times, 0.0, factors.iter().map(|&it| Vector1::new(camera::zoomed(lens.projection, it))));
        Ok(())
    }

    /// The times of the frames from one time to another.
    fn frames(&self, from: f64, to: f64) -> Faulty<impl Iterator<Item = f64> + use<>> {
        let (rate, first) = (self.rate, (from * self.rate).ceil());
        let count = ((to * rate).floor() - first + 1.0) as usize;
        within_limit(count, MAX_KEYS, "keyframes")?;
        Ok((0..count).map(move |frame| (first + frame as f64) / rate))
    }

    /// Rising, without those that differ only by the rounding of FBX's ticks. They count against the limit.
    fn in_order(&mut self, mut times: Vec<f64>) -> Faulty<Vec<f64>> {
        ensure!(times.iter().all(|time| time.is_finite()), "the time of a key is not a number");
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-9);
        self.keys += times.len();
        within_limit(self.keys, MAX_KEYS, "keyframes").map(|()| times)
    }
}

pub fn properties(stack: &ufbx::AnimStack) -> impl Iterator<Item = &ufbx::AnimProp> {
    stack.layers.into_iter().flat_map(|layer| &layer.anim_props)
}

pub fn curves(property: &ufbx::AnimProp) -> impl Iterator<Item = &ufbx::AnimCurve> {
    property.anim_value.curves.iter().filter_map(|curve| curve.as_deref())
}

/// The nodes for which, or for whose cameras, a stack has keys. Each may come several times.
pub fn keyed_nodes(file: &ufbx::Scene, stack: &ufbx::AnimStack) -> Vec<usize> {
    let mut nodes = Vec::new();
    for property in properties(stack).filter(|it| curves(it).any(|curve| !curve.keyframes.is_empty())) {
        let element = &*property.element;
        match element.type_ {
            ufbx::ElementType::Node => nodes.extend(node_index(&file.nodes[element.typed_id as usize])),
            ufbx::ElementType::Camera => nodes.extend(element.instances.into_iter().filter_map(node_index)),
            _ => {}
        }
    }
    nodes
}

fn changes(property: &ufbx::AnimProp) -> bool {
    curves(property).any(|curve| curve.min_value != curve.max_value)
}

/// Whether it goes on beyond its keys, as a cycle does.
fn extrapolates(property: &ufbx::AnimProp) -> bool {
    let mut modes =
        curves(property).flat_map(|curve| [curve.pre_extrapolation.mode, curve.post_extrapolation.mode]);
    modes.any(|mode| mode != ufbx::ExtrapolationMode::Constant)
}

fn curve<const N: usize>(
    times: &[f64],
    start: f64,
    values: impl Iterator<Item = SVector<f64, N>>,
) -> Option<Arc<Curve<N>>> {
    let times = Vec::from_iter(times.iter().map(|time| time - start));
    (!times.is_empty()).then(|| Arc::new(Curve::linear(times, values.collect())))
}
