//! From allocated MIR to bytes and text. Pseudo-instructions expand here, with `x16` and `x17`.

mod address;
mod atomics;
mod branch;
mod constants;
mod pairs;
mod scalable;

use std::collections::BTreeSet;

use ir::Result;
use machine::{Emitter, label, relocated};
use mc::{CodeBuffer, FixupKind, InstructionSet, JumpEntry};
use mir::generic::{Jump, Label, Move, Spill};
use mir::{Inst, Operand, PReg, Patch, PatchTarget, RegSet, Slot, TableId, Ty, op};

use crate::features::SVE;
use crate::inst::views::{self as own, Immediate, Memory, distance};
use crate::inst::{Condition, Extend, Hint, Modifier, Op, Reference, spell, whole};
use crate::regs::*;
use crate::subtarget::Subtarget;
use crate::{fixups, frame, inline_asm};

const X: u16 = Ty::S64.aux();
/// A target that a fixup or a patch fills in.
const UNRESOLVED: Operand = distance(0);

static A64: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| {
        let nop = Op::Hint.row().map_or(0, |row| row.encode(&Hint::Nop.inst())).to_le_bytes();
        padding.iter_mut().zip(nop.into_iter().cycle()).for_each(|(byte, nop)| *byte = nop);
    },
    shortest_instruction: 4,
    longest_instruction: 4,
    mapping_symbol: Some("$x"),
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

/// Appends a machine instruction.
#[inline]
fn assemble(code: &mut CodeBuffer, inst: &Inst, reference: Option<Reference>) {
    let row = Op::of(inst).and_then(Op::row).expect("pseudo-instructions are expanded first");
    code.instruction32(row.encode(inst), |text| spell(text, row, inst, reference));
}

pub fn run(cpu: &Subtarget, e: &mut Emitter) -> Result<()> {
    e.begin(&A64, 4);
    if cpu.has_lse {
        e.code.line(|text| text.push(".arch_extension lse"));
    }
    if e.code.is_listing() {
        let uses_sve = e.frame.needs.has_scalable_values || cpu.has_sve && cpu.clearing.is_some();
        let needs = |inst: &Inst| Some(Op::of(inst)?.row()?.needs(inst.ty()));
        let needed = e.function.insts.iter().filter_map(needs).flatten();
        let needed = needed.chain(uses_sve.then_some(SVE));
        for directive in needed.flat_map(inline_asm::enabling).collect::<BTreeSet<_>>() {
            e.code.line(|text| text.push(&directive));
        }
    }
    if cpu.protection.b_key && frame::signs_return_address(cpu, e.frame) {
        e.code.sign_with_b_key();
    }
    let function = e.function;
    let mut is_jump_target = Vec::new();
    if cpu.protection.marks_targets {
        let blocks = function.blocks.values();
        is_jump_target.extend(blocks.map(|it| it.is_landing_pad || it.address_of.is_some()));
        function.table_blocks.iter().for_each(|it| is_jump_target[it.as_u32() as usize] = true);
    }
    let mut encoder = Encoder { cpu, e, is_jump_target };
    // No prologue comes first to mark its entry.
    if cpu.protection.marks_targets && (encoder.e.frame.needs.is_naked || cpu.entry_nops > 0) {
        encoder.hint(Hint::BtiCall);
    }
    (0..cpu.entry_nops).for_each(|_| encoder.hint(Hint::Nop));
    for inst in &function.insts {
        encoder.e.mark(inst);
        match Op::of(inst) {
            Some(op) => encoder.target(op, inst),
            None => encoder.generic(inst)?,
        }
    }
    Ok(())
}

struct Encoder<'a, 'e> {
    cpu: &'a Subtarget,
    e: &'a mut Emitter<'e>,
    /// For each block, whether it starts with `bti j`. Empty if none does.
    is_jump_target: Vec<bool>,
}

impl Encoder<'_, '_> {
    #[inline]
    fn put(&mut self, inst: impl Into<Inst>) {
        assemble(self.e.code, &inst.into(), None);
    }

    fn hint(&mut self, hint: Hint) {
        self.put(hint.inst());
    }

    #[inline]
    fn generic(&mut self, inst: &Inst) -> Result<()> {
        if self.e.shared(inst) {
            if let Some(Label { block }) = inst.view()
                && self.is_jump_target.get(block.as_u32() as usize) == Some(&true)
            {
                self.hint(Hint::BtiJump);
            } else if inst.opcode == op::LANDING_PAD {
                self.restore_base_pointer();
            }
            return Ok(());
        }
        match inst.opcode {
            op::JUMP => branch::jump(self.e.code, label(inst.parts::<Jump>().target)),
            op::COPY => self.copy(inst.parts()),
            op::SPILL | op::RELOAD => {
                let Spill { opcode, ty, register, slot } = inst.parts();
                if ty.is_scalable() {
                    self.scaled_access(opcode == op::SPILL, ty, register, slot.into(), 0);
                    return Ok(());
                }
                let forms = if opcode == op::SPILL { address::STORES } else { address::LOADS };
                self.access(forms, whole(ty), register, slot.into(), 0);
            }
            _ => return self.e.inline_assembly(self.cpu, inst),
        }
        Ok(())
    }

    #[inline]
    fn copy(&mut self, Move { ty, result, value }: Move) {
        self.put(match ty {
            Ty::S32 | Ty::S64 => Inst::computing(Op::Mov, ty.aux(), result, [value]),
            Ty::F32 | Ty::F64 => Inst::computing(Op::Fmov, ty.aux(), result, [value]),
            _ if ty.is_float() => Inst::computing(Op::Fmov, Ty::F32.aux(), result, [value]),
            _ if ty.is_scalable() => return self.scalable_copy(ty, result, value),
            _ => Inst::computing(Op::VOrr, ty.aux(), result, [value, value]),
        });
    }

    #[inline]
    fn target(&mut self, op: Op, inst: &Inst) {
        match op {
            Op::Load => {
                let Memory { aux, value, base, offset, .. } = inst.parts();
                self.access(address::LOADS, aux, value, base, offset);
            }
            Op::Store => {
                let Memory { aux, value, base, offset, .. } = inst.parts();
                self.access(address::STORES, aux, value, base, offset);
            }
            Op::LoadTwo | Op::StoreTwo => self.two(inst),
            Op::LoadStepping | Op::StoreStepping => self.stepping(inst.parts()),
            Op::LoadScaled | Op::StoreScaled => {
                let Memory { value, base, offset, .. } = inst.parts();
                self.scaled_access(op == Op::StoreScaled, inst.ty(), value, base, offset);
            }
            Op::AddScaled => {
                let Immediate { result, value, immediate, .. } = inst.parts();
                self.add_scaled(result, value, immediate);
            }
            Op::Constant => self.constant(inst.parts()),
            Op::Address => {
                let Immediate { result, value, immediate, .. } = inst.parts();
                self.address(result, value, immediate);
            }
            Op::Offset => {
                let Immediate { result, value, immediate, .. } = inst.parts();
                self.add_offset(result, value, immediate);
            }
            Op::BCond | Op::Cbz | Op::Cbnz | Op::Tbz | Op::Tbnz => {
                branch::conditional(self.e.code, op, inst);
            }
            Op::Call => self.call(inst),
            Op::TailCall => {
                self.transfer(inst.parts::<own::Call>().callee, [Op::B, Op::Br], fixups::JUMP);
            }
            Op::Return => {
                self.clear_registers(inst);
                self.put(Op::Ret.bare());
            }
            Op::JumpTable => {
                let own::TableJump { value, table, .. } = inst.parts();
                self.jump_table(value, table);
            }
            Op::ReturnAddress => self.return_address(inst.result()),
            Op::ProbeTo => self.probe_to(inst.parts::<own::Probe>().bottom),
            Op::TlsDescriptor | Op::TlsDescriptorZ => {
                self.tls_descriptor(inst.parts::<own::ThreadOffset>().symbol)
            }
            Op::TlsOffset => self.tls_offset(inst.parts()),
            Op::TlsLocal => self.tls_local(inst.parts()),
            Op::CompareExchange => self.compare_exchange(inst),
            Op::CompareExchangePair => self.compare_exchange_pair(inst),
            Op::AtomicSwap => self.update(inst, None),
            Op::AtomicAdd => self.update(inst, Some(Op::Add)),
            Op::AtomicAnd => self.update(inst, Some(Op::And)),
            Op::AtomicOr => self.update(inst, Some(Op::Orr)),
            Op::AtomicXor => self.update(inst, Some(Op::Eor)),
            Op::Madd | Op::Msub | Op::Smaddl | Op::Umaddl
                if self.cpu.has_erratum_835769 && inst.ty() == Ty::S64 =>
            {
                self.hint(Hint::Nop);
                assemble(self.e.code, inst, None);
            }
            _ => assemble(self.e.code, inst, None),
        }
    }

    fn clear_registers(&mut self, exit: &Inst) {
        let Some(clearing) = self.cpu.clearing else { return };
        let vectors = if self.cpu.has_simd { SIMD } else { RegSet::EMPTY };
        let vectors = if self.cpu.has_sve { vectors | PREDICATES } else { vectors };
        let arguments = x_range(0, 8) | v_range(0, 7) | p_range(0, 3);
        let kinds = [x_range(0, 28).without(self.cpu.reserved), vectors, arguments];
        for register in clearing.registers(self.e, exit, kinds).iter().map(PReg::new) {
            let (op, ty, result) = (Op::VMoviMask, Ty::V2S64, register.into());
            match SIMD.touches(register) {
                true => self.put(own::MoveImmediate { op, ty, result, immediate: 0 }),
                false if PREDICATES.touches(register) => {
                    self.put(Inst::computing(Op::ZPfalse, X, result, []))
                }
                false => self.put(Inst::computing(Op::Mov, X, result, [ZR])),
            }
        }
    }

    /// Calls or jumps to a symbol or a register.
    fn transfer(&mut self, callee: Operand, [direct, indirect]: [Op; 2], kind: FixupKind) {
        match self.e.symbol(callee) {
            Some(symbol) => {
                let place = (relocated(symbol.name), 0);
                self.relocated(own::Jump { op: direct, target: UNRESOLVED }, (kind, ""), place);
            }
            None => self.put(own::RegisterJump { op: indirect, address: callee }),
        }
    }

    fn call(&mut self, call: &Inst) {
        let own::Call { list, callee, bytes: popped, .. } = call.parts();
        let started = self.e.start_call(call);
        match self.e.patch(started) {
            None => self.transfer(callee, [Op::Bl, Op::Blr], fixups::CALL),
            Some(patch) => self.patch(callee, patch),
        }
        self.e.end_call(started);
        let clobbers = self.e.function.lists[list].clobbers;
        // Only a call that returns twice clobbers the frame pointer. `longjmp` comes back by `br`.
        if self.cpu.protection.marks_targets && clobbers.touches(FRAME_POINTER) {
            self.hint(Hint::BtiJump);
        }
        self.add_offset(SP, SP, -popped);
        if clobbers.touches(BASE_POINTER) {
            self.restore_base_pointer();
        }
    }

    /// Runtimes rewrite the address, so it takes three instructions whatever it is.
    #[cold]
    fn patch(&mut self, callee: Operand, Patch { bytes, target }: Patch) {
        let taken = match target {
            PatchTarget::Nothing => 0,
            PatchTarget::Callee => {
                self.transfer(callee, [Op::Bl, Op::Blr], fixups::CALL);
                1
            }
            PatchTarget::Address(address) => {
                for (op, halfword) in [(Op::Movz, 2), (Op::Movk, 1), (Op::Movk, 0)] {
                    let bits = (address >> (16 * halfword)) as u16;
                    self.put(own::WideMove {
                        op,
                        ty: Ty::S64,
                        result: IP0,
                        bits: bits.into(),
                        halfword,
                    });
                }
                self.put(own::RegisterJump { op: Op::Blr, address: IP0 });
                4
            }
        };
        (taken..bytes / 4).for_each(|_| self.hint(Hint::Nop));
    }

    /// A `preserve_nonecc` callee does not keep the base pointer, even for the unwinder.
    fn restore_base_pointer(&mut self) {
        let frame = self.e.frame;
        if let Some([lower, align]) = frame::realigned_bottom(frame, BP)
            && frame.has_base_pointer
        {
            self.target(Op::Offset, &lower);
            self.target(Op::AndImm, &align);
        }
    }

    /// Entries count from the `adr`, so they need no relocations.
    fn jump_table(&mut self, index: Operand, table: TableId) {
        let base = self.e.code.new_label();
        let entry = JumpEntry::FromLabel { base, addend: 0, shift: 0, size: 4, signed: true };
        let blocks = self.e.function.table(table);
        let table = self.e.code.jump_table(entry, blocks.iter().copied().map(label));
        self.local_address(IP0, (table, 0));
        let (aux, modifier) = (whole(Ty::S32), Modifier::SCALED);
        self.put(own::Indexed { op: Op::LdrX, aux, value: IP1, base: IP0, index, modifier });
        self.e.code.bind(base);
        self.put(own::Relative { op: Op::Adr, result: IP0, target: distance(0) });
        let (ty, modifier) = (Ty::S64, Extend { bits: 32, signed: true }.and_shift(0));
        self.put(own::Modified { op: Op::AddExt, ty, result: IP0, a: IP0, b: IP1, modifier });
        self.put(own::RegisterJump { op: Op::Br, address: IP0 });
    }

    /// `xpaclri` works on `x30` alone, which the epilogue loads again.
    fn return_address(&mut self, result: Operand) {
        let offset = frame::return_address_offset(self.e.frame);
        self.access(address::LOADS, whole(Ty::S64), LR, Slot::INCOMING.into(), offset);
        self.hint(Hint::Xpaclri);
        self.put(Inst::computing(Op::Mov, X, result, [LR]));
    }

    /// The last step is a load, since the bottom may be where the stack pointer already was.
    fn probe_to(&mut self, bottom: Operand) {
        let step = self.cpu.probe_bytes.unwrap_or(4096);
        let touch = |op| Memory { op, aux: whole(Ty::S64), value: ZR, base: SP, offset: 0 };
        self.put(Immediate::wide(Op::SubImm, SP, SP, step as i32));
        self.put(own::TestStackPointer { value: bottom });
        self.put(own::FlagsBranch { target: skipping(3), condition: Condition::Ls });
        self.put(touch(Op::Str));
        self.put(own::Jump { op: Op::B, target: skipping(-4) });
        self.put(Immediate::wide(Op::AddImm, SP, bottom, 0));
        self.put(touch(Op::Ldr));
    }
}

/// The target of a branch within one expansion, counted in instructions from the branch.
fn skipping(instructions: i32) -> Operand {
    distance(4 * instructions)
}
