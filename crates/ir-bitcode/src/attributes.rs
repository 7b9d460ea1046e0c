//! Attributes. A group holds those of one parameter, result or function, and a list joins groups.

use ir::{
    Align, Attributes, AttributesId, FunctionAttributes, FunctionAttributesId, FunctionHints,
    Keyword, Module, ParamAttributes, ParamFlags, ParamHints, Promise, Result,
};
use rustc_hash::FxHashMap;

use crate::record::{Allowance, Record, malformed, unknown};
use crate::stream::{Block, Operands};
use crate::types::TypeTable;

const LIST: u32 = 2;
const GROUP: u32 = 3;

/// How an attribute is written.
mod form {
    pub const FLAG: u64 = 0;
    pub const INTEGER: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const ABSENT_TYPE: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGE_LIST: u64 = 8;
}

enum Group {
    Function(FunctionAttributesId),
    Result(ParamAttributes),
    Param(usize, ParamAttributes),
}

#[derive(Default)]
pub struct AttributeTable {
    groups: FxHashMap<u64, Group>,
    lists: Vec<AttributesId>,
}

impl AttributeTable {
    /// Lists are numbered from one, and zero is the empty list.
    #[inline]
    pub fn get(&self, number: u64) -> Result<AttributesId> {
        let Some(index) = number.checked_sub(1) else { return Ok(AttributesId::default()) };
        let list = usize::try_from(index).ok().and_then(|index| self.lists.get(index));
        list.copied().ok_or_else(|| malformed("an attribute list's number is out of range"))
    }

    pub fn read_groups(
        &mut self,
        block: &mut Block,
        types: &TypeTable,
        module: &Module,
    ) -> Result<()> {
        let mut operands = Operands::default();
        while let Some(code) = block.next_record()? {
            if code != GROUP {
                return Err(unknown("attribute group record", code));
            }
            let mut record = block.record(&mut operands)?;
            let [number, place] = record.take()?;
            let (param, function) = read_group(record, types, module.keeps_hints)?;
            let group = match place as u32 {
                u32::MAX => Group::Function(module.function_attributes.intern(&function)),
                0 => Group::Result(param),
                place => Group::Param(place as usize - 1, param),
            };
            self.groups.insert(number, group);
        }
        Ok(())
    }

    pub fn read_lists(
        &mut self,
        block: &mut Block,
        module: &Module,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let mut operands = Operands::default();
        let mut list = Attributes::default();
        while let Some(code) = block.next_record()? {
            if code != LIST {
                return Err(unknown("attribute list record", code));
            }
            list.params.clear();
            list = Attributes { params: list.params, ..Attributes::default() };
            for number in block.record(&mut operands)?.rest() {
                let group = self.groups.get(number);
                match *group.ok_or_else(|| malformed("an attribute group is undefined"))? {
                    Group::Function(function) => list.function = function,
                    Group::Result(result) => list.result = result,
                    Group::Param(_, param) if param == ParamAttributes::default() => {}
                    Group::Param(index, param) => {
                        let added = (index + 1).saturating_sub(list.params.len());
                        let bytes = added.saturating_mul(size_of::<ParamAttributes>());
                        allowance.spend(bytes, "attribute lists")?;
                        list.params.resize(list.params.len() + added, ParamAttributes::default());
                        list.params[index] = param;
                    }
                }
            }
            self.lists.push(module.attributes.intern(&list));
        }
        Ok(())
    }
}

/// Takes in a hint that has a number.
fn apply_promise(
    promise: Promise,
    number: u64,
    param: &mut ParamAttributes,
    function: &mut FunctionHints,
) {
    /// In the result and elsewhere, four bits each.
    const CAPTURES_PROVENANCE: u64 = 0xcc;
    /// Each kind of memory has two bits, below the version of the encoding.
    const KINDS_OF_MEMORY: u32 = 28;
    match promise {
        Promise::Captures => {
            param.hints.set(ParamHints::NO_CAPTURE, number & CAPTURES_PROVENANCE == 0)
        }
        Promise::Dereferenceable => param.dereferenceable = number.try_into().unwrap_or(u16::MAX),
        Promise::Memory => {
            let access = |kind: u32| number >> (2 * kind) & 3;
            let other = (2..KINDS_OF_MEMORY).fold(0, |all, kind| all | access(kind));
            *function |= FunctionHints::of_memory([access(0), access(1), other]);
        }
        _ => {}
    }
}

/// What the group means on a parameter or result, and what it means on a function.
fn read_group(
    mut record: Record,
    types: &TypeTable,
    keeps_hints: bool,
) -> Result<(ParamAttributes, FunctionAttributes)> {
    let mut param = ParamAttributes::default();
    let mut function = FunctionAttributes::default();
    let align = |bytes| {
        Align::from_bytes(bytes).ok_or_else(|| malformed("an alignment attribute is invalid"))
    };
    let text = |record: &mut Record| -> Result<Box<str>> {
        Ok(String::from_utf8_lossy(&record.terminated_text()?).into())
    };
    while !record.is_empty() {
        let form = record.next()?;
        if let form::KEY | form::KEY_AND_VALUE = form {
            let key = text(&mut record)?;
            let value = if form == form::KEY { Box::default() } else { text(&mut record)? };
            function.strings.push((key, value));
            continue;
        }
        let kind = record.next()?;
        let keyword = Keyword::of_code(kind).ok_or_else(|| unknown("attribute", kind))?;
        match keyword {
            Keyword::Param(flag) | Keyword::Pointee(flag) => param.flags |= flag,
            Keyword::Function(flag) | Keyword::Refused(flag) => function.flags |= flag,
            Keyword::Hint(promise) if keeps_hints => promise.apply(&mut param, &mut function.hints),
            Keyword::Align | Keyword::StackAlign | Keyword::Hint(_) | Keyword::Inert(_) => {}
        }
        match form {
            form::FLAG | form::ABSENT_TYPE => {}
            form::INTEGER => match (keyword, record.next()?) {
                (Keyword::Align, bytes) => param.align = Some(align(bytes)?),
                (Keyword::StackAlign, bytes) => param.stack_align = Some(align(bytes)?),
                (Keyword::Hint(promise), number) if keeps_hints => {
                    apply_promise(promise, number, &mut param, &mut function.hints);
                }
                _ => {}
            },
            form::TYPE => {
                let ty = types.get(record.next()?)?;
                if let Keyword::Pointee(_) = keyword {
                    param.pointee = Some(ty);
                }
            }
            form::RANGE => {
                let bits = record.next()?;
                record.skip_range(bits)?;
            }
            form::RANGE_LIST => {
                let [count, bits] = record.take()?;
                (0..count).try_for_each(|_| record.skip_range(bits))?;
            }
            _ => return Err(unknown("attribute form", form)),
        }
    }
    let needs_type = ParamFlags::BY_VAL | ParamFlags::STRUCT_RET | ParamFlags::IN_ALLOCA;
    if param.flags.intersects(needs_type) && param.pointee.is_none() {
        return Err(malformed("a `byval`, `sret` or `inalloca` attribute has no type"));
    }
    function.stack_align = param.stack_align;
    function.strings.sort();
    Ok((param, function))
}
