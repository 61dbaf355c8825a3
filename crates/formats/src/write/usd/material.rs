//! Preview materials, and the pictures that they show.

use std::io;

use super::encoder::{AttributeSpec, Datum, Metadatum, PrimHeader};
use super::writer::{SurfaceColor, UsdWriter};
use crate::{Color, Texture, Wrap, color_to_hex, color_to_linear};

impl UsdWriter<'_> {
    /// Gives the open prim a material.
    pub fn bind(&mut self, surface: SurfaceColor, metadata: &[Metadatum]) -> io::Result<()> {
        let place = self.materials.iter().position(|it| it.0 == surface).unwrap_or_else(|| {
            let name = self.names.unique(&match &surface {
                SurfaceColor::Own => "display_color".into(),
                SurfaceColor::Inner => "inside".into(),
                SurfaceColor::Picture(..) => "textured".into(),
                SurfaceColor::Plain(color) => color_to_hex(*color).replace('#', "paint_"),
            });
            self.materials.push((surface, name));
            self.materials.len() - 1
        });
        self.layer.relationship(
            "material:binding",
            &[format!("{}/{}", self.root, self.materials[place].1)],
            metadata,
        )
    }

    /// Writes all that have been bound, into the root.
    pub fn bound_materials(&mut self) -> io::Result<()> {
        for (surface, name) in self.materials.clone() {
            let path = format!("{}/{name}", self.root);
            let from =
                |declaration, output: &str| AttributeSpec::connected(declaration, format!("{path}/{output}"));
            self.layer.open(&PrimHeader::def("Material", &name))?;
            self.layer.attribute(from("token outputs:surface", "surface.outputs:surface"))?;
            let mut inputs = vec![AttributeSpec::declared("token outputs:surface")];
            match surface {
                SurfaceColor::Plain(color) => inputs.push(AttributeSpec::new(
                    "color3f inputs:diffuseColor",
                    Datum::of(color_to_linear(color)),
                )),
                SurfaceColor::Own | SurfaceColor::Inner => {
                    self.primvar_reader("color", "float3", "displayColor")?;
                    inputs.push(from("color3f inputs:diffuseColor", "color.outputs:result"));
                }
                SurfaceColor::Picture(texture, tint) => {
                    self.primvar_reader("place", "float2", "st")?;
                    self.sampler(&texture, tint, from("float2 inputs:st", "place.outputs:result"))?;
                    inputs.push(from("color3f inputs:diffuseColor", "picture.outputs:rgb"));
                    if texture.is_cut_out {
                        inputs.push(from("float inputs:opacity", "picture.outputs:a"));
                        inputs.push(AttributeSpec::new("float inputs:opacityThreshold", Datum::of([0.5])));
                    }
                }
            }
            self.shader("surface", "UsdPreviewSurface", inputs)?;
            self.layer.close()?;
        }
        Ok(())
    }

    fn shader(&mut self, name: &str, id: &str, attributes: Vec<AttributeSpec>) -> io::Result<()> {
        self.layer.open(&PrimHeader::def("Shader", name))?;
        self.set("uniform token info:id", Datum::word(id))?;
        attributes.into_iter().try_for_each(|attribute| self.layer.attribute(attribute))?;
        self.layer.close()
    }

    fn primvar_reader(&mut self, name: &str, type_name: &str, primvar: &str) -> io::Result<()> {
        let output = format!("{type_name} outputs:result");
        let attributes = vec![
            AttributeSpec::new("string inputs:varname", Datum::word(primvar)),
            AttributeSpec::declared(&output),
        ];
        self.shader(name, &format!("UsdPrimvarReader_{type_name}"), attributes)
    }

    fn sampler(&mut self, texture: &Texture, tint: Color, places: AttributeSpec) -> io::Result<()> {
        let [across, up] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => "repeat",
            Wrap::Mirror => "mirror",
            Wrap::Clamp => "clamp",
        });
        let file = format!("./{}/{}", self.textures, texture.image.file_name());
        let mut attributes = vec![
            AttributeSpec::new("asset inputs:file", Datum::word(file)),
            AttributeSpec::new("token inputs:sourceColorSpace", Datum::word("sRGB")),
            AttributeSpec::new("token inputs:wrapS", Datum::word(across)),
            AttributeSpec::new("token inputs:wrapT", Datum::word(up)),
            places,
            AttributeSpec::declared("float3 outputs:rgb"),
            AttributeSpec::declared("float outputs:a"),
        ];
        let scale = Datum::of(color_to_linear(tint).into_iter().chain([1.0]));
        attributes.extend((tint != [u8::MAX; 3]).then(|| AttributeSpec::new("float4 inputs:scale", scale)));
        self.shader("picture", "UsdUVTexture", attributes)
    }
}
