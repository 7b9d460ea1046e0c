//! Replaces a switch that only chooses integers with a lookup: in a table, in the bits of one
//! number, or by arithmetic.

use std::sync::Arc;

use ir::BinaryOp::{Add, LShr, Mul, Sub};
use ir::{Predicate, TypeId};

use crate::graph::{Blob, Block, Graph, Op, Operands, Value, Wanted, mask};
use crate::unit::Unit;

const FEWEST_CASES: usize = 3;
/// A table has no more entries than this for each case.
const SPARSEST: u128 = 4;
const MOST_TABLES: usize = 4;

/// For each number from the lowest case on, the result, if there must be one.
type Column = Vec<Option<u64>>;

pub fn run(unit: &mut Unit) {
    if unit.context.attributes.get("no-jump-tables") == Some("true") {
        return;
    }
    unit.flow.update(&mut unit.graph);
    for index in 0..unit.flow.order.len() {
        let block = unit.flow.order[index];
        if unit.graph[unit.graph.terminator(block)].op == Op::Switch {
            replace(unit, block);
        }
    }
}

/// Where an edge leads, past a block that only jumps, and what the PHIs there get.
fn destination(graph: &Graph, block: Block, index: usize) -> (Block, Operands) {
    let next = graph.successor(block, index);
    let is_empty = graph[next].phis.is_empty() && graph.work_of(next).next().is_none();
    match graph.jump_target(next).filter(|_| is_empty) {
        Some(target) => (target, graph.inputs(next, 0)),
        None => (next, graph.inputs(block, index)),
    }
}

fn replace(Unit { graph, context, .. }: &mut Unit, block: Block) -> Option<()> {
    let end = graph.terminator(block);
    let (value, count) = (graph.operand(end, 0), graph[end].operands.len() - 1);
    let bits =
        graph.int_bits(graph.ty(value)).filter(|&bits| bits <= 64 && count >= FEWEST_CASES)?;
    let cases: Vec<_> =
        graph[end].operands[1..].iter().map(|&it| graph.as_signed(it)).collect::<Option<_>>()?;
    let (lowest, highest) = (*cases.iter().min()?, *cases.iter().max()?);
    let len = Some((highest - lowest + 1) as u128)
        .filter(|&len| len <= SPARSEST * count as u128 || len <= 64)? as usize;
    let (join, model) = destination(graph, block, 1);
    let rows: Vec<_> = (0..=count).map(|index| destination(graph, block, index)).collect();
    let has_default = !graph.is_dead_end(rows[0].0) && count as u128 <= mask(bits);
    let needed = &rows[usize::from(!has_default || count == len)..];
    let differs = |&phi: &usize| needed.iter().any(|row| row.1[phi] != model[phi]);
    needed.iter().all(|row| row.0 == join).then_some(())?;
    let mut columns = Vec::new();
    for phi in (0..model.len()).filter(differs) {
        graph
            .int_bits(graph.ty(model[phi]))
            .filter(|&bits| bits <= 64 && columns.len() < MOST_TABLES)?;
        let entry = |row: usize| {
            if graph.is_undef(rows[row].1[phi]) {
                Some(None)
            } else {
                graph.as_u64(rows[row].1[phi]).map(Some)
            }
        };
        let mut column = vec![if needed.len() > count { entry(0)? } else { None }; len];
        for (row, case) in (1..).zip(&cases) {
            column[(case - lowest) as usize] = entry(row)?;
        }
        columns.push((phi, column));
    }
    context.allow("look a switch up").then_some(())?;

    let (lookup, mut inputs) = (graph.new_block(), model);
    let jump = graph.append(lookup, Op::Jump, TypeId::VOID, &[]);
    graph[jump].origin = graph[end].origin;
    let index = graph.by(end, Sub, value, lowest as u128);
    for (phi, column) in columns {
        inputs[phi] = look_up(graph, jump, index, graph.ty(inputs[phi]), &column);
    }
    for arm in (0..=count)
        .map(|index| graph.successor(block, index))
        .filter(|&it| it != join && it != rows[0].0)
        .collect::<Vec<_>>()
    {
        graph.copy_notes_blank(arm, jump);
    }
    graph.add_edge(lookup, join, &inputs);
    graph.keep_only_edge(block, 0);
    if has_default && len as u128 <= mask(bits) {
        let operands = [index, graph.int(graph.ty(index), len as u128)];
        let is_outside = graph.insert(end, Op::Compare(Predicate::UGE), TypeId::I1, &operands);
        graph.redefine(end, Op::BRANCH, &[is_outside]);
        graph.add_edge(block, lookup, &[]);
    } else {
        graph.redirect(block, 0, lookup, &[]);
    }
    Some(())
}

fn look_up(graph: &mut Graph, place: Value, index: Value, ty: TypeId, column: &Column) -> Value {
    let bits = graph.int_bits(ty).unwrap_or(64);
    let entry = |index: usize| u128::from(column[index].unwrap_or(0));
    let (first, step) = (entry(0), entry(1).wrapping_sub(entry(0)));
    let is_linear = |at: usize| {
        column[at].is_none()
            || entry(at) == step.wrapping_mul(at as u128).wrapping_add(first) & mask(bits)
    };
    if (0..column.len()).all(is_linear) {
        let index = graph.resize(place, index, ty);
        let scaled = graph.by(place, Mul, index, step);
        return graph.by(place, Add, scaled, first);
    }
    let word = graph.word;
    let index = graph.resize(place, index, word);
    if column.len() as u32 * bits <= graph.word_bits() {
        let packed = (0..column.len()).rfold(0, |packed, at| packed << bits | entry(at));
        let operands = [graph.int(word, packed), graph.by(place, Mul, index, bits.into())];
        let shifted = graph.insert(place, Op::Binary(LShr), word, &operands);
        return graph.resize(place, shifted, ty);
    }
    let needed = (0..column.len()).map(|at| 128 - entry(at).leading_zeros()).max().unwrap_or(0);
    let stored = needed.next_power_of_two().max(8);
    let element = graph.int_type(stored);
    let entries = (0..column.len()).map(|at| entry(at) as u64).collect();
    let table = graph.blob(TypeId::PTR, Arc::new(Blob::Wanted(Wanted::Table { element, entries })));
    let bytes = graph.by(place, Mul, index, (stored / 8).into());
    let address = graph.insert(place, Op::Offset, TypeId::PTR, &[table, bytes]);
    let load = Op::load(graph.module.types.layout(element).align);
    let loaded = graph.insert(place, load, element, &[address]);
    graph.resize(place, loaded, ty)
}
