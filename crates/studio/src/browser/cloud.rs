//! The paths of many worlds, as many as the GPU can draw.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::Pos2;
use manyworlds_worlds::{Selection, StoredWorld};

use nalgebra::Point3;

use super::statistic::{Statistic, span};
use super::tally::MatchTally;
use crate::Error;
use crate::palette::{Palette, tint};
use crate::render::{LineSegment, Rgba, WHITE};
use crate::stage::{path_segments, paths};
use crate::view::{Screen, distance_to_segment};

/// How near a path the pointer must be, in points.
const REACH: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub color_by: Statistic,
    pub palette: &'static Palette,
    /// The most segments to draw.
    pub budget: usize,
}

pub struct Cloud {
    pub shown: Arc<Paths>,
    /// The rest, in white, to be drawn faded.
    pub rejected: Arc<Paths>,
    /// The values at the two ends of the colours.
    pub range: Option<[f64; 2]>,
    pub style: Style,
    bodies: Vec<usize>,
}

#[derive(Default)]
pub struct Paths {
    pub segments: Arc<[LineSegment]>,
    pub worlds: Vec<WorldPath>,
}

/// One world's part of the paths.
pub struct WorldPath {
    pub id: u64,
    pub world: StoredWorld,
    pub color: Rgba,
    segments: Range<usize>,
}

impl Cloud {
    /// What is the same in `earlier` is shared with it, and so stays on the GPU.
    pub fn new(tally: &MatchTally, style: Style, earlier: Option<&Self>) -> Result<Self, Error> {
        let measurer = &tally.measurer;
        let earlier = earlier.filter(|earlier| earlier.bodies == measurer.bodies && earlier.style == style);
        let all = measurer.worlds.all();
        let is_filtered = tally.shown.count() < all.count();
        let faded_budget = if is_filtered { style.budget / 2 } else { 0 };

        let mut shown =
            gather(tally, &tally.shown, style.budget - faded_budget, earlier.map(|it| &*it.shown))?;
        let last = shown.1.last().map_or(0, |path| path.id);
        let values = measurer.values(&tally.shown.filter(|id| id <= last), style.color_by);
        let range = span(&values, 0.02);
        let [low, high] = range.unwrap_or([0.0, 1.0]);
        for (path, value) in shown.1.iter_mut().zip(values) {
            path.color = tint(style.palette.ramp((value - low) / (high - low)), 1.0);
            let points = shown.0[path.segments.clone()].as_flattened_mut();
            points.iter_mut().for_each(|point| point.color = path.color);
        }
        // The faded paths are the first worlds, match or not, so that they stay put while a region moves.
        let rejected = match earlier.map(|earlier| &earlier.rejected) {
            Some(paths) if is_filtered && paths.segments.len() >= faded_budget => paths.clone(),
            _ => Paths::new(gather(tally, &all, faded_budget, None)?),
        };
        let shown = match earlier.map(|earlier| &earlier.shown) {
            Some(paths) if *paths.segments == *shown.0 => paths.clone(),
            _ => Paths::new(shown),
        };
        Ok(Self { shown, rejected, range, style, bodies: measurer.bodies.clone() })
    }

    /// Points that hold most of the paths that are shown. A few wild ones would make all the rest small.
    pub fn extent(&self) -> Vec<Point3<f64>> {
        let Paths { segments, worlds } = &*self.shown;
        let ends = worlds.iter().take(200).filter_map(|path| segments.get(path.segments.end.checked_sub(1)?));
        let ends: Vec<_> = ends.map(|segment| Point3::from(segment[1].position).cast::<f64>()).collect();
        let spans = [0, 1, 2].map(|axis| {
            span(&ends.iter().map(|end| end[axis]).collect::<Vec<_>>(), 0.05).unwrap_or_default()
        });
        ends.into_iter()
            .filter(|end| (0..3).all(|axis| (spans[axis][0]..=spans[axis][1]).contains(&end[axis])))
            .collect()
    }

    /// The world whose path is under the pointer. A rejected one is found only if none is shown.
    pub fn pick(&self, screen: &Screen, pointer: Pos2) -> Option<u64> {
        let paths = if self.shown.worlds.is_empty() { &self.rejected } else { &self.shown };
        let distances = paths.segments.iter().enumerate().filter_map(|(index, [a, b])| {
            let ends = [screen.project_raw(a.position)?, screen.project_raw(b.position)?];
            Some((index, distance_to_segment(pointer, ends)))
        });
        let (nearest, _) = distances.filter(|it| it.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(paths.worlds[paths.worlds.partition_point(|path| path.segments.end <= nearest)].id)
    }
}

impl Paths {
    fn new((segments, worlds): (Vec<LineSegment>, Vec<WorldPath>)) -> Arc<Self> {
        Arc::new(Self { segments: segments.into(), worlds })
    }
}

/// The first worlds that fill a budget. Sampled worlds are in no order, so these are a fair sample. Paths that
/// `earlier` has are copied, and not traced again.
fn gather(
    tally: &MatchTally,
    among: &Selection,
    budget: usize,
    earlier: Option<&Paths>,
) -> Result<(Vec<LineSegment>, Vec<WorldPath>), Error> {
    let (mut segments, mut worlds) = (Vec::new(), Vec::new());
    for id in among.ids() {
        if segments.len().max(worlds.len()) >= budget {
            break;
        }
        let (start, color) = (segments.len(), WHITE);
        let known =
            earlier.and_then(|paths| Some((paths, paths.worlds.binary_search_by_key(&id, |it| it.id).ok()?)));
        let world = if let Some((paths, place)) = known {
            segments.extend_from_slice(&paths.segments[paths.worlds[place].segments.clone()]);
            paths.worlds[place].world.clone()
        } else {
            let world = tally.measurer.worlds.world(id)?;
            for path in paths(tally.measurer.worlds.shot(), &world, &tally.measurer.bodies) {
                segments.extend(path_segments(&path, color));
            }
            world
        };
        worlds.push(WorldPath { id, world, color, segments: start..segments.len() });
    }
    Ok((segments, worlds))
}
