//! What a judge says, and its words for it.

use manyworlds_shot::{Fit, Hits, MotionScore, length};

use super::Judge;

/// How a motion stands to a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub met: bool,
    /// In metres, as `Goal::margin` weighs them: by how much the goal is met, or if negative, missed. For an
    /// avoid it is thus positive when the body stays clear. It is −∞ for a want whose window is yet to open.
    pub margin: f64,
    /// The body of the goal's list that decides it.
    pub body: usize,
    /// When that body appears; infinite if it finds no room.
    pub birth: f64,
    /// When the goal's conditions come closest to holding, or hold best.
    pub time: f64,
    pub crux: Crux,
}

impl Verdict {
    /// How closely the body follows the goal's path, if it has one.
    pub fn fit(&self) -> Option<Fit> {
        if let Crux::Motion(score) = self.crux { score.fit } else { None }
    }
}

/// What sets a verdict's margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crux {
    /// The weakest of the goal's conditions, by its index, with its margin in its own unit.
    Condition { index: usize, margin: f64 },
    /// The same for one of its relations, in metres.
    Relation { index: usize, margin: f64 },
    /// The body never touches one that it must touch next, and passes this many metres from it.
    Apart { other: usize, clearance: f64 },
    /// The goal's bounce is on the body `struck`, this many metres from the one that it must be on.
    Astray { struck: usize, other: usize, clearance: f64 },
    /// The body's hits: how many it makes, or how many steps of their order.
    Hits(usize),
    /// How many times the body bounces.
    Bounces(usize),
    /// How many whole turns it makes.
    Turns(f64),
    /// When the goal's bounce comes, or when the body comes to rest: infinite if it never does.
    Timing(f64),
    /// When the goal's bodies first break: infinite if they never do.
    FirstBreak(f64),
    /// The bounce at which they do.
    BreaksOn(usize),
    /// How many parts they are in.
    Pieces(usize),
    /// The share of the body that the camera sees.
    Seen(f64),
    /// How the body's motion as a whole stands to the goal.
    Motion(MotionScore),
    /// How many places of the goal's formation are filled.
    Filled(usize),
    /// The motion has not reached the goal's window, or the body is not born by its end.
    NotYet,
}

impl Judge {
    /// A verdict in a few words: `inside misses by 3.20 mm at 1.250 s (frame 30)`.
    pub fn describe(&self, verdict: &Verdict) -> String {
        let name = |body: usize| &self.scene.blueprint().bodies[body].name;
        let (goal, time) = (self.goal.of_body(verdict.body), self.clock.describe(verdict.time));
        let who =
            if self.goal.bodies.len() > 1 { format!("{}: ", name(verdict.body)) } else { String::new() };
        let what = match (verdict.crux, &goal.hits) {
            (Crux::Condition { index, margin }, _) => {
                let condition = &goal.conditions[index];
                let verb = if margin < 0.0 { "misses" } else { "holds" };
                format!("{} {verb} by {} at {time}", condition.word(), condition.observable().amount(margin))
            }
            (Crux::Relation { index, margin }, _) => {
                let (relation, verb) =
                    (&goal.relations[index], if margin < 0.0 { "misses" } else { "holds" });
                format!(
                    "{} {verb} by {} at {time}",
                    relation.phrase(name(relation.other)),
                    length(margin.abs())
                )
            }
            (Crux::Turns(count), _) => format!("turns {count:.2} times"),
            (Crux::Apart { other, clearance }, _) => {
                format!("passes {} from {} at {time}", length(clearance), name(other))
            }
            (Crux::Astray { struck, other, clearance }, _) => {
                let (number, gap) = (goal.events.bounce.unwrap_or(1), length(clearance));
                format!("bounce {number} is on {} at {time}, {gap} from {}", name(struck), name(other))
            }
            (Crux::Hits(steps), Some(Hits::InOrder(order))) => {
                format!("makes {steps} of {} hits in order", order.len())
            }
            (Crux::Hits(count), _) => format!("hits {}", times(count)),
            (Crux::Bounces(0), _) => "never bounces".into(),
            (Crux::Bounces(count), _) => format!("bounces {}", times(count)),
            (Crux::Timing(time), _) => match goal.events.bounce {
                Some(number) => format!("bounce {number} comes at {}", self.clock.describe(time)),
                None if time.is_infinite() => "never comes to rest".into(),
                None => format!("comes to rest at {}", self.clock.describe(time)),
            },
            (Crux::FirstBreak(f64::INFINITY), _) => return "stays whole".into(),
            (Crux::FirstBreak(time), _) => return format!("breaks at {}", self.clock.describe(time)),
            (Crux::BreaksOn(number), _) => return format!("breaks on bounce {number}"),
            (Crux::Pieces(1), _) => return "is in one piece".into(),
            (Crux::Pieces(count), _) => return format!("is in {count} pieces"),
            (Crux::Seen(share), _) => format!("{:.0}% of it is visible at {time}", share * 100.0),
            (Crux::Motion(score), _) => goal.motion.iter().map(|it| it.describe(&score, &time)).collect(),
            (Crux::Filled(filled), _) => {
                let places = goal.formation.as_ref().map_or(0, |it| it.places.len());
                return match verdict.margin {
                    0.0.. => format!("all {places} places are filled at {time}"),
                    f64::NEG_INFINITY => {
                        format!("{filled} of {places} places are filled; {who}is not born by {time}")
                    }
                    miss => format!(
                        "{filled} of {places} places are filled; {who}misses by {}",
                        length(miss.abs())
                    ),
                };
            }
            (Crux::NotYet, _) if verdict.birth.is_infinite() => "finds no room to be born".into(),
            (Crux::NotYet, _) if self.is_too_late(verdict.birth) => {
                format!("is not born until {}", self.clock.describe(verdict.birth))
            }
            (Crux::NotYet, _) => "is yet to come".into(),
        };
        who + &what
    }
}

fn times(count: usize) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}
