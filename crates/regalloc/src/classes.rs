//! The registers that a value of each class may get, within the bank that is being allocated.

use std::ops::Index;

use mir::{BANK_UNITS, ClassId, Goal, Isa, PReg, RegClass, UnitMask};

use crate::Registers;

/// Registers of one bank and width, each named by its first unit. They may overlap.
#[derive(Clone, Copy)]
pub struct Choices {
    firsts: UnitMask,
    /// The register of that width at the start of the bank.
    lowest: PReg,
}

impl Choices {
    pub const NONE: Self = Self { firsts: UnitMask::EMPTY, lowest: PReg::new(0) };

    /// The members that have all their units in `units`.
    #[inline]
    pub fn inside(self, units: UnitMask) -> Self {
        let mut whole = units.0;
        if self.lowest.width() > 1 {
            whole = starts_of_runs(whole, self.lowest.width());
        }
        self.starting_in(UnitMask(whole))
    }

    #[inline]
    pub fn starting_in(self, units: UnitMask) -> Self {
        Self { firsts: self.firsts & units, ..self }
    }

    #[inline]
    pub fn outside(self, units: UnitMask) -> Self {
        self.inside(!units)
    }

    /// For two parts of one class.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self { firsts: self.firsts | other.firsts, ..self }
    }

    /// The members that have any unit in `units`.
    #[inline]
    pub fn touching(self, units: UnitMask) -> Self {
        self.starting_in(!self.outside(units).firsts)
    }

    /// The members inside `units` if there are any, or else all of them.
    #[inline]
    pub fn preferring(self, units: UnitMask) -> Self {
        let preferred = self.inside(units);
        if preferred.is_empty() { self } else { preferred }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.firsts.is_empty()
    }

    /// For a register of the same bank and width.
    #[inline]
    pub fn contains(self, register: PReg) -> bool {
        self.firsts.0 >> register.index() & 1 != 0
    }

    /// The register of this width that starts at a unit of the bank.
    #[inline]
    pub fn at(self, unit: u8) -> PReg {
        self.lowest.above(unit)
    }

    #[inline]
    pub fn first(self) -> Option<PReg> {
        self.iter().next()
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = PReg> {
        self.firsts.iter().map(move |unit| self.at(unit))
    }

    pub fn count(self) -> u32 {
        self.firsts.count()
    }

    /// The units of all the members.
    pub fn mask(self) -> UnitMask {
        UnitMask((0..self.lowest.width()).fold(0, |all, unit| all | self.firsts.0 << unit))
    }

    /// How many units each member has.
    #[inline]
    pub fn width(self) -> i8 {
        self.lowest.width() as i8
    }
}

/// The bits of `word` at which `width` ones in a row begin, for a width of two or more.
#[inline]
fn starts_of_runs(mut word: u64, width: u8) -> u64 {
    for _ in 1..width {
        word &= word >> 1;
    }
    word
}

/// The classes of one bank, less the registers that a function may not use. Those of other banks
/// are empty.
///
/// Classes that share units, at any remove, compete for them, and are one *file*.
pub struct Classes {
    pub bank: u8,
    pub allocatable: UnitMask,
    pub callee_saved: UnitMask,
    pub save_cost: f32,
    pub long: UnitMask,
    pub goal: Goal,
    source: &'static [RegClass],
    choices: [Choices; ClassId::LIMIT],
    file_of: [u8; ClassId::LIMIT],
    files: [UnitMask; Self::FILES],
}

impl Default for Classes {
    fn default() -> Self {
        Self {
            bank: 0,
            allocatable: UnitMask::EMPTY,
            callee_saved: UnitMask::EMPTY,
            save_cost: 0.0,
            long: UnitMask::EMPTY,
            goal: Goal::Speed,
            source: &[],
            choices: [Choices::NONE; ClassId::LIMIT],
            file_of: [0; ClassId::LIMIT],
            files: Default::default(),
        }
    }
}

impl Classes {
    /// Any further files count as part of the last, which only blurs a plan's idea of pressure.
    pub const FILES: usize = 4;

    /// Most functions have the same registers as the one before, and then this does nothing.
    pub fn update(&mut self, isa: &Isa, registers: &Registers, bank: u8) {
        let allocatable = registers.allocatable.bank(bank);
        self.callee_saved = registers.callee_saved.bank(bank);
        self.save_cost = registers.save_cost;
        (self.long, self.goal) = (registers.long.bank(bank), registers.goal);
        if std::ptr::eq(self.source, isa.classes) && allocatable == self.allocatable {
            return;
        }
        (self.bank, self.allocatable, self.source) = (bank, allocatable, isa.classes);
        let all = &mut self.choices[..isa.classes.len()];
        for (choices, class) in all.iter_mut().zip(isa.classes) {
            let lowest = PReg::run(bank * BANK_UNITS, class.width());
            *choices = Choices { firsts: class.members.bank(bank), lowest }.inside(allocatable);
        }
        self.files = Default::default();
        for (choices, file_of) in all.iter().zip(&mut self.file_of) {
            let mut units = choices.mask();
            while let Some(more) = all
                .iter()
                .map(|other| other.mask())
                .find(|&other| !(other & units).is_empty() && !other.without(units).is_empty())
            {
                units |= more;
            }
            let file = self.files.iter().position(|&file| file == units || file.is_empty());
            let file = file.unwrap_or(Self::FILES - 1);
            self.files[file] |= units;
            *file_of = file as u8;
        }
    }

    #[inline]
    pub fn file(&self, class: ClassId) -> usize {
        usize::from(self.file_of[class.index() % ClassId::LIMIT]) % Self::FILES
    }

    /// Whether it is worth saving a register to have a short one.
    #[inline]
    pub fn shuns_long(&self) -> bool {
        self.goal > Goal::Speed && !self.long.is_empty()
    }

    /// How many units each file has.
    pub fn file_sizes(&self) -> [i32; Self::FILES] {
        self.files.map(|file| file.count() as i32)
    }
}

impl Index<ClassId> for Classes {
    type Output = Choices;

    #[inline]
    fn index(&self, class: ClassId) -> &Choices {
        &self.choices[class.index() % ClassId::LIMIT]
    }
}
