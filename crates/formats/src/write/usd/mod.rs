//! USD, as text or crate. A take of an imported stage is a layer over that stage; any other is a stage of its own.
//!
//! Every prim is written once, to an `encoder`, which `text` and `binary` implement.

mod binary;
mod encoder;
mod instancer;
mod material;
mod mesh;
mod node;
mod overlay;
mod skel;
mod sublayer;
mod tables;
mod text;
mod writer;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nalgebra::Matrix4;
use rustc_hash::FxHashSet;

use self::binary::CrateEncoder;
use self::encoder::{LayerEncoder, Metadatum, PrimHeader};
use self::overlay::StageOverlay;
use self::text::TextEncoder;
use self::writer::{SurfaceColor, UsdWriter, identifier};
use super::AnimationFormat;
use super::rig::{ExportRig, RigNode};
use crate::error::Fault;
use crate::names::UniqueNames;
use crate::scene::stage::StageSource;
use crate::{
    Animation, Conversion, Original, Result, Space, Transform, Unit, Warning, check_output, write_whole_with,
};

/// What only USD can be asked for.
#[derive(Clone, Debug, Default)]
pub struct UsdOptions {
    /// Whether the moving bodies of each shape are one PointInstancer. Their tracks' velocities must then be those of
    /// their origins, for each second on screen.
    pub instancer: bool,
    /// Files that the motion came from. An imported stage is looked for among them, and beside them.
    pub inputs: Vec<PathBuf>,
}

/// All that is to be written.
struct LayerPlan<'a> {
    animation: &'a Animation,
    /// What the file defines: all nodes, or in a layer those that the shot adds.
    rig: ExportRig,
    space: Space,
    /// The name of the prim that holds those, and its transform.
    root: String,
    placement: Option<Transform>,
    overlay: Option<StageOverlay<'a>>,
    metadata: Vec<Metadatum>,
}

/// Writes a file whole or not at all. Its textures go into a folder beside it.
pub fn write_usd(
    path: &Path,
    format: AnimationFormat,
    animation: &Animation,
    conversion: Conversion,
    options: &UsdOptions,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    super::check_joint_keys(animation).map_err(|fault| fault.in_file(path.display()))?;
    // Folders are made beside it, which must not be left if it cannot be written.
    check_output(path, [])?;
    let imported = animation.original.as_ref().and_then(|it| Some((it, it.scene.stage.as_deref()?)));
    let plan = match imported {
        Some((original, stage)) if is_own_space(original, conversion) => {
            LayerPlan::over(path, animation, original, stage, options, warnings)?
        }
        _ => {
            let warning = "it is a stage of its own, and no layer over the set, whose units or up axis are not those asked for";
            warnings.extend(imported.map(|_| Warning::new(path.display(), warning)));
            LayerPlan::alone(animation, conversion.space()).map_err(|fault| fault.in_file(path.display()))?
        }
    };
    write_whole_with(path, |out: &mut dyn Write| match format {
        AnimationFormat::Usdc => plan.write(&mut CrateEncoder::new(out, &plan.metadata), path, options),
        _ => plan.write(&mut TextEncoder::new(out, &plan.metadata)?, path, options),
    })
}

/// The unit of a stage, if it is one that has a name.
fn unit_of(original: &Original) -> Option<Unit> {
    let metres = original.scene.stated.metres?;
    Unit::ALL.into_iter().find(|unit| (unit.metres() / metres - 1.0).abs() < 1e-6)
}

/// USD converts nothing between layers.
fn is_own_space(original: &Original, Conversion { unit, up }: Conversion) -> bool {
    (unit.is_none() || unit == unit_of(original)) && (up.is_none() || up == original.scene.stated.up)
}

fn settings(animation: &Animation, default_prim: Option<&str>, metres: f64, space: Space) -> Vec<Metadatum> {
    let timeline = &animation.timeline;
    let settings = [
        Metadatum::Text("documentation", format!("Written by manyworlds {}", env!("CARGO_PKG_VERSION"))),
        Metadatum::Double("startTimeCode", timeline.frame(0)),
        Metadatum::Double("endTimeCode", timeline.frame(timeline.keys() - 1)),
        Metadatum::Double("framesPerSecond", timeline.fps),
        Metadatum::Double("timeCodesPerSecond", timeline.fps),
        Metadatum::Double("metersPerUnit", metres),
        Metadatum::Token("upAxis", space.up.to_string()),
    ];
    default_prim
        .map(|name| Metadatum::Token("defaultPrim", name.into()))
        .into_iter()
        .chain(settings)
        .collect()
}

impl<'a> LayerPlan<'a> {
    fn alone(animation: &'a Animation, space: Space) -> Result<Self, Fault> {
        let mut rig = ExportRig::new(animation, space)?;
        rig.bake_units();
        let root = free_name(animation, rig.nodes.iter().map(|node| identifier(&node.name)));
        let metadata = settings(animation, Some(&root), space.unit.metres(), space);
        Ok(Self { animation, rig, space, root, placement: None, overlay: None, metadata })
    }

    fn over(
        path: &Path,
        animation: &'a Animation,
        original: &'a Original,
        stage: &'a StageSource,
        options: &UsdOptions,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let in_file = |fault: Fault| fault.in_file(path.display());
        let (stated, timeline) = (original.scene.stated, &animation.timeline);
        let space = Space { unit: unit_of(original).unwrap_or_default(), up: stated.up.unwrap_or_default() };
        let overlay = StageOverlay::new(animation, original, stage).map_err(in_file)?;
        warnings.extend(overlay.warning.map(|it| Warning::new(path.display(), it)));
        let rig =
            ExportRig::new(&Animation { original: None, ..animation.clone() }, space).map_err(in_file)?;
        let added = rig.nodes.iter().map(|node| identifier(&node.name));
        let root = free_name(animation, added.chain(stage.top_prims.iter().cloned()));
        // The stage may have a unit with no name, or the shot may have scaled or turned it.
        let placement = original.to_world.try_inverse().map(|it| it * space.to_standard().to_homogeneous());
        let placement = placement.filter(|it| (it - Matrix4::identity()).amax() > 1e-9);

        let set = sublayer::locate(path, stage, &options.inputs, warnings)?;
        let delay = ((timeline.frame(0) - original.start * timeline.fps) * 1e6).round() / 1e6;
        let mut metadata =
            settings(animation, stage.default_prim.as_deref(), stated.metres.unwrap_or(1.0), space);
        metadata.push(Metadatum::Sublayer(set, delay));
        let (placement, overlay) = (placement.as_ref().map(Transform::from_matrix), Some(overlay));
        Ok(Self { animation, rig, space, root, placement, overlay, metadata })
    }

    fn write(&self, layer: &mut dyn LayerEncoder, path: &Path, options: &UsdOptions) -> io::Result<()> {
        let mut writer = UsdWriter {
            layer,
            timeline: &self.animation.timeline,
            space: self.space,
            names: UniqueNames::new('_'),
            root: format!("/{}", self.root),
            materials: Vec::new(),
            textures: sublayer::folder_beside(path, "textures"),
        };
        let wanted = |node: &RigNode| (identifier(&node.name) == node.name, identifier(&node.name));
        let prims = writer.names.assign(self.rig.nodes.iter().map(wanted));
        self.overlay.iter().try_for_each(|overlay| overlay.write(&mut writer))?;
        let adds =
            !self.rig.nodes.is_empty() || !self.animation.figures.is_empty() || !writer.materials.is_empty();
        if adds || self.overlay.is_none() {
            self.definitions(&mut writer, &prims, options)?;
        }
        for (surface, _) in &writer.materials {
            let SurfaceColor::Picture(texture, _) = surface else { continue };
            let file = path.with_file_name(&writer.textures).join(texture.image.file_name());
            sublayer::write_in_folder(&file, &texture.image.bytes).map_err(io::Error::other)?;
        }
        writer.layer.finish()
    }

    fn definitions(&self, writer: &mut UsdWriter, prims: &[String], options: &UsdOptions) -> io::Result<()> {
        writer.layer.open(&PrimHeader::def("Xform", &self.root))?;
        self.placement.into_iter().try_for_each(|placement| writer.transform(&[placement], &[]))?;
        let crowds = if options.instancer { instancer::crowds(&self.rig) } else { Vec::new() };
        let in_crowd = FxHashSet::from_iter(crowds.iter().flatten().map(|member| member.node));
        let mut others = self.rig.roots.iter().filter(|node| !in_crowd.contains(node));
        others.try_for_each(|&node| writer.node(&self.rig, prims, node))?;
        crowds.iter().try_for_each(|crowd| writer.crowd(crowd))?;
        self.animation.figures.iter().try_for_each(|figure| writer.figure(figure))?;
        writer.bound_materials()?;
        writer.layer.close()
    }
}

/// The animation's own, unless that is taken.
fn free_name(animation: &Animation, taken: impl Iterator<Item = String>) -> String {
    let mut names = UniqueNames::new('_');
    names.assign(taken.map(|name| (true, name)));
    names.unique(&identifier(&animation.name))
}
