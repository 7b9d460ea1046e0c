//! Instructions by the names of their parts.
//!
//! A *view* is a struct with a field for each part of the instructions of one shape. Code builds an
//! [`Inst`] from one, and reads an `Inst` as one, so only the view's declaration knows which
//! operand is which. Reading costs nothing for the fields that are not used.

use crate::{
    Access, Block, Comparison, Descriptor, Inst, ListId, Opcode, Operand, PReg, Role, Slot,
    TableId, Ty, UnwindKind,
};

pub trait View: Into<Inst> {
    /// For each operand, whether it is raw.
    const RAW: &[bool];

    /// Whether the instructions with this opcode have this shape.
    fn fits(opcode: Opcode) -> bool;

    /// Prefer [`Inst::view`] and [`Inst::parts`].
    fn read(inst: &Inst) -> Self;
}

impl Inst {
    /// Its parts, if it has that shape.
    #[inline(always)]
    pub fn view<V: View>(&self) -> Option<V> {
        V::fits(self.opcode).then(|| V::read(self))
    }

    /// The parts of an instruction whose opcode is known to have that shape.
    #[inline(always)]
    pub fn parts<V: View>(&self) -> V {
        debug_assert!(
            V::fits(self.opcode),
            "{:?} is no {}",
            self.opcode,
            std::any::type_name::<V>()
        );
        V::read(self)
    }

    /// `result = opcode(sources)`, where no part needs more of a name than that.
    #[inline(always)]
    pub fn computing<const N: usize>(
        opcode: impl Into<Opcode>,
        aux: u16,
        result: Operand,
        sources: [Operand; N],
    ) -> Self {
        let mut inst = Self::new(opcode.into(), aux, [result]);
        inst.operands[1..=N].copy_from_slice(&sources);
        inst
    }

    /// Makes it another instruction that has the same origin.
    #[inline(always)]
    pub fn replace(&mut self, view: impl Into<Self>) {
        *self = Self { origin: self.origin, ..view.into() };
    }
}

/// A part of an instruction that lies in its opcode or its `aux`.
pub trait HeadPart {
    fn read(inst: &Inst) -> Self;

    /// The bits that it takes are still clear.
    fn write(self, inst: &mut Inst);
}

/// A part of an instruction that is one operand.
pub trait OperandPart {
    /// Its role must be [`Role::Raw`](crate::Role::Raw).
    const IS_RAW: bool = false;

    fn read(operand: Operand) -> Self;

    fn write(self) -> Operand;
}

/// Declares views. Each has its name, its opcodes, the [`HeadPart`]s in square brackets, and the
/// [`OperandPart`]s in order. One of those without a type is an [`Operand`]. A view of several
/// opcodes has a head part that holds the opcode. In place of opcodes, `if` may name a function that
/// tests one.
///
/// A module has one use of this macro, which for tests lists the views in `SHAPES`.
#[macro_export]
macro_rules! views {
    (@fits $opcode:ident if $test:path) => { $test($opcode) };
    (@fits $opcode:ident $($each:path)|+) => { matches!($opcode, $($each)|+) };
    (@first if $test:path) => { $crate::op::LABEL };
    (@first $first:path $(| $other:path)*) => { $first };
    (@type) => { $crate::Operand };
    (@type $ty:ty) => { $ty };
    ($(
        $(#[$doc:meta])*
        $name:ident($($opcodes:tt)*)
        [$($(#[$head_doc:meta])* $head:ident: $head_ty:ty),* $(,)?]
        { $($(#[$part_doc:meta])* $part:ident $(: $part_ty:ty)?),* $(,)? }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            $($(#[$head_doc])* pub $head: $head_ty,)*
            $($(#[$part_doc])* pub $part: $crate::views!(@type $($part_ty)?),)*
        }

        impl $crate::View for $name {
            const RAW: &[bool] =
                &[$(<$crate::views!(@type $($part_ty)?) as $crate::OperandPart>::IS_RAW),*];

            #[inline(always)]
            fn fits(opcode: $crate::Opcode) -> bool {
                $crate::views!(@fits opcode $($opcodes)*)
            }

            #[inline(always)]
            fn read(inst: &$crate::Inst) -> Self {
                let [$($part,)* ..] = inst.operands;
                Self {
                    $($head: $crate::HeadPart::read(inst),)*
                    $($part: $crate::OperandPart::read($part),)*
                }
            }
        }

        impl From<$name> for $crate::Inst {
            #[inline(always)]
            fn from($name { $($head,)* $($part,)* }: $name) -> Self {
                let opcode = $crate::views!(@first $($opcodes)*);
                let mut inst = Self::new(opcode, 0, [$($crate::OperandPart::write($part)),*]);
                let _inst = &mut inst;
                $($crate::HeadPart::write($head, _inst);)*
                debug_assert!(<$name as $crate::View>::fits(inst.opcode));
                inst
            }
        }
    )*

        #[cfg(test)]
        pub const SHAPES: &[$crate::Shape] =
            &[$((<$name as $crate::View>::fits, <$name as $crate::View>::RAW)),*];
    };
}

/// Whether an opcode fits a view, and its [`View::RAW`].
pub type Shape = (fn(Opcode) -> bool, &'static [bool]);

/// The name of an opcode that fits a view whose parts do not have that opcode's roles.
pub fn misfit(shapes: &[Shape], descriptors: &[Descriptor]) -> Option<&'static str> {
    let differs = |descriptor: &Descriptor, raw: &[bool]| {
        let (named, rest) = descriptor.roles.split_at(raw.len());
        !named.iter().map(|&role| role == Role::Raw).eq(raw.iter().copied())
            || rest.iter().any(|&role| role != Role::Other)
    };
    let misfits = |&(index, descriptor): &(u16, &Descriptor)| {
        shapes.iter().any(|&(fits, raw)| fits(Opcode(index)) && differs(descriptor, raw))
    };
    (0..).zip(descriptors).find(misfits).map(|(_, descriptor)| descriptor.name)
}

/// Implements [`HeadPart`]: for each type, how to read it from an instruction and how to write it.
#[macro_export]
macro_rules! head_parts {
    ($($ty:ty: |$inst:ident| $read:expr, |$part:ident| $write:expr;)*) => {$(
        impl $crate::HeadPart for $ty {
            #[inline(always)]
            fn read($inst: &$crate::Inst) -> Self {
                $read
            }

            #[inline(always)]
            fn write(self, $inst: &mut $crate::Inst) {
                let $part = self;
                $write;
            }
        }
    )*};
}

/// The type that a conversion starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceTy(pub Ty);

head_parts! {
    Opcode: |inst| inst.opcode, |opcode| inst.opcode = opcode;
    Ty: |inst| inst.ty(), |ty| inst.aux |= ty.aux();
    SourceTy: |inst| Self(Ty::from_aux(inst.aux >> 8)), |source| inst.aux |= source.0.aux() << 8;
    Access: |inst| inst.access(), |access| inst.aux |= access.aux(Ty::from_aux(0));
    Comparison: |inst| inst.comparison(), |test| inst.aux |= test.aux();
    UnwindKind: |inst| UnwindKind::ALL[usize::from(inst.aux)], |step| inst.aux = step as u16;
    // All of `aux`, and its high byte, which a target uses as it likes.
    u16: |inst| inst.aux, |aux| inst.aux = aux;
    u8: |inst| (inst.aux >> 8) as u8, |byte| inst.aux |= u16::from(byte) << 8;
}

impl OperandPart for Operand {
    #[inline(always)]
    fn read(operand: Operand) -> Self {
        operand
    }

    #[inline(always)]
    fn write(self) -> Operand {
        self
    }
}

/// Implements a raw [`OperandPart`]: for each type, how to get it from 32 bits and back.
#[macro_export]
macro_rules! raw_parts {
    ($($ty:ty: |$bits:ident| $read:expr, |$part:ident| $write:expr;)*) => {$(
        impl $crate::OperandPart for $ty {
            const IS_RAW: bool = true;

            #[inline(always)]
            fn read(operand: $crate::Operand) -> Self {
                let $bits = operand.as_raw();
                $read
            }

            #[inline(always)]
            fn write(self) -> $crate::Operand {
                let $part = self;
                $crate::Operand::raw($write)
            }
        }
    )*};
}

raw_parts! {
    i32: |bits| bits, |number| number;
    u32: |bits| bits as u32, |number| number as i32;
    crate::Indexing: |bits| Self { indices: Ty::from_aux(bits as u16), log2_scale: (bits >> 8) as u8 },
        |it| i32::from(it.indices.aux()) | i32::from(it.log2_scale) << 8;
    bool: |bits| bits != 0, |flag| flag.into();
    Opcode: |bits| Self(bits as u16), |opcode| opcode.0.into();
}

macro_rules! tagged_parts {
    ($($ty:ident $getter:ident $unchecked:expr,)*) => {$(
        impl OperandPart for $ty {
            #[inline(always)]
            fn read(operand: Operand) -> Self {
                debug_assert!(operand.$getter().is_some(), "{:?}", operand.kind());
                $unchecked(operand.as_raw() as u32 & Operand::MAX_INDEX)
            }

            #[inline(always)]
            fn write(self) -> Operand {
                self.into()
            }
        }

        impl OperandPart for Option<$ty> {
            #[inline(always)]
            fn read(operand: Operand) -> Self {
                operand.$getter()
            }

            #[inline(always)]
            fn write(self) -> Operand {
                self.map_or(Operand::NONE, Operand::from)
            }
        }
    )*};
}

tagged_parts! {
    Block block Block::from_bits,
    ListId list ListId::from_bits,
    TableId table TableId::from_bits,
    Slot slot Slot::from_bits,
    PReg preg |bits| PReg::from_bits(bits as u16),
}
