//! The cost of whole processes.

use std::process::Command;
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

/// Seconds and bytes, or each as a multiple of another cost's.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub memory: f64,
}

/// The quickest round of each. The racers take turns, so that a busy moment slows them all.
pub fn race<const N: usize>(mut racers: [Command; N], rounds: usize) -> Result<[Cost; N]> {
    let mut best = [Cost { cpu: 0.0, wall: f64::INFINITY, memory: 0.0 }; N];
    for _ in 0..rounds {
        for (racer, best) in racers.iter_mut().zip(&mut best) {
            let cost = Cost::of(racer)?;
            if cost.wall < best.wall {
                *best = cost;
            }
        }
    }
    Ok(best)
}

impl Cost {
    fn of(command: &mut Command) -> Result<Self> {
        // Cargo adds its own folders, which the loader would search for each library.
        command.env_remove("LD_LIBRARY_PATH");
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        let (wall, used) = (start.elapsed().as_secs_f64(), ended.rusage);
        if !ended.status.success() {
            return Err(format!("{command:?} ended with {}", ended.status).into());
        }
        Ok(Self { cpu: (used.utime + used.stime).as_secs_f64(), wall, memory: used.maxrss as f64 })
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            cpu: self.cpu / base.cpu,
            wall: self.wall / base.wall,
            memory: self.memory / base.memory,
        }
    }

    pub fn geometric_mean(costs: &[Self]) -> Self {
        let mean = |field: fn(&Self) -> f64| {
            (costs.iter().map(|cost| field(cost).ln()).sum::<f64>() / costs.len() as f64).exp()
        };
        Self { cpu: mean(|it| it.cpu), wall: mean(|it| it.wall), memory: mean(|it| it.memory) }
    }
}
