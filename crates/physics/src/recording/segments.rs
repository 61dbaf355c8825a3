//! One body's segments, in chunks that the branches of a world share.
//!
//! A chunk is written to only while one branch has it. After that it never changes, and each branch goes on in a
//! chunk of its own.

use std::ops::Range;
use std::sync::Arc;

use super::StepKind;
use super::segment::{Glide, HigherTerms, Segment};
use crate::Relabelling;
use crate::math::Vec3;
use crate::motion::{Seat, Trajectory};

/// The most segments in a chunk. Longer chunks would leave more memory unused at the end of each body's last.
const CHUNK: usize = 64;

#[derive(Debug, Default)]
struct SegmentChunk {
    /// One for each segment.
    glides: Vec<Glide>,
    /// One for each segment that is curved.
    higher: Vec<HigherTerms>,
    /// If they are the motion of a cluster, its seat. All of its bodies then share the chunk.
    cluster: Option<Seat>,
}

impl SegmentChunk {
    #[inline]
    fn truncate(&mut self, len: usize) {
        if let Some(first) = self.glides.get(len) {
            self.higher.truncate(first.curved_before as usize);
            self.glides.truncate(len);
        }
    }

    #[inline]
    fn push(&mut self, motion: &Trajectory, center_of_mass: Vec3, step_kind: StepKind) {
        let center_of_mass = self.cluster.map_or(center_of_mass, |seat| seat.center);
        let glide = Glide::of(motion, center_of_mass, step_kind, self.higher.len());
        if glide.is_curved {
            push_thriftily(&mut self.higher, HigherTerms::of(motion));
        }
        push_thriftily(&mut self.glides, glide);
    }
}

/// A `Vec` would begin with room for four, and most bodies of a large scene may never move.
#[inline(always)]
fn push_thriftily<T>(items: &mut Vec<T>, item: T) {
    if items.capacity() == 0 {
        items.reserve_exact(1);
    }
    items.push(item);
}

/// The first segments of a chunk, as one branch has them. It may have replaced the last in a later chunk.
#[derive(Clone, Debug)]
struct Run {
    chunk: Arc<SegmentChunk>,
    /// Their numbers among the body's segments. It is never empty.
    numbers: Range<usize>,
}

impl Run {
    #[inline]
    fn glides(&self) -> &[Glide] {
        &self.chunk.glides[..self.numbers.len()]
    }

    /// Only reads the count, where `Arc::get_mut` would write to memory that other threads are reading.
    #[inline]
    fn is_shared(&self) -> bool {
        Arc::strong_count(&self.chunk) > 1
    }
}

/// A body's segments in order of time. A clone shares them.
#[derive(Debug, Default)]
pub struct Segments {
    runs: Vec<Run>,
    seat: Seat,
    pub(crate) relabelling: Relabelling,
    /// Chunks that no branch uses, kept for their memory.
    spare: Vec<Arc<SegmentChunk>>,
}

impl Clone for Segments {
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone(), spare: Vec::new(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.share(source);
        (self.seat, self.relabelling) = (source.seat, source.relabelling);
    }
}

impl Segments {
    /// Takes another's chunks in place of its own.
    pub(super) fn share(&mut self, source: &Self) {
        // Threads that branch one world again and again would otherwise all write to its chunks' counts.
        let is_same = |(a, b): &(&Run, &Run)| Arc::ptr_eq(&a.chunk, &b.chunk);
        let common = self.runs.iter().zip(&source.runs).take_while(is_same).count();
        self.keep_runs(common);
        self.runs.iter_mut().zip(&source.runs).for_each(|(own, run)| own.numbers = run.numbers.clone());
        self.runs.extend_from_slice(&source.runs[common..]);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |run| run.numbers.end)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<Segment<'_>> {
        let run = self.runs.get(self.runs.partition_point(|run| run.numbers.end <= number))?;
        Some(self.segment(run, &run.glides()[number - run.numbers.start]))
    }

    #[inline]
    pub fn last(&self) -> Option<Segment<'_>> {
        let run = self.runs.last()?;
        Some(self.segment(run, run.glides().last()?))
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Segment<'_>> {
        self.range(0..self.len())
    }

    /// Those that have these numbers.
    #[inline]
    pub fn range(&self, Range { start, end }: Range<usize>) -> impl DoubleEndedIterator<Item = Segment<'_>> {
        let runs = &self.runs[self.runs.partition_point(|run| run.numbers.end <= start)..];
        runs[..runs.partition_point(|run| run.numbers.start < end)].iter().flat_map(move |run| {
            let within = |number: usize| number.clamp(run.numbers.start, run.numbers.end) - run.numbers.start;
            run.glides()[within(start)..within(end.max(start))]
                .iter()
                .map(move |glide| self.segment(run, glide))
        })
    }

    /// How many start before a time.
    #[inline]
    pub fn count_before(&self, time: f64) -> usize {
        self.search(time).map_or(0, |(run, count)| run.numbers.start + count)
    }

    /// The one that leads up to a time: the last that starts before it, or else the first.
    #[inline]
    pub fn leading_to(&self, time: f64) -> Option<Segment<'_>> {
        let (run, count) = self.search(time)?;
        Some(self.segment(run, &run.glides()[count.saturating_sub(1)]))
    }

    /// The run that leads up to a time, and how many of its segments start before then.
    #[inline]
    fn search(&self, time: f64) -> Option<(&Run, usize)> {
        let later = self.runs.get(1..)?;
        let run = &self.runs[later.partition_point(|run| run.chunk.glides[0].start < time)];
        Some((run, run.glides().partition_point(|glide| glide.start < time)))
    }

    #[inline]
    fn segment<'a>(&'a self, run: &'a Run, glide: &'a Glide) -> Segment<'a> {
        let higher = glide.is_curved.then(|| &run.chunk.higher[glide.curved_before as usize]);
        Segment {
            glide,
            higher,
            seat: &self.seat,
            cluster: run.chunk.cluster.as_ref(),
            relabelling: self.relabelling,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.keep_runs(0);
    }

    pub(super) fn reset(&mut self, seat: Seat) {
        self.clear();
        (self.seat, self.relabelling) = (seat, Relabelling::NONE);
    }

    /// Adds a segment. One that has had no time to run gives way to it.
    #[inline]
    pub(super) fn begin(&mut self, motion: &Trajectory, step_kind: StepKind, cluster: Option<Seat>) {
        if let Some(run) = self.runs.last_mut() {
            if run.glides().last().is_some_and(|last| last.start == motion.start) {
                run.numbers.end -= 1;
            }
            if run.numbers.len() < CHUNK
                && run.chunk.cluster == cluster
                && !run.is_shared()
                && let Some(chunk) = Arc::get_mut(&mut run.chunk)
            {
                chunk.truncate(run.numbers.len());
                chunk.push(motion, self.seat.center, step_kind);
                run.numbers.end += 1;
                return;
            }
        }
        self.begin_run(motion, step_kind, cluster);
    }

    #[cold]
    fn begin_run(&mut self, motion: &Trajectory, step_kind: StepKind, cluster: Option<Seat>) {
        self.runs.pop_if(|run| run.numbers.is_empty());
        let (first, mut shared) = (self.len(), self.spare.pop().unwrap_or_default());
        let chunk = Arc::get_mut(&mut shared).expect("a spare chunk has no other owner");
        chunk.truncate(0);
        chunk.cluster = cluster;
        // A body that has filled a chunk is likely to fill the next, and growing that would leave holes in memory.
        if self.runs.last().is_some_and(|run| run.numbers.len() == CHUNK) {
            chunk.glides.reserve_exact(CHUNK);
        }
        chunk.push(motion, self.seat.center, step_kind);
        push_thriftily(&mut self.runs, Run { chunk: shared, numbers: first..first + 1 });
    }

    /// Drops the later runs. Their chunks are used again in the same order, so the same world finds room in each.
    fn keep_runs(&mut self, count: usize) {
        // A branch inherits the chunks of parents that are gone, and must not hoard them.
        let most = self.runs.capacity();
        for run in self.runs.drain(count..).rev() {
            if !run.is_shared() && self.spare.len() < most {
                self.spare.push(run.chunk);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::math::Quat;

    const CENTER: Vec3 = Vec3::new(0.5, 0.0, -0.25);

    /// A glide, or one that differs from a glide in a single term.
    fn motion(start: f64, random: &mut StdRng) -> Trajectory {
        let mut vector = || Vec3::from_fn(|_| random.random());
        let mut motion = Trajectory::still(start, CENTER, vector(), Quat::exp(vector()));
        (motion.path[1], motion.turn[0], motion.velocity) = (vector(), vector(), [vector(), vector()]);
        (motion.spin[0], motion.spin[1]) = (vector(), vector());
        match random.random_range(0..16) {
            0 => motion.path[2].y = -0.0,
            term @ 1..4 => motion.turn[term].x = 1.0,
            term @ 4..6 => motion.spin[term - 2].z = 1.0,
            6 => motion.center = Vec3::ZERO,
            7 => motion.tumbles = true,
            _ => {}
        }
        motion
    }

    fn assert_holds(segments: &Segments, list: &[Trajectory], random: &mut StdRng) {
        // The printed form tells the two zeros apart.
        let read = |segment: Option<Segment>| format!("{:?}", segment.map(|it| it.motion()));
        let listed = |number: usize| format!("{:?}", list.get(number));
        let [from, to] = [0; 2].map(|_| random.random_range(0..list.len() + 2));
        let before = list.iter().filter(|it| it.start < to as f64).count();
        assert_eq!((segments.len(), segments.count_before(to as f64)), (list.len(), before));
        assert_eq!(read(segments.get(from)), listed(from));
        assert_eq!(read(segments.last()), listed(list.len().saturating_sub(1)));
        assert_eq!(read(segments.leading_to(to as f64)), listed(before.saturating_sub(1)));
        let paths = list.iter().take(to).skip(from).map(|it| it.path);
        assert!(segments.range(from..to).map(|it| it.motion().path).eq(paths));
    }

    #[test]
    fn branches_read_as_lists_that_were_copied() {
        let random = &mut StdRng::seed_from_u64(1);
        let mut branches = vec![(Segments::default(), Vec::<Trajectory>::new()); 3];
        branches.iter_mut().for_each(|branch| branch.0.reset(Seat { center: CENTER, ..Seat::default() }));
        for _ in 0..600 {
            let first = random.random_range(0..3);
            let [(segments, list), other] = branches.get_disjoint_mut([first, (first + 1) % 3]).unwrap();
            match random.random_range(0..12) {
                0 => (segments.clear(), list.clear()).0,
                1 => (*segments, *list) = other.clone(),
                2..5 => (segments.clone_from(&other.0), list.clone_from(&other.1)).0,
                kind => {
                    for _ in 0..if kind == 5 { 2 * CHUNK } else { 1 } {
                        let start =
                            list.last().map_or(0.0, |it| it.start + f64::from(random.random_bool(0.7)));
                        list.pop_if(|last| last.start == start);
                        list.push(motion(start, random));
                        segments.begin(&list[list.len() - 1], StepKind::Heap, None);
                    }
                }
            }
            branches.iter().for_each(|(segments, list)| assert_holds(segments, list, random));
        }
    }

    #[test]
    fn glide_takes_about_half_the_bytes_and_a_clone_none() {
        let mut segments = Segments::default();
        let written = allocation_counter::measure(|| {
            for step in 0..1024 {
                segments.begin(
                    &Trajectory::still(step.into(), Vec3::ZERO, Vec3::X, Quat::IDENTITY),
                    StepKind::Heap,
                    None,
                );
            }
        });
        assert!(written.bytes_current < 1024 * 220, "{written:?}");
        assert!(allocation_counter::measure(|| drop(segments.clone())).bytes_total < 1024);
    }
}
