//! What can be settled only once the bodies have their shapes: where copies go, what presets come to, and the
//! frames of joints that do not start at rest.

use manyworlds_physics::{Blueprint, Body, Scene};
use nalgebra::{Isometry3, UnitQuaternion};

use crate::BodyGroup;
use crate::document::{Result, Table};
use crate::draft::{Draft, own_frames};
use crate::layout::StartLayout;
use crate::preset::{self, Preset, Support};
use crate::scatter::scatter;

/// The bodies' shapes, if anything here needs them.
pub fn shapes(blueprint: &Blueprint, drafts: &[Draft]) -> Option<Scene> {
    let needs = |draft: &Draft| draft.scatter.is_some() || draft.variation.preset > Some(Preset::None);
    drafts.iter().any(needs).then(|| Scene::new(blueprint.clone()))
}

pub fn place_copies(
    scene: &Scene,
    bodies: &mut [Body],
    drafts: &[Draft],
    tables: &[Table],
    groups: &[BodyGroup],
) -> Result<()> {
    if drafts.iter().all(|draft| draft.scatter.is_none()) {
        return Ok(());
    }
    // Copies leave each other room for the widest limits that a preset may give them.
    apply(scene, bodies, drafts, &vec![Support::Air; drafts.len()]);
    let scatters = Vec::from_iter(drafts.iter().map(|draft| draft.scatter.as_deref()));
    let Err(body) = scatter(scene, bodies, &scatters) else { return Ok(()) };
    let place =
        |group: &BodyGroup| Some((group.bodies.iter().position(|&it| it == body)?, group.bodies.len()));
    let (placed, count) = groups.iter().filter(|it| it.scatter.is_some()).find_map(place).unwrap_or((0, 1));
    let region = tables[drafts[body].table.unwrap_or(0)].need("scatter")?;
    let help = match placed {
        0 => "the region is inside other bodies: move it clear of them",
        _ if bodies[body].vary.position.norm() > 0.0 => {
            "widen it, or lower `count` or `vary.position`, for which the copies leave each other room"
        }
        _ => "widen it, lower `count`, or spread the births over more time: `born = [from, to]`",
    };
    Err(region.error(format!("has room for only {placed} of the {count} copies")).help(help))
}

pub fn apply_presets(scene: &Scene, blueprint: &mut Blueprint, drafts: &[Draft]) {
    if drafts.iter().any(|draft| draft.variation.preset > Some(Preset::None)) {
        let supports = preset::supports(StartLayout { scene, bodies: &blueprint.bodies }, blueprint);
        apply(scene, &mut blueprint.bodies, drafts, &supports);
    }
}

fn apply(scene: &Scene, bodies: &mut [Body], drafts: &[Draft], supports: &[Support]) {
    let radii = preset::radii(StartLayout { scene, bodies });
    for (index, (body, draft)) in bodies.iter_mut().zip(drafts).enumerate() {
        preset::apply(draft.variation, body, radii[index], scene.blueprint().gravity, supports[index]);
    }
}

/// Runs `connect`, which adds joints and springs, with each body that has a `rest` pose put there.
pub fn at_rest(
    blueprint: &mut Blueprint,
    drafts: &[Draft],
    connect: impl FnOnce(&mut Blueprint) -> Result<()>,
) -> Result<()> {
    let starts = Vec::from_iter(blueprint.bodies.iter().map(|body| body.pose));
    for (body, draft) in blueprint.bodies.iter_mut().zip(drafts) {
        body.pose = draft.rest.unwrap_or(body.pose);
    }
    connect(blueprint)?;
    for joint in &mut blueprint.joints {
        let ends = [Some(joint.body), joint.base];
        if joint.frames.is_none() && ends.iter().flatten().any(|&body| drafts[body].rest.is_some()) {
            let axes = [joint.axis, joint.side, joint.axis.cross(&joint.side)];
            let frame =
                Isometry3::from_parts(joint.anchor.into(), UnitQuaternion::from_basis_unchecked(&axes));
            joint.frames = Some(own_frames(&blueprint.bodies, joint.body, joint.base, [frame; 2]));
        }
    }
    blueprint.bodies.iter_mut().zip(starts).for_each(|(body, start)| body.pose = start);
    Ok(())
}
