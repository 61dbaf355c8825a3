//! The few colours that stand for all of a GIF's.
//!
//! NeuQuant, which the `gif` crate has, learns from pixels as they come. It spends a palette on a wide, dark sky, and
//! leaves a small prop in bands.

use std::collections::HashMap;

use image::RgbaImage;

/// One of a GIF's 256 indices is kept for pixels that stay as they were.
pub const MOST_COLORS: usize = 255;
/// More different colours than this are merged before any are chosen, to bound the work.
const MOST_COUNTED: usize = 20_000;
/// Rounds of k-means.
const REFINEMENTS: usize = 3;
/// A colour that is this near to a chosen one, in steps of 1/255, is not dithered: it would cost bytes, and not show.
const NEAR_ENOUGH: f32 = 5.0;

/// How much a difference in red, green and blue shows.
const VISIBILITY: [f32; 3] = [1.0, 1.25, 0.75];

/// A colour, with each channel multiplied by its visibility.
type Tone = [f32; 3];

fn tone([red, green, blue]: [u8; 3]) -> Tone {
    [f32::from(red) * VISIBILITY[0], f32::from(green) * VISIBILITY[1], f32::from(blue) * VISIBILITY[2]]
}

/// Squared.
fn distance(a: &Tone, b: &Tone) -> f32 {
    let (red, green, blue) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    red * red + green * green + blue * blue
}

fn nearest(tones: &[Tone], to: &Tone) -> usize {
    let (mut best, mut least) = (0, f32::INFINITY);
    for (index, tone) in tones.iter().enumerate() {
        let apart = distance(tone, to);
        if apart < least {
            (best, least) = (index, apart);
        }
    }
    best
}

/// How many pixels have each colour.
pub struct ColorCensus(HashMap<[u8; 3], u32>);

/// Tones, each with its weight.
struct Cluster {
    members: Vec<(Tone, f32)>,
    mean: Tone,
    /// The weighted sum of squared distances from the mean, along each channel.
    spread: [f32; 3],
}

impl Cluster {
    fn of(members: Vec<(Tone, f32)>) -> Self {
        let sum = |term: &dyn Fn(&Tone) -> f32| {
            members.iter().map(|(tone, weight)| term(tone) * weight).sum::<f32>()
        };
        let weight = sum(&|_| 1.0);
        let mean = [0, 1, 2].map(|channel| sum(&|tone| tone[channel]) / weight);
        let spread = [0, 1, 2].map(|channel| sum(&|tone| (tone[channel] - mean[channel]).powi(2)));
        Self { members, mean, spread }
    }

    fn error(&self) -> f32 {
        if self.members.len() > 1 { self.spread.iter().sum() } else { 0.0 }
    }

    /// At its mean, across the channel in which it spreads most.
    fn split(mut self) -> [Self; 2] {
        let channel = (0..3).max_by(|&a, &b| self.spread[a].total_cmp(&self.spread[b])).unwrap_or(0);
        self.members.sort_by(|a, b| a.0[channel].total_cmp(&b.0[channel]));
        let below = self.members.partition_point(|it| it.0[channel] < self.mean[channel]);
        let upper = self.members.split_off(below.clamp(1, self.members.len() - 1));
        [self.members, upper].map(Self::of)
    }
}

impl ColorCensus {
    /// A row that stays as it was in the image before is read only once.
    pub fn of(images: &[&RgbaImage]) -> Self {
        let mut counts = HashMap::<[u8; 3], u32>::new();
        let [width, height] =
            images.first().map_or([0; 2], |it| [it.width(), it.height()].map(|side| side as usize));
        for y in 0..height {
            let rows = Vec::from_iter(images.iter().map(|it| &it.as_chunks::<4>().0[y * width..][..width]));
            for same in rows.chunk_by(|a, b| a == b) {
                for run in same[0].chunk_by(|a, b| a == b) {
                    *counts.entry([run[0][0], run[0][1], run[0][2]]).or_default() +=
                        (run.len() * same.len()) as u32;
                }
            }
        }
        Self(counts)
    }

    /// Each counts for the root of its pixels, so that a small body is not outvoted by its background.
    fn weighted(&self) -> Vec<(Tone, f32)> {
        let mut colors = Vec::from_iter(self.0.iter().map(|(&color, &count)| (color, count)));
        let merged = |bits: u32| {
            let cell = |color: [u8; 3]| color.map(|channel| channel >> bits);
            colors.sort_unstable_by_key(|&(color, _)| (cell(color), color));
            let weighted = |&(color, count): &([u8; 3], u32)| (tone(color), (count as f32).sqrt());
            let merge = |cell: &[([u8; 3], u32)]| {
                let cluster = Cluster::of(cell.iter().map(weighted).collect());
                (cluster.mean, cluster.members.iter().map(|member| member.1).sum())
            };
            Vec::from_iter(colors.chunk_by(|a, b| cell(a.0) == cell(b.0)).map(merge))
        };
        (0..u8::BITS).map(merged).find(|tones| tones.len() <= MOST_COUNTED).unwrap_or_default()
    }

    /// Splits the cluster with the most error until there are enough, and then refines them by k-means.
    pub fn choose(&self) -> ColorTable {
        let tones = self.weighted();
        let mut clusters = vec![Cluster::of(tones.clone())];
        while clusters.len() < MOST_COLORS
            && let Some(worst) =
                (0..clusters.len()).max_by(|&a, &b| clusters[a].error().total_cmp(&clusters[b].error()))
            && clusters[worst].error() > 0.0
        {
            let halves = clusters.swap_remove(worst).split();
            clusters.extend(halves);
        }
        let mut means = Vec::from_iter(clusters.iter().map(|cluster| cluster.mean));
        for _ in 0..REFINEMENTS {
            let mut members = vec![Vec::new(); means.len()];
            tones.iter().for_each(|member| members[nearest(&means, &member.0)].push(*member));
            means = members.into_iter().filter(|it| !it.is_empty()).map(|it| Cluster::of(it).mean).collect();
        }
        let colors =
            Vec::from_iter(means.iter().map(|it| [0, 1, 2].map(|c| (it[c] / VISIBILITY[c]).round() as u8)));
        ColorTable { tones: colors.iter().copied().map(tone).collect(), colors, mixes: HashMap::new() }
    }
}

pub struct ColorTable {
    pub colors: Vec<[u8; 3]>,
    tones: Vec<Tone>,
    mixes: HashMap<[u8; 3], Mix>,
}

/// Two of a table's colours, which stand for another in a fixed pattern. Error diffusion would make a still
/// background boil, and every frame be stored whole.
#[derive(Clone, Copy)]
pub struct Mix {
    indices: [u8; 2],
    /// In how many of 16 pixels it is the second.
    share: u8,
}

impl Mix {
    pub fn at(self, x: usize, y: usize) -> u8 {
        const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        self.indices[usize::from(BAYER[y % 4][x % 4] < self.share)]
    }
}

impl ColorTable {
    pub fn mix(&mut self, color: [u8; 3]) -> Mix {
        let tones = &self.tones;
        *self.mixes.entry(color).or_insert_with(|| {
            let wanted = tone(color);
            let first = nearest(tones, &wanted);
            let (near, miss) = (tones[first], distance(&tones[first], &wanted));
            if miss <= NEAR_ENOUGH * NEAR_ENOUGH {
                return Mix { indices: [first as u8; 2], share: 0 };
            }
            // The second lies beyond the colour, as seen from the first.
            let second = nearest(tones, &[0, 1, 2].map(|c| 2.0 * wanted[c] - near[c]));
            let along: f32 = (0..3).map(|c| (wanted[c] - near[c]) * (tones[second][c] - near[c])).sum();
            let share = along / distance(&tones[second], &near).max(1.0);
            Mix { indices: [first as u8, second as u8], share: (16.0 * share).round() as u8 }
        })
    }
}
