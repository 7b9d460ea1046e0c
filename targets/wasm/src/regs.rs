//! The types of values. There are no registers, so a convention names a type in the place of one:
//! a part "in `i64`" is the next parameter or result, and has that type.

use std::fmt;

use mir::{ClassId, Isa, PReg, RegClass, RegSet, Role, Ty};
use smallvec::SmallVec;

/// Each has its code in the binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValType {
    I32 = 0x7f,
    I64 = 0x7e,
    F32 = 0x7d,
    F64 = 0x7c,
    V128 = 0x7b,
    ExnRef = 0x69,
}

const FIRST_FLOAT: u8 = 32;
/// The last parameter of a variadic function, which points to the further arguments.
pub const BUFFER: PReg = PReg::new(2);

impl ValType {
    pub const ALL: [Self; 6] =
        [Self::I32, Self::I64, Self::F32, Self::F64, Self::V128, Self::ExnRef];

    #[inline]
    pub fn of(ty: Ty) -> Self {
        match ty {
            Ty::S32 => Self::I32,
            Ty::S64 => Self::I64,
            Ty::F32 => Self::F32,
            Ty::F64 => Self::F64,
            _ => Self::V128,
        }
    }

    /// Its place in [`ValType::ALL`].
    #[inline]
    pub fn index(self) -> usize {
        usize::from(Self::I32 as u8 - self as u8).min(Self::ALL.len() - 1)
    }

    pub fn register(self) -> PReg {
        let index = self.index() as u8;
        PReg::new(if index < 2 { index } else { FIRST_FLOAT + index })
    }

    #[inline]
    fn of_register(register: PReg) -> Self {
        match register {
            BUFFER => Self::I32,
            _ => Self::ALL[usize::from(register.unit() % FIRST_FLOAT).min(Self::V128.index())],
        }
    }

    /// The type of an argument or a result.
    #[inline]
    pub fn of_role(role: Role) -> Self {
        match role {
            Role::Use(mir::Place::Fixed(register)) | Role::Def(mir::Place::Fixed(register)) => {
                Self::of_register(register)
            }
            _ => Self::I32,
        }
    }
}

impl fmt::Display for ValType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["i32", "i64", "f32", "f64", "v128", "exnref"][self.index()])
    }
}

pub type ValTypes = SmallVec<[ValType; 16]>;

/// The type of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: ValTypes,
    pub results: ValTypes,
}

impl Signature {
    pub fn new(params: &[ValType], results: &[ValType]) -> Self {
        Self { params: params.into(), results: results.into() }
    }

    pub fn of_layout(layout: &lower::abi::CallLayout) -> Self {
        let types = |passing: &lower::abi::Passing| -> ValTypes {
            let parts = passing.parts();
            let parts = parts.filter(|it| matches!(it.location, lower::abi::Location::Register(_)));
            parts.map(|part| ValType::of(part.ty)).collect()
        };
        let buffer = layout.area_pointer.map(ValType::of_register);
        let params = layout.arguments().flat_map(types).chain(buffer).collect();
        Self { params, results: types(&layout.result) }
    }

    /// The form in which a function's code hands it to the writer: the parameters, a zero and the
    /// results.
    pub fn to_bytes(&self) -> SmallVec<[u8; 32]> {
        let [params, results] =
            [&self.params, &self.results].map(|it| it.iter().map(|&ty| ty as u8));
        params.chain([0]).chain(results).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let known = |&byte: &u8| ValType::ALL.into_iter().find(|&ty| ty as u8 == byte);
        let mut types = bytes.iter();
        let params = types.by_ref().map_while(known).collect();
        Self { params, results: types.filter_map(known).collect() }
    }
}

/// Items with commas between them.
pub struct Listed<I>(pub I);

impl<I: Iterator<Item: fmt::Display> + Clone> fmt::Display for Listed<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items = self.0.clone().enumerate();
        items.try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { ", " }))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) -> ({})", Listed(self.params.iter()), Listed(self.results.iter()))
    }
}

pub const ISA: Isa = Isa {
    descriptors: mir::descriptors!(&[]),
    classes: &[
        RegClass::new("integer", RegSet::range(0, FIRST_FLOAT - 1)),
        RegClass::new("float", RegSet::range(FIRST_FLOAT, 63)),
    ],
    class_of: &{
        let mut classes = [ClassId(1); Ty::COUNT];
        (classes[Ty::S32.index()], classes[Ty::S64.index()]) = (ClassId(0), ClassId(0));
        classes
    },
    register_name: |register| ValType::of_register(register).to_string(),
    suffix: |_| String::new(),
};
