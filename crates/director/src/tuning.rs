//! Every constant of the director, with its reason. They change how quickly a world is found, and never what counts as
//! met. After changing one, compare `manyworlds-bench solve --quick`, `jobs` and `drag` before and after.
//!
//! A length "in radii" is a multiple of the body's radius, so that it suits a coin and a car alike.

/// How misses of different kinds add up to one score, in metres.
pub mod score {
    /// What a metre of straying from a take counts as. It is below 1, or no world would leave the take to reach a goal.
    pub const STRAY_WEIGHT: f64 = 0.25;
    /// A motion that strays less than this is the take's own, since a store keeps a path no more closely.
    pub const FAITHFUL_IN_RADII: f64 = 0.02;
    /// How often a world is asked whether it has already entered what it must avoid, so that it can be dropped early.
    pub const AVOID_CHECKS: usize = 4;
    /// What a radian of miss counts as: about the distance that a prop rolls to show another face.
    pub const ANGLE_IN_RADII: f64 = 2.0;
    /// What a radian between two motions counts as. It is above 1 because the turn of a tumbling body decides its next
    /// impact, while a shift along the ground changes nothing.
    pub const TURN_IN_RADII: f64 = 3.0;
    /// The same for a ball, whose turn changes no impact and hardly shows.
    pub const BALL_TURN_IN_RADII: f64 = 0.02;
    /// How far past the edge of a condition, or past a mere graze, to aim, in radii, so that it is met with room to spare.
    pub const ROOM: f64 = 0.03;
    /// An unwanted hit counts as the way that its speed covers in this many seconds, so a glancing one is nearly a miss.
    pub const APPROACH_TIME: f64 = 0.05;
    /// A body that rests this many radians further from upright than it may is on another face, which no nudge mends.
    pub const TOPPLED: f64 = 0.3;
    /// The least that such a body misses by, in radii, so that it never ranks above one that stayed up and is near.
    pub const UNSETTLED: f64 = 0.3;
    /// Pinned goals weigh this much more than the target of a drag, so that the target gives way first.
    pub const PIN_WEIGHT: f64 = 3.0;
    /// A body is relabelled only if that gains more than rounding, or its faces would change from one step to the next.
    pub const RELABELLING_GAIN: f64 = 1e-6;
}

/// Bounces, coming to rest, and being seen.
pub mod events {
    /// How many seconds before a bounce its time is foretold: short enough that the approach is straight.
    pub const INSTANT: f64 = 1e-5;
    /// The same for rest, in the times that the body takes to fall its own radius. It spans a last rattle.
    pub const LAST_STRETCH: f64 = 0.3;
    /// The part of its window, at each end, that an event is not steered into, so that the next step keeps it inside.
    pub const EDGE: f64 = 0.3;
    /// What a body that is wholly hidden misses by: about how far it would have to move.
    pub const HIDDEN_IN_RADII: f64 = 2.0;
    /// Turns sizes into times, in m/s². It is not the shot's, which may be zero.
    pub const GRAVITY: f64 = 9.81;
    /// About how far a prop's mass lies from its centre, in radii. It turns a spin into a speed.
    pub const GYRATION: f64 = 0.7;
    /// How many even times are tried for the moment nearest to settling, and how often the best interval is then
    /// halved. Together they find it to a thousandth of the tumble.
    pub const GLANCES: u32 = 24;
    pub const HALVINGS: u32 = 6;
    /// A tumble starts at the first impact with this part of the hardest one's speed. Before it, a body may be
    /// upright and slow merely because it starts so.
    pub const HARD_IMPACT: f64 = 0.25;
}

/// When touches count as a tangle, in which any early change alters all that follows.
pub mod tangle {
    /// A tangle has more loops of touches than a figure or a rack of balls. A chain or a row of dominoes has none.
    pub const LOOPS: usize = 24;
    /// A body of a tangle that touches more others than this in a few worlds cannot be taken out of it.
    pub const PARTNERS: usize = 4;
}

/// Keeping clear of bodies that have been placed. Lengths are in radii of the smaller body.
pub mod obstacles {
    /// A gap below this is kept from shrinking, so that a step does not trade the miss for a touch.
    pub const NEAR: f64 = 0.1;
    /// The gap that is aimed for.
    pub const ROOM: f64 = 0.03;
    /// What a metre of overlap counts as. A miss is mended by shifting a tumble, and an overlap often is not.
    pub const WEIGHT: f64 = 2.0;
    /// The least way that two bodies go between two looks. A shallower graze is left for a run of both to find.
    pub const FINEST: f64 = 0.1;
}

/// Choosing the break whose pieces make a formation.
pub mod scatter {
    /// The most worlds that are compared. Together they may cost as much as this many times that many cheap ones.
    pub const WORLDS: usize = 96;
    pub const AFFORDED: usize = 40;
    /// How many times a break is chosen, before the pieces are given up on.
    pub const BREAKS: usize = 4;
    /// How many moments of each world are compared.
    pub const MOMENTS: u32 = 64;
    /// A piece goes on for this share of the time of its fall, at the speed along the ground that it lands with.
    pub const GLIDE: f64 = 0.5;
    /// The most that one place adds to the strain: three times a piece's reach, squared.
    pub const HOPELESS: f64 = 9.0;
}

/// Giving the bodies of a formation their places.
pub mod cast {
    /// How many unaimed runs tell where a body tends to end.
    pub const REHEARSALS: u64 = 4;
    /// This many runs tell where a piece's bounces can take it. A place is within its reach if more than the second
    /// many of them end this near.
    pub const PIECE_REHEARSALS: u64 = 200;
    pub const PIECE_NEAREST: usize = 3;
    pub const PIECE_NEAR_IN_RADII: f64 = 3.0;
    /// What it costs to send a body anywhere but where it ends already, as the square of a share of its reach.
    pub const MOVING: f64 = 1.0;
    /// How much more each square of a share beyond its reach costs. A lucky tumble goes a little further.
    pub const OVERREACH: f64 = 10.0;
    /// Costs are counted in whole parts of this, and one that is not to be chosen is this many.
    pub const UNIT: f64 = 1e6;
    pub const BARRED: i64 = 1 << 44;
    /// How many of the farthest places are tried before any is placed, with what effort, and how often the places are
    /// given out at most.
    pub const AUDITIONS: usize = 4;
    pub const ALLOWANCE: u64 = 1500;
    pub const RECASTS: usize = 3;
    /// A body that stays this far from its place is out of reach. One that comes nearer may only need more search.
    pub const FAR_IN_RADII: f64 = 1.0;
}

/// Placing subsets one after another.
pub mod place {
    /// How many are searched at once. It is fixed, so that the threads change nothing.
    pub const AT_ONCE: usize = 16;
    /// They are chosen among this many that are next in the order,
    pub const LOOKAHEAD: usize = 32;
    /// such that the circles of this size round their marks do not meet. A tumble seldom goes further.
    pub const GROUND_IN_RADII: f64 = 3.0;
    /// With more subsets than this, progress is a count of the bodies that are placed.
    pub const FEW_SUBSETS: usize = 2;
    /// A heap heeds bodies that come this near, in radii.
    pub const HEEDED: f64 = 0.6;
    /// A throw is compared with this many others for liveliness. A dull one is searched for again this often, each
    /// time with this effort: about three times what a block needs.
    pub const COMPARED: usize = 7;
    pub const RETAKES: u32 = 2;
    pub const RETAKE_ALLOWANCE: u64 = 600;
    /// The effort that starting a search again counts as, so that it cannot do so for ever.
    pub const RESTART: u64 = 20;
}

/// Mending the end of a tangled world.
pub mod mend {
    /// The least and the most states that are saved of it, and the bodies in all of them, which bound the memory.
    pub const CHECKPOINTS: [usize; 2] = [6, 48];
    pub const SAVED_BODIES: usize = 48_000;
    /// The least effort for one fault, which doubles each time that it is not mended, but only so often.
    pub const LEAST_ALLOWANCE: u64 = 60;
    pub const DOUBLINGS: u32 = 5;
    /// A checkpoint is too early unless that effort pays for this many worlds from it.
    pub const LEAST_WORLDS: u64 = 200;
    /// It is too late unless one of this many worlds from it changes the miss by this part.
    pub const PROBES: usize = 4;
    pub const SCATTER: f64 = 0.12;
    /// It is passed over unless the next before it costs this many times as much.
    pub const DEARER: f64 = 2.5;
    /// A miss that falls to this part is a gain, which renews the allowance.
    pub const GAIN: f64 = 0.7;
    /// A body alone is given up once its runs without such a gain have cost as much as this many whole worlds.
    pub const PATIENCE: u64 = 3;
    /// The most faults that are worked on between two runs of the whole.
    pub const AT_ONCE: usize = 16;
    /// How many more of a group's closest bodies take turns beside the closest.
    pub const RIVALS: usize = 3;
    /// Bodies this near to its way are simulated with it, since it may come to touch them.
    pub const NEAR_IN_RADII: f64 = 2.0;
}

/// Looking for a tangled world in which a body can reach its goal alone.
pub mod finish {
    /// With more goals than this, no fresh world comes near to them all, and one is mended for as long as it takes.
    pub const GOALS: usize = 2;
    /// How many worlds are drawn in a round, and the least and the most that their shares move. Even the least changes
    /// a tangle, and leaves its bodies nearer to where they were.
    pub const WORLDS: usize = 8;
    pub const AMOUNTS: [f64; 2] = [0.02, 1.5];
    /// A body is free once it is linked to no more bodies than this, itself included. With more, tries gain little.
    pub const COMPANY: usize = 2;
    /// The effort of a round of mending, which is about what one body needs alone.
    pub const ALLOWANCE: u64 = 600;
}

/// The linear model of a world.
pub mod linear {
    /// How many poses stand for the motion. Each adds six rows.
    pub const PROBES: usize = 12;
    /// What a whole share costs in itself, so that a step takes the least change of u.
    pub const SHARE_IN_RADII: f64 = 0.05;
    /// The length at which an entry's amplified second-order error counts as much as its first-order effect.
    pub const AMPLIFIED_IN_RADII: f64 = 0.15;
    /// The part of an entry's squared effect that never cancels another's. It keeps the metric well conditioned.
    pub const UNCANCELLED: f64 = 1e-6;
    /// How many seconds before a sliding moment its derivatives are taken, to stay on one side of an impact.
    pub const INSTANT: f64 = 1e-7;
    /// The step of central differences in a state. It balances rounding against curvature at about nine digits.
    pub const NUDGE: f64 = 1e-6;
    /// An impact is left out if all that its limits can change of its speed would not cover the miss in this many
    /// seconds,
    pub const AMPLE_TIME: f64 = 2.0;
    /// unless it has this part of the hardest one's speed.
    pub const HARD: f64 = 0.1;
    /// Each moment that a goal looks at gets passes of derivatives, up to this many moments for each body.
    pub const MOMENTS: usize = 3;
    /// The most steps of bodies in the passes for one model. Beyond it, sampling would be cheaper.
    pub const MODEL_STEPS: u64 = 200_000;
    /// About how many plain runs a pass costs. Most start late, and leave some bodies out.
    pub const PASS_COST: u64 = 4;
    /// With more starts than three bodies have, those of other bodies come after the impacts, or they would fill
    /// every pass.
    pub const CROWD: usize = 36;
}

/// Gauss-Newton steps in a trust region.
pub mod steer {
    /// The length of step that is trusted at first, in radii. A longer one usually changes which corner lands.
    pub const FIRST_TRUST: f64 = 0.7;
    /// What a metre of step costs beside a metre of miss, squared, for a miss as long as the trusted step. It falls
    /// with the miss, so that the last steps converge quadratically.
    pub const DAMPING: f64 = 0.02;
    /// The same when coming closer to a take. It is small, so that the goals hold while the motion moves.
    pub const PULL: f64 = 1e-4;
    /// A model that would leave more than this part of the miss is not worth its trial runs.
    pub const PROMISE: f64 = 0.6;
    /// A step that leaves more than this part of the miss is slow, and a few slow steps end the steering.
    pub const GAIN: f64 = 0.85;
    /// How often a step is tried, and by what factor it is shortened each time. A try costs a twentieth of a new model.
    pub const TRIES: usize = 3;
    pub const SHRINK: f64 = 0.3;
    /// How many second-order corrections a step may get, at one run each. They weigh the motion nearly as much as the
    /// goals, to bend it back to what the model foretold.
    pub const CORRECTIONS: usize = 2;
    pub const CORRECTION_DAMPING: f64 = 0.1;
}

/// Hill climbing by branches.
pub mod climb {
    /// How many worlds are drawn from one saved state, which costs one run to restore.
    pub const BRANCHES: usize = 6;
    /// The part of all batches that move shares a little instead of drawing them afresh. That suits a tame motion.
    pub const NUDGES: f64 = 0.33;
    /// The part of all batches in which every body is drawn again, since the fault may be that one stays away.
    pub const OTHERS: f64 = 0.25;
    /// The least and the most that a batch should scatter, as parts of its parent's miss. Less gains little, and more
    /// seldom gains at all.
    pub const SCATTER: [f64; 2] = [0.25, 1.0];
}

/// The tree over impact states.
pub mod tree {
    /// Beyond this many nodes the oldest are forgotten, which bounds both memory and the search for the nearest.
    pub const MOST_NODES: usize = 2048;
    /// How many of its hardest impacts one world adds. The gentle ones reach nowhere new.
    pub const NODES_A_WORLD: usize = 8;
    /// The part of all extensions that head for the goal. The others explore.
    pub const GOAL_BIAS: f64 = 0.5;
    /// A world joins the pool only if its score differs from its parent's by this part, or copies would fill it.
    pub const NOVELTY: f64 = 0.03;
}

/// The pool of candidates, and the jobs that they get.
pub mod pool {
    /// How many candidates are kept. Each holds a whole simulation.
    pub const POOL: usize = 32;
    /// The least and the most jobs in a round. Rounds widen as work goes on: an easy problem wastes little on its
    /// last round, and a hard one keeps every thread busy.
    pub const WIDTH: [usize; 2] = [2, 64];
    /// Of this many jobs, one samples and one grows the tree, so that new candidates keep coming.
    pub const CYCLE: usize = 8;
    /// How many worlds one job samples. Only the best becomes a candidate, since most are hopeless.
    pub const BATCH: usize = 24;
    /// How many throws onto a tangle share one fall of it. Together they cost about as much.
    pub const THROWS: usize = 8;
    /// A batch that keeps its aim takes that from one of this many best candidates, and moves its shares this far.
    pub const AIMED: usize = 3;
    pub const AIM: [f64; 2] = [0.04, 0.3];
    /// How many steps of steering, or batches of branches, make one job, between which the pool is ranked again.
    pub const STEPS: usize = 3;
    /// Near a take, the jobs after which a share may move as far as it likes. Small changes are tried first.
    pub const LOOSENING: f64 = 40.0;
    /// What each job without gain adds to a candidate's rank, which is the logarithm of its miss: after three, it
    /// gives way to one that misses by twice as much.
    pub const TIRING: f64 = 0.25;
    /// What each missing hit adds to the rank: as much as missing by twelve times as far.
    pub const LACK: f64 = 2.5;
    /// The jobs that are forgiven when the miss falls by a factor of e, so that a candidate that gains keeps its turn.
    pub const REFRESHMENT: f64 = 5.0;
    /// After this many jobs without gain the goal may be out of reach, and even small gains are worth derivatives.
    pub const TIRED: f64 = 4.0;
}

/// Which searches are made, and for how long.
pub mod schedule {
    use std::time::Duration;

    /// How many worlds are sampled to see which bodies touch. They also start the pool, so they are not wasted.
    pub const SURVEY: usize = 8;
    /// Of a tangle, more are sampled with up to this much effort, since one may well meet the goals as it is.
    pub const TANGLE_SURVEY: u64 = 120;
    /// The shares of a turn's effort that go to mending a tangle, and to the search over it whole. A step of a body
    /// costs several times as much in a heap as alone.
    pub const TANGLE_SHARES: [u64; 2] = [4, 12];
    /// A world with at most this many faults is given up for another once mending stalls.
    pub const RESTART_FAULTS: usize = 2;
    /// Bodies that touch in this part of those worlds could hardly be kept apart.
    pub const INSEPARABLE: f64 = 0.75;
    /// The effort that each subset gets at first, which is more than one body usually needs, and its growth each turn.
    pub const FIRST_ALLOWANCE: u64 = 3000;
    pub const GROWTH: u64 = 3;
    /// With more goals than this, a search over whole worlds waits for as long as placing makes any gain.
    pub const FEW_GOALS: usize = 8;
    /// Once goals are met, the least effort to spend on coming closer to a take, since the first world
    /// to meet them is seldom the closest.
    pub const POLISH: u64 = 300;
    /// The most that a share moves from a take's to start a further solution, which should differ and yet recall it.
    pub const FURTHER: f64 = 0.5;
    /// For several solutions, this many times as many are found, so that the most unlike can be kept.
    pub const CANDIDATES: usize = 2;
    /// Two solutions that stay this near each other, in the root mean square, look the same.
    pub const SAME_IN_RADII: f64 = 0.5;
    /// After this many solutions in a row that look like earlier ones, others are too rare to wait for.
    pub const MOST_REPEATS: usize = 12;
    /// Progress is reported about as often as the eye can follow.
    pub const REPORT_INTERVAL: Duration = Duration::from_millis(50);
}

/// When a search ends.
pub mod limits {
    use std::time::Duration;

    /// How long worlds may still run once a search is stopped: enough to put together the quick ones that it has.
    pub const GRACE: Duration = Duration::from_millis(250);
    /// How long the report on a search that was stopped may take, so that the whole ends within a second.
    pub const REPORT: Duration = Duration::from_millis(500);
    /// A world is a gain if it takes this part off the miss. A goal out of reach goes on giving smaller ones.
    pub const LEAST_GAIN: f64 = 0.02;
    /// The least effort without gain that ends a search: several times what any example needs in all.
    pub const PATIENCE: u64 = 20_000;
    /// A run counts as one more effort for each of this many steps of bodies, which take a few milliseconds.
    pub const STEPS_AN_EFFORT: u64 = 2000;
    /// The limit on simulations is for this many goals, and grows in step with more.
    pub const GOALS_A_LIMIT: usize = 10;
}

/// Least squares in stages, and the fit to a path.
pub mod fit {
    /// The most steps in a stage, which need only stay on course, and in the last one, which must converge.
    pub const STAGE_STEPS: [usize; 2] = [3, 10];
    /// The passes of derivatives in a step toward a take. They hold a start and a dozen impacts.
    pub const PASSES: usize = 4;
    /// The damping of Levenberg and Marquardt as each stage starts. It is high, since the new poses may be far off.
    pub const CAUTION: f64 = 0.3;
    /// A mark slides along a motion that is faster than this, in m/s. A slower one has no clear direction.
    pub const LEAST_SPEED: f64 = 0.01;
    /// The part of a path by which launches are compared. Later parts depend more on bounces than on the launch.
    pub const OPENING: f64 = 0.3;
    /// The number of stages in each try. They part at different bounces, and so come to different worlds.
    pub const STAGES: [usize; 4] = [6, 9, 14, 20];
    /// A fit has converged once a step gains less than this part of the miss. Much of that is noise, which stays.
    pub const GAIN: f64 = 0.005;
    /// A fit that is within this part of the tolerance has found the right bounces, and needs no other try.
    pub const AMPLY: f64 = 0.5;
    /// How often a world that meets all goals is drawn toward its paths. Each time may lose a goal, which is then mended.
    pub const ROUNDS: usize = 3;
    /// A body's state this many seconds after it is let go is the one that it starts with.
    pub const JUST_AFTER: f64 = 1e-9;
    /// The speeds of straight launches, as parts of that which a fall along the path would reach. A straight path
    /// says nothing of its speed.
    pub const SPEEDS: [f64; 4] = [0.0, 0.35, 0.7, 1.4];
}

/// Carrying a take onto an edited shot.
pub mod carry {
    /// How many poses stand for a take: enough for each bounce of one body, and a bound on the rows of all together.
    pub const PROBES: [usize; 2] = [32, 128];
    /// A body has left a take once it is this many metres or radians from it. Less may be rounding.
    pub const NOTICED: f64 = 1e-6;
    /// How often the time of a disturbance is halved in on: to about a millisecond.
    pub const HALVINGS: usize = 12;
    /// The stages of each fit to a take, and the pace of its warp. They part at different bounces, and so come to
    /// different worlds. The second four are made only if the first all miss a goal or go astray.
    pub const FITS: [[(usize, f64); 4]; 2] =
        [[(6, 0.6), (8, 1.0), (11, 0.35), (15, 0.8)], [(4, 0.45), (7, 0.25), (9, 0.7), (13, 0.5)]];
    /// A fit that strays this far has another tumble than the take.
    pub const ASTRAY_IN_RADII: f64 = 0.4;
    /// The most steps from such a fit to the goals. The search goes on from there if they are not enough.
    pub const STEPS_HOME: usize = 10;
    /// A step that gains less than this part of the stray, and less than this length, is the last of its stage, since
    /// the next stage would undo it.
    pub const GAIN: f64 = 0.1;
    pub const GAIN_IN_RADII: f64 = 0.02;
    /// A stage that strays less than this is done, since no viewer could tell.
    pub const CLOSE_IN_RADII: f64 = 0.002;
    /// One that strays more than this has missed a bounce, which only sampling mends.
    pub const LOST_IN_RADII: f64 = 0.15;
}

/// Dragging a body.
pub mod drag {
    /// Those of a key that names none, in metres and radians, so that the key which a drag leaves is met.
    pub const TOLERANCE: f64 = 0.001;
    pub const ANGLE: f64 = std::f64::consts::PI / 180.0;
    /// A target is called stuck after this many simulations: about half a second of a die's.
    pub const PATIENCE: u64 = 4000;
    /// In a tangle, a drag changes the motion from as late as can move the body by about this much.
    pub const REACH_IN_RADII: f64 = 1.0;
    /// How many poses stand for the motion that a drag should change little. More would slow each frame.
    pub const PROBES: usize = 12;
    /// The most steps in which pins that have slipped are put back. They slip little, so few are needed.
    pub const REPAIRS: usize = 4;
}

/// Lowering a score that the caller gives.
pub mod scoring {
    /// How many worlds are worked on, and how many jobs without gain each gets before it makes room for another.
    pub const LINEAGES: usize = 4;
    pub const STALE: u32 = 12;
    /// A descent ends after this many steps in a row without gain. Each failure shortens its steps by this factor.
    pub const FAILURES: u32 = 3;
    pub const SHRINK: f64 = 0.03;
    /// A gain counts if it is this part of what is left of the score, or of what has been taken off it.
    pub const GAIN: f64 = 0.01;
    /// The part of the effort that goes to finding fresh worlds.
    pub const EXPLORING: f64 = 0.25;
    /// How many worlds are drawn in a batch, and how many of those that miss the goals are steered to them.
    pub const BATCH: usize = 24;
    pub const MENDED: usize = 2;
    /// The most steps of such steering. A world that needs more is far from its parent.
    pub const REPAIRS: usize = 4;
    /// The least and the most that a share moves in a branch. From 1 up it is drawn afresh.
    pub const AMOUNTS: [f64; 2] = [0.01, 3.0];
    /// The most bodies that one step of descent changes, and the passes of derivatives for each.
    pub const BODIES: usize = 3;
    pub const PASSES: usize = 4;
    /// The part of the trusted step by which a difference moves the motion, and the least and the most of a share
    /// that it takes. Less would be lost in rounding, and more would change which corner lands.
    pub const NUDGE: f64 = 1e-4;
    pub const NUDGES: [f64; 2] = [1e-11, 1e-5];
    /// What a metre of step costs beside a metre of score or of a goal, squared. It is small, so that both are met.
    pub const STEP_COST: f64 = 1e-3;
    /// The steps that are tried, as parts of the trusted one. They cost less together than the gradient does.
    pub const LENGTHS: [f64; 5] = [2.0, 1.0, 0.5, 0.2, 0.05];
    /// A tumble that is within this part of a step of the foretold one needs no correction.
    pub const FORESEEN: f64 = 0.05;
}

/// The report on a world that misses.
pub mod report {
    /// A share from here up is close enough to its limit to be held back by it.
    pub const NEAR_LIMIT: f64 = 0.9;
    /// The most entries to differentiate, and the most worlds to sample for trends. They bound the report's cost.
    pub const MOST_TESTED: usize = 96;
    pub const MOST_SAMPLED: u64 = 256;
    /// A trend counts from this many standard errors up, so that chance names no limit among dozens.
    pub const SIGNIFICANCE: f64 = 4.0;
    /// It is named only if the world has gone this far along it, or a wider limit would not help.
    pub const WELL_ALONG: f64 = 0.5;
}
