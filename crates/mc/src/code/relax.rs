//! Chooses the form of each branch.
//!
//! Every branch starts in its shortest form, and each pass lengthens those that do not reach. Real
//! code settles in two or three passes, but a chain of branches at the edge of their reach can
//! take one pass each. So after a fixed number, the rest is settled in one step, by choosing forms
//! that reach whatever size the other fragments take.
//!
//! A form never gets shorter, and a pass that changes nothing has checked every branch against the
//! final layout. With x86's forms, of which the short one reaches 129 bytes from its start:
//!
//! ```text
//! code               pass 1                    pass 2                  pass 3
//! a: jmp L           129 to L: short           132 to L: lengthened    fits
//! b: jmp far         too far: lengthened       fits                    fits
//!    125 bytes
//! L:
//! ```

use super::{CodeBuffer, Position};
use crate::symbol::Label;

const MOST_PASSES: usize = 12;

/// One encoding of a branch.
#[derive(Clone, Copy, Debug)]
pub struct BranchForm {
    /// In bytes.
    pub size: u32,
    /// The least and the greatest distance from the *first byte of the form* to its target.
    pub min: i32,
    pub max: i32,
}

impl BranchForm {
    #[inline]
    pub(super) fn reaches(&self, distance: i64) -> bool {
        (i64::from(self.min)..=i64::from(self.max)).contains(&distance)
    }
}

/// A branch with several encodings, which a target keeps in a `static`.
#[derive(Debug)]
pub struct BranchKind {
    /// In order of growing size and reach.
    pub forms: &'static [BranchForm],
    /// Appends exactly the bytes of the chosen form, with their text, as any instruction does. It
    /// may use new labels, patches and fixups, but no branches, alignment, literals or unwind steps.
    pub encode: fn(code: &mut CodeBuffer, branch: Branch),
}

impl BranchKind {
    /// The size of a form with the table that follows it, which ends on a halfword.
    #[inline]
    pub(super) fn size(&self, form: usize, entries: u16) -> u32 {
        self.forms[form].size + (u32::from(entries) << form).next_multiple_of(2)
    }
}

/// A branch whose form is chosen.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// An index into [`BranchKind::forms`].
    pub form: usize,
    pub target: Label,
    /// From the first byte of the form to the target.
    pub distance: i32,
    /// What was given to [`CodeBuffer::branch`].
    pub operand: u64,
}

#[derive(Clone, Copy)]
pub(super) enum FragmentKind {
    Branch {
        kind: &'static BranchKind,
        target: Label,
        operand: u64,
        form: u8,
        /// How many entries of a [table](CodeBuffer::table_branch) follow it.
        entries: u16,
    },
    Padding {
        alignment: u32,
    },
    /// Inline assembly.
    Unknown {
        bound: u32,
    },
}

/// Bytes whose size depends on the layout.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    /// Where it goes in the bytes of fixed size, and in the listing.
    pub offset: u32,
    pub text_offset: usize,
    pub size: u32,
    pub kind: FragmentKind,
}

/// Sizes the fragments, and leaves in `growth` the total size of each count of leading ones.
/// Every branch's target must be bound.
///
/// Unless the layout is `exact`, GNU `as` will make another, in which the branches must reach too.
pub(super) fn relax(
    fragments: &mut [Fragment],
    labels: &[Position],
    growth: &mut Vec<u32>,
    exact: bool,
) {
    if exact {
        for _ in 0..MOST_PASSES {
            lay_out(fragments, growth);
            if !lengthen(fragments, labels, growth) {
                return;
            }
        }
    }
    settle(fragments, labels);
    lay_out(fragments, growth);
}

fn lay_out(fragments: &mut [Fragment], growth: &mut Vec<u32>) {
    let mut total = 0;
    growth.clear();
    growth.push(0);
    growth.extend(fragments.iter_mut().map(|fragment| {
        if let FragmentKind::Padding { alignment } = fragment.kind {
            fragment.size = (fragment.offset + total).wrapping_neg() & (alignment - 1);
        }
        total += fragment.size;
        total
    }));
}

/// Moves each branch that does not reach in this layout to a longer form, and says if any moved.
fn lengthen(fragments: &mut [Fragment], labels: &[Position], growth: &[u32]) -> bool {
    let mut changed = false;
    for (fragment, &before) in fragments.iter_mut().zip(growth) {
        let FragmentKind::Branch { kind, target, form, entries, .. } = &mut fragment.kind else {
            continue;
        };
        let distance = distance(fragment.offset + before, labels[target.0 as usize], growth);
        while !kind.forms[*form as usize].reaches(distance) && *form as usize + 1 < kind.forms.len()
        {
            *form += 1;
            fragment.size = kind.size(*form as usize, *entries);
            changed = true;
        }
    }
    changed
}

/// Gives each branch a form that reaches in both the tightest and the loosest layout, and so in
/// all between them.
fn settle(fragments: &mut [Fragment], labels: &[Position]) {
    let (mut tightest, mut loosest) = (vec![0], vec![0]);
    for (index, fragment) in fragments.iter().enumerate() {
        let (least, most) = match fragment.kind {
            FragmentKind::Branch { kind, entries, .. } => {
                (fragment.size, kind.size(kind.forms.len() - 1, entries))
            }
            FragmentKind::Padding { alignment } => (0, alignment - 1),
            FragmentKind::Unknown { bound } => (0, bound),
        };
        tightest.push(tightest[index] + least);
        loosest.push(loosest[index] + most);
    }
    // Longer forms reach all that shorter ones do, so the second call keeps what the first gained.
    lengthen(fragments, labels, &tightest);
    lengthen(fragments, labels, &loosest);
}

#[inline]
pub(super) fn distance(from: u32, to: Position, growth: &[u32]) -> i64 {
    i64::from(to.resolve(growth)) - i64::from(from)
}
