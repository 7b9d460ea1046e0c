//! The clock behind `-time-passes`.

use std::time::{Duration, Instant};

/// The time of each stage, in the order of first use. When it is off, it never reads the clock.
pub(crate) struct Times {
    is_on: bool,
    pub stages: Vec<(&'static str, Duration)>,
}

impl Times {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, stages: Vec::new() }
    }

    pub fn measure<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = self.is_on.then(Instant::now);
        let result = work();
        self.extend(start.map(|start| (stage, start.elapsed())));
        result
    }

    pub fn extend(&mut self, times: impl IntoIterator<Item = (&'static str, Duration)>) {
        for (stage, time) in times.into_iter().filter(|_| self.is_on) {
            match self.stages.iter_mut().find(|known| known.0 == stage) {
                Some(known) => known.1 += time,
                None => self.stages.push((stage, time)),
            }
        }
    }
}
