//! Draws the control-flow graph in rows.
//!
//! A block lies one row below its lowest predecessor, not counting the edges that close loops. An
//! edge to the next row is a curve. Any other runs in a lane beside the graph: on the right if it
//! goes down, and on the left if it goes back up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::{self, Formatter};

use codegen::explain::Explanation;
use cranelift_entity::EntityRef;
use html_escape::encode_text;
use ir::{BlockId, Body};

const WIDTH: usize = 104;
const HEIGHT: usize = 22;
const COLUMN: usize = WIDTH + 14;
const ROW: usize = HEIGHT + 28;
const LANE: usize = 9;
const LETTERS: usize = 14;

fn successors(body: &Body) -> Vec<Vec<usize>> {
    let of = |block| {
        let mut targets = Vec::new();
        body.for_each_successor(BlockId::new(block), |target| targets.push(target.index()));
        targets.sort_unstable();
        targets.dedup();
        targets
    };
    (0..body.block_ends.len()).map(of).collect()
}

/// Every block, in an order in which only the edges that close loops go backward.
fn reverse_post_order(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; successors.len()]);
    let mut stack = vec![(None, (0..successors.len()).rev().collect::<Vec<_>>())];
    while let Some((block, waiting)) = stack.last_mut() {
        match waiting.pop() {
            Some(next) if std::mem::replace(&mut is_seen[next], true) => {}
            Some(next) => stack.push((Some(next), successors[next].clone())),
            None => {
                order.extend(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The row and column of each block, and the number of blocks in each row.
fn places(successors: &[Vec<usize>]) -> (Vec<(usize, usize)>, Vec<usize>) {
    let (mut places, mut rows) = (vec![(0, 0); successors.len()], Vec::new());
    let mut is_placed = vec![false; successors.len()];
    for block in reverse_post_order(successors) {
        let row = places[block].0;
        rows.resize(rows.len().max(row + 1), 0);
        (places[block].1, is_placed[block]) = (rows[row], true);
        rows[row] += 1;
        for &next in successors[block].iter().filter(|&&next| !is_placed[next]) {
            places[next].0 = places[next].0.max(row + 1);
        }
    }
    (places, rows)
}

/// Gives each range of rows a lane that no overlapping one has, and counts the lanes.
fn lanes(spans: &[(usize, usize)]) -> (Vec<usize>, usize) {
    let mut order: Vec<_> = (0..spans.len()).collect();
    order.sort_by_key(|&index| spans[index]);
    let (mut lanes, mut taken) = (vec![0; spans.len()], BinaryHeap::new());
    for index in order {
        let free = taken.peek().filter(|&&Reverse((end, _))| end < spans[index].0).copied();
        lanes[index] =
            free.and_then(|_| taken.pop()).map_or(taken.len(), |Reverse((_, lane))| lane);
        taken.push(Reverse((spans[index].1, lanes[index])));
    }
    (lanes, taken.len())
}

pub(super) fn draw(f: &mut Formatter, body: &Body, labels: &[String]) -> fmt::Result {
    let successors = successors(body);
    let (places, rows) = places(&successors);
    let row = |block: usize| places[block].0;
    let edges =
        successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
    let (near, far): (Vec<_>, Vec<_>) = edges.partition(|&(from, to)| row(to) == row(from) + 1);
    let (down, up): (Vec<_>, Vec<_>) = far.into_iter().partition(|&(from, to)| row(to) > row(from));
    let down_lanes =
        lanes(&Vec::from_iter(down.iter().map(|&(from, to)| (row(from) + 1, row(to)))));
    let up_lanes = lanes(&Vec::from_iter(up.iter().map(|&(from, to)| (row(to), row(from) + 1))));

    let widest = rows.iter().copied().max().unwrap_or(1);
    let (left, top) = (LANE * (up_lanes.1 + 1), ROW - HEIGHT - 8);
    let right = left + widest * COLUMN;
    // The middle of a block's upper side.
    let point = |block: usize| {
        let (row, column) = places[block];
        (left + (widest - rows[row] + 2 * column + 1) * COLUMN / 2, top + row * ROW)
    };
    let (width, height) = (right + LANE * (down_lanes.1 + 1), top + rows.len() * ROW);
    writeln!(f, r#"<svg width="{width}" height="{height}">"#)?;
    writeln!(
        f,
        r#"<marker id="tip" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">"#
    )?;
    writeln!(f, r#"<path d="M0 0L6 3L0 6z"/></marker>"#)?;
    for &(from, to) in &near {
        let ((x, y), (to_x, to_y)) = (point(from), point(to));
        let (y, middle) = (y + HEIGHT, (y + HEIGHT + to_y) / 2);
        writeln!(
            f,
            r#"<path class="edge" d="M{x} {y}C{x} {middle} {to_x} {} {to_x} {to_y}"/>"#,
            middle - 6
        )?;
    }
    let down =
        down.iter().zip(down_lanes.0).map(|(edge, lane)| (edge, right + lane * LANE, "edge"));
    let up = up.iter().zip(up_lanes.0).map(|(edge, lane)| (edge, left - lane * LANE, "edge back"));
    for (&(from, to), lane, class) in down.chain(up) {
        let beside =
            |(x, y): (usize, usize)| (if lane < x { x - WIDTH / 3 } else { x + WIDTH / 3 }, y);
        let ((x, y), (to_x, to_y)) = (beside(point(from)), beside(point(to)));
        let (y, above) = (y + HEIGHT, to_y - 12);
        writeln!(f, r#"<path class="{class}" d="M{x} {y}v7H{lane}V{above}H{to_x}V{to_y}"/>"#)?;
    }
    for (block, label) in labels.iter().enumerate() {
        let (x, y) = point(block);
        let from = numbers(body.block(BlockId::new(block)).map(|index| index as u32));
        let short = match label.char_indices().nth(LETTERS) {
            Some(_) => label.chars().take(LETTERS - 1).chain(['…']).collect(),
            None => label.clone(),
        };
        write!(f, r#"<g class="block" data-from="{from}"><title>{}</title>"#, encode_text(label))?;
        write!(
            f,
            r#"<rect x="{}" y="{y}" width="{WIDTH}" height="{HEIGHT}" rx="4"/>"#,
            x - WIDTH / 2
        )?;
        writeln!(f, r#"<text x="{x}" y="{}">{}</text></g>"#, y + 15, encode_text(&short))?;
    }
    writeln!(f, "</svg>")
}

pub(super) fn numbers(origins: impl IntoIterator<Item = u32>) -> String {
    let name = |origin| match origin {
        Explanation::ENTRY => "entry".to_owned(),
        index => index.to_string(),
    };
    origins.into_iter().map(name).collect::<Vec<_>>().join(" ")
}
