//! Bodies that `[[joint]]` tables join, posed by moving them and their joints.

use std::f64::consts::PI;

use manyworlds_anatomy::{Limit, SwingTwist};
use manyworlds_ik::{self as ik, Link, Target};
use manyworlds_physics::{Joint, JointKind, Role};
use nalgebra::{Isometry3, Point3, Rotation3, Translation3, Vector3};

use super::{IkRig, Posed, TOLERANCE};
use crate::document::edit::{self, Edit, number, numbers};
use crate::session::{Item, Session};

/// A body, and the joint that it hangs from, as they stand before the drag. Its link has the world's axes then.
struct ChainLink {
    body: usize,
    body_table: String,
    pose: Isometry3<f64>,
    joint: Joint,
    joint_table: String,
    /// Which of `anchor`, `axis` and `side` the joint's table has, or needs.
    keys: Vec<&'static str>,
}

struct JointChain(Vec<ChainLink>);

/// `point` is in the body's frame.
pub(super) fn take(
    session: &Session,
    body: usize,
    point: Point3<f64>,
) -> Result<(IkRig, Box<dyn Posed>), &'static str> {
    let blueprint = session.shot().scene.blueprint();
    let joints = blueprint.joints.as_slice();
    let is_loose =
        |end: Option<usize>| end.is_some_and(|it| matches!(blueprint.bodies[it].role, Role::Loose));
    if !is_loose(Some(body)) {
        return Err("it follows its keyframes");
    }
    // The chain hangs from its nearest joint to something still, and else from its farthest body.
    let around = walk(joints, None, body, &is_loose);
    let hook = around.iter().find(|step| !is_loose(step.to)).or(around.last()).ok_or("it has no joint")?;
    let can_move = |end: Option<usize>| is_loose(end) && end != hook.to;
    let mut steps = vec![JointEdge { joint: hook.joint, from: hook.to, to: hook.from }];
    steps.extend(hook.from.into_iter().flat_map(|top| walk(joints, Some(hook.joint), top, &can_move)));

    if steps.iter().any(|step| joints[step.joint].kind == JointKind::Generic) {
        return Err("a rope or a generic joint holds its chain");
    }

    let (mut pieces, mut links, mut pins) = (Vec::<ChainLink>::new(), Vec::new(), Vec::new());
    let target = |pieces: &[ChainLink], link: usize, position: Point3<f64>| {
        let point = position - pieces[link].joint.anchor;
        Target { link, point, position, from: 0, tolerance: TOLERANCE }
    };
    for step in steps {
        let (joint, parent) = (&joints[step.joint], pieces.iter().position(|it| Some(it.body) == step.from));
        match (step.to.filter(|_| can_move(step.to)), parent) {
            (Some(body), _) if pieces.iter().any(|it| it.body == body) => {
                return Err("its joints make a ring");
            }
            (Some(body), _) => {
                let anchor = joint.anchor - parent.map_or(Vector3::zeros(), |it| pieces[it].joint.anchor);
                links.push(Link { parent, anchor, limit: limit(joint, body) });
                let piece = ChainLink::new(session, body, step.joint);
                pieces.push(piece.ok_or("a part of its chain has no table of its own")?);
            }
            (None, parent) => {
                // Two points hold a hinge, and three a joint that cannot turn at all.
                let arm = parent.map_or(0.0, |it| (joint.anchor - pieces[it].joint.anchor).norm());
                let points = match joint.kind {
                    JointKind::Ball | JointKind::Universal => 1,
                    JointKind::Hinge => 2,
                    JointKind::Slider | JointKind::Fixed | JointKind::Generic => 3,
                };
                let places = [Vector3::zeros(), joint.axis, joint.side]
                    .map(|it| Point3::from(joint.anchor + it * arm));
                pins.extend(
                    places[..points].iter().filter_map(|&place| Some(target(&pieces, parent?, place))),
                );
            }
        }
    }
    let link = pieces.iter().position(|it| it.body == body).ok_or("it has no joint")?;
    let held = target(&pieces, link, pieces[link].pose * point);
    let turns = vec![SwingTwist::default(); links.len()];
    Ok((IkRig { turns, links, held, pins }, Box::new(JointChain(pieces))))
}

/// A joint, crossed from one end to the other. `None` is the world.
struct JointEdge {
    joint: usize,
    from: Option<usize>,
    to: Option<usize>,
}

/// Crosses each joint but one that can be reached from a body, the nearest first.
fn walk(
    joints: &[Joint],
    but: Option<usize>,
    start: usize,
    goes_on: &dyn Fn(Option<usize>) -> bool,
) -> Vec<JointEdge> {
    let mut is_crossed = Vec::from_iter((0..joints.len()).map(|joint| Some(joint) == but));
    let (mut steps, mut queue) = (Vec::new(), std::collections::VecDeque::from([Some(start)]));
    while let Some(from) = queue.pop_front() {
        for (joint, ends) in joints.iter().map(|it| [Some(it.body), it.base]).enumerate() {
            if ends.contains(&from) && !std::mem::replace(&mut is_crossed[joint], true) {
                let to = ends[usize::from(ends[0] == from)];
                queue.extend(goes_on(to).then_some(to));
                steps.push(JointEdge { joint, from, to });
            }
        }
    }
    steps
}

/// A joint's limit for the body that hangs from it, which may be its base. A slider stays as it is.
fn limit(joint: &Joint, body: usize) -> Limit {
    let frame =
        Rotation3::from_basis_unchecked(&[joint.axis, joint.side, joint.axis.cross(&joint.side)]).into();
    let [least, most] = joint.twist.unwrap_or([-PI, PI]);
    let twist = if joint.body == body { [least, most] } else { [-most, -least] };
    let swing = Some(joint.swing.unwrap_or([Limit::WIDEST; 2]));
    let (twist, swing) = match joint.kind {
        JointKind::Ball => (twist, swing),
        JointKind::Universal => ([0.0; 2], swing),
        JointKind::Hinge => (twist, None),
        JointKind::Slider | JointKind::Fixed | JointKind::Generic => ([0.0; 2], None),
    };
    Limit { parent: frame, own: frame, twist, swing }
}

impl ChainLink {
    fn new(session: &Session, body: usize, joint: usize) -> Option<Self> {
        let (blueprint, document) = (session.shot().scene.blueprint(), &session.document);
        // The joints of tables are the last.
        let joint_table =
            format!("joint.{}", (joint + document.count("joint")).checked_sub(blueprint.joints.len())?);
        let joint = blueprint.joints[joint].clone();
        let has_side =
            joint.kind == JointKind::Universal || joint.swing.is_some_and(|[one, other]| one != other);
        let has = |&key: &&str| document.value(&joint_table, key).is_some() || (key == "side" && has_side);
        // Copies share a table, which has the name of their group.
        let name = &session.shot().bodies[body].name;
        let is_own = |table: &String| document.value(table, "name").and_then(|it| it.as_str()) == Some(name);
        Some(Self {
            body,
            body_table: session.table_of(&Item::Body(name.clone())).filter(is_own)?,
            pose: blueprint.bodies[body].pose,
            keys: ["anchor", "axis", "side"].into_iter().filter(has).collect(),
            joint,
            joint_table,
        })
    }

    /// A joint's twist is measured from the start pose, so its limits and its spring's rest are moved back by the turn.
    fn edits(&self, link: &Isometry3<f64>, turn: &SwingTwist) -> Vec<Edit> {
        let Self { joint, joint_table, body_table, .. } = self;
        let pose = link * Translation3::from(-joint.anchor) * self.pose;
        let mut edits = vec![
            Edit::set(body_table, "position", numbers(&pose.translation.vector)),
            Edit::set(body_table, "rotation", numbers(&edit::degrees(&pose.rotation))),
        ];
        let placing =
            [("anchor", link.translation.vector), ("axis", link * joint.axis), ("side", link * joint.side)];
        let placing = placing.iter().filter(|(key, _)| self.keys.contains(key));
        edits.extend(placing.map(|(key, value)| Edit::set(joint_table, key, numbers(value))));
        let twist = if joint.body == self.body { turn.twist } else { -turn.twist };
        let back = |angle: f64| ((angle - twist).to_degrees().clamp(-180.0, 180.0) * 1e3).round() / 1e3;
        let limits = joint.twist.map(|[least, most]| [back(least).min(0.0), back(most).max(0.0)]);
        edits.extend(limits.map(|limits| Edit::set(joint_table, "twist", numbers(&limits))));
        let twists = matches!(joint.kind, JointKind::Ball | JointKind::Hinge);
        let spring = joint.spring.as_ref().filter(|spring| twists && spring.stiffness > 0.0);
        edits.extend(
            spring.map(|it| Edit::set(joint_table, "spring.rest", number((it.rest - twist).to_degrees()))),
        );
        edits
    }
}

impl Posed for JointChain {
    fn edits(&self, rig: &IkRig) -> Vec<Edit> {
        let placed = ik::place(&rig.links, &rig.turns);
        let links = self.0.iter().zip(&placed).zip(&rig.turns);
        links.flat_map(|((piece, link), turn)| piece.edits(link, turn)).collect()
    }
}
