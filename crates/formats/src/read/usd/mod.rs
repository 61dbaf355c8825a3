//! USD stages: text, crate and zip.
//!
//! `layer` reads one file, and `stack` a file with its sublayers. `compose` follows a prim's arcs to a tree of
//! `site`s, whose opinions `prim` resolves. `walk` goes down the `stage`, and makes the scene's nodes.

mod asset;
mod budget;
mod camera;
mod compose;
mod filter;
mod gprim;
mod instancer;
mod joint;
mod layer;
mod look;
mod mesh;
mod node;
mod physics;
mod prim;
mod site;
mod stack;
mod stage;
mod walk;
mod xform;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::node::PrimNode;
use self::prim::Prim;
use self::stage::UsdStage;
use self::walk::StageWalk;
use super::{ReadContext, Wanted, check_size};
use crate::error::Faulty;
use crate::scene::choice::Chooser;
use crate::scene::stage::{NodeOrigin, StageSource};
use crate::{NodeChoice, SceneGraph, StatedSpace};

pub(super) fn read(choice: &NodeChoice, cx: &mut ReadContext) -> Faulty<SceneGraph> {
    let is_scene = cx.wanted == Wanted::Scene;
    let StageWalk { mut stage, chooser, gprims, mut nodes, rules, source, variants_used } =
        StageWalk::over(UsdStage::open(cx, &choice.variants)?, Chooser::new(choice))?;
    chooser.finish()?.into_iter().for_each(|note| stage.note(note));
    if let Some((it, _)) = choice.variants.iter().zip(variants_used).find(|(_, is_used)| !is_used) {
        bail!("no prim that fits {:?} has the variant set {:?}", it.prims, it.set);
    }
    let settings = &stage.settings;
    let mut scene = SceneGraph {
        meshes: gprims.meshes,
        stated: StatedSpace { metres: Some(settings.metres), up: Some(settings.up), axes: None },
        frames: Some(settings.frames),
        ..SceneGraph::default()
    };
    nodes.iter_mut().for_each(|it| adopt(&mut scene, it));
    check_size(&scene)?;
    if is_scene {
        read_physics(&mut stage, &rules, &mut nodes, &mut scene)?;
    }
    let names = node::names(&nodes, &scene);
    scene.nodes.iter_mut().zip(names).for_each(|(node, name)| node.name = name);
    let source = StageSource {
        default_prim: stage.settings.default_prim.as_deref().map(String::from),
        top_prims: stage.root.children().iter().map(|name| name.to_string()).collect(),
        origins: nodes.into_iter().map(|it| it.origin).collect(),
        ..source
    };
    let cx = &stage.composer.library.cx;
    let (path, files) = (crate::files::referred_path("", cx.path), cx.files.contents().clone());
    scene.stage = Some(Arc::new(StageSource { path, files, ..source }));
    Ok(scene)
}

/// Moves a node into the scene, after its parent.
fn adopt(scene: &mut SceneGraph, it: &mut PrimNode) {
    let (index, node) = (scene.nodes.len(), std::mem::take(&mut it.node));
    match node.parent {
        Some(parent) => scene.nodes[parent].children.push(index),
        None => scene.roots.push(index),
    }
    scene.nodes.push(node);
}

fn read_physics(
    stage: &mut UsdStage,
    rules: &[Rc<Prim>],
    nodes: &mut Vec<PrimNode>,
    scene: &mut SceneGraph,
) -> Faulty<()> {
    scene.gravity = physics::gravity(stage, rules)?;
    physics::read(stage, nodes, scene)?;
    filter::groups(rules, nodes, scene)?;
    let places = FxHashMap::from_iter(nodes.iter().map(|it| it.path.as_str()).zip(0..));
    filter::pairs(nodes, &places, scene)?;

    // Each joint has a node on its first body. The first of the added nodes stands for the world.
    let mut added = vec![PrimNode::new("/world_frame".into(), None, NodeOrigin::Part)];
    for prim in rules.iter().filter(|prim| prim.type_name.ends_with("Joint")) {
        let read = joint::read(stage, prim, &places, nodes.len()).map_err(|fault| prim.blame(fault))?;
        added.extend(read.map(|(parent, joint)| {
            let mut it = PrimNode::new(prim.path().into(), parent, NodeOrigin::Part);
            it.node.joint = Some(joint);
            it
        }));
    }
    if added.len() > 1 {
        added.iter_mut().for_each(|it| adopt(scene, it));
        nodes.append(&mut added);
    }
    Ok(())
}
