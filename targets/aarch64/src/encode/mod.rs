//! From allocated MIR to bytes and text. Pseudo-instructions expand here, with `x16` and `x17`.

mod addresses;
mod atomics;
mod branches;
mod constants;

use ir::Result;
use machine::{Emitter, label, relocated};
use mc::{CodeBuffer, FixupKind, InstructionSet, JumpEntry};
use mir::{Inst, Operand, PReg, RegSet, Slot, Ty, op};

use crate::inst::{Condition, Extend, Hint, Op, Reference, spell, whole};
use crate::regs::*;
use crate::subtarget::Subtarget;
use crate::{fixups, frame};

const X: u16 = Ty::S64.aux();
const W: u16 = Ty::S32.aux();
const NOTHING: Operand = Operand::raw(0);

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
        let needed = e.function.insts.iter().filter_map(|inst| Op::of(inst)?.row()?.extension());
        for name in needed.collect::<std::collections::BTreeSet<_>>() {
            e.code.line(|text| write!(text, ".arch_extension {name}"));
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
    fn put<const N: usize>(&mut self, op: Op, aux: u16, operands: [Operand; N]) {
        assemble(self.e.code, &op.inst(aux, operands), None);
    }

    fn hint(&mut self, hint: Hint) {
        assemble(self.e.code, &hint.inst(), None);
    }

    #[inline]
    fn generic(&mut self, inst: &Inst) -> Result<()> {
        let [a, b, ..] = inst.operands;
        if self.e.shared(inst) {
            match (inst.opcode, a.block()) {
                (op::LABEL, Some(block))
                    if self.is_jump_target.get(block.as_u32() as usize) == Some(&true) =>
                {
                    self.hint(Hint::BtiJump);
                }
                (op::LANDING_PAD, _) => self.restore_base_pointer(),
                _ => {}
            }
            return Ok(());
        }
        match (inst.opcode, inst.ty(), b.block()) {
            (op::JUMP, _, Some(block)) => branches::jump(self.e.code, label(block)),
            (op::COPY, Ty::S32 | Ty::S64, _) => self.put(Op::Mov, inst.aux, [a, b]),
            (op::COPY, Ty::F32 | Ty::F64, _) => self.put(Op::Fmov, inst.aux, [a, b]),
            (op::COPY, ..) => self.put(Op::VOrr, inst.aux, [a, b, b]),
            (op::SPILL, ty, _) => self.access(addresses::STORES, whole(ty), a, b, 0),
            (op::RELOAD, ty, _) => self.access(addresses::LOADS, whole(ty), a, b, 0),
            _ => return self.e.inline_assembly(self.cpu, inst),
        }
        Ok(())
    }

    #[inline]
    fn target(&mut self, op: Op, inst: &Inst) {
        let [a, b, c, ..] = inst.operands;
        match op {
            Op::Load => self.access(addresses::LOADS, inst.aux, a, b, c.as_raw()),
            Op::Store => self.access(addresses::STORES, inst.aux, a, b, c.as_raw()),
            Op::Constant => self.constant(a, inst.ty(), b),
            Op::Address => self.address(a, b, c.as_raw()),
            Op::Offset => self.add_offset(a, b, c.as_raw()),
            Op::BCond | Op::Cbz | Op::Cbnz | Op::Tbz | Op::Tbnz => {
                a.block()
                    .into_iter()
                    .for_each(|to| branches::branch(self.e.code, op, inst, label(to)));
            }
            Op::Call => self.call(inst),
            Op::TailCall => self.transfer(b, [Op::B, Op::Br], fixups::JUMP),
            Op::Return => {
                self.clear_registers(inst);
                self.put(Op::Ret, 0, []);
            }
            Op::JumpTable => self.jump_table(a, b),
            Op::ReturnAddress => self.return_address(a),
            Op::ProbeTo => self.probe_to(a),
            Op::TlsDescriptor => self.tls_descriptor(b),
            Op::TlsOffset => self.tls_offset(a, b),
            Op::TlsLocal => self.tls_local(a, b, c),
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
        let kinds =
            [x_range(0, 28).without(self.cpu.reserved), vectors, x_range(0, 8) | v_range(0, 7)];
        for register in clearing.registers(self.e, exit, kinds).iter().map(PReg::new) {
            match SIMD.touches(register) {
                true => self.put(Op::VMoviMask, Ty::V2S64.aux(), [register.into(), NOTHING]),
                false => self.put(Op::Mov, X, [register.into(), ZR]),
            }
        }
    }

    /// Calls or jumps to a symbol or a register.
    fn transfer(&mut self, callee: Operand, [direct, indirect]: [Op; 2], kind: FixupKind) {
        match self.e.symbol(callee) {
            Some(symbol) => {
                let place = (relocated(symbol.name), 0);
                self.relocated(direct.inst(0, [NOTHING]), (kind, ""), place);
            }
            None => self.put(indirect, 0, [callee]),
        }
    }

    fn call(&mut self, call: &Inst) {
        let [list, callee, popped, ..] = call.operands;
        let started = self.e.start_call(call);
        self.transfer(callee, [Op::Bl, Op::Blr], fixups::CALL);
        self.e.end_call(started);
        let clobbers = list.list().map(|list| self.e.function.lists[list].clobbers);
        let clobbers = clobbers.unwrap_or_default();
        // Only a call that returns twice clobbers the frame pointer. `longjmp` comes back by `br`.
        if self.cpu.protection.marks_targets && clobbers.touches(FRAME_POINTER) {
            self.hint(Hint::BtiJump);
        }
        self.add_offset(SP, SP, -popped.as_raw());
        if clobbers.touches(BASE_POINTER) {
            self.restore_base_pointer();
        }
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
    fn jump_table(&mut self, index: Operand, table: Operand) {
        let base = self.e.code.new_label();
        let entry = JumpEntry::FromLabel { base, addend: 0, shift: 0, size: 4, signed: true };
        let blocks = table.table().map_or(&[][..], |table| self.e.function.table(table));
        let table = self.e.code.jump_table(entry, blocks.iter().copied().map(label));
        self.local_address(IP0, (table, 0));
        self.put(Op::LdrX, whole(Ty::S32), [IP1, IP0, index, Operand::raw(1)]);
        self.e.code.bind(base);
        self.put(Op::Adr, X, [IP0, NOTHING]);
        self.put(Op::AddExt, X, [IP0, IP0, IP1, Extend { bits: 32, signed: true }.shifted(0)]);
        self.put(Op::Br, 0, [IP0]);
    }

    /// `xpaclri` works on `x30` alone, which the epilogue loads again.
    fn return_address(&mut self, result: Operand) {
        let offset = frame::return_address_offset(self.e.frame);
        self.access(addresses::LOADS, whole(Ty::S64), LR, Slot::INCOMING.into(), offset);
        self.hint(Hint::Xpaclri);
        self.put(Op::Mov, X, [result, LR]);
    }

    /// The last step is a load, since the bottom may be where the stack pointer already was.
    fn probe_to(&mut self, bottom: Operand) {
        let step = self.cpu.probe_bytes.unwrap_or(4096);
        self.put(Op::SubImm, X, [SP, SP, Operand::raw(step as i32)]);
        self.put(Op::CmpSp, X, [bottom]);
        self.put(Op::BCond, 0, [skipping(3), Condition::Ls.holds()]);
        self.put(Op::Str, whole(Ty::S64), [ZR, SP, NOTHING]);
        self.put(Op::B, 0, [skipping(-4)]);
        self.put(Op::AddImm, X, [SP, bottom, NOTHING]);
        self.put(Op::Ldr, whole(Ty::S64), [ZR, SP, NOTHING]);
    }
}

/// The target of a branch within one expansion, counted in instructions from the branch.
fn skipping(instructions: i32) -> Operand {
    Operand::raw(4 * instructions)
}
