//! The slower views of the matches: the contact sheet, the charts and the heat map.

use std::sync::Arc;

use manyworlds_shot::GoalKind;
use nalgebra::{Isometry3, Vector3};

use super::focus::SheetFocus;
use super::statistic::{Statistic, span};
use super::tally::MatchTally;
use crate::palette::{Palette, tint};
use crate::render::{Drawable, GpuMesh, Shading, Vertex, WHITE};

/// Worlds on the contact sheet.
const SHEET: usize = 24;
/// Points on the scatter plot. Histograms and brushes take in every match.
const POINTS: usize = 1200;
const BINS: usize = 28;
/// Cells along each side of the heat map.
const CELLS: usize = 56;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SheetOrder {
    Different,
    Best(Statistic),
}

impl SheetOrder {
    /// So many of the matches, each with its id and its figure.
    pub fn first(self, tally: &MatchTally, count: usize) -> Vec<(u64, String)> {
        let measurer = &tally.measurer;
        if let Self::Best(measure) = self
            && let Some(ranked) = measurer.rank(&tally.shown, measure)
        {
            return ranked.iter().take(count).map(|&(id, value)| (id, measure.format(value))).collect();
        }
        let different = measurer.worlds.diverse(&tally.shown, count, &measurer.bodies);
        different.into_iter().map(|id| (id, String::new())).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Sheet,
    Scatter,
    Histogram,
}

/// What is asked for. Only what is on screen is worked out.
#[derive(Clone, Copy, PartialEq)]
pub struct SummaryOptions {
    pub tab: Tab,
    /// `None` leaves it to the goals: nearest to the keys if there are any, else the most different.
    pub order: Option<SheetOrder>,
    /// What the scatter plot shows across and up. The histogram shows the first.
    pub axes: [Statistic; 2],
    pub heat: bool,
}

pub struct MatchSummary {
    pub order: SheetOrder,
    /// Each world's id, and its figure.
    pub sheet: Vec<(u64, String)>,
    pub focus: Arc<SheetFocus>,
    /// Whether nothing matches, so that the sheet has the nearest misses.
    pub misses: bool,
    pub points: Vec<Dot>,
    pub bins: Vec<Bin>,
    pub heat: Option<Drawable>,
    /// For each key that is pinned: its table's index, and how many worlds meet it.
    pub keys: Vec<(usize, u64)>,
}

pub struct Dot {
    pub id: u64,
    pub at: [f64; 2],
    pub shown: bool,
}

pub struct Bin {
    pub range: [f64; 2],
    pub matches: usize,
    pub shown: usize,
}

impl MatchSummary {
    pub fn new(tally: &MatchTally, request: &SummaryOptions, palette: &Palette) -> Self {
        let measurer = &tally.measurer;
        let keys: Vec<_> = measurer.goals.iter().filter(|goal| goal.kind == GoalKind::Key).cloned().collect();
        let usual = if keys.is_empty() { SheetOrder::Different } else { SheetOrder::Best(Statistic::Miss) };
        let order = request.order.unwrap_or(usual);
        let misses = tally.matches.count() == 0;
        let counts = measurer.worlds.find(&keys).counts;
        let on = |tab| request.tab == tab;
        // The first worlds, and not the sheet's, so that the thumbnails stay put as more are sampled or sorted.
        let judged = if tally.shown.count() > 1 { tally.shown.ids() } else { measurer.worlds.all().ids() };
        let judged = &judged[..if on(Tab::Sheet) { judged.len().min(SHEET) } else { 0 }];
        Self {
            focus: Arc::new(SheetFocus::of(&measurer.worlds, judged)),
            order,
            misses,
            sheet: if on(Tab::Sheet) { sheet(tally, order, misses) } else { Vec::new() },
            points: if on(Tab::Scatter) { points(tally, request.axes) } else { Vec::new() },
            bins: if on(Tab::Histogram) { bins(tally, request.axes[0]) } else { Vec::new() },
            heat: request.heat.then(|| heat(tally, palette)).flatten(),
            keys: keys.iter().zip(counts).map(|(key, count)| (key.index, count.alone)).collect(),
        }
    }
}

fn sheet(tally: &MatchTally, order: SheetOrder, misses: bool) -> Vec<(u64, String)> {
    if misses {
        let nearest = tally.measurer.worlds.nearest_misses(&tally.measurer.goals, SHEET);
        return nearest.iter().map(|miss| (miss.id, Statistic::Miss.format(-miss.verdict.margin))).collect();
    }
    order.first(tally, SHEET)
}

fn points(tally: &MatchTally, axes: [Statistic; 2]) -> Vec<Dot> {
    let mut ids = tally.matches.ids();
    ids.truncate(POINTS);
    let first = tally.matches.filter(|id| ids.last().is_some_and(|&last| id <= last));
    let [x, y] = axes.map(|measure| tally.measurer.values(&first, measure));
    let dots =
        ids.iter().zip(x).zip(y).map(|((&id, x), y)| Dot { id, at: [x, y], shown: tally.shown.contains(id) });
    dots.filter(|dot| dot.at.iter().all(|value| value.is_finite())).collect()
}

fn bins(tally: &MatchTally, measure: Statistic) -> Vec<Bin> {
    let values = tally.measurer.values(&tally.matches, measure);
    let Some([mut low, high]) = span(&values, 0.0) else { return Vec::new() };
    let mut width = ((high - low) / BINS as f64).max(1e-6) * (1.0 + 1e-9);
    if measure == Statistic::Impacts {
        // Bins that held different numbers of whole values would show false peaks.
        (low, width) = (low - 0.5, width.ceil());
    }
    let edge = |bin: usize| low + width * bin as f64;
    let bin_of = |value: f64| ((value - low) / width) as usize;
    let mut bins: Vec<_> = (0..=bin_of(high))
        .map(|bin| Bin { range: [edge(bin), edge(bin + 1)], matches: 0, shown: 0 })
        .collect();
    for (id, value) in tally.matches.ids().into_iter().zip(values).filter(|it| it.1.is_finite()) {
        let bin = &mut bins[bin_of(value)];
        bin.matches += 1;
        bin.shown += usize::from(tally.shown.contains(id));
    }
    bins
}

/// How often the body ends over each place, as a level sheet just under the height at which it mostly ends.
fn heat(tally: &MatchTally, palette: &Palette) -> Option<Drawable> {
    const BLUR: isize = 3;
    let ends = tally.measurer.ends(&tally.shown.ids());
    let along = |axis: usize, trim| span(&ends.iter().map(|end| end[axis]).collect::<Vec<_>>(), trim);
    let ([left, right], [back, front]) = (along(0, 0.002)?, along(2, 0.002)?);
    let radius = tally.measurer.worlds.shot().scene.radius(*tally.measurer.bodies.first()?);
    let height = along(1, 0.25)?[0];
    let height = if height.abs() > radius { height - 0.5 * radius } else { 0.0 };
    let cell = (right - left).max(front - back).max(radius) / (CELLS - 4 * BLUR as usize) as f64;
    let corner = [left + right, back + front].map(|sum| (sum - cell * CELLS as f64) / 2.0);

    let mut density = vec![[0.0; CELLS + 1]; CELLS + 1];
    for end in ends.iter().filter(|end| end[0].is_finite()) {
        let [x, z] = [(end[0] - corner[0]) / cell, (end[2] - corner[1]) / cell];
        let near = |at: f64| (at as isize - BLUR).max(0)..=(at as isize + BLUR + 1).min(CELLS as isize);
        for (i, j) in near(x).flat_map(|i| near(z).map(move |j| (i, j))) {
            let squared = ((i as f64 - x).powi(2) + (j as f64 - z).powi(2)) / (BLUR * BLUR) as f64;
            density[i as usize][j as usize] += (1.0 - squared).max(0.0).powi(2);
        }
    }
    let most = density.as_flattened().iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let vertex = |(i, j): (usize, usize)| {
        let share = (density[i][j] / most).sqrt();
        let color = tint(palette.ramp(share), (share * 3.0).min(0.9) as f32);
        Vertex { position: [i as f32, 0.0, j as f32], normal: [0.0, 1.0, 0.0], color }
    };
    let cells = (0..CELLS).flat_map(|i| (0..CELLS).map(move |j| (i, j)));
    let corners =
        cells.flat_map(|(i, j)| [(i, j), (i, j + 1), (i + 1, j + 1), (i, j), (i + 1, j + 1), (i + 1, j)]);
    let mesh = Arc::new(GpuMesh::new(corners.map(vertex).collect()));
    let pose = Isometry3::translation(corner[0], height, corner[1]);
    Some(Drawable::new(&mesh, pose, Vector3::repeat(cell), WHITE, Shading::Flat))
}
