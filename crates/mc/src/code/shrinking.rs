//! Code that a linker may shorten, as on RISC-V.
//!
//! Such a linker deletes bytes, and moves the symbols and fixups that follow. It changes no addend,
//! and no distance that was filled in here. So the instructions that may shrink cut a function into
//! *runs*. A distance within one run is known, and any other is left to fixups that name both ends.
//!
//! ```text
//! run 0    beqz a0, L      leaves its run, so it needs a fixup
//!          call f          may become one instruction
//! run 1    bnez a0, L      stays in its run
//!          li a0, 1
//!       L: ret
//! ```
//!
//! Distances only fall, so a branch that reaches in the object reaches in the program.

use super::{Branch, CodeBuffer};
use crate::fixup::{FixupKind, Shrinking};
use crate::symbol::Label;

impl CodeBuffer {
    /// Gives the linker leave to shorten the next `bytes`, by a [`mark`](Self::mark) of this kind.
    /// No branch may lie among them.
    #[inline]
    pub fn allow_shrinking(&mut self, kind: FixupKind, addend: i64, bytes: u32) {
        self.mark(kind, addend);
        let end = self.new_label();
        self.labels[end.0 as usize] = self.position(bytes);
        self.runs.push(end);
        if self.keeps_debug_rules && !self.start.listing {
            self.name_for_points(end);
        }
    }

    /// Whether the linker may bring the target nearer to the branch that is being encoded.
    #[inline]
    pub fn may_shrink(&self, branch: &Branch) -> bool {
        let here = self.bytes.len() as u32;
        self.run_at(here) != self.run_at(here.wrapping_add_signed(branch.distance))
    }

    /// Appends the most padding that could be needed, for the linker to cut down.
    pub(super) fn pad_for_linker(&mut self, shrinking: Shrinking, alignment: u32) {
        let (start, bytes) = (self.bytes.len(), alignment.saturating_sub(shrinking.unit));
        if bytes > 0 {
            self.allow_shrinking(shrinking.padding, bytes.into(), bytes);
            self.bytes.resize(start + bytes as usize, 0);
            let fill = self.start.instruction_set.fill_with_nops;
            fill(&mut self.bytes[start..], self.model.endian);
        }
    }

    /// Finds the offsets of the runs, once fragments have their sizes.
    #[inline]
    pub(super) fn place_runs(&mut self) {
        let (labels, scratch) = (&self.labels, &mut self.scratch);
        let starts = self.runs.iter().map(|run| labels[run.0 as usize].resolve(&scratch.growth));
        scratch.run_starts.clear();
        scratch.run_starts.extend(starts);
    }

    /// The label and the offset of the run that holds `offset`, unless that is the first.
    #[inline]
    pub(super) fn run_at(&self, offset: u32) -> Option<(Label, u32)> {
        run_at(&self.scratch.run_starts, offset)
            .map(|index| (self.runs[index], self.scratch.run_starts[index]))
    }
}

/// The index of the last of `starts` that is not beyond `offset`.
#[inline]
pub(super) fn run_at(starts: &[u32], offset: u32) -> Option<usize> {
    starts.partition_point(|&start| start <= offset).checked_sub(1)
}
