//! Hands batches of worlds to the threads, and gathers them in order into blocks.
//!
//! A thread shares nothing with the others within a batch. Batches are sized by the clock, and so are blocks,
//! but no world's bytes depend on which it falls in.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::maker::WorldMaker;
use super::{Progress, Sampler};
use crate::Error;
use crate::block::{Block, BlockBuilder};

/// How long a batch should take, in seconds: long beside the cost of handing it over, and short beside a frame.
const BATCH_TIME: f64 = 0.01;
const MOST_IN_A_BATCH: u64 = 1 << 14;
/// Batches under way for each thread. They bound memory, and keep threads busy while a slow one is awaited.
const BATCHES_AHEAD: usize = 4;
/// A block is closed at this many bytes. It is what one damaged byte costs, and what one thread queries.
const BLOCK_BYTES: usize = 1 << 20;

type Deliver<'a> = dyn FnMut(Block, Progress) -> Result<(), Error> + 'a;

struct WorldBatch {
    worlds: BlockBuilder,
    /// Whether it was not cut short.
    is_whole: bool,
    time: Duration,
}

/// Makes the worlds of some ascending ranges, and delivers a block at least every `pace`, if there is one.
pub(super) fn run(
    sampler: &Sampler,
    ranges: &[Range<u64>],
    cancel: &AtomicBool,
    pace: Duration,
    deliver: &mut Deliver,
) -> Result<Progress, Error> {
    let planned = ranges.iter().map(|range| range.end - range.start).sum();
    let threads = (sampler.threads as u64).min(planned).max(1) as usize;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|at| format!("sampler {at}"))
        .build()?;
    let progress = Progress { planned, ..Progress::default() };
    let mut gatherer =
        Gatherer { block: BlockBuilder::starting_at(0), since: Instant::now(), pace, progress, deliver };
    let mut queue = BatchQueue { ranges: ranges.iter().cloned().collect(), left: planned, size: 1, threads };
    let (makers, stop) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let is_over = || cancel.load(Ordering::Relaxed) || stop.load(Ordering::Relaxed);
    pool.in_place_scope(|scope| {
        let mut under_way = VecDeque::new();
        let mut gather_all = || loop {
            while let Some(numbers) =
                (under_way.len() < BATCHES_AHEAD * threads).then(|| queue.next()).flatten()
            {
                let ((sender, receiver), makers, is_over) = (mpsc::sync_channel(1), &makers, &is_over);
                // Sending fails only once nobody is waiting.
                scope.spawn(move |_| drop(sender.send(make(sampler, makers, numbers, is_over))));
                under_way.push_back(receiver);
            }
            let Some(batch) = gatherer.wait_for(under_way.pop_front())? else { return Ok(()) };
            queue.learn(&batch);
            gatherer.add(&batch.worlds)?;
            if !batch.is_whole {
                return Ok(());
            }
        };
        let outcome: Result<(), Error> = gather_all();
        stop.store(true, Ordering::Relaxed);
        outcome
    })?;
    gatherer.flush()?;
    Ok(gatherer.progress)
}

fn make<'a>(
    sampler: &'a Sampler,
    makers: &Mutex<Vec<WorldMaker<'a>>>,
    numbers: Range<u64>,
    is_over: &impl Fn() -> bool,
) -> Result<WorldBatch, Error> {
    let idle = || makers.lock().unwrap_or_else(PoisonError::into_inner);
    let maker = idle().pop();
    let (mut maker, began) = (maker.unwrap_or_else(|| WorldMaker::new(sampler)), Instant::now());
    let worlds = maker.make(numbers.clone(), is_over)?;
    idle().push(maker);
    Ok(WorldBatch { is_whole: worlds.tally.numbers == numbers, worlds, time: began.elapsed() })
}

/// The numbers that are yet to be handed out.
struct BatchQueue {
    ranges: VecDeque<Range<u64>>,
    left: u64,
    /// Of a batch.
    size: u64,
    threads: usize,
}

impl BatchQueue {
    fn next(&mut self) -> Option<Range<u64>> {
        // The last batches shrink, so that the threads finish together.
        let size = self.size.min(self.left.div_ceil(self.threads as u64));
        let range = self.ranges.front_mut()?;
        let batch = range.start..range.start + size.min(range.end - range.start);
        (range.start, self.left) = (batch.end, self.left - (batch.end - batch.start));
        self.ranges.pop_front_if(|range| range.is_empty());
        Some(batch)
    }

    fn learn(&mut self, batch: &WorldBatch) {
        let count = batch.worlds.tally.numbers.end - batch.worlds.tally.numbers.start;
        let fitting = (count as f64 * BATCH_TIME / batch.time.as_secs_f64()) as u64;
        self.size = fitting.min(8 * count).clamp(1, MOST_IN_A_BATCH);
    }
}

/// Joins batches into blocks, and delivers each when it is large or old enough.
struct Gatherer<'a, 'b> {
    block: BlockBuilder,
    /// When the last was delivered.
    since: Instant,
    pace: Duration,
    progress: Progress,
    deliver: &'a mut Deliver<'b>,
}

impl Gatherer<'_, '_> {
    /// `None` if there is no batch, or its thread has panicked, which the pool then passes on.
    fn wait_for(
        &mut self,
        batch: Option<Receiver<Result<WorldBatch, Error>>>,
    ) -> Result<Option<WorldBatch>, Error> {
        let Some(batch) = batch else { return Ok(None) };
        loop {
            if self.since.elapsed() >= self.pace {
                self.flush()?;
            }
            match batch.recv_timeout(self.pace.saturating_sub(self.since.elapsed())) {
                Ok(batch) => return batch.map(Some),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    fn add(&mut self, batch: &BlockBuilder) -> Result<(), Error> {
        let follows = batch.tally.numbers.start == self.block.tally.numbers.end;
        if !follows || self.block.records.len() + batch.records.len() > BLOCK_BYTES {
            self.flush()?;
            self.block.tally.numbers = batch.tally.numbers.start..batch.tally.numbers.start;
        }
        self.block.append(batch);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.since = Instant::now();
        let block = self.block.finish();
        if block.tally.numbers.is_empty() {
            return Ok(());
        }
        self.progress.tried += block.tally.numbers.end - block.tally.numbers.start;
        self.progress.kept += u64::from(block.tally.count);
        self.progress.failed += u64::from(block.tally.failed);
        (self.deliver)(block, self.progress)
    }
}
