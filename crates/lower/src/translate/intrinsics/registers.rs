//! Intrinsics on named registers and on frames. Most are statements of inline assembly.

use ir::{BinaryOp, Call, Constant, Error, Result};
use mir::assembly::{File, Register};
use mir::{LowType, Operand, Slot, op};

use super::{Intrinsic, Site, Translator, build, translated};
use crate::Builder;
use crate::abi::Extension;
use crate::assembly::{Purpose, RegisterFile};
use crate::translate::assembly::{Exits, with_side_effects};

pub(super) const TABLE: &[Intrinsic] = &[
    translated("read_register", "n=", named_register),
    translated("read_volatile_register", "n=", named_register),
    translated("write_register", "=n", named_register),
    translated("eh.sjlj.setjmp", "n=p", set_jump),
    translated("eh.sjlj.longjmp", "=p", |t, call, _| {
        let [_, (template, constraints)] = t.subtarget.lowering.assembly().non_local_jump()?;
        statement(t, call, &template, constraints)
    }),
    translated("eh.unwind.init", "=", |t, call, _| clobber_all(t, call, "", "")),
    build("eh.dwarf.cfa", "p=n", |b, site| {
        let (word, (ty, offset)) = (b.word(), site.arguments[0]);
        let offset = b.resize(ty, word, Extension::Sign, offset);
        b.binary(BinaryOp::Add, word, Slot::INCOMING.into(), offset)
    }),
    build("frameaddress", "p=n", |b, site| frame_address(b, site.arguments[0].1)),
    build("returnaddress", "p=n", |b, site| {
        if site.arguments[0].1 == Operand::ZERO {
            b.needs.takes_return_address = true;
            return b.define(op::RETURN_ADDRESS, b.rules.word, []);
        }
        let record = frame_address(b, site.arguments[0].1);
        b.load_word(
            record,
            i64::from(b.rules.frame_record_offset) + i64::from(b.rules.word.bytes()),
        )
    }),
];

/// Follows the chain of frame pointers, which holds only if the callers keep theirs.
fn frame_address(b: &mut Builder, depth: Operand) -> Operand {
    b.needs.demands_frame_pointer = true;
    let own = b.define(op::FRAME_ADDRESS, b.rules.word, []);
    if depth == Operand::ZERO {
        return own;
    } else if !b.rules.chains_frames {
        b.fail(Error::new("the frame or return address of a caller is unknown on this target"));
    }
    let [frame, _] = b.repeat([(b.word(), own), (LowType::I32, depth)], |b, [frame, left]| {
        let left = b.binary_by(BinaryOp::Sub, LowType::I32, left, 1);
        let caller = b.load_word(frame, b.rules.frame_record_offset.into());
        ([caller, left], b.compare_with(mir::Cond::Ne, LowType::I32, left, 0))
    });
    frame
}

fn statement(
    t: &mut Translator,
    call: &Call,
    template: &str,
    constraints: &str,
) -> Result<Operand> {
    t.statement(&with_side_effects(template, constraints), call, Exits::None)
}

fn clobber_all(
    t: &mut Translator,
    call: &Call,
    template: &str,
    constraints: &str,
) -> Result<Operand> {
    let value = statement(t, call, template, constraints)?;
    let all = t.subtarget.registers.always;
    t.b.function.lists.values_mut().next_back().into_iter().for_each(|list| list.clobbers = all);
    t.b.needs.demands_frame_pointer = true;
    Ok(value)
}

fn set_jump(t: &mut Translator, call: &Call, _: &Site) -> Result<Operand> {
    let [(template, constraints), _] = t.subtarget.lowering.assembly().non_local_jump()?;
    let value = clobber_all(t, call, &template, constraints)?;
    t.b.function.statements.last_mut().into_iter().for_each(|it| it.is_reentered = true);
    // The jump comes from a callee, which has overwritten any link register.
    t.b.needs.has_calls = true;
    t.b.function.calls_returns_twice = true;
    Ok(value)
}

fn named_register(t: &mut Translator, call: &Call, site: &Site) -> Result<Operand> {
    let name = t.body.values[call.args].first().and_then(|&name| t.scope.constant(name));
    let name = match name.map(|name| (name.constant, name.table)) {
        Some((Constant::Metadata(name), table)) => String::from_utf8_lossy(&table.bytes[name]),
        _ => return Err(Error::new("the intrinsic lacks the name of a register")),
    };
    let (target, is_read) = (t.subtarget.lowering.assembly(), site.arguments.is_empty());
    if target.register(&name.to_ascii_lowercase()).is_none() {
        let purpose = match site.arguments[..] {
            [(ty, it)] => {
                Purpose::Write { register: &name, ty, constant: t.b.function.constant(it) }
            }
            _ => Purpose::Read { register: &name, ty: site.results[0] },
        };
        if let Some(snippet) = t.snippet_for(purpose) {
            return t.snippet(&snippet, site.results.first().copied(), &site.arguments);
        }
    }
    let RegisterFile { sometimes, always, .. } = t.subtarget.registers;
    let is_reserved = |it: &Register| it.file == File::Allocated && !always.touches(it.units);
    let Some(Register { units, .. }) = target.register(&name).filter(is_reserved) else {
        return Err(Error::new(format!("`{name}` is not a reserved register of this target")));
    };
    if is_read && units == target.syntax().stack_pointer {
        return Ok(t.b.define(op::STACK_SAVE, t.b.rules.word, []));
    } else if !is_read && sometimes.touches(units) {
        return Err(Error::new("writing the frame pointer is not supported"));
    }
    t.b.needs.demands_frame_pointer |= sometimes.touches(units);
    statement(t, call, "", &format!("{}{{{name}}}", if is_read { "=" } else { "" }))
}
