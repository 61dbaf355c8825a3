//! The triangles, colours and texture coordinates of glTF meshes.

use std::collections::BTreeSet;
use std::sync::Arc;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use nalgebra::Vector3;
use serde_json::Value;

use super::Gltf;
use super::accessor::{Morphs, scalar_of};
use super::material::{PrimitiveLook, SharedMaterials, VertexAttribute};
use super::schema::{self, item};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::read::{ReadContext, Wanted, coordinate};
use crate::{Bounds, MAX_TRIANGLES, Mesh, color_from_linear};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Even a flat, regular grid takes more than a byte of Draco for this many triangles.
const MOST_DRACO_TRIANGLES_A_BYTE: usize = 2048;

/// The indices of the four joints that move a vertex, and their weights.
pub type JointWeights = [[f64; 4]; 2];

const WEIGHTS: [&str; 2] = ["JOINTS_0", "WEIGHTS_0"];

/// The meshes that have been needed so far. Each is decoded once.
pub struct MeshLoader {
    pub list: Vec<Arc<Mesh>>,
    /// For each of the file's meshes that has been decoded, its place in the list, if it has any triangles.
    places: Vec<Option<Option<usize>>>,
    triangles: usize,
    /// While a skinned mesh is decoded, those of its vertices so far.
    weights: Option<Vec<JointWeights>>,
    materials: SharedMaterials,
}

impl MeshLoader {
    pub fn new(gltf: &Gltf) -> Self {
        let places = vec![None; gltf.root.meshes.len()];
        Self { list: Vec::new(), places, triangles: 0, weights: None, materials: SharedMaterials::default() }
    }

    /// The place in the list of one of the file's meshes.
    pub fn load(&mut self, gltf: &Gltf, index: usize, cx: &mut ReadContext) -> Faulty<Option<usize>> {
        if let Some(place) = item(&self.places, "mesh", index)? {
            return Ok(*place);
        }
        let mesh = self.decode(gltf, index, &Value::Null, cx)?;
        self.places[index] = Some(self.add(mesh));
        Ok(self.places[index].flatten())
    }

    /// A skinned mesh, with the weights of each vertex.
    pub fn load_weighted(
        &mut self,
        gltf: &Gltf,
        index: usize,
        morphs: &Value,
        cx: &mut ReadContext,
    ) -> Faulty<(Mesh, Vec<JointWeights>)> {
        self.weights = Some(Vec::new());
        let (mesh, weights) = (self.decode(gltf, index, morphs, cx), self.weights.take());
        Ok((mesh?, weights.unwrap_or_default()))
    }

    /// `morphs` are a node's weights for the morph targets. If it has none, the mesh's own hold.
    pub fn decode(
        &mut self,
        gltf: &Gltf,
        index: usize,
        morphs: &Value,
        cx: &mut ReadContext,
    ) -> Faulty<Mesh> {
        let (mut mesh, written) = (Mesh::default(), item(&gltf.root.meshes, "mesh", index)?);
        let morphs = if morphs.is_array() { morphs } else { &written.weights };
        let morphs = if cx.files.unposed { &Value::Null } else { morphs };
        for primitive in &written.primitives {
            let part = self.primitive(gltf, primitive, morphs, cx).in_item("mesh", index)?;
            mesh.append(&part);
        }
        Ok(mesh)
    }

    /// Adds a mesh whose triangles have been counted, and returns its place unless it is empty.
    pub fn add(&mut self, mesh: Mesh) -> Option<usize> {
        (!mesh.triangles.is_empty()).then(|| {
            self.list.push(Arc::new(mesh));
            self.list.len() - 1
        })
    }

    /// To be called before memory is taken for them.
    pub fn count(&mut self, triangles: usize) -> Faulty<()> {
        self.triangles = self.triangles.saturating_add(triangles);
        within_limit(self.triangles, MAX_TRIANGLES, "triangles")
    }

    fn primitive(
        &mut self,
        gltf: &Gltf,
        primitive: &schema::Primitive,
        morphs: &Value,
        cx: &mut ReadContext,
    ) -> Faulty<Mesh> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        ensure!(mode <= FAN, "{mode} is not a primitive mode");
        let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES) else {
            cx.note("lines or points were ignored");
            return Ok(Mesh::default());
        };
        let look = self.materials.look(&gltf.root, &gltf.textures, primitive, cx)?;
        let is_skin = cx.wanted == Wanted::Skeleton && self.weights.is_some();
        if is_skin && primitive.attributes.contains_key("JOINTS_1") {
            cx.note("in a USD export, only the first four joints of a vertex move it");
        }
        let mut morphs =
            |vertices| cx.or_refuse(Morphs::new(gltf, primitive, morphs, vertices)).unwrap_or_default();
        if let Some(draco) = &primitive.extensions.draco {
            return self.draco(gltf, primitive, draco, &look, morphs);
        }
        let positions = gltf.accessor(positions, &["VEC3"])?;
        let colors =
            primitive.attributes.get("COLOR_0").map(|&index| gltf.accessor(index, &["VEC3", "VEC4"]));
        let colors = colors.transpose()?.filter(|colors| colors.count >= positions.count);
        let indices = primitive.indices.map(|index| gltf.accessor(index, &["SCALAR"])).transpose()?;
        let corners = indices.as_ref().map_or(positions.count, |indices| indices.count);
        let count = triangles_of(mode, corners);
        self.count(count)?;
        let vertex = |corner: usize| {
            indices.as_ref().map_or(corner as u32, |indices| indices.get::<1>(corner)[0] as u32)
        };
        let triangle = |i: usize| match mode {
            STRIP => [i, i + 1 + i % 2, i + 2 - i % 2].map(vertex),
            FAN => [i + 1, i + 2, 0].map(vertex),
            _ => [3 * i, 3 * i + 1, 3 * i + 2].map(vertex),
        };
        let morphs = morphs(positions.count);
        let position = |vertex: usize| morphs.moved(vertex, positions.get(vertex));
        let color = colors.as_ref().map(|colors| |vertex: usize| colors.get(vertex));
        let (mut mesh, used) =
            assemble((0..count).map(triangle).collect(), positions.count, position, color, look.tint)?;
        let attribute = |name: &str, kind: &str| {
            let accessor = gltf.accessor(*primitive.attributes.get(name)?, &[kind]).ok();
            let accessor = accessor.filter(|accessor| accessor.count >= positions.count)?;
            let uv = |[u, v]: [f64; 2]| [u, v, 0.0];
            let is_uv = kind == "VEC2";
            Some(Box::new(move |at| if is_uv { uv(accessor.get(at)) } else { accessor.get(at) })
                as VertexAttribute)
        };
        let normals = attribute("NORMAL", "VEC3").filter(|_| self.keeps_normals(&morphs));
        look.dress(&mut mesh, &used, normals, attribute(&look.uv_set, "VEC2"));
        if let Some(all) = &mut self.weights {
            let [joints, weights] = WEIGHTS.map(|name| {
                let accessor =
                    gltf.accessor(*primitive.attributes.get(name).ok_or_else(no_weights)?, &["VEC4"])?;
                if accessor.count < positions.count { Err(no_weights()) } else { Ok(accessor) }
            });
            let (joints, weights) = (joints?, weights?);
            all.extend(
                used.iter().map(|&vertex| [joints.get(vertex as usize), weights.get(vertex as usize)]),
            );
        }
        Ok(mesh)
    }

    /// The file's normals are those from before any joint or morph target moves the vertices.
    fn keeps_normals(&self, morphs: &Morphs) -> bool {
        self.weights.is_none() && morphs.is_empty()
    }

    fn draco<'a>(
        &mut self,
        gltf: &Gltf,
        primitive: &schema::Primitive,
        draco: &schema::Draco,
        look: &PrimitiveLook,
        morphs: impl FnOnce(usize) -> Morphs<'a>,
    ) -> Faulty<Mesh> {
        let bytes = item(&gltf.views, "buffer view", draco.buffer_view)?;
        let most = (MAX_TRIANGLES - self.triangles)
            .min(bytes.len().saturating_mul(MOST_DRACO_TRIANGLES_A_BYTE)) as u64;
        let limits = DecodeLimits::default()
            .with_max_faces(most)
            .with_max_points(3 * most)
            .with_max_decoded_bytes(128 * most);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| malformed!("its Draco data cannot be decoded: {error}"))?;
        self.count(mesh.num_faces())?;
        let points = mesh.num_points();
        within_limit(points, 3 * most as usize, "points in this Draco data")?;
        let attribute = |name: &str| {
            let values = mesh.attribute_by_unique_id(*draco.attributes.get(name)?)?.read_f32s(points, 3);
            let accessor = gltf.root.accessors.get(*primitive.attributes.get(name)?)?;
            let full =
                if accessor.normalized { scalar_of(accessor.component_type).ok()?.full() } else { 1.0 };
            Some(move |point: usize| values.as_chunks::<3>().0[point].map(|value| f64::from(value) / full))
        };
        let position =
            attribute("POSITION").ok_or_else(|| Fault::malformed("its Draco data has no positions"))?;
        let morphs = morphs(points);
        let position = |point: usize| morphs.moved(point, position(point));
        let triangles = mesh.faces().iter().map(|face| face.map(|point| point.0)).collect();
        let (mut assembled, used) = assemble(triangles, points, position, attribute("COLOR_0"), look.tint)?;
        let boxed = |name: &str| attribute(name).map(|values| Box::new(values) as VertexAttribute);
        let normals = boxed("NORMAL").filter(|_| self.keeps_normals(&morphs));
        look.dress(&mut assembled, &used, normals, boxed(&look.uv_set));
        if let Some(all) = &mut self.weights {
            let [joints, weights] = WEIGHTS.map(|name| {
                let attribute = draco.attributes.get(name).and_then(|&id| mesh.attribute_by_unique_id(id));
                attribute.map(|attribute| attribute.read_f32s(points, 4)).ok_or_else(no_weights)
            });
            let both = [joints?, weights?];
            let of = |point: &u32| {
                both.each_ref().map(|values| values.as_chunks::<4>().0[*point as usize].map(f64::from))
            };
            all.extend(used.iter().map(of));
        }
        Ok(assembled)
    }
}

/// Refuses too many triangles before any is decoded: primitives and nodes may share one array many times over.
/// A count that its data cannot back is left out, to be refused later for what it is.
pub fn check_promises(gltf: &Gltf) -> Faulty<()> {
    let root = &gltf.root;
    let promised = |primitive: &schema::Primitive| {
        let corners =
            root.accessors.get(primitive.indices.or(primitive.attributes.get("POSITION").copied())?)?;
        let is_backed = corners.count <= gltf.views.get(corners.buffer_view?)?.len();
        is_backed.then(|| triangles_of(primitive.mode.unwrap_or(TRIANGLES), corners.count))
    };
    let sum = |counts: &mut dyn Iterator<Item = usize>| counts.fold(0, usize::saturating_add);
    let meshes: Vec<usize> =
        root.meshes.iter().map(|mesh| sum(&mut mesh.primitives.iter().filter_map(promised))).collect();
    let shown = sum(&mut root.nodes.iter().filter_map(|node| meshes.get(node.mesh?).copied()));
    within_limit(shown, MAX_TRIANGLES, "triangles")
}

/// The true bounds of each accessor of positions that meshopt's lossy filter has been over. A file may state
/// those from before the filter, which are false once its views are written unpacked.
pub fn filtered_bounds(gltf: &Gltf) -> Vec<(usize, Bounds)> {
    let root = &gltf.root;
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let positions: BTreeSet<usize> =
        primitives.filter_map(|it| it.attributes.get("POSITION").copied()).collect();
    let measure = |index: usize| {
        let view = root.buffer_views.get(root.accessors.get(index)?.buffer_view?)?;
        view.extensions.meshopt.as_ref()?.filter.as_ref().filter(|&filter| filter == "EXPONENTIAL")?;
        let accessor = gltf.accessor(index, &["VEC3"]).ok()?;
        gltf.spend(accessor.count).ok()?;
        Some((index, Bounds::of((0..accessor.count).map(|vertex| accessor.get(vertex).into()))?))
    };
    positions.into_iter().filter_map(measure).collect()
}

fn no_weights() -> Fault {
    Fault::malformed("it is skinned, and lacks the joints or weights of its vertices")
}

fn triangles_of(mode: u32, corners: usize) -> usize {
    match mode {
        TRIANGLES => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    }
}

/// Reads only the vertices that the triangles use, since many primitives may share one large array.
/// Returns their indices too.
fn assemble(
    mut triangles: Vec<[u32; 3]>,
    count: usize,
    position: impl Fn(usize) -> [f64; 3],
    color: Option<impl Fn(usize) -> [f64; 3]>,
    tint: Option<[f64; 3]>,
) -> Faulty<(Mesh, Vec<u32>)> {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let Some(&last) = used.last() else { return Ok(Default::default()) };
    ensure!((last as usize) < count, "a triangle uses vertex {last}, but there are {count}, counted from 0");
    if used.len() <= last as usize {
        let renumber = |vertex: &mut u32| *vertex = used.partition_point(|other| other < vertex) as u32;
        triangles.as_flattened_mut().iter_mut().for_each(renumber);
    }
    let vertex = |&index: &u32| {
        let [x, y, z] = position(index as usize).map(coordinate);
        Ok(Vector3::new(x?, y?, z?))
    };
    let mut mesh = Mesh::bare(used.iter().map(vertex).collect::<Faulty<_>>()?, triangles);
    if let Some(color) = color {
        let tinted = |color: [f64; 3]| tint.map_or(color, |tint| [0, 1, 2].map(|c| color[c] * tint[c]));
        let colors: Vec<_> =
            used.iter().map(|&index| color_from_linear(tinted(color(index as usize)))).collect();
        mesh.colors =
            mesh.triangles.iter().map(|triangle| triangle.map(|vertex| colors[vertex as usize])).collect();
    } else if let Some(tint) = tint {
        mesh.paint(color_from_linear(tint));
    }
    Ok((mesh, used))
}
