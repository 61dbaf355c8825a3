//! Typed arrays within buffer views. They are read in place, so that a count alone costs no memory.

use nalgebra::Vector3;
use serde_json::Value;

use super::Gltf;
use super::schema::{self, item};
use crate::error::{Faulty, Locate};
use crate::read::scalar::Scalar;

/// An accessor with no buffer view is all zeros, so no bytes vouch for its count.
const MOST_UNBACKED_ELEMENTS: usize = 1 << 20;

pub struct Accessor<'a> {
    pub count: usize,
    /// `None` is all zeros.
    dense: Option<Array<'a>>,
    /// Rising indices, and the values that replace the dense ones there.
    sparse: Option<(Vec<usize>, Array<'a>)>,
    normalized: bool,
}

struct Array<'a> {
    bytes: &'a [u8],
    stride: usize,
    scalar: Scalar,
}

impl Array<'_> {
    fn get(&self, element: usize, component: usize) -> f64 {
        let at = element * self.stride + component * self.scalar.bytes();
        self.bytes.get(at..).and_then(|bytes| self.scalar.read(bytes)).unwrap_or(f64::NAN)
    }
}

impl Accessor<'_> {
    /// The first `N` components of an element below `count`.
    pub fn get<const N: usize>(&self, element: usize) -> [f64; N] {
        let replaced =
            self.sparse.as_ref().and_then(|(at, values)| Some((values, at.binary_search(&element).ok()?)));
        let Some((array, element)) = replaced.or(self.dense.as_ref().map(|dense| (dense, element))) else {
            return [0.0; N];
        };
        let values = std::array::from_fn(|component| array.get(element, component));
        if self.normalized { values.map(|value| (value / array.scalar.full()).max(-1.0)) } else { values }
    }
}

impl Gltf {
    /// An accessor whose type must be one of `kinds`: `SCALAR`, `MAT4`, or `VEC` and a width.
    pub fn accessor(&self, index: usize, kinds: &[&str]) -> Faulty<Accessor<'_>> {
        let accessor = item(&self.root.accessors, "accessor", index)?;
        self.open(accessor, kinds).in_item("accessor", index)
    }

    fn open(&self, accessor: &schema::GltfAccessor, kinds: &[&str]) -> Faulty<Accessor<'_>> {
        ensure!(
            kinds.contains(&accessor.kind.as_str()),
            "its type must be {} for this use",
            kinds.join(" or ")
        );
        let width = accessor.kind.strip_prefix("VEC").and_then(|width| width.parse().ok());
        let width = width.unwrap_or(if accessor.kind == "MAT4" { 16 } else { 1 });
        let (scalar, count) = (scalar_of(accessor.component_type)?, accessor.count);
        let dense =
            accessor.buffer_view.map(|view| self.array(view, accessor.byte_offset, scalar, width, count));
        if dense.is_none() && count > MOST_UNBACKED_ELEMENTS {
            bail!("it promises {count} elements, and has no data");
        }
        let sparse = accessor.sparse.as_ref().map(|sparse| self.sparse(sparse, scalar, width, count));
        let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
        Ok(Accessor { count, dense, sparse, normalized: accessor.normalized })
    }

    fn sparse(
        &self,
        sparse: &schema::Sparse,
        scalar: Scalar,
        width: usize,
        count: usize,
    ) -> Faulty<(Vec<usize>, Array<'_>)> {
        let schema::Sparse { indices, values, .. } = sparse;
        let index_type = scalar_of(indices.component_type)?;
        let indices = self.array(indices.buffer_view, indices.byte_offset, index_type, 1, sparse.count)?;
        self.spend(sparse.count)?;
        let indices: Vec<usize> = (0..sparse.count).map(|element| indices.get(element, 0) as usize).collect();
        let is_sound = indices.is_sorted_by(|a, b| a < b) && indices.last().is_none_or(|&last| last < count);
        ensure!(is_sound, "its sparse indices must rise, and stay below its count");
        Ok((indices, self.array(values.buffer_view, values.byte_offset, scalar, width, sparse.count)?))
    }

    fn array(
        &self,
        view: usize,
        offset: usize,
        scalar: Scalar,
        width: usize,
        count: usize,
    ) -> Faulty<Array<'_>> {
        let bytes = item(&self.views, "buffer view", view)?.get(offset..).unwrap_or_default();
        let size = scalar.bytes() * width;
        let stride = self.root.buffer_views[view].byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        ensure!(stride >= size, "its elements of {size} bytes cannot be {stride} bytes apart");
        let held = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        ensure!(count <= held, "it promises {count} elements, and its buffer view holds {held}");
        Ok(Array { bytes, stride, scalar })
    }
}

pub fn scalar_of(component_type: u32) -> Faulty<Scalar> {
    Ok(match component_type {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        _ => bail!("{component_type} is not a component type"),
    })
}

/// The morph targets of one primitive that have any weight.
#[derive(Default)]
pub struct Morphs<'a>(Vec<(f64, Accessor<'a>)>);

impl<'a> Morphs<'a> {
    pub fn new(
        gltf: &'a Gltf,
        primitive: &schema::Primitive,
        weights: &Value,
        vertices: usize,
    ) -> Faulty<Self> {
        let mut morphs = Vec::new();
        for (index, target) in primitive.targets.iter().enumerate() {
            let weight = weights[index].as_f64().filter(|&weight| weight != 0.0);
            let Some((weight, shifts)) = weight.zip(target["POSITION"].as_u64()) else { continue };
            let shifts = gltf.accessor(shifts as usize, &["VEC3"])?;
            ensure!(shifts.count >= vertices, "a morph target has fewer vertices than its mesh");
            gltf.spend(vertices)?;
            morphs.push((weight, shifts));
        }
        Ok(Self(morphs))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn moved(&self, vertex: usize, position: [f64; 3]) -> [f64; 3] {
        let shifts = self.0.iter().map(|(weight, shifts)| Vector3::from(shifts.get::<3>(vertex)) * *weight);
        shifts.fold(Vector3::from(position), |position, shift| position + shift).into()
    }
}
