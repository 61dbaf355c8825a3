//! A crowd as a PointInstancer: the moving bodies of one shape, in the shot's order.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::sync::Arc;

use nalgebra::{UnitQuaternion, Vector3};
use rustc_hash::FxHashMap;

use super::encoder::{AttributeSpec, Datum, PrimHeader};
use super::mesh::{colors, extent};
use super::writer::{UsdWriter, identifier, quaternion};
use crate::write::rig::{ExportRig, RigNode};
use crate::{BodySample, BodySamples, Bounds, Color, Mesh};

/// Up to this many colours get a prototype each, which every program shows. More become a primvar of the points.
const MOST_COLORED_PROTOTYPES: usize = 16;

pub struct CrowdMember<'a> {
    pub node: usize,
    rig: &'a RigNode,
    states: &'a BodySamples,
    mesh: &'a Mesh,
    look: MemberLook,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MemberLook {
    Plain(Color),
    /// Its mesh's `look_key`.
    Detailed(u64),
}

/// Each has at least two members.
pub fn crowds(rig: &ExportRig) -> Vec<Vec<CrowdMember<'_>>> {
    let (mut crowds, mut places, mut known) =
        (Vec::<Vec<_>>::new(), FxHashMap::default(), FxHashMap::default());
    for (node, it) in rig.nodes.iter().enumerate() {
        let (Some((states, _)), Some(mesh)) = (&it.motion, &it.mesh) else { continue };
        let (shape, look) = *known.entry(Arc::as_ptr(mesh)).or_insert_with(|| shape_and_look(mesh));
        let place = *places.entry(shape).or_insert(crowds.len());
        crowds.resize_with(crowds.len().max(place + 1), Vec::new);
        crowds[place].push(CrowdMember {
            node,
            rig: it,
            states,
            mesh,
            look: it.paint.map_or(look, MemberLook::Plain),
        });
    }
    crowds.retain(|crowd| crowd.len() > 1);
    crowds
}

fn shape_and_look(mesh: &Mesh) -> (u64, MemberLook) {
    let mut hasher = DefaultHasher::new();
    mesh.vertices.iter().for_each(|vertex| vertex.data.0[0].map(f64::to_bits).hash(&mut hasher));
    mesh.triangles.hash(&mut hasher);
    let color = mesh.only_color().or(mesh.colors.is_empty().then_some(Mesh::GREY));
    let is_textured = mesh.mappings.iter().flatten().any(|it| it.material.texture.is_some());
    let plain = color.filter(|_| !is_textured).map(MemberLook::Plain);
    (hasher.finish(), plain.unwrap_or_else(|| MemberLook::Detailed(mesh.look_key())))
}

impl UsdWriter<'_> {
    /// The root must be the prim that is open.
    pub fn crowd(&mut self, crowd: &[CrowdMember]) -> io::Result<()> {
        let stem = crowd[0].rig.name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-_ ".contains(c));
        let name = self.names.unique(&identifier(&format!("{stem}_points")));
        self.layer.open(&PrimHeader::def("PointInstancer", &name))?;
        let names = Datum::Words(crowd.iter().map(|it| it.rig.name.clone()).collect());
        self.layer.attribute(AttributeSpec::new("string[] primvars:name", names).over("vertex"))?;
        self.crowd_motion(crowd)?;
        self.births(crowd)?;
        self.prototypes(&name, crowd)?;
        self.layer.close()
    }

    fn crowd_motion(&mut self, crowd: &[CrowdMember]) -> io::Result<()> {
        // Its angular velocities carry a fast spin from frame to frame, so it needs no keys between them.
        let keys = Vec::from_iter((0..self.timeline.keys()).filter(|&key| !self.timeline.is_added(key)));
        let space = self.space;
        let states = |key: usize| crowd.iter().map(move |it| it.states.at(key));
        let place = |state: BodySample| space.point(&state.pose.translation.vector);
        let vectors = |key, of: &dyn Fn(BodySample) -> Vector3<f64>| {
            Datum::of(states(key).flat_map(|it| of(it).data.0[0]))
        };
        self.animate("point3f[] positions", &keys, |key| vectors(key, &place))?;
        self.animate("vector3f[] velocities", &keys, |key| vectors(key, &|it| space.point(&it.velocity)))?;
        let spin = |state: BodySample| space.direction(&state.spin).map(f64::to_degrees);
        self.animate("vector3f[] angularVelocities", &keys, |key| vectors(key, &spin))?;
        self.orientations(&keys, |key| states(key).map(|it| space.rotation(&it.pose.rotation)).collect())?;
        let reach = Vector3::repeat(crowd[0].mesh.vertices.iter().map(|it| it.norm()).fold(0.0, f64::max));
        let grown = |Bounds { min, max }| extent(Bounds { min: min - reach, max: max + reach });
        self.animate("float3[] extent", &keys, |key| {
            Bounds::of(states(key).map(place)).map_or(Datum::Blocked, grown)
        })
    }

    /// In single precision, and in halves for USD before 24.03, which knows only those.
    pub fn orientations(
        &mut self,
        keys: &[usize],
        at: impl Fn(usize) -> Vec<UnitQuaternion<f64>>,
    ) -> io::Result<()> {
        for declaration in ["quatf[] orientationsf", "quath[] orientations"] {
            let last = RefCell::new(at(0));
            self.animate(declaration, keys, |key| {
                let mut last = last.borrow_mut();
                for (last, next) in last.iter_mut().zip(at(key)) {
                    *last = if next.dot(last) < 0.0 { UnitQuaternion::new_unchecked(-*next) } else { next };
                }
                Datum::of(last.iter().flat_map(quaternion))
            })?;
        }
        Ok(())
    }

    fn births(&mut self, crowd: &[CrowdMember]) -> io::Result<()> {
        let mut keys = Vec::from_iter(
            crowd.iter().flat_map(|it| it.rig.end_key.into_iter().chain([it.rig.first_key])).chain([0]),
        );
        keys.sort_unstable();
        keys.dedup();
        if !crowd.iter().any(|it| it.rig.is_ever_hidden()) {
            return Ok(());
        }
        keys.retain(|&key| key < self.timeline.keys());
        let hidden =
            |key: usize| crowd.iter().zip(0..).filter(move |(it, _)| !it.rig.is_shown(key)).map(|it| it.1);
        self.animate("int64[] invisibleIds", &keys, |key| Datum::of::<u32>(hidden(key)))
    }

    fn prototypes(&mut self, instancer: &str, crowd: &[CrowdMember]) -> io::Result<()> {
        let (mut firsts, mut places) = (Vec::new(), FxHashMap::default());
        let mut choices = Vec::from_iter(crowd.iter().map(|member| {
            *places.entry(member.look).or_insert_with(|| {
                firsts.push(member);
                firsts.len() as u32 - 1
            })
        }));
        let color =
            |it: &CrowdMember| if let MemberLook::Plain(color) = it.look { Some(color) } else { None };
        let tints = crowd
            .iter()
            .map(color)
            .collect::<Option<Vec<_>>>()
            .filter(|_| firsts.len() > MOST_COLORED_PROTOTYPES);
        let is_tinted = tints.is_some();
        if let Some(tints) = tints {
            self.layer.attribute(
                AttributeSpec::new("color3f[] primvars:displayColor", colors(tints)).over("vertex"),
            )?;
            firsts.truncate(1);
            choices.fill(0);
        }
        self.set("int[] protoIndices", Datum::of(choices))?;
        let names = Vec::from_iter(firsts.iter().map(|_| self.names.unique(&format!("{instancer}_shape"))));
        let paths =
            Vec::from_iter(names.iter().map(|name| format!("{}/{instancer}/prototypes/{name}", self.root)));
        self.layer.relationship("prototypes", &paths, &[])?;
        self.layer.open(&PrimHeader::def("Scope", "prototypes"))?;
        for (member, name) in firsts.into_iter().zip(names) {
            let mut mesh = member.mesh.welded();
            member.rig.paint.into_iter().for_each(|color| mesh.paint(color));
            self.mesh(&name, &mesh, is_tinted, &[], |_| Ok(()))?;
        }
        self.layer.close()
    }
}
