//! USD as text: an Xform for each node, with time samples on every frame.

mod skel;

use std::fmt::Display;
use std::io::{self, Write};

use nalgebra::Vector3;

use super::rig::{ExportRig, RigNode};
use crate::names::UniqueNames;
use crate::{Animation, Lens, Mesh, Projection, Space, Timeline, Transform, color_to_linear};

pub fn write(out: &mut dyn Write, animation: &Animation, mut rig: ExportRig, space: Space) -> io::Result<()> {
    rig.bake_units();
    let mut names = UniqueNames::new('_');
    let wanted = |node: &RigNode| (identifier(&node.name) == node.name, identifier(&node.name));
    let prims = names.assign(rig.nodes.iter().map(wanted));
    let (root, material) = (names.unique(&identifier(&animation.name)), names.unique("display_color"));
    let timeline = &animation.timeline;
    let path = format!("/{root}/{material}");
    let mut stage = UsdWriter { out, depth: 0, rig: &rig, prims, names, timeline, space, material: path };
    stage.line("#usda 1.0")?;
    stage.open("(")?;
    stage.line(format_args!("defaultPrim = \"{root}\""))?;
    stage.line(format_args!("doc = \"Written by manyworlds {}\"", env!("CARGO_PKG_VERSION")))?;
    stage.line(format_args!("startTimeCode = {}", timeline.frame(0)))?;
    stage.line(format_args!("endTimeCode = {}", timeline.frame(timeline.keys() - 1)))?;
    stage.line(format_args!("framesPerSecond = {}", timeline.fps))?;
    stage.line(format_args!("timeCodesPerSecond = {}", timeline.fps))?;
    stage.line(format_args!("metersPerUnit = {}", space.unit.metres()))?;
    stage.line(format_args!("upAxis = \"{}\"", space.up))?;
    stage.close(")")?;
    stage.open(format_args!("def Xform \"{root}\" {{"))?;
    stage.material(&material)?;
    rig.roots.iter().try_for_each(|&node| stage.node(node))?;
    animation.figures.iter().try_for_each(|figure| stage.figure(&format!("/{root}"), figure))?;
    stage.close("}")
}

/// Only ASCII, since USD before 24.03, and so many a studio's Maya and Houdini, takes nothing else.
fn identifier(name: &str) -> String {
    let word: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if word.starts_with(|c: char| !c.is_ascii_digit()) { word } else { format!("_{word}") }
}

fn string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        // Octal, since a hexadecimal escape has no fixed length.
        _ if c.is_ascii_control() => format!("\\{:03o}", c as u8),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn triple(v: impl Into<[f32; 3]>) -> String {
    let [x, y, z] = v.into();
    format!("({x:?}, {y:?}, {z:?})")
}

fn quaternion(key: &Transform) -> String {
    let q = key.rotation.cast::<f32>();
    format!("({:?}, {:?}, {:?}, {:?})", q.w, q.i, q.j, q.k)
}

/// Keeps a name that a prim cannot have.
fn label(prim: &str, name: &str) -> String {
    if prim == name { String::new() } else { format!(" (displayName = {})", string(name)) }
}

struct UsdWriter<'a> {
    out: &'a mut dyn Write,
    depth: usize,
    rig: &'a ExportRig,
    /// The name of each node's prim.
    prims: Vec<String>,
    names: UniqueNames,
    timeline: &'a Timeline,
    space: Space,
    /// The path of the one material.
    material: String,
}

impl UsdWriter<'_> {
    fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{:1$}{text}", "", 4 * self.depth)
    }

    fn open(&mut self, text: impl Display) -> io::Result<()> {
        self.line(text)?;
        self.depth += 1;
        Ok(())
    }

    fn close(&mut self, text: &str) -> io::Result<()> {
        self.depth -= 1;
        self.line(text)
    }

    fn array<T: Display>(
        &mut self,
        declaration: &str,
        items: impl IntoIterator<Item = T>,
        metadata: &str,
    ) -> io::Result<()> {
        write!(self.out, "{:1$}{declaration} = [", "", 4 * self.depth)?;
        for (index, item) in items.into_iter().enumerate() {
            write!(self.out, "{}{item}", if index > 0 { ", " } else { "" })?;
        }
        writeln!(self.out, "]{metadata}")
    }

    /// Shows each mesh in its own colours.
    fn material(&mut self, name: &str) -> io::Result<()> {
        let path = self.material.clone();
        self.open(format_args!("def Material \"{name}\" {{"))?;
        self.line(format_args!("token outputs:surface.connect = <{path}/surface.outputs:surface>"))?;
        self.open("def Shader \"surface\" {")?;
        self.line("uniform token info:id = \"UsdPreviewSurface\"")?;
        self.line(format_args!("color3f inputs:diffuseColor.connect = <{path}/color.outputs:result>"))?;
        self.line("token outputs:surface")?;
        self.close("}")?;
        self.open("def Shader \"color\" {")?;
        self.line("uniform token info:id = \"UsdPrimvarReader_float3\"")?;
        self.line("string inputs:varname = \"displayColor\"")?;
        self.line("float3 outputs:result")?;
        self.close("}")?;
        self.close("}")
    }

    fn node(&mut self, index: usize) -> io::Result<()> {
        let (node, prim) = (&*self.rig.nodes[index].sampled(self.timeline), self.prims[index].clone());
        self.open(format_args!("def Xform \"{prim}\"{} {{", label(&prim, &node.name)))?;
        let keys = if node.animated { self.rig.keys_of(node, self.timeline) } else { Vec::new() };
        self.transform(node, &keys)?;
        self.visibility(node.first_key)?;
        if let Some(mesh) = &node.mesh {
            let name = self.names.unique(&format!("{prim}_mesh"));
            let mut mesh = mesh.welded();
            node.paint.into_iter().for_each(|color| mesh.paint(color));
            self.mesh(&name, &mesh, &[], |_| Ok(()))?;
        }
        if !node.lenses.is_empty() {
            let name = self.names.unique(&format!("{prim}_camera"));
            self.camera(&name, &node.lenses)?;
        }
        node.children.iter().try_for_each(|&child| self.node(child))?;
        self.close("}")
    }

    fn visibility(&mut self, first_key: usize) -> io::Result<()> {
        if first_key == 0 {
            return Ok(());
        }
        self.open("token visibility.timeSamples = {")?;
        self.line(format_args!("{}: \"invisible\",", self.timeline.frame(0)))?;
        if first_key < self.timeline.keys() {
            self.line(format_args!("{}: \"inherited\",", self.timeline.frame(first_key)))?;
        }
        self.close("}")
    }

    /// `keys` are those that get a time sample.
    fn transform(&mut self, node: &RigNode, keys: &[usize]) -> io::Result<()> {
        self.samples("double3 xformOp:translate", keys, |key| {
            let [x, y, z]: [f64; 3] = node.keys[key].translation.into();
            format!("({x:?}, {y:?}, {z:?})")
        })?;
        self.samples("quatf xformOp:orient", keys, |key| quaternion(&node.keys[key]))?;
        let keys = if node.scale_changes() { keys } else { &[] };
        self.samples("float3 xformOp:scale", keys, |key| triple(node.keys[key].scale.cast::<f32>()))?;
        // Without this, the three above are valid and do nothing.
        self.line(
            r#"uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient", "xformOp:scale"]"#,
        )
    }

    /// The first key is the default too, for programs that ask for no time.
    fn samples(
        &mut self,
        declaration: &str,
        keys: &[usize],
        value: impl Fn(usize) -> String,
    ) -> io::Result<()> {
        self.line(format_args!("{declaration} = {}", value(0)))?;
        if keys.is_empty() {
            return Ok(());
        }
        self.open(format_args!("{declaration}.timeSamples = {{"))?;
        for &key in keys {
            self.line(format_args!("{}: {},", self.timeline.frame(key), value(key)))?;
        }
        self.close("}")
    }

    /// `more` writes the properties of its further `schemas`.
    fn mesh(
        &mut self,
        name: &str,
        mesh: &Mesh,
        schemas: &[&str],
        more: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        const EACH_CORNER: &str = " (interpolation = \"faceVarying\")";
        let Some(bounds) = mesh.bounds() else { return Ok(()) };
        let point = |v: &Vector3<f64>| triple(v.cast::<f32>());
        let schemas = [&["\"MaterialBindingAPI\""], schemas].concat().join(", ");
        self.open(format_args!("def Mesh \"{name}\" (prepend apiSchemas = [{schemas}]) {{"))?;
        self.array("float3[] extent", [bounds.min, bounds.max].iter().map(point), "")?;
        self.array("point3f[] points", mesh.vertices.iter().map(point), "")?;
        self.array("int[] faceVertexCounts", mesh.triangles.iter().map(|_| 3), "")?;
        self.array("int[] faceVertexIndices", mesh.triangles.as_flattened(), "")?;
        let normals = mesh.corner_normals().into_iter().flatten().map(triple);
        self.array("normal3f[] normals", normals, EACH_CORNER)?;
        let only = mesh.only_color().or(mesh.colors.is_empty().then_some(Mesh::GREY));
        let (colors, metadata) =
            if only.is_some() { (only.as_slice(), "") } else { (mesh.colors.as_flattened(), EACH_CORNER) };
        let colors = colors.iter().map(|&color| triple(color_to_linear(color)));
        self.array("color3f[] primvars:displayColor", colors, metadata)?;
        if mesh.mappings.iter().flatten().any(|mapping| mapping.material.has_uvs) {
            let uvs =
                mesh.mappings.iter().flat_map(|mapping| mapping.as_ref().map_or([[0.0; 2]; 3], |it| it.uvs));
            // USD counts up from the bottom of a picture.
            let places = uvs.map(|[right, down]| format!("({right:?}, {:?})", 1.0 - down));
            self.array("texCoord2f[] primvars:st", places, EACH_CORNER)?;
        }
        self.line(format!("rel material:binding = <{}>", self.material))?;
        self.line("uniform bool doubleSided = 1")?;
        // The default would round a box into a blob.
        self.line("uniform token subdivisionScheme = \"none\"")?;
        more(self)?;
        self.close("}")
    }

    /// USD measures a lens in tenths of the stage's unit.
    fn camera(&mut self, name: &str, lenses: &[Lens]) -> io::Result<()> {
        self.open(format_args!("def Camera \"{name}\" {{"))?;
        let (camera, aspect) = (&lenses[0], lenses[0].aspect.unwrap_or(16.0 / 9.0));
        let millimetres = camera.sensor_width.unwrap_or(Lens::usual_sensor_width(aspect)) / aspect;
        let film = 10.0 * (millimetres / 1000.0) * self.space.units_a_metre();
        let is_flat = matches!(camera.projection, Projection::Orthographic { .. });
        let height = |key: usize| lenses[key].projection.height_at(1.0);
        let float = |value: f64| format!("{:?}", value as f32);
        let keys = &Vec::from_iter((0..lenses.len()).filter(|_| lenses.len() > 1))[..];
        match is_flat {
            true => self.line("token projection = \"orthographic\"")?,
            false => self
                .samples("float focalLength", keys, |key| float(lenses[key].projection.focal_length(film)))?,
        }
        for (side, share) in [("horizontal", aspect), ("vertical", 1.0)] {
            let aperture = |key| float(share * if is_flat { 10.0 * height(key) } else { film });
            self.samples(&format!("float {side}Aperture"), if is_flat { keys } else { &[] }, aperture)?;
        }
        let [near, far] = [camera.near, camera.finite_far()].map(float);
        self.line(format_args!("float2 clippingRange = ({near}, {far})"))?;
        self.close("}")
    }
}
