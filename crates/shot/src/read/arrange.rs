//! What can be settled only once the bodies have their shapes: where copies go, what presets come to, and the
//! frames of joints that do not start at rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use manyworlds_physics::{Blueprint, Body, Scene};
use nalgebra::{Isometry3, UnitQuaternion};

use super::pattern;
use crate::Arrangement;
use crate::document::{Result, Table};
use crate::draft::{Draft, own_frames};
use crate::layout::StartLayout;
use crate::names::BodyNames;
use crate::preset::{self, Preset, Support};
use crate::scatter::scatter;

/// The bodies' shapes, if anything here needs them.
pub fn shapes(blueprint: &Blueprint, drafts: &[Draft], tables: &[Table]) -> Option<Scene> {
    let needs = |draft: &Draft| draft.scatter.is_some() || draft.variation.preset > Some(Preset::None);
    (drafts.iter().any(needs) || tables.iter().any(pattern::has_footing))
        .then(|| Scene::new(blueprint.clone()))
}

pub fn place_copies(
    scene: &Scene,
    bodies: &mut [Body],
    drafts: &mut [Draft],
    tables: &[Table],
    names: &BodyNames,
) -> Result<()> {
    pattern::set_down(scene, bodies, drafts, tables, names)?;
    if drafts.iter().all(|draft| draft.scatter.is_none()) {
        return Ok(());
    }
    // Copies leave each other room for the widest limits that a preset may give them.
    apply(scene, bodies, drafts, &vec![Support::Air; drafts.len()]);
    let scatters = Vec::from_iter(drafts.iter().map(|draft| draft.scatter.as_deref()));
    let Err(body) = scatter(scene, bodies, &scatters) else { return Ok(()) };
    let siblings = |among: &[Draft]| among.iter().filter(|it| it.table == drafts[body].table).count();
    let (placed, count) = (siblings(&drafts[..body]), siblings(drafts));
    let table = &tables[drafts[body].table.unwrap_or(0)];
    let region = table.need(if table.has("arrange") { "arrange" } else { "scatter" })?;
    let help = match placed {
        _ if table.has("arrange") => "lower its `count` or `gap`, or raise its `slope` or `area`",
        0 => "the region is inside other bodies: move it clear of them",
        _ if bodies[body].vary.position.norm() > 0.0 => {
            "widen it, or lower `count` or `vary.position`, for which the copies leave each other room"
        }
        _ => "widen it, lower `count`, or spread the births over more time: `born = [from, to]`",
    };
    Err(region.error(format!("has room for only {placed} of the {count} copies")).help(help))
}

/// In the order of their tables.
pub fn arrangements(drafts: &[Draft]) -> Vec<Arc<Arrangement>> {
    let each = drafts.iter().filter_map(|draft| draft.arrangement.as_ref());
    BTreeMap::from_iter(each.map(|it| (it.table, it))).into_values().cloned().collect()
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
