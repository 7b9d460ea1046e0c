//! A switch becomes a binary search over runs of cases and jump tables.
//!
//! Sorted cases that are neighbours and have one target merge into a *run*. Runs are then cut, from
//! the lowest, into *clusters*: as many as are dense enough for a table, or else one. The search
//! halves the clusters until few are left, and tries those in turn.
//!
//! ```text
//! 1→a 2→a 3→b 5→c 6→d 900→e     runs: 1–2, 3, 5, 6, 900     clusters: table 1–6, and 900
//! ```

use ir::BinaryOp;
use mir::generic::TableJump;
use mir::{Block, Cond, LowType, Operand, op};

use crate::Builder;
use crate::abi::Extension;

/// The values from `low` to `high`, inclusive and unsigned, and where they go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SwitchCase {
    pub low: u64,
    pub high: u64,
    pub target: Block,
}

/// A table must stand for at least this many comparisons.
const FEWEST_CASES_IN_TABLE: usize = 4;
/// A table has at most this many entries for each comparison that it stands for.
const MOST_ENTRIES_PER_CASE: u64 = 10;
/// So few clusters are tried in turn.
const MOST_CLUSTERS_IN_CHAIN: usize = 3;

/// Cuts sorted cases into tables, which have several, and single cases.
fn cluster(mut cases: &[SwitchCase]) -> Vec<&[SwitchCase]> {
    let mut clusters = Vec::new();
    while let Some(first) = cases.first() {
        let is_dense = |(index, case): &(usize, &SwitchCase)| {
            let counted = (index + 1).max(FEWEST_CASES_IN_TABLE) as u64;
            case.high - first.low < counted * MOST_ENTRIES_PER_CASE
        };
        let dense = cases.iter().enumerate().take_while(is_dense).count();
        let (taken, rest) = cases.split_at(if dense >= FEWEST_CASES_IN_TABLE { dense } else { 1 });
        clusters.push(taken);
        cases = rest;
    }
    clusters
}

#[derive(Clone, Copy)]
struct Search {
    ty: LowType,
    value: Operand,
    /// `None` if no other value can occur.
    default: Option<Block>,
}

/// Ends the block. `ty` has at most 64 bits, there is a case, and no target has parameters.
pub(crate) fn switch(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    cases: &mut Vec<SwitchCase>,
    default: Option<Block>,
    tables: bool,
) {
    cases.sort_unstable_by_key(|case| case.low);
    cases.dedup_by(|next, run| {
        let continues = run.target == next.target && run.high + 1 == next.low;
        if continues {
            run.high = next.high;
        }
        continues
    });
    let full = LowType::int(ty.bits.next_multiple_of(32));
    let value = b.resize(ty, full, Extension::Zero, value);
    let clusters = if tables { cluster(cases) } else { cases.chunks(1).collect() };
    bisect(b, Search { ty: full, value, default }, &clusters);
}

fn bisect(b: &mut Builder, search: Search, clusters: &[&[SwitchCase]]) {
    if clusters.len() > MOST_CLUSTERS_IN_CHAIN {
        let (below, above) = clusters.split_at(clusters.len() / 2);
        let upper = b.new_block();
        let is_above = b.compare_with(Cond::Uge, search.ty, search.value, above[0][0].low as i64);
        b.branch_or_continue(is_above, upper);
        bisect(b, search, below);
        b.start_block(upper);
        return bisect(b, search, above);
    }
    for (index, cluster) in clusters.iter().enumerate() {
        let next = (index + 1 < clusters.len()).then(|| b.new_block());
        try_cluster(b, search, cluster, next.or(search.default));
        if let Some(next) = next {
            b.start_block(next);
        }
    }
}

/// Ends the block, going to `otherwise` if the value is outside the cluster.
fn try_cluster(b: &mut Builder, search: Search, cases: &[SwitchCase], otherwise: Option<Block>) {
    let Search { ty, value, default } = search;
    let (low, span) = (cases[0].low, cases[cases.len() - 1].high - cases[0].low);
    if let ([case], 0, Some(otherwise)) = (cases, span, otherwise) {
        let equal = b.compare_with(Cond::Eq, ty, value, low as i64);
        return b.branch(equal, case.target, otherwise);
    }
    let index = b.binary_by(BinaryOp::Sub, ty, value, low as i64);
    if let Some(otherwise) = otherwise {
        let outside = b.compare_with(Cond::Ugt, ty, index, span as i64);
        if let [case] = cases {
            return b.branch(outside, otherwise, case.target);
        }
        b.branch_or_continue(outside, otherwise);
    } else if let [case] = cases {
        return b.jump(case.target, &[]);
    }
    let mut entries = vec![default.unwrap_or(cases[0].target); span as usize + 1];
    for case in cases {
        entries[(case.low - low) as usize..=(case.high - low) as usize].fill(case.target);
    }
    let index = b.resize(ty, b.word(), Extension::Zero, index);
    let table = b.function.add_table(entries);
    b.push(TableJump { opcode: op::JUMP_TABLE, value: index, table });
}
