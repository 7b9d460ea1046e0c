//! A target's table of instructions.

/// Numbers a target's instructions, and gathers what is known of each.
///
/// The first line names the target's own type of row, which holds an encoding and a spelling. Each
/// line after it has a name, a constant of that type, and any [`Traits`](crate::Traits). The type
/// has a `const fn descriptor(&self, name) -> Descriptor`, which also takes the parameters of the
/// first line. They tell apart the modes of a target whose registers differ between them.
///
/// ```
/// use downhaul_mir::{Descriptor, Role, Traits};
///
/// pub struct Row(u32, &'static [Role]);
///
/// impl Row {
///     const fn descriptor(&self, name: &'static str) -> Descriptor {
///         Descriptor::new(name, self.1)
///     }
/// }
///
/// downhaul_mir::instructions! {
///     Row();
///     Add Row(0x20, &[Role::DEF, Role::USE, Role::USE]);
///     Load Row(0x23, &[Role::DEF, Role::USE, Role::Raw]), READS_MEMORY;
/// }
///
/// # fn main() {
/// assert_eq!(Op::Load.opcode(), opcodes::Load);
/// assert_eq!(ROWS[Op::Load as usize].0, 0x23);
/// assert!(descriptors()[Op::Load as usize].is(Traits::READS_MEMORY));
/// # }
/// ```
///
/// The enum `Op` is for naming and storing an instruction. The constants in `opcodes` are for
/// patterns, in which they may stand beside the generic opcodes.
#[macro_export]
macro_rules! instructions {
    (
        $row:ident($($parameter:ident: $parameter_ty:ty),*);
        $($(#[$doc:meta])* $name:ident $value:expr $(, $traits:ident)*;)*
    ) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "the target's names")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($(#[$doc])* $name),* }

        #[allow(non_upper_case_globals, dead_code, reason = "most targets match on only some")]
        pub mod opcodes {
            $($(#[$doc])* pub const $name: $crate::Opcode = super::Op::$name.opcode();)*
        }

        pub static OPS: [Op; Op::COUNT] = [$(Op::$name),*];
        pub static ROWS: [$row; Op::COUNT] = [$($value),*];

        /// In the order of [`OPS`].
        pub const fn descriptors($($parameter: $parameter_ty),*) -> [$crate::Descriptor; Op::COUNT] {
            let names = [$(stringify!($name)),*];
            let traits = [$($crate::Traits::empty()$(.union($crate::Traits::$traits))*),*];
            let (mut all, mut at) = ([$crate::Descriptor::new("", &[]); Op::COUNT], 0);
            while at < Op::COUNT {
                all[at] = ROWS[at].descriptor(names[at] $(, $parameter)*).with(traits[at]);
                at += 1;
            }
            all
        }

        impl Op {
            pub const COUNT: usize = [$(Self::$name),*].len();

            #[inline]
            pub const fn opcode(self) -> $crate::Opcode {
                $crate::Opcode::target(self as u16)
            }

            /// Nothing for a generic instruction.
            #[inline]
            pub fn of(inst: &$crate::Inst) -> Option<Self> {
                Self::numbered(inst.opcode.target_index()?)
            }

            /// The inverse of `op as usize`.
            #[inline]
            pub fn numbered(index: usize) -> Option<Self> {
                OPS.get(index).copied()
            }
        }

        impl From<Op> for $crate::Opcode {
            #[inline]
            fn from(op: Op) -> Self {
                op.opcode()
            }
        }

        impl $crate::HeadPart for Op {
            #[inline(always)]
            fn read(inst: &$crate::Inst) -> Self {
                Self::of(inst).unwrap_or(OPS[0])
            }

            #[inline(always)]
            fn write(self, inst: &mut $crate::Inst) {
                inst.opcode = self.opcode();
            }
        }

        $crate::raw_parts! { Op: |bits| OPS[bits as usize], |op| op as i32; }
    };
}
