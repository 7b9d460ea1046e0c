//! Accesses, and what orders them, by the tables for GFX11 in LLVM's "User Guide for AMDGPU Backend".

use basis::{Error, Result};
use ir::SyncScope;
use mir::generic::{CompareExchange, Custom, Load, Store};
use mir::{Operand, Order, Place, Role, Ty};

use super::GpuSelector;
use crate::inst::{Access, Bare, Caching, Change, Op, Transfer, Update};
use crate::regs::{self, Bank};
use crate::space::Space;
use crate::special::{self, Special};

/// An access that lacks only its opcode and data.
#[derive(Clone, Copy)]
struct Located {
    access: Access,
    scope: SyncScope,
}

impl GpuSelector<'_> {
    /// Puts the parts of an address in registers.
    fn locate(&mut self, address: Operand, access: mir::Access, is_load: bool) -> Result<Located> {
        let Some((
            Special::Address(space, scope),
            Custom { a: whole, b: start, c: distance, d, detail, .. },
        )) = self.special_of(address)
        else {
            return Err(Error::new("internal error: an access has no address"));
        };
        let offset = self.s.signed(d, Ty::S64).unwrap_or(0);
        let is_scalar = is_load
            && self.bank(address) == Bank::Scalar
            && special::loads_scalars(space, access, offset);
        let is_split = !start.is_none() && self.bank(start) == Bank::Scalar;
        let (base, index) = match space {
            _ if is_scalar && is_split => {
                (self.wide_in(Bank::Scalar, start), self.word_in(Bank::Scalar, distance))
            }
            _ if is_scalar => (self.wide_in(Bank::Scalar, whole), Operand::NONE),
            Space::Private if whole.slot().is_some() => (whole, Operand::NONE),
            Space::Private if self.bank(whole) == Bank::Scalar => {
                (self.word_in(Bank::Scalar, whole), Operand::NONE)
            }
            Space::Private | Space::Local => (Operand::NONE, self.word_in(Bank::Vector, whole)),
            Space::Flat => (Operand::NONE, self.wide_in(Bank::Vector, whole)),
            _ if is_split => {
                (self.wide_in(Bank::Scalar, start), self.word_in(Bank::Vector, distance))
            }
            _ if self.bank(whole) == Bank::Scalar => {
                (self.wide_in(Bank::Scalar, whole), self.word_in(Bank::Vector, Operand::ZERO))
            }
            _ => (Operand::NONE, self.wide_in(Bank::Vector, whole)),
        };
        let caching = match access.order {
            _ if access.volatile => Caching::Volatile,
            Order::Plain => Caching::Plain,
            _ => Caching::Coherent,
        };
        let space = if space == Space::Constant && !is_scalar { Space::Global } else { space };
        let transfer = Transfer {
            space,
            log2_bytes: access.log2_bytes,
            is_signed: false,
            caching,
            log2_align: detail,
        };
        let access = Access {
            op: Op::Load,
            transfer,
            data: Operand::NONE,
            base,
            index,
            offset: offset as i32,
        };
        Ok(Located { access, scope })
    }

    fn data(&mut self, value: Operand, bytes: u32) -> Operand {
        if bytes == 8 {
            self.wide_in(Bank::Vector, value)
        } else {
            self.word_in(Bank::Vector, value)
        }
    }

    /// The lanes of one wave see each other's accesses in order anyway.
    pub(super) fn fence(&mut self, scope: SyncScope, acquires: bool) {
        if scope >= SyncScope::Workgroup {
            self.s.emit(Bare { op: Op::Drain, number: 0 });
            if acquires {
                self.s.emit(Bare {
                    op: Op::Invalidate,
                    number: (scope > SyncScope::Workgroup).into(),
                });
            }
        }
    }

    /// What comes before an access that may release.
    fn release(&mut self, located: Located, order: Order) {
        if order > Order::Relaxed {
            self.fence(located.scope, false);
        }
    }

    /// What follows one that may acquire. A volatile access is complete before the next starts.
    fn complete(&mut self, Located { access, scope }: Located, order: Order) {
        let Transfer { space, caching, .. } = access.transfer;
        if order > Order::Relaxed {
            self.fence(
                if space == Space::Local { scope.min(SyncScope::Workgroup) } else { scope },
                true,
            );
        } else if caching == Caching::Volatile && space != Space::Local {
            self.s.emit(Bare { op: Op::Drain, number: 0 });
        }
    }

    pub(super) fn load(&mut self, Load { access, result, base, .. }: Load) -> Result<()> {
        let located = self.locate(base, access, true)?;
        if access.order == Order::Sequential {
            self.release(located, access.order);
        }
        let transfer =
            Transfer { is_signed: access.signed && access.bytes() < 4, ..located.access.transfer };
        let bank = if transfer.space == Space::Constant { Bank::Scalar } else { Bank::Vector };
        let load = |it: &mut Self, data| it.s.emit(Access { transfer, data, ..located.access });
        if self.is_wide(result) && access.bytes() < 8 {
            let word = self.temporary(bank, false);
            load(self, word);
            self.emit(Op::WidenSigned, result, [word.into()]);
        } else {
            self.define_in(bank, result, load);
        }
        self.complete(located, access.order);
        Ok(())
    }

    pub(super) fn store(&mut self, Store { access, value, base, .. }: Store) -> Result<()> {
        let (located, data) = (self.locate(base, access, false)?, self.data(value, access.bytes()));
        self.release(located, access.order);
        self.s.emit(Access { op: Op::Store, data, ..located.access });
        self.complete(located, Order::Plain);
        Ok(())
    }

    pub(super) fn compare_exchange(
        &mut self,
        CompareExchange { ty, access, old, address, expected, new }: CompareExchange,
    ) -> Result<()> {
        let located = self.locate(address, access, false)?;
        let run = regs::run_of(Bank::Vector.class(ty), 2).expect("two vectors make a run");
        let values = [(new, 0), (expected, 1)]
            .map(|(it, at)| (self.data(it, ty.bytes()), Role::Use(Place::InRun(run, at))));
        let list = self.s.function.add_list([(old, Role::DEF)].into_iter().chain(values));
        self.release(located, access.order);
        self.s.emit(Access { op: Op::Exchange, data: list.into(), ..located.access });
        self.complete(located, access.order);
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        change: Change,
        Custom { ty, result, a, b, detail, .. }: Custom,
    ) -> Result<()> {
        let order =
            if detail > Order::Relaxed as u8 { Order::AcquireRelease } else { Order::Relaxed };
        let located = self.locate(a, mir::Access { order, ..mir::Access::whole(ty) }, false)?;
        let (Access { transfer, base, index, offset, .. }, value) =
            (located.access, self.data(b, ty.bytes()));
        // Local memory has no swap without a result.
        let old =
            if self.s.is_needed(result) || change == Change::Swap { result } else { Operand::NONE };
        self.release(located, order);
        self.s.emit(Update { transfer, old, base, index, offset, value, change });
        self.complete(located, order);
        Ok(())
    }
}
