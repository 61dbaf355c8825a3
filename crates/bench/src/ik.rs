//! The three methods of inverse kinematics, on the same targets.

use manyworlds_anatomy::{Anatomy, Limit, SwingTwist};
use manyworlds_formats::{Files, Skeleton, read_skeleton};
use manyworlds_ik::{self as ik, Link, Method, Reached, Target};
use manyworlds_physics::mix;
use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::Result;
use crate::common::{quantile, root, table, timed};

/// In metres.
const TOLERANCE: f64 = 1e-3;

#[derive(clap::Args)]
pub struct IkArgs {
    /// Sets of targets for each case
    #[arg(short, default_value_t = 300)]
    n: u64,
}

struct IkCase {
    name: &'static str,
    links: Vec<Link>,
    start: Vec<SwingTwist>,
    from: usize,
    ends: Vec<usize>,
    /// Targets lie this many times as far from the chain's top as places that it can reach.
    stretch: f64,
}

pub fn run(options: &IkArgs) -> Result {
    let mut files = Files::in_folder(root().join("examples/skeletons"));
    let walker = read_skeleton(&mut files, "walker.bvh", None, &mut Vec::new())?;
    let cases = [
        limb("an arm", &walker, "LeftUpperArm", &["LeftHand"])?,
        limb("a leg", &walker, "LeftThigh", &["LeftFoot"])?,
        limb("both hands, and the spine", &walker, "Spine", &["LeftHand", "RightHand"])?,
        tail(),
        IkCase { stretch: 4.0, ..limb("an arm, out of reach", &walker, "LeftUpperArm", &["LeftHand"])? },
    ];
    table(&["targets", "method", "met", "error, mm", "worst", "iterations", "99%", "time, µs"]);
    for case in &cases {
        let sets = Vec::from_iter((0..options.n).map(|number| case.targets(number)));
        let solve =
            |method| Vec::from_iter(sets.iter().map(|it| ik::solve(&case.links, &case.start, it, method)));
        let results = Method::ALL.map(|method| timed(|| solve(method)));
        let miss = |reached: &Reached| reached.misses.iter().fold(0.0, |most, miss| miss.max(most));
        // Out of reach, the error is what a method leaves beyond the best of the three.
        let best = |set: usize| results.iter().map(|it| miss(&it.0[set])).fold(f64::INFINITY, f64::min);
        let least = |set: usize| if case.stretch > 1.0 { best(set) } else { 0.0 };
        for (method, (all, seconds)) in Method::ALL.iter().zip(&results) {
            let mut errors =
                Vec::from_iter(all.iter().enumerate().map(|(set, it)| 1e3 * (miss(it) - least(set))));
            let mut iterations = Vec::from_iter(all.iter().map(|it| it.iterations as f64));
            let met = 100.0 * all.iter().filter(|it| it.met).count() as f64 / all.len() as f64;
            let [error, worst] = [0.5, 1.0].map(|share| quantile(&mut errors, share));
            let [usual, most] = [0.5, 0.99].map(|share| quantile(&mut iterations, share));
            let time = 1e6 * seconds / all.len() as f64;
            println!(
                "| {} | {method} | {met:.1}% | {error:.3} | {worst:.1} | {usual} | {most} | {time:.0} |",
                case.name
            );
        }
    }
    Ok(())
}

/// A case on the walker, which starts as in the first frame of the walk.
fn limb(name: &'static str, skeleton: &Skeleton, from: &str, ends: &[&str]) -> Result<IkCase> {
    let (anatomy, pose) = (Anatomy::new(skeleton), skeleton.to_local(&skeleton.pose_at(0.0)));
    let (links, start) = ik::hang(skeleton, &pose, |joint, _| anatomy.limits[joint]);
    let joint = |name: &&str| skeleton.find(name).ok_or_else(|| format!("the walker has no {name}"));
    let ends = ends.iter().map(joint).collect::<std::result::Result<_, _>>()?;
    Ok(IkCase { name, links, start, from: joint(&from)?, ends, stretch: 1.0 })
}

/// A metre long, and straight at the start.
fn tail() -> IkCase {
    let limit =
        Limit { twist: [-0.3, 0.3], swing: Some([0.7; 2]), ..Limit::locked(&UnitQuaternion::identity()) };
    let link = |index: usize| Link { parent: index.checked_sub(1), anchor: Vector3::x() * 0.1, limit };
    let (links, start) = ((0..=10).map(link).collect(), vec![SwingTwist::default(); 11]);
    IkCase { name: "a tail of 10 joints", links, start, from: 0, ends: vec![10], stretch: 1.0 }
}

impl IkCase {
    /// Where the ends are in a pose that is drawn from within the limits.
    fn targets(&self, number: u64) -> Vec<Target> {
        let mut pose = self.start.clone();
        for (index, Link { limit, .. }) in self.links.iter().enumerate().skip(self.from) {
            let draw = |axis: u64| mix(mix(number, index as u64), axis) as f64 / u64::MAX as f64 - 0.5;
            let [y, z] = limit.swing.unwrap_or_default();
            let twist = limit.middle() + draw(0) * (limit.twist[1] - limit.twist[0]);
            pose[index] =
                limit.clamp(SwingTwist { twist, swing: [2.0 * y * draw(1), 2.0 * z * draw(2)].into() });
        }
        let placed = ik::place(&self.links, &pose);
        let top = placed[self.from] * Point3::origin();
        let target = |&link: &usize| {
            let position = top + (placed[link] * Point3::origin() - top) * self.stretch;
            Target { link, point: Point3::origin(), position, from: self.from, tolerance: TOLERANCE }
        };
        self.ends.iter().map(target).collect()
    }
}
