//! The registers that a value of each type may get.

use std::ops::Index;

use mir::{Isa, PReg, RegClass, RegSet, Ty};

use crate::Registers;

/// Registers of one width, each named by its first unit.
#[derive(Clone, Copy)]
pub struct Bank {
    firsts: RegSet,
    log2_units: u8,
}

impl Bank {
    pub fn new(class: &RegClass, allocatable: RegSet) -> Self {
        Self { firsts: class.members, log2_units: class.log2_units }.inside(allocatable)
    }

    /// The members that have all their units in `units`.
    #[inline]
    pub fn inside(self, units: RegSet) -> Self {
        let mut whole = units.0;
        if self.log2_units > 0 {
            whole &= whole >> 1;
            if self.log2_units > 1 {
                whole &= whole >> 2;
            }
        }
        Self { firsts: self.firsts & RegSet(whole), ..self }
    }

    #[inline]
    pub fn outside(self, units: RegSet) -> Self {
        self.inside(!units)
    }

    /// The members that have any unit in `units`.
    #[inline]
    pub fn touching(self, units: RegSet) -> Self {
        Self { firsts: self.firsts.without(self.outside(units).firsts), ..self }
    }

    /// The members inside `units` if there are any, or else all of them.
    #[inline]
    pub fn preferring(self, units: RegSet) -> Self {
        let preferred = self.inside(units);
        if preferred.is_empty() { self } else { preferred }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.firsts.is_empty()
    }

    #[inline]
    pub fn contains(self, register: PReg) -> bool {
        self.firsts.0 >> register.unit() & 1 != 0 && register.log2_units() == self.log2_units
    }

    #[inline]
    pub fn first(self) -> Option<PReg> {
        self.iter().next()
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = PReg> {
        self.firsts.iter().map(move |unit| PReg::wide(unit, self.log2_units))
    }

    pub fn count(self) -> u32 {
        self.firsts.count()
    }

    /// The units of all the members.
    pub fn units(self) -> RegSet {
        RegSet(self.firsts.0.wrapping_mul(PReg::wide(0, self.log2_units).units().0))
    }

    /// How many units each member has.
    #[inline]
    pub fn width(self) -> i8 {
        1 << self.log2_units
    }
}

pub struct Banks {
    of_class: [Bank; 8],
    class_of: &'static [mir::ClassId; Ty::COUNT],
    pub allocatable: RegSet,
    pub callee_saved: RegSet,
}

impl Banks {
    /// Integers, floats and vectors, and x87 values each compete for registers among themselves.
    pub const FILES: usize = 3;

    pub fn new(isa: &Isa, registers: &Registers) -> Self {
        let Registers { allocatable, callee_saved } = *registers;
        // A type that the target lacks may name any class, or one that does not exist.
        let of_class = std::array::from_fn(|class| match isa.classes.get(class) {
            Some(class) => Bank::new(class, allocatable),
            None => Bank { firsts: RegSet::EMPTY, log2_units: 0 },
        });
        Self { of_class, class_of: isa.class_of, allocatable, callee_saved }
    }

    #[inline]
    pub fn file(&self, ty: Ty) -> usize {
        match ty {
            Ty::S32 | Ty::S64 => 0,
            Ty::F80 => 2,
            _ => 1,
        }
    }

    /// How many units each file has.
    pub fn file_sizes(&self) -> [i32; Self::FILES] {
        [Ty::S32, Ty::F64, Ty::F80].map(|ty| self[ty].units().count() as i32)
    }
}

impl Index<Ty> for Banks {
    type Output = Bank;

    #[inline]
    fn index(&self, ty: Ty) -> &Bank {
        &self.of_class[usize::from(self.class_of[ty.index()].0 & 7)]
    }
}
