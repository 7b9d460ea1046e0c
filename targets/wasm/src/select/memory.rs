//! Loads, stores and atomic operations.

use cranelift_entity::EntityRef;
use ir::Result;
use mir::generic::{CompareExchange, Extend, Load, Store, Update};
use mir::{Access, Operand, Order, Ty, op as generic};

use super::usage::Kind;
use super::{Rest, Selector, new_value};
use crate::features::ATOMICS;
use crate::inst::{Op, op};
use crate::regs::ValType;
use crate::step::Step;

#[inline]
fn load_op(ty: Ty, access: Access) -> Op {
    let narrow = |signed: Op| signed.after((!access.signed).into());
    match (ValType::of(ty), access.bytes()) {
        (ValType::I32, 1) => narrow(op!(i32.load8_s)),
        (ValType::I32, 2) => narrow(op!(i32.load16_s)),
        (ValType::I32, _) => op!(i32.load),
        (ValType::I64, 1) => narrow(op!(i64.load8_s)),
        (ValType::I64, 2) => narrow(op!(i64.load16_s)),
        (ValType::I64, 4) => narrow(op!(i64.load32_s)),
        (ValType::I64, _) => op!(i64.load),
        (ValType::F32, _) => op!(f32.load),
        (ValType::F64, _) => op!(f64.load),
        _ => op!(v128.load),
    }
}

#[inline]
fn store_op(ty: Ty, access: Access) -> Op {
    match (ValType::of(ty), access.bytes()) {
        (ValType::I32, 1) => op!(i32.store8),
        (ValType::I32, 2) => op!(i32.store16),
        (ValType::I32, _) => op!(i32.store),
        (ValType::I64, 1) => op!(i64.store8),
        (ValType::I64, 2) => op!(i64.store16),
        (ValType::I64, 4) => op!(i64.store32),
        (ValType::I64, _) => op!(i64.store),
        (ValType::F32, _) => op!(f32.store),
        (ValType::F64, _) => op!(f64.store),
        _ => op!(v128.store),
    }
}

#[inline]
fn log2_align(access: Access) -> u8 {
    if access.is_aligned { access.log2_bytes } else { 0 }
}

/// Each kind of atomic instruction starts with those for 4, 8, 1 and 2 bytes.
fn atomic_op(first: Op, access: Access) -> Op {
    first.after([2, 3, 0, 1][usize::from(access.log2_bytes)])
}

impl Selector<'_> {
    /// Pushes an address, and gives the offset that the access is to add.
    fn base(&mut self, base: Operand, offset: i32) -> u32 {
        let original = self.original(base);
        let offset = if let Some(slot) = original.slot() {
            self.frame_address(slot, offset)
        } else if original.symbol().is_some() {
            self.address(original, offset);
            0
        } else {
            self.read(base, Ty::S32);
            offset
        };
        self.add(offset.min(0));
        offset.max(0) as u32
    }

    pub(super) fn access(&mut self, op: Op, access: Access, offset: u32) {
        self.emit(Step::Access { op, log2_align: log2_align(access), offset });
    }

    /// Whether an atomic operation must be one. If not, the object is marked.
    fn is_shared(&mut self) -> bool {
        if !self.cpu.has(ATOMICS) {
            self.emit(Step::AssumesOneThread);
        }
        self.cpu.has(ATOMICS)
    }

    pub(super) fn load(&mut self, Load { ty, access, base, offset, .. }: Load) {
        let offset = self.base(base, offset);
        let op = match access.order != Order::Plain && self.is_shared() {
            true => atomic_op(op!(i32.atomic.load), access),
            false => load_op(ty, access),
        };
        self.access(op, access, offset);
    }

    /// Places a plain load from a slot or through a value, without tasks.
    #[inline]
    pub(super) fn place_load(&mut self, Load { ty, access, base, offset, .. }: Load) -> Rest {
        let (op, log2_align) = (load_op(ty, access), log2_align(access));
        if access.order != Order::Plain {
            Rest::All
        } else if let Some(offset) = self.frame_offset(base, offset) {
            self.place(Step::LoadFromFrame { op, log2_align, offset });
            Rest::Nothing
        } else if offset >= 0 && self.original(base).vreg().is_some() {
            self.place(Step::Access { op, log2_align, offset: offset as u32 });
            Rest::Read(base, ValType::I32)
        } else {
            Rest::All
        }
    }

    /// Places a root that is a plain store of a whole value to a slot, and says whether it is one.
    #[inline]
    pub(super) fn place_store(&mut self, store: Store) -> Result<bool> {
        let Store { ty, access, value, base, offset } = store;
        let is_plain = access.order == Order::Plain && access.bytes() == ty.bytes();
        let offset = self.frame_offset(base, offset).filter(|_| is_plain);
        let Some(offset) = offset else { return Ok(false) };
        self.place(Step::Access {
            op: store_op(ty, access),
            log2_align: log2_align(access),
            offset,
        });
        self.place_read(value, ValType::of(ty), true)?;
        self.finish_tasks()?;
        self.place(Step::Frame);
        Ok(true)
    }

    /// Makes a load that only this extension reads do the extending itself.
    pub(super) fn extending_load(
        &mut self,
        Extend { opcode, ty, value, bits, .. }: Extend,
    ) -> bool {
        let Some(vreg) = value.vreg().filter(|it| self.usage.values[it.index()].reads == 1) else {
            return false;
        };
        let def = self.usage.values[vreg.index()].def as usize;
        if self.usage.kinds.get(def) != Some(&Kind::Load) || !self.can_sink(vreg) {
            return false;
        }
        let load @ Load { access, .. } = self.function.insts[def].parts();
        let signed = opcode == generic::SEXT && access.bytes() * 8 == bits;
        let fits = access.bytes() * 8 == bits || access.bytes() * 8 < bits && !access.signed;
        if fits {
            self.usage.kinds[def] = Kind::Done;
            self.load(Load { ty, access: Access { signed, ..access }, ..load });
        }
        fits
    }

    pub(super) fn store(&mut self, Store { mut ty, access, value, base, offset }: Store) {
        let offset = self.base(base, offset);
        let is_atomic = access.order != Order::Plain && self.is_shared();
        let own = self.original(value).vreg().map(|vreg| self.function.vregs[vreg]);
        if ty.is_int() && access.bytes() < 8 {
            ty = own.filter(|_| !is_atomic).unwrap_or(Ty::S32);
        }
        self.read(value, ty);
        let op =
            if is_atomic { atomic_op(op!(i32.atomic.store), access) } else { store_op(ty, access) };
        self.access(op, access, offset);
    }

    pub(super) fn fence(&mut self) {
        if self.is_shared() {
            self.emit(Step::Memory(op!(atomic.fence)));
        }
    }

    pub(super) fn update(&mut self, Update { opcode, ty, access, address, value, .. }: Update) {
        let (atomic, plain) = match opcode {
            generic::ATOMIC_ADD => (op!(i32.atomic.rmw.add), Some(generic::ADD)),
            generic::ATOMIC_AND => (op!(i32.atomic.rmw.and), Some(generic::AND)),
            generic::ATOMIC_OR => (op!(i32.atomic.rmw.or), Some(generic::OR)),
            generic::ATOMIC_XOR => (op!(i32.atomic.rmw.xor), Some(generic::XOR)),
            _ => (op!(i32.atomic.rmw.xchg), None),
        };
        self.read(address, Ty::S32);
        self.read(value, ty);
        if self.is_shared() {
            return self.access(atomic_op(atomic, access), access, 0);
        }
        let old = self.load_old(ty, access, address);
        self.op(plain.and_then(|opcode| self.native(opcode, ty)).unwrap_or(op!(drop)));
        self.access(store_op(ty, access), access, 0);
        self.emit(old);
    }

    pub(super) fn compare_exchange(&mut self, exchange: CompareExchange) {
        let CompareExchange { ty, access, address, expected, new, .. } = exchange;
        self.read(address, Ty::S32);
        if self.is_shared() {
            self.read(expected, ty);
            self.read(new, ty);
            return self.access(atomic_op(op!(i32.atomic.rmw.cmpxchg), access), access, 0);
        }
        self.read(new, ty);
        let old = self.load_old(ty, access, address);
        self.emit(old);
        self.read_in_place(expected, ty);
        self.op(if ty == Ty::S32 { op!(i32.eq) } else { op!(i64.eq) });
        self.emit(Step::Select(ValType::of(ty)));
        self.access(store_op(ty, access), access, 0);
        self.emit(old);
    }

    /// Pushes what is at an address that has been read, and gives the step that pushes it again.
    fn load_old(&mut self, ty: Ty, access: Access, address: Operand) -> Step {
        let old = new_value(self.out, ValType::of(ty));
        self.read_again(address, Ty::S32);
        self.access(load_op(ty, access), access, 0);
        self.emit(Step::Tee(old));
        Step::Get(old)
    }
}
