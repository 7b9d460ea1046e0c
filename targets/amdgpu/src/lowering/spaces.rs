//! Address spaces, and the atomic operations that depend on them.

use cranelift_entity::EntityRef;
use ir::{Error, GlobalId, Ordering, RmwOp, SyncScope};
use lower::abi::Extension;
use lower::{Builder, Memory, Spaces};
use mir::generic::Custom;
use mir::{Cond, LowType, Operand, Ty};

use crate::AmdGpu;
use crate::inst::Change;
use crate::space::Space;
use crate::special::Special;

fn known(b: &mut Builder, number: u32) -> Space {
    Space::numbered(number).unwrap_or_else(|| {
        b.fail(Error::new(format!("`addrspace({number})` is not supported on AMDGPU")));
        Space::Flat
    })
}

impl Spaces for AmdGpu {
    fn of_stack(&self) -> u32 {
        Space::PRIVATE_NUMBER
    }

    fn reach(&self, b: &mut Builder, space: u32, scope: SyncScope, pointer: Operand) -> Operand {
        let space = known(b, space);
        let pointer = b.spread(pointer)[0];
        Special::Flat(space, scope).define(b, Ty::S64, &[pointer])
    }

    fn cast(&self, b: &mut Builder, from: u32, to: u32, pointer: Operand) -> Operand {
        match (known(b, from), known(b, to)) {
            (from, to) if !from.is_narrow() && !to.is_narrow() => pointer,
            // A slot reads as either.
            (Space::Private, Space::Flat) | (Space::Flat, Space::Private)
                if pointer.slot().is_some() =>
            {
                pointer
            }
            (from, Space::Flat) => {
                Special::Flat(from, SyncScope::System).define(b, Ty::S64, &[pointer, Operand::ONE])
            }
            (Space::Flat, _) => {
                let is_null = b.compare_with(Cond::Eq, LowType::I64, pointer, 0);
                let offset = b.resize(LowType::I64, LowType::I32, Extension::Any, pointer);
                b.select(LowType::I32, is_null, Operand::ALL_ONES, offset)
            }
            _ => {
                b.fail(Error::new(format!(
                    "`addrspace({from})` cannot be cast to `addrspace({to})`"
                )));
                Operand::ZERO
            }
        }
    }

    fn variable(&self, b: &mut Builder, id: GlobalId) -> Option<Operand> {
        let (types, global) = (&b.module.types, &b.module.globals[id]);
        if Space::of_pointer(types, global.address_type) != Some(Space::Local) {
            return None;
        }
        let is_added = types.layout(global.value_type).size == 0;
        let holder = if is_added { b.function.global as usize } else { id.index() };
        Some(b.function.int(self.survey.nodes[holder].local_address.into()))
    }

    fn fence(&self, b: &mut Builder, ordering: Ordering, scope: SyncScope) {
        let detail = u8::from(ordering != Ordering::Release);
        b.push(Custom { detail, ..Special::Fence(scope).inst(Ty::S32, Operand::NONE, &[]) });
    }

    fn update(
        &self,
        b: &mut Builder,
        (space, address, memory): (u32, Operand, Memory),
        operation: RmwOp,
        (ty, value): (LowType, Operand),
    ) -> Option<Operand> {
        let register = ty.exact().filter(|it| !it.is_vector() && matches!(it.bits(), 32 | 64))?;
        let change = match operation {
            RmwOp::Xchg => Change::Swap,
            RmwOp::Add => Change::Add,
            RmwOp::Sub => Change::Sub,
            RmwOp::Min => Change::MinSigned,
            RmwOp::UMin => Change::Min,
            RmwOp::Max => Change::MaxSigned,
            RmwOp::UMax => Change::Max,
            RmwOp::And => Change::And,
            RmwOp::Or => Change::Or,
            RmwOp::Xor => Change::Xor,
            RmwOp::UIncWrap => Change::Increment,
            RmwOp::UDecWrap => Change::Decrement,
            RmwOp::FAdd if register == Ty::F32 => Change::AddFloat,
            _ => return None,
        };
        // PCIe has only these two, and the exchange that stands in for the others.
        let is_native = matches!(change, Change::Swap | Change::Add)
            || Space::numbered(space) == Some(Space::Local)
            || self.facts(&b.function).stays_on_device;
        (is_native && memory.align.bytes() >= register.bytes().into()).then(|| {
            let update = |old| Special::Update(change).inst(register, old, &[address, value]);
            b.define_by(register, |old| Custom { detail: memory.order as u8, ..update(old) })
        })
    }
}
