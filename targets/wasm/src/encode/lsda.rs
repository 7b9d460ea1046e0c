//! The table that the personality reads. Its call sites are the function's pads, by their index.

use gimli::{DW_EH_PE_absptr, DW_EH_PE_omit, DW_EH_PE_uleb128};
use mc::{Fixup, FixupKind, Part, Symbol, Target};
use mir::{Clause, Exceptions};
use wasm_encoder::Encode;

pub fn append(exceptions: &Exceptions, function: &mut mc::Function) {
    let (mut sites, mut actions) = (Vec::new(), Vec::new());
    for (index, handler) in exceptions.handlers.iter().enumerate() {
        index.encode(&mut sites);
        (if handler.clauses.is_empty() { 0 } else { actions.len() + 1 }).encode(&mut sites);
        for (at, clause) in handler.clauses.iter().enumerate() {
            let &Clause::Catch(id) = clause else { continue };
            (id as i32).encode(&mut actions);
            // The next record starts one byte after this link does.
            actions.push((at + 1 < handler.clauses.len()).into());
        }
    }
    let mut body = vec![DW_EH_PE_uleb128.0];
    sites.encode(&mut body);
    body.extend(actions);
    // The distance to the end of the types takes five bytes, so that the padding cannot change it.
    const HEADER: usize = 7;
    body.resize((HEADER + body.len()).next_multiple_of(4) - HEADER, 0);
    let mut fixups = std::mem::take(&mut function.fixups).into_vec();
    for description in exceptions.types.iter().rev() {
        fixups.extend(description.map(|global| Fixup {
            offset: (HEADER + body.len()) as u32,
            kind: FixupKind::ABSOLUTE_4,
            part: Part::Exceptions,
            addend: 0,
            target: Target::Symbol(Symbol::Global(global)),
        }));
        body.extend([0; 4]);
    }
    let header = [DW_EH_PE_omit.0, DW_EH_PE_absptr.0];
    let distance = crate::fixups::padded(body.len() as i64);
    function.bytes = [&function.bytes[..], &header, &distance, &body].concat().into();
    function.ends[Part::Exceptions as usize..].fill(function.bytes.len() as u32);
    function.fixups = fixups.into();
}
