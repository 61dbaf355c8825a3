//! Each kind of joint: bare, and with its limits, friction, spring and motor in turn. Then each coordinate.

use manyworlds_physics::*;
use nalgebra::{Isometry3, Vector3};

use super::Change;
use crate::build::*;

/// Every kind, each leading to the next, so that a new one must be added here.
fn kinds() -> impl Iterator<Item = JointKind> {
    std::iter::successors(Some(JointKind::Ball), |kind| match kind {
        JointKind::Ball => Some(JointKind::Hinge),
        JointKind::Hinge => Some(JointKind::Universal),
        JointKind::Universal => Some(JointKind::Slider),
        JointKind::Slider => Some(JointKind::Fixed),
        JointKind::Fixed => Some(JointKind::Generic),
        JointKind::Generic => None,
    })
}

fn variants(bare: Joint) -> [Joint; 6] {
    let is = |kinds: &[JointKind]| kinds.contains(&bare.kind);
    let twists = is(&[JointKind::Ball, JointKind::Hinge]);
    let motor = (twists || is(&[JointKind::Slider])).then_some(Motor { speed: 2.0, strength: 0.5 });
    [
        Joint {
            twist: twists.then_some([-0.2, 0.3]),
            swing: is(&[JointKind::Ball, JointKind::Universal]).then_some([0.4, 0.6]),
            travel: is(&[JointKind::Slider]).then_some([-0.1, 0.1]),
            ..bare.clone()
        },
        Joint { friction: 0.05, ..bare.clone() },
        Joint { spring: Some(JointSpring::new(2.0, 0.1, 0.1)), ..bare.clone() },
        Joint { motor, ..bare.clone() },
        Joint { frames: Some([-0.15, 0.15].map(|x| Isometry3::translation(x, 0.0, 0.0))), ..bare.clone() },
        bare,
    ]
}

fn coordinates() -> impl Iterator<Item = Coordinate> {
    std::iter::successors(Some(Coordinate::Travel(1)), |coordinate| match coordinate {
        Coordinate::Travel(_) => Some(Coordinate::Turn(2)),
        Coordinate::Turn(_) => Some(Coordinate::Distance([true, true, false])),
        Coordinate::Distance(_) => Some(Coordinate::Tilt(0)),
        Coordinate::Tilt(_) => Some(Coordinate::Angle),
        Coordinate::Angle => None,
    })
}

/// Each coordinate locked, limited, softly limited and driven; and a joint that lets go and takes hold again.
fn generic(bare: Joint) -> Vec<Joint> {
    let variants = |coordinate| {
        let (free, limits) = (Freedom::new(coordinate), Some([-0.05, 0.1]));
        let spring = Some(JointSpring { speed: 0.5, strength: 3.0, ..JointSpring::new(20.0, 5.0, 0.1) });
        [
            Freedom { limits: Some([0.0; 2]), ..free },
            Freedom { limits, ..free },
            Freedom { limits, softness: Some(Softness { stiffness: 20.0, damping: 0.1 }), ..free },
            Freedom { spring, motor: Some(Motor { speed: 1.0, strength: 0.01 }), ..free },
        ]
    };
    let joint = |freedom| Joint { freedoms: vec![freedom], ..bare.clone() };
    let turns = (0..3).map(|axis| variants(Coordinate::Turn(axis))[1]).collect();
    let others = [
        Joint { freedoms: turns, ..bare.clone() },
        Joint { kind: JointKind::Ball, during: vec![[0.0, 0.4], [0.7, 1.2]], ..bare.clone() },
    ];
    coordinates().flat_map(variants).map(joint).chain(others).collect()
}

pub fn scenes() -> Vec<Blueprint> {
    let link = |name, x| cuboid(name, [0.25, 0.05, 0.08]).at(v(x, 0.0, 0.0)).varying(1.0, 8.0);
    let root = Joint::new(JointKind::Ball, 0, None, STILL, Vector3::x());
    let bare = |kind| Joint::new(kind, 1, Some(0), v(0.3, 0.0, 0.0), Vector3::x());
    let joints = kinds().flat_map(|kind| match kind {
        JointKind::Generic => generic(bare(kind)),
        _ => variants(bare(kind)).into(),
    });
    let scene = |joint| Blueprint {
        joints: vec![root.clone(), joint],
        ..under_gravity([link("upper", 0.15), link("lower", 0.45), link("spare", 2.0)])
    };
    joints.map(scene).collect()
}

fn each_joint(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Joint> {
    blueprint.joints.iter_mut()
}

fn each_spring(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut JointSpring> {
    each_joint(blueprint).flat_map(|joint| &mut joint.spring)
}

fn each_freedom(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Freedom> {
    each_joint(blueprint).flat_map(|joint| &mut joint.freedoms)
}

fn each_softness(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Softness> {
    each_freedom(blueprint).flat_map(|freedom| &mut freedom.softness)
}

fn each_motor(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Motor> {
    each_joint(blueprint).flat_map(|joint| &mut joint.motor)
}

pub fn changes() -> Vec<Change> {
    [
        changes!(Joint {
            kind: *kind = JointKind::Fixed,
            body: *body = 2,
            base: *base = None,
            anchor: anchor.y += 0.01,
            axis: *axis = -*axis,
            side: *side = Vector3::x().cross(side),
            frames: *frames = frames.map(|[own, base]| [own, Isometry3::translation(0.01, 0.0, 0.0) * base]),
            twist: *twist = None,
            swing: *swing = None,
            travel: *travel = None,
            bounce: *bounce = 0.5,
            friction: *friction *= 0.5,
            spring: *spring = None,
            motor: *motor = None,
            freedoms: freedoms.clear(),
            reversed: *reversed = true,
            during: during.truncate(1),
            collide: *collide = true,
            breaks_under: *breaks_under = None,
        } in each_joint),
        changes!(Freedom {
            coordinate: *coordinate = Coordinate::Travel(0),
            limits: *limits = None,
            softness: *softness = None,
            spring: *spring = None,
            motor: *motor = None,
        } in each_freedom),
        changes!(Softness { stiffness: *stiffness *= 0.5, damping: *damping *= 0.5 } in each_softness),
        changes!(JointSpring {
            stiffness: *stiffness *= 0.5,
            damping: *damping *= 0.5,
            rest: *rest *= 0.5,
            speed: *speed = 1.0,
            strength: *strength = 0.01,
            per_mass: *per_mass = true,
        } in each_spring),
        changes!(Motor { speed: *speed *= -1.0, strength: *strength *= 0.5 } in each_motor),
    ]
    .concat()
}
