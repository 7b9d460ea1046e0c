//! Runs one job for each function, in batches, on as many threads as the module repays.
//!
//! The results are in module order and the error is that of the first function that fails, so
//! neither depends on the batches, on the number of threads or on their timing.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::Error;

/// About a millisecond of work, which repays starting a thread and warming its buffers.
const INSTRUCTIONS_PER_THREAD: u64 = 4000;

/// The data of this many instructions fits in a core's second-level cache.
const INSTRUCTIONS_PER_BATCH: u64 = 2000;

/// Each job of a batch has buffers of its own.
const JOBS_PER_BATCH: usize = 16;

/// With this many, those buffers repay their making, and the threads end at nearly the same time.
const BATCHES_PER_THREAD: u64 = 16;

/// As much as a main thread has, so that an input works on all threads or on none.
const STACK_BYTES: usize = 8 << 20;

/// One thread's state.
pub(crate) trait Worker {
    type Product: Send;
    type Summary: Send;

    /// A product for each job. The error may be that of any, and leaves the worker unfit for more.
    fn run(&mut self, batch: &[usize]) -> Result<Vec<Self::Product>, Error>;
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
    run_batches(sizes, batches(sizes, threads), threads, new_worker)
}

/// The same, but jobs start one at a time and in their order, so that one may wait for an earlier.
pub(crate) fn run_in_order<W: Worker>(
    sizes: &[u32],
    limit: Option<NonZeroUsize>,
    new_worker: impl Fn() -> W + Sync,
) -> Result<Finished<W>, Error> {
    let batches = (0..sizes.len()).map(|job| vec![job]).collect();
    run_batches(sizes, batches, thread_count(sizes, limit), new_worker)
}

fn run_batches<W: Worker>(
    sizes: &[u32],
    batches: Vec<Vec<usize>>,
    threads: usize,
    new_worker: impl Fn() -> W + Sync,
) -> Result<Finished<W>, Error> {
    let queue = Queue { batches, next: AtomicUsize::new(0) };
    let work = || queue.drain(new_worker());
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
    let mut endings = Vec::new();
    for Share { done, ending } in shares {
        endings.push(ending);
        for (&job, product) in done.into_iter().flat_map(|(batch, made)| batch.iter().zip(made)) {
            slots[job] = Some(product);
        }
    }
    // Whatever batch failed, the functions that are left show the first failure if they go alone.
    let summaries = endings.into_iter().collect::<Result<_, _>>().map_err(|error| {
        let mut worker = new_worker();
        let mut undone = (0..slots.len()).filter(|&job| slots[job].is_none());
        undone.find_map(|job| worker.run(&[job]).err()).unwrap_or(error)
    })?;
    Ok(Finished { products: slots.into_iter().flatten().collect(), summaries })
}

pub(crate) fn total(sizes: &[u32]) -> u64 {
    sizes.iter().copied().map(u64::from).sum()
}

fn thread_count(sizes: &[u32], limit: Option<NonZeroUsize>) -> usize {
    let useful = sizes.len().min((total(sizes) / INSTRUCTIONS_PER_THREAD) as usize);
    if useful <= 1 {
        return 1;
    }
    limit.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(useful)
}

/// Neighbours go together, since they lie together in the input and share types and callees.
///
/// The largest batch is first, because a large function that started last would leave the other
/// threads idle. So is the largest job of each, so that only a worker's first buffers grow large.
fn batches(sizes: &[u32], threads: usize) -> Vec<Vec<usize>> {
    let most = INSTRUCTIONS_PER_BATCH.min(total(sizes) / (threads as u64 * BATCHES_PER_THREAD));
    let mut batches: Vec<(u64, Vec<usize>)> = Vec::new();
    for (job, size) in sizes.iter().copied().map(u64::from).enumerate() {
        match batches.last_mut() {
            Some((sum, jobs)) if *sum + size <= most && jobs.len() < JOBS_PER_BATCH => {
                *sum += size;
                jobs.insert(jobs.partition_point(|&other| sizes[other] >= sizes[job]), job);
            }
            _ => batches.push((size, vec![job])),
        }
    }
    batches.sort_unstable_by_key(|&(sum, _)| Reverse(sum));
    batches.into_iter().map(|(_, jobs)| jobs).collect()
}

struct Queue {
    batches: Vec<Vec<usize>>,
    next: AtomicUsize,
}

/// What one thread did.
struct Share<'q, W: Worker> {
    done: Vec<(&'q [usize], Vec<W::Product>)>,
    ending: Result<W::Summary, Error>,
}

impl Queue {
    /// A failure empties the queue, which stops the other threads too.
    fn drain<W: Worker>(&self, mut worker: W) -> Share<'_, W> {
        let mut done = Vec::new();
        while let Some(batch) = self.batches.get(self.next.fetch_add(1, Relaxed)) {
            match worker.run(batch) {
                Ok(products) => done.push((&batch[..], products)),
                Err(error) => {
                    self.next.store(self.batches.len(), Relaxed);
                    return Share { done, ending: Err(error) };
                }
            }
        }
        Share { done, ending: Ok(worker.finish()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each job's number, and fails on the last of the `faulty` jobs in a batch.
    struct Echo<'a> {
        faulty: &'a [usize],
    }

    impl Worker for Echo<'_> {
        type Product = usize;
        type Summary = ();

        fn run(&mut self, batch: &[usize]) -> Result<Vec<usize>, Error> {
            match batch.iter().filter(|job| self.faulty.contains(job)).max() {
                Some(job) => Err(Error::new(ir::Error::new(format!("job {job} failed")))),
                None => Ok(batch.to_vec()),
            }
        }

        fn finish(self) {}
    }

    #[test]
    fn small_neighbours_share_a_batch_and_large_jobs_start_first() {
        let batches = batches(&[400, 500, 200, 12000, 450, 100, 120, 800, 300], 1);
        assert_eq!(batches, [vec![3], vec![1, 0], vec![7], vec![4, 6, 5], vec![8], vec![2]]);
    }

    #[test]
    fn products_are_in_order_and_the_error_is_that_of_the_first_job_to_fail() {
        let mut random = fastrand::Rng::with_seed(1);
        for threads in (1..=4).cycle().take(100).map(NonZeroUsize::new) {
            let sizes: Vec<_> = (0..random.usize(1..400)).map(|_| random.u32(..400)).collect();
            let finished = run_all(&sizes, threads, || Echo { faulty: &[] }).unwrap();
            assert!(finished.products.into_iter().eq(0..sizes.len()));

            let first = random.usize(..sizes.len());
            let faulty = &[first, first + 1, random.usize(first..sizes.len())];
            let error = run_all(&sizes, threads, || Echo { faulty }).err().unwrap();
            assert!(error.to_string().contains(&format!("job {first} failed")), "{error}");
        }
    }
}
