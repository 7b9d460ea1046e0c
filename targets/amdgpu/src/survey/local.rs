//! Gives the variables in local memory their addresses.
//!
//! Each kernel has that memory to itself, so variables that no kernel uses together may overlap. One
//! that several kernels reach has one address, above all that any of them has so far, and so those
//! are placed first. A variable without a size stands for the memory that a launch adds at the end.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use ir::{Align, Error, Global, GlobalId, Linkage, Module, Result};

use super::Survey;
use crate::space::Space;

const MOST_BYTES: u64 = 1 << 16;

pub fn is_local(module: &Module, global: &Global) -> bool {
    Space::of_pointer(&module.types, global.address_type) == Some(Space::Local)
}

/// The functions under `kernel` that name local variables. `marks` is left with it at each.
fn users_under(
    survey: &Survey,
    kernel: usize,
    leads_to_user: &[bool],
    marks: &mut [usize],
) -> Vec<usize> {
    let (mut found, mut next) = (vec![kernel], 0);
    while let Some(&function) = found.get(next) {
        for callee in survey.nodes[function].callees.iter().map(|&it| it as usize) {
            let is_new =
                leads_to_user[callee] && std::mem::replace(&mut marks[callee], kernel) != kernel;
            found.extend(is_new.then_some(callee));
        }
        next += 1;
    }
    found
}

/// Also keeps the variables out of the object.
pub(super) fn place(survey: &mut Survey, module: &mut Module) -> Result<()> {
    let count = survey.nodes.len();
    let mut leads_to_user: Vec<_> = survey.nodes.iter().map(|it| !it.locals.is_empty()).collect();
    survey.spread(&mut leads_to_user, |own, callee| own | callee);
    let shape = |id: GlobalId| {
        let layout = module.types.layout(module.globals[id].value_type);
        (layout.size, module.globals[id].align.unwrap_or(layout.align))
    };

    let (mut kernels_of, mut marks) = (vec![Vec::new(); count], vec![usize::MAX; count]);
    let (mut end_aligns, mut share_end) = (vec![Align::ONE; count], Vec::new());
    for kernel in
        (0..count).filter(|&it| survey.nodes[it].is_kernel && leads_to_user[it]).collect::<Vec<_>>()
    {
        for function in users_under(survey, kernel, &leads_to_user, &mut marks) {
            for variable in survey.nodes[function].locals.clone() {
                let kernels: &mut Vec<usize> = &mut kernels_of[variable.index()];
                if let (0, align) = shape(variable) {
                    end_aligns[kernel] = end_aligns[kernel].max(align);
                    survey.nodes[kernel].has_dynamic_locals = true;
                    share_end.extend((function != kernel).then_some(kernel));
                } else if kernels.last() != Some(&kernel) {
                    kernels.push(kernel);
                }
            }
        }
    }

    let mut variables: Vec<_> =
        module.globals.keys().filter(|it| !kernels_of[it.index()].is_empty()).collect();
    variables.sort_by_key(|&it| Reverse((kernels_of[it.index()].len(), shape(it).1)));
    let mut ends = vec![0u64; count];
    for variable in variables {
        let (kernels, (size, align)) = (&kernels_of[variable.index()], shape(variable));
        let address = align.round_up(kernels.iter().map(|&it| ends[it]).max().unwrap_or(0));
        kernels.iter().for_each(|&it| ends[it] = address.saturating_add(size).min(2 * MOST_BYTES));
        survey.nodes[variable.index()].local_address = address as u32;
    }

    // A function has one address for the added memory, so all its kernels must end there.
    let most_aligned = share_end.iter().map(|&it| end_aligns[it]).max().unwrap_or_default();
    let common_end = most_aligned.round_up(share_end.iter().map(|&it| ends[it]).max().unwrap_or(0));
    share_end.iter().for_each(|&it| ends[it] = common_end);
    for (id, global) in module.globals.iter().filter(|it| it.1.function().is_some()) {
        let facts = &mut survey.nodes[id.index()];
        let end = if facts.is_kernel {
            end_aligns[id.index()].round_up(ends[id.index()])
        } else {
            common_end
        };
        if end > MOST_BYTES && facts.is_kernel {
            let error = Error::new("the kernel needs more local memory than the limit of 64 KiB");
            return Err(module.blame(id, error.in_global(&global.name)));
        }
        facts.local_address = end as u32;
    }

    let locals: Vec<_> =
        module.globals.iter().filter(|it| is_local(module, it.1)).map(|it| it.0).collect();
    for id in locals {
        module.globals[id].linkage = Linkage::AvailableExternally;
        module.globals[id].visibility = ir::Visibility::Default;
    }
    Ok(())
}
