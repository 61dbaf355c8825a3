//! Conditions on contact: with what, how often, and in what order.

use manyworlds_physics::Touch;

/// Touches of one pair that are closer than this, in seconds, count as one: a viewer sees a single bounce
/// when a box lands on one corner and then another within a frame.
const SAME_HIT: f64 = 0.04;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hits {
    /// The body touches any of `others`, from `times[0]` to `times[1]` times within the window. Without a
    /// count that is `[1, usize::MAX]`. The least is never 0.
    Any { others: Vec<usize>, times: [usize; 2] },
    /// The body touches each of these in turn within the window, whatever else it touches between.
    InOrder(Vec<usize>),
}

impl Hits {
    /// The bodies that it names.
    pub fn others(&self) -> &[usize] {
        match self {
            Self::Any { others, .. } | Self::InOrder(others) => others,
        }
    }

    /// The spans of the window in which the goal's other conditions may hold: each touch that counts, or in
    /// an order each touch that completes it. There are none if the count or the order is wrong. `touches`
    /// are a whole world's, in order of their starts.
    pub fn moments(&self, body: usize, touches: &[Touch], window: [f64; 2]) -> Vec<[f64; 2]> {
        let touches = self.touches(body, touches, window);
        let first = match self {
            Self::Any { times, .. } => {
                let count = touches.iter().filter(|touch| touch.is_new).count();
                (times[0]..=times[1]).contains(&count).then_some(0)
            }
            Self::InOrder(order) => steps(order, &touches).nth(order.len() - 1),
        };
        let counts = |touch: &&Hit| match self {
            Self::Any { .. } => true,
            Self::InOrder(order) => order.last() == Some(&touch.other),
        };
        first
            .map_or_else(Vec::new, |first| touches[first..].iter().filter(counts).map(|it| it.span).collect())
    }

    /// How far the body has got: how many times it has hit, or how many steps of the order it has made.
    pub fn progress(&self, body: usize, touches: &[Touch], window: [f64; 2]) -> usize {
        let touches = self.touches(body, touches, window);
        match self {
            Self::Any { .. } => touches.iter().filter(|touch| touch.is_new).count(),
            Self::InOrder(order) => steps(order, &touches).count(),
        }
    }

    fn touches(&self, body: usize, touches: &[Touch], [from, to]: [f64; 2]) -> Vec<Hit> {
        let others = self.others();
        let mut parted = vec![f64::NEG_INFINITY; others.len()];
        let in_window = touches.iter().filter(|touch| touch.start <= to && touch.end >= from);
        let hit = |touch: &Touch| {
            let side = touch.bodies.iter().position(|&it| it == body)?;
            let other = touch.bodies[1 - side];
            let parted = &mut parted[others.iter().position(|&it| it == other)?];
            let is_new = touch.start - *parted > SAME_HIT;
            *parted = parted.max(touch.end);
            Some(Hit { other, span: [touch.start.max(from), touch.end.min(to)], is_new })
        };
        in_window.filter_map(hit).collect()
    }
}

struct Hit {
    other: usize,
    span: [f64; 2],
    /// Whether it is more than [`SAME_HIT`] after the pair's last touch.
    is_new: bool,
}

/// The index of the touch that makes each step of an order, for as many steps as are made.
fn steps(order: &[usize], touches: &[Hit]) -> impl Iterator<Item = usize> {
    let mut last: Option<usize> = None;
    order.iter().map_while(move |&other| {
        let again = last.is_some_and(|last| touches[last].other == other);
        let mut later = last.map_or(0, |last| last + 1)..touches.len();
        last = Some(later.find(|&at| touches[at].other == other && (touches[at].is_new || !again))?);
        last
    })
}
