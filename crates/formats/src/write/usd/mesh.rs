//! A Mesh prim, with a subset for each of its textures.

use std::io;

use super::encoder::{AttributeSpec, Datum, Metadatum, PrimHeader};
use super::writer::{SurfaceColor, UsdWriter};
use crate::{Bounds, Color, Mapping, Mesh, color_to_linear};

pub const BINDS_MATERIAL: &str = "MaterialBindingAPI";

pub fn extent(Bounds { min, max }: Bounds) -> Datum {
    Datum::of(min.iter().chain(&max).copied())
}

pub fn colors(all: impl IntoIterator<Item = Color>) -> Datum {
    Datum::of(all.into_iter().flat_map(color_to_linear))
}

impl UsdWriter<'_> {
    /// One with no colours of its own is grey, unless it `inherits_color`. `more` writes the properties of its further
    /// `schemas`.
    pub fn mesh(
        &mut self,
        name: &str,
        mesh: &Mesh,
        inherits_color: bool,
        schemas: &[&'static str],
        more: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(bounds) = mesh.bounds() else { return Ok(()) };
        let schemas = Metadatum::Schemas([&[BINDS_MATERIAL], schemas].concat());
        self.layer.open(&PrimHeader::def("Mesh", name).with([schemas]))?;
        self.set("float3[] extent", extent(bounds))?;
        self.set("point3f[] points", Datum::of(mesh.vertices.iter().flat_map(|vertex| vertex.data.0[0])))?;
        self.set("int[] faceVertexCounts", Datum::Numbers(vec![3.0; mesh.triangles.len()]))?;
        self.set("int[] faceVertexIndices", Datum::of(mesh.triangles.as_flattened().iter().copied()))?;
        let normals =
            Datum::of(mesh.corner_normals().into_iter().flatten().flat_map(|normal| normal.data.0[0]));
        self.each_corner("normal3f[] normals", normals)?;
        match mesh.only_color().or(mesh.colors.is_empty().then_some(Mesh::GREY)) {
            _ if inherits_color => {}
            Some(only) => self.set("color3f[] primvars:displayColor", colors([only]))?,
            None => self.each_corner("color3f[] primvars:displayColor", colors(mesh.colors.concat()))?,
        }
        if mesh.mappings.iter().flatten().any(|mapping| mapping.material.has_uvs) {
            let places = mesh
                .mappings
                .iter()
                .flat_map(|mapping| mapping.as_ref().map_or([[0.0; 2]; 3], Mapping::places_from_bottom));
            self.each_corner("texCoord2f[] primvars:st", Datum::of(places.flatten()))?;
        }
        self.set("uniform bool doubleSided", Datum::of([1]))?;
        // The default would round a box into a blob.
        self.set("uniform token subdivisionScheme", Datum::word("none"))?;
        more(self)?;
        self.surfaces(mesh)?;
        self.layer.close()
    }

    fn each_corner(&mut self, declaration: &str, values: Datum) -> io::Result<()> {
        self.layer.attribute(AttributeSpec::new(declaration, values).over("faceVarying"))
    }

    fn surfaces(&mut self, mesh: &Mesh) -> io::Result<()> {
        let mut parts = Vec::from_iter(mesh.by_material().into_iter().map(|(material, triangles)| {
            let colors = |&triangle: &usize| mesh.colors.get(triangle).copied().unwrap_or([[u8::MAX; 3]; 3]);
            let first = colors(&triangles[0])[0];
            let tint = if triangles.iter().all(|it| colors(it) == [first; 3]) { first } else { [u8::MAX; 3] };
            let texture = material.filter(|it| it.has_uvs).and_then(|it| it.texture.clone());
            let plain = if material.is_some_and(|it| it.is_inner()) {
                SurfaceColor::Inner
            } else {
                SurfaceColor::Own
            };
            (texture.map_or(plain, |texture| SurfaceColor::Picture(texture, tint)), triangles)
        }));
        if parts.iter().all(|part| part.0 == parts[0].0) {
            return parts.pop().map_or(Ok(()), |(surface, _)| self.bind(surface, &[]));
        }
        self.bind(SurfaceColor::Own, &[])?;
        self.set("uniform token subsetFamily:materialBind:familyType", Datum::word("partition"))?;
        for ((surface, triangles), number) in parts.into_iter().zip(1..) {
            let header = PrimHeader::def("GeomSubset", &format!("part_{number}"));
            self.layer.open(&header.with([Metadatum::Schemas(vec![BINDS_MATERIAL])]))?;
            self.set("uniform token elementType", Datum::word("face"))?;
            self.set("uniform token familyName", Datum::word("materialBind"))?;
            self.set("int[] indices", Datum::of(triangles.into_iter().map(|it| it as f64)))?;
            self.bind(surface, &[])?;
            self.layer.close()?;
        }
        Ok(())
    }
}
