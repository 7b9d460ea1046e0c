//! An operand of a metadata node.

use crate::{Constant, Constants, GlobalId, Name, Value, ValueKind};

/// An operand of a node.
#[derive(Clone, Debug)]
pub enum Item<'a> {
    Int(u64),
    String(Name<'a>),
    Global(GlobalId),
    /// Another node, by a number that the reader knows it by.
    Node(u64),
    Other,
}

impl Item<'_> {
    pub fn to_static(&self) -> Item<'static> {
        match *self {
            Self::Int(number) => Item::Int(number),
            Self::String(ref text) => Item::String(text.to_vec().into()),
            Self::Global(global) => Item::Global(global),
            Self::Node(node) => Item::Node(node),
            Self::Other => Item::Other,
        }
    }

    /// What stands for a constant of `table`, which is the module's unless `value` is a body's.
    pub fn of_constant(table: &Constants, value: Value) -> Self {
        let (ValueKind::ModuleConstant(index) | ValueKind::BodyConstant(index)) = value.kind()
        else {
            return Self::Other;
        };
        match table.entries.get(index as usize) {
            Some(&(_, Constant::Bits(bits))) => Self::Int(bits),
            _ => table.global(value).map_or(Self::Other, Self::Global),
        }
    }
}
