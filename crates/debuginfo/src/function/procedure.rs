//! What CodeView needs of a function. It has no expressions, so only plain locations are kept.

use gimli::constants::*;

use super::scopes::Scopes;
use super::segments::Segment;
use super::variables::Variables;
use super::{Input, Place};
use crate::codeview::{Local, Location, Procedure, Scope};
use crate::describe::Describer;
use crate::expression::{Expression, Fragment};

/// The offset of a part within its variable has 12 bits.
const MOST_PART_BITS: u64 = 8 << 12;

pub fn describe(
    describer: &Describer,
    input: Input,
    scopes: &Scopes,
    variables: &Variables,
) -> Procedure {
    let steps = input.trace.steps.iter();
    let mut procedure = Procedure {
        nodes: describer.nodes.function.clone(),
        steps: steps.map(|it| (it.start, input.source(it).unwrap_or_default().0)).collect(),
        is_short: input.trace.is_short,
        scopes: Vec::from_iter(scopes.list.iter().map(|scope| Scope {
            node: scope.node,
            inlined_at: scope.inlined_at,
            parent: scope.parent,
            steps: Vec::new(),
        })),
        locals: Vec::from_iter(variables.list.iter().map(|variable| Local {
            node: variable.node,
            scope: variable.scope,
            locations: Vec::new(),
        })),
    };
    for (scope, steps) in &scopes.ranges {
        procedure.scopes[*scope as usize].steps.push(steps.clone());
    }
    for segment in &variables.segments {
        let part = match segment.fragment {
            Fragment::WHOLE => None,
            Fragment { start, .. } if start % 8 == 0 && start < MOST_PART_BITS => {
                Some(start as u16 / 8)
            }
            _ => continue,
        };
        let located =
            locate(describer, input, segment).map(|location| (segment.steps(), part, location));
        procedure.locals[segment.variable as usize].locations.extend(located);
    }
    procedure
}

fn locate(describer: &Describer, input: Input, segment: &Segment) -> Option<Location> {
    let expression = Expression::parse(describer.nodes.expression(segment.expression));
    let operations = expression.operations.filter(|it| !expression.is_value || it.is_empty())?;
    let (sum, loads) = operations.before_deref().map_or((operations, 0), |before| (before, 1));
    let added: i32 =
        sum.operand_of(DW_OP_plus_uconst).or(sum.is_empty().then_some(0))?.try_into().ok()?;
    let further = Some(segment.offset.unwrap_or(0)).filter(|&bytes| bytes == 0 || loads == 0)?;
    let added = added.checked_add_unsigned(further)?;
    let loads = loads + u8::from(segment.offset.is_some() && !expression.is_value);
    let place = segment.place(describer, input)?;
    Some(match (place, loads, added) {
        (Place::Register(number), 0, 0) => Location::Register(number),
        (Place::Register(number), 1, _) => Location::Memory(number, added),
        (Place::Register(number), 2, _) => Location::Behind(number, added),
        (Place::Frame { base, offset }, 1, _) => Location::Memory(base, offset.checked_add(added)?),
        (Place::Frame { base, offset }, 2, _) => Location::Behind(base, offset.checked_add(added)?),
        (Place::Spilled { base, offset, .. }, 0, 0) => Location::Memory(base, offset),
        (Place::Spilled { base, offset, .. }, 1, 0) => Location::Behind(base, offset),
        _ => return None,
    })
}
