//! Branches, calls, the addresses of symbols, and the instructions that have no operands.

use basis::{Error, Result};
use cranelift_entity::EntityRef;
use mc::{BranchForm, BranchKind, CodeBuffer};
use mir::{Block, Cond, Operand, PReg, RegSet, SymbolName};

use super::waits::Waits;
use super::words::{self, Value, sop1, sopp};
use super::{Encoder, register};
use crate::fixups::{GOT, RELATIVE};
use crate::inst::{Bare, Branch, Compare, Op, Transition};
use crate::regs::{self, EXEC, M0, RETURN_ADDRESS, SCRATCH, VCC, name};

const GET_PC: u32 = 71;
const SET_PC: u32 = 72;
const SWAP_PC: u32 = 73;

/// The branches, in the order of their codes. Each conditional one stands beside its inverse.
#[derive(Clone, Copy)]
enum When {
    Always,
    False,
    True,
    #[expect(dead_code, reason = "only the inverse of a far branch")]
    NoneInVcc,
    AnyInVcc,
    NoneActive,
    AnyActive,
}

const FIRST_BRANCH: u32 = 32;
const BRANCHES: [&str; 7] = [
    "branch",
    "cbranch_scc0",
    "cbranch_scc1",
    "cbranch_vccz",
    "cbranch_vccnz",
    "cbranch_execz",
    "cbranch_execnz",
];
const NEAR: BranchForm = BranchForm { size: 4, min: 4 - (1 << 17), max: 1 << 17 };
const FAR_BYTES: u32 = 20;

static JUMP: BranchKind = BranchKind {
    forms: &[NEAR, BranchForm { size: FAR_BYTES, min: i32::MIN, max: i32::MAX }],
    encode,
};
static BRANCH: BranchKind = BranchKind {
    forms: &[NEAR, BranchForm { size: 4 + FAR_BYTES, min: i32::MIN, max: i32::MAX }],
    encode,
};

fn encode(code: &mut CodeBuffer, mc::Branch { form, target, mut distance, operand }: mc::Branch) {
    let when = operand as usize;
    if form == 0 {
        let word = sopp(FIRST_BRANCH + when as u32, (distance / 4 - 1) as u32);
        return code.instruction32(word, |text| write!(text, "s_{} {target}", BRANCHES[when]));
    } else if when > 0 {
        let (inverse, skipped) = (((when - 1) ^ 1) + 1, FAR_BYTES / 4);
        code.instruction32(sopp(FIRST_BRANCH + inverse as u32, skipped), |text| {
            write!(text, "s_{} {skipped}", BRANCHES[inverse])
        });
        distance -= 4;
    }
    code.instruction32(sop1(GET_PC, SCRATCH, 0), |text| {
        write!(text, "s_getpc_b64 {}", name(SCRATCH))
    });
    let offset = i64::from(distance - 4);
    for (at, op, amount) in [(0, Op::SAddU, offset), (1, Op::SAddc, offset >> 32)] {
        let (word, amount) = (regs::word(SCRATCH, at), Value::Word(amount));
        words::scalar(op.row().code.into(), word, &[Value::Register(word), amount])
            .into_iter()
            .for_each(|it| code.put32(it));
        code.line(|text| write!(text, "{} {1}, {1}, {amount}", op.row().name, name(word)));
    }
    code.instruction32(sop1(SET_PC, regs::s(0), SCRATCH.unit().into()), |text| {
        write!(text, "s_setpc_b64 {}", name(SCRATCH))
    });
}

impl Encoder<'_, '_> {
    /// Comes before a label.
    pub(super) fn arrive(&mut self, block: Block) {
        if !std::mem::replace(&mut self.is_reached, true) {
            self.waits = Waits::default();
        }
        if self.is_looped_to[block.index()] {
            self.waits.settle(self.out.code);
            self.waits.join(&Waits::unknown());
        }
        self.arriving[block.index()].take().into_iter().for_each(|other| self.waits.join(&other));
    }

    fn go(&mut self, when: When, target: Block) {
        self.waits.finish_slow(self.out.code);
        if self.is_looped_to[target.index()] {
            self.waits.settle(self.out.code);
        } else {
            self.arriving[target.index()].get_or_insert_default().join(&self.waits);
        }
        self.is_reached = !matches!(when, When::Always);
        self.touched.insert(SCRATCH);
        self.out.code.branch(
            if self.is_reached { &BRANCH } else { &JUMP },
            machine::label(target),
            when as u64,
        );
    }

    pub(super) fn jump(&mut self, target: Block) {
        self.go(When::Always, target);
    }

    pub(super) fn branch(&mut self, Branch { op, modifiers, target, a, b, test }: Branch) {
        let is_for_zero = test.0.cond == Cond::Eq;
        let when = match op {
            Op::BranchScalar => {
                self.compare_scalars(test, [a, b], modifiers);
                When::True
            }
            Op::BranchVector => {
                self.compare(Compare { modifiers, result: VCC.into(), a, b, test });
                When::AnyInVcc
            }
            Op::BranchMask => {
                self.scalar(Op::SAnd, VCC, &[EXEC, register(a)].map(Value::Register));
                if is_for_zero { When::False } else { When::True }
            }
            _ if is_for_zero => When::NoneActive,
            _ => When::AnyActive,
        };
        self.go(when, target);
    }

    pub(super) fn address_of(&mut self, result: PReg, symbol: Operand) -> Result<()> {
        let symbol = self.out.symbol(symbol).filter(|it| matches!(it.name, SymbolName::Global(_)));
        let symbol = symbol.ok_or_else(|| {
            Error::new("AMDGPU has no addresses of blocks, and no runtime library")
        })?;
        let (target, is_direct) = (
            machine::relocated(symbol.name),
            symbol.internal || symbol.dso_local && !symbol.undefined_weak,
        );
        let (kinds, operator) = if is_direct { (RELATIVE, "rel32") } else { (GOT, "gotpcrel32") };
        self.put(result.units(), &[sop1(GET_PC, result, 0)], |text| {
            write!(text, "s_getpc_b64 {}", name(result))
        });
        // Each addend is how far its literal lies from the place that was read.
        for (at, op, half, addend) in [(0, Op::SAddU, "lo", 4), (1, Op::SAddc, "hi", 12)] {
            let word = regs::word(result, at);
            let first = words::scalar(
                op.row().code.into(),
                word,
                &[Value::Register(word), Value::Word(i32::MAX.into())],
            )[0];
            self.out.code.fixup(4, kinds[usize::from(at)], target, addend);
            self.put(RegSet::EMPTY, &[first, 0], |text| {
                write!(
                    text,
                    "{} {1}, {1}, {target}@{operator}@{half}+{addend}",
                    op.row().name,
                    name(word)
                );
            });
        }
        if !is_direct {
            self.load_scalars(result, Some(result), None, 0);
        }
        Ok(())
    }

    pub(super) fn transition(&mut self, Transition { op, list, callee }: Transition) -> Result<()> {
        self.out
            .function
            .items(list)
            .iter()
            .filter_map(|it| it.0.preg())
            .for_each(|it| self.touched.insert(it));
        if op == Op::Return && self.is_kernel {
            self.plain(48, 0, "s_endpgm");
            self.is_reached = false;
            return Ok(());
        }
        self.waits.finish_slow(self.out.code);
        if op == Op::Return {
            self.waits.finish_loads(self.out.code);
            let word = sop1(SET_PC, regs::s(0), RETURN_ADDRESS.unit().into());
            self.put(RETURN_ADDRESS.units(), &[word], |text| {
                write!(text, "s_setpc_b64 {}", name(RETURN_ADDRESS))
            });
            self.is_reached = false;
            return Ok(());
        }
        let address =
            callee.preg().map_or_else(|| self.address_of(SCRATCH, callee).map(|()| SCRATCH), Ok)?;
        let word = sop1(SWAP_PC, RETURN_ADDRESS, address.unit().into());
        self.put(address.units() | RETURN_ADDRESS.units(), &[word], |text| {
            write!(text, "s_swappc_b64 {}, {}", name(RETURN_ADDRESS), name(address));
        });
        // A callee waits for all loads, as it starts and as it returns.
        self.waits = Waits::unknown();
        Ok(())
    }

    fn plain(&mut self, code: u32, number: u32, text: &str) {
        self.out.code.instruction32(sopp(code, number), |line| line.push(text));
    }

    fn numbered(&mut self, code: u32, name: &str, number: u32) {
        self.out.code.instruction32(sopp(code, number), |text| write!(text, "{name} {number}"));
    }

    pub(super) fn bare(&mut self, Bare { op, number }: Bare) {
        match op {
            Op::Drain => self.waits.finish_all(self.out.code),
            Op::Invalidate => {
                for level in (0..=number).rev() {
                    self.put(RegSet::EMPTY, &[0xe000_0000 | (43 + level) << 18, 0], |text| {
                        write!(text, "buffer_gl{level}_inv")
                    });
                }
            }
            Op::Barrier => self.plain(61, 0, "s_barrier"),
            Op::Sleep => self.numbered(3, "s_sleep", number),
            Op::DenormMode => self.numbered(18, "s_denorm_mode", number),
            Op::Breakpoint => self.numbered(16, "s_trap", 3),
            _ => self.trap(),
        }
    }

    /// These chips ignore `s_trap 2` in a privileged wave, so the wave then does the handler's work: it
    /// asks its queue to abort, and halts.
    fn trap(&mut self) {
        const GET_DOORBELL: u32 = 128;
        self.numbered(16, "s_trap", 2);
        let id = regs::word(SCRATCH, 0);
        self.put(id.units(), &[sop1(76, id, GET_DOORBELL)], |text| {
            write!(text, "s_sendmsg_rtn_b32 {}, sendmsg(MSG_RTN_GET_DOORBELL)", name(id));
        });
        self.waits.start(super::waits::Counter::Local, false, Some(id));
        self.scalar(Op::SAnd, id, &[Value::Register(id), Value::Word(0x3ff)]);
        self.scalar(Op::SOr, M0, &[Value::Register(id), Value::Word(0x400)]);
        self.plain(54, 1, "s_sendmsg sendmsg(MSG_INTERRUPT)");
        let halt = self.out.code.here();
        self.numbered(2, "s_sethalt", 5);
        self.out.code.branch(&JUMP, halt, When::Always as u64);
    }
}
