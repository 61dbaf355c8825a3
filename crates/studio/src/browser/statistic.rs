//! The figures by which worlds are coloured, ranked and plotted.

use manyworlds_shot::Goal;
use manyworlds_worlds::{Metric, Motion, Selection, Worlds};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Rest,
    Impacts,
    Spin,
    Height,
    Usage,
    Miss,
    Like,
    EndX,
    EndZ,
}

impl Statistic {
    pub const ALL: [Self; 9] = [
        Self::Rest,
        Self::Impacts,
        Self::Spin,
        Self::Height,
        Self::Usage,
        Self::Miss,
        Self::Like,
        Self::EndX,
        Self::EndZ,
    ];

    /// Its label, its unit on screen, and what its best worlds are called if any are best.
    fn words(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Rest => ("Time to rest", " s", Some("Soonest at rest")),
            Self::Impacts => ("Impacts", "", Some("Most impacts")),
            Self::Spin => ("Spin", " turns", Some("Most spin")),
            Self::Height => ("Height", " m", Some("Highest")),
            Self::Usage => ("Limits used", "%", Some("Most natural")),
            Self::Miss => ("Miss of the goals", " m", Some("Nearest the goals")),
            Self::Like => ("Unlike this world", " m", Some("Most like this world")),
            Self::EndX => ("End X", " m", None),
            Self::EndZ => ("End Z", " m", None),
        }
    }

    pub fn label(self) -> &'static str {
        self.words().0
    }

    pub fn unit(self) -> &'static str {
        self.words().1
    }

    pub fn best(self) -> Option<&'static str> {
        self.words().2
    }

    /// The factor from the engine's units to the screen's.
    fn scale(self) -> f64 {
        match self {
            Self::Spin => 1.0 / std::f64::consts::TAU,
            Self::Usage => 100.0,
            _ => 1.0,
        }
    }

    pub fn format(self, value: f64) -> String {
        match self {
            Self::Rest if !value.is_finite() => "never".into(),
            _ if !value.is_finite() => "none".into(),
            Self::Impacts | Self::Usage => format!("{value:.0}{}", self.unit()),
            Self::Spin => format!("{value:.1}{}", self.unit()),
            Self::Miss if value <= 0.0 => "met".into(),
            Self::Miss | Self::Like if value < 0.1 => format!("{:.0} mm", value * 1e3),
            _ => format!("{value:.2}{}", self.unit()),
        }
    }
}

/// All that measuring needs.
#[derive(Clone)]
pub struct Measurer {
    pub worlds: Worlds,
    /// The bodies that are looked at; at least one, unless none moves.
    pub bodies: Vec<usize>,
    /// The goals that are switched on.
    pub goals: Vec<Goal>,
    /// The motion of the world in view.
    pub motion: Option<Motion>,
}

impl Measurer {
    fn metric(&self, measure: Statistic) -> Option<Metric> {
        Some(match measure {
            Statistic::Rest => Metric::Rest,
            Statistic::Impacts => Metric::Impacts,
            Statistic::Spin => Metric::Spin,
            Statistic::Height => Metric::Height,
            Statistic::Usage => Metric::Usage,
            Statistic::Miss if !self.goals.is_empty() => Metric::Miss(self.goals.clone()),
            Statistic::Like => Metric::Like(self.motion.clone()?),
            Statistic::Miss | Statistic::EndX | Statistic::EndZ => return None,
        })
    }

    /// Each world's value in the units of the screen, by ascending id. It is NaN where there is none.
    pub fn values(&self, among: &Selection, measure: Statistic) -> Vec<f64> {
        if let Some(metric) = self.metric(measure) {
            let values = self.worlds.measure(among, &metric, &self.bodies);
            return values.iter().map(|it| it.1 * measure.scale()).collect();
        }
        match measure {
            Statistic::EndX => self.ends(&among.ids()).iter().map(|end| end[0]).collect(),
            Statistic::EndZ => self.ends(&among.ids()).iter().map(|end| end[2]).collect(),
            _ => vec![f64::NAN; among.count() as usize],
        }
    }

    /// Best first.
    pub fn rank(&self, among: &Selection, measure: Statistic) -> Option<Vec<(u64, f64)>> {
        let ranked = self.worlds.rank(among, &self.metric(measure)?, &self.bodies);
        Some(ranked.into_iter().map(|(id, value)| (id, value * measure.scale())).collect())
    }

    /// Where the first of the bodies ends.
    pub fn ends(&self, ids: &[u64]) -> Vec<[f64; 3]> {
        let duration = self.worlds.shot().duration;
        let end =
            |id| Some(self.worlds.world(id).ok()?.state(*self.bodies.first()?, duration).position.into());
        ids.par_iter().map(|&id| end(id).unwrap_or([f64::NAN; 3])).collect()
    }
}

/// The span of the finite values, less this share of them at each end.
pub fn span(values: &[f64], trim: f64) -> Option<[f64; 2]> {
    let mut finite: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    let last = finite.len().checked_sub(1)?;
    let skipped = (finite.len() as f64 * trim) as usize;
    Some([skipped, last - skipped].map(|place| *finite.select_nth_unstable_by(place, f64::total_cmp).1))
}

/// Keeps the worlds whose measure is in a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub measure: Statistic,
    pub range: [f64; 2],
}

impl Brush {
    pub fn holds(&self, value: f64) -> bool {
        (self.range[0]..=self.range[1]).contains(&value)
    }
}

/// Formats a count with commas between the thousands.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
