//! Runs one job for each function, on as many threads as the module repays.
//!
//! The results are in module order and the error is that of the first function that fails, so
//! neither depends on the number of threads or on their timing.

use std::cmp::Reverse;
use std::iter;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::Error;

/// About a millisecond of work, which repays starting a thread and warming its buffers.
const INSTRUCTIONS_PER_THREAD: u64 = 4000;

/// The threads end within about one run of each other.
const RUNS_PER_THREAD: u64 = 64;

/// As much as a main thread has, so that an input works on all threads or on none.
const STACK_BYTES: usize = 8 << 20;

/// One thread's state.
pub(crate) trait Worker {
    type Product: Send;
    type Summary: Send;

    fn run(&mut self, job: usize) -> Result<Self::Product, Error>;
    fn finish(self) -> Self::Summary;
}

pub(crate) struct Finished<W: Worker> {
    /// One for each job, in order.
    pub products: Vec<W::Product>,
    /// One for each thread.
    pub summaries: Vec<W::Summary>,
}

/// `sizes` has each job's number of instructions.
pub(crate) fn run_all<W: Worker>(
    sizes: &[u32],
    limit: Option<NonZeroUsize>,
    new_worker: impl Fn() -> W + Sync,
) -> Result<Finished<W>, Error> {
    let threads = thread_count(sizes, limit);
    if threads == 1 {
        let mut worker = new_worker();
        let products = (0..sizes.len()).map(|job| worker.run(job)).collect::<Result<_, _>>()?;
        return Ok(Finished { products, summaries: vec![worker.finish()] });
    }

    let queue = Queue::largest_first(sizes, threads);
    let work = || queue.drain(&new_worker);
    let shares = thread::scope(|scope| {
        // A thread that the system refuses only leaves more for the others.
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let others: Vec<_> = (1..threads).map(spawn).map_while(Result::ok).collect();
        let own = work();
        let others =
            others.into_iter().map(|other| other.join().unwrap_or_else(|p| resume_unwind(p)));
        others.chain([own]).collect::<Vec<_>>()
    });

    let mut slots: Vec<_> = sizes.iter().map(|_| None).collect();
    let mut summaries = Vec::new();
    for share in shares {
        summaries.push(share.summary);
        for (job, result) in share.results {
            slots[job] = Some(result);
        }
    }
    // Only jobs after a failure were skipped.
    Ok(Finished { products: slots.into_iter().flatten().collect::<Result<_, _>>()?, summaries })
}

fn total(sizes: &[u32]) -> u64 {
    sizes.iter().copied().map(u64::from).sum()
}

fn thread_count(sizes: &[u32], limit: Option<NonZeroUsize>) -> usize {
    let useful = sizes.len().min((total(sizes) / INSTRUCTIONS_PER_THREAD) as usize);
    if useful <= 1 {
        return 1;
    }
    limit.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(useful)
}

struct Queue {
    runs: Vec<Range<usize>>,
    next: AtomicUsize,
    first_failure: AtomicUsize,
}

/// What one thread did.
struct Share<W: Worker> {
    results: Vec<(usize, Result<W::Product, Error>)>,
    summary: W::Summary,
}

impl Queue {
    /// Neighbours go together, since they lie together in the input and share types and callees.
    /// A large function that started last would leave the other threads idle.
    fn largest_first(sizes: &[u32], threads: usize) -> Self {
        let most = total(sizes) / (threads as u64 * RUNS_PER_THREAD);
        let mut runs: Vec<(u64, Range<usize>)> = Vec::new();
        for (job, size) in sizes.iter().copied().map(u64::from).enumerate() {
            match runs.last_mut() {
                Some((sum, run)) if *sum + size <= most => (*sum, run.end) = (*sum + size, job + 1),
                _ => runs.push((size, job..job + 1)),
            }
        }
        runs.sort_unstable_by_key(|&(sum, _)| Reverse(sum));
        let runs = runs.into_iter().map(|(_, run)| run).collect();
        Self { runs, next: AtomicUsize::new(0), first_failure: AtomicUsize::new(usize::MAX) }
    }

    fn drain<W: Worker>(&self, new_worker: impl Fn() -> W) -> Share<W> {
        let mut worker = new_worker();
        let mut results = Vec::new();
        let runs = iter::from_fn(|| self.runs.get(self.next.fetch_add(1, Relaxed)).cloned());
        for job in runs.flatten() {
            if job > self.first_failure.load(Relaxed) {
                continue;
            }
            let result = worker.run(job);
            if result.is_err() {
                self.first_failure.fetch_min(job, Relaxed);
                // A failure may leave the worker's buffers in any state.
                worker = new_worker();
            }
            results.push((job, result));
        }
        Share { results, summary: worker.finish() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_neighbours_share_a_run_and_a_large_function_starts_first() {
        let queue = Queue::largest_first(&[4, 5, 2, 1260, 3, 3, 1, 2], 2);
        assert_eq!(queue.runs[0], 3..4);
        let mut runs = queue.runs;
        runs.sort_by_key(|run| run.start);
        assert_eq!(runs, [0..2, 2..3, 3..4, 4..8]);
    }
}
