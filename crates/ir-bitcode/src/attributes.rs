//! Attributes. A group holds those of one parameter, result or function, and a list joins groups.

use ir::{
    Align, Attributes, AttributesId, FunctionAttributes, FunctionAttributesId, FunctionFlags,
    Module, ParamAttributes, ParamFlags, Result,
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

const ALIGN: u64 = 1;
const STACK_ALIGN: u64 = 25;
const BY_REF: u64 = 69;

fn param_flag(kind: u64) -> ParamFlags {
    match kind {
        3 => ParamFlags::BY_VAL,
        5 => ParamFlags::IN_REG,
        8 => ParamFlags::NEST,
        22 => ParamFlags::RETURNED,
        24 => ParamFlags::SIGN_EXT,
        29 => ParamFlags::STRUCT_RET,
        34 => ParamFlags::ZERO_EXT,
        38 => ParamFlags::IN_ALLOCA,
        46 => ParamFlags::SWIFT_SELF,
        47 => ParamFlags::SWIFT_ERROR,
        65 => ParamFlags::PREALLOCATED,
        75 => ParamFlags::SWIFT_ASYNC,
        _ => ParamFlags::empty(),
    }
}

fn function_flag(kind: u64) -> FunctionFlags {
    match kind {
        6 => FunctionFlags::MIN_SIZE,
        7 => FunctionFlags::NAKED,
        13 => FunctionFlags::NO_IMPLICIT_FLOAT,
        15 => FunctionFlags::NON_LAZY_BIND,
        16 => FunctionFlags::NO_RED_ZONE,
        17 => FunctionFlags::NO_RETURN,
        18 => FunctionFlags::NO_UNWIND,
        19 => FunctionFlags::OPT_SIZE,
        23 => FunctionFlags::RETURNS_TWICE,
        26 => FunctionFlags::STACK_PROTECT,
        27 => FunctionFlags::STACK_PROTECT_REQUIRED,
        28 => FunctionFlags::STACK_PROTECT_STRONG,
        33 => FunctionFlags::UNWIND_TABLE,
        36 => FunctionFlags::COLD,
        37 => FunctionFlags::OPT_NONE,
        44 => FunctionFlags::SAFE_STACK,
        56 => FunctionFlags::NO_CF_CHECK,
        58 => FunctionFlags::SHADOW_CALL_STACK,
        59 => FunctionFlags::SPECULATIVE_LOAD_HARDENING,
        64 => FunctionFlags::SANITIZE_MEMTAG,
        84 => FunctionFlags::RETURN_THUNK_EXTERN,
        _ => FunctionFlags::empty(),
    }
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
            let (param, function) = read_group(record, types)?;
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

/// What the group means on a parameter or result, and what it means on a function.
fn read_group(
    mut record: Record,
    types: &TypeTable,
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
        param.flags |= param_flag(kind);
        function.flags |= function_flag(kind);
        match form {
            form::FLAG | form::ABSENT_TYPE => {}
            form::INTEGER => match (kind, record.next()?) {
                (ALIGN, bytes) => param.align = Some(align(bytes)?),
                (STACK_ALIGN, bytes) => param.stack_align = Some(align(bytes)?),
                _ => {}
            },
            form::TYPE => {
                let ty = types.get(record.next()?)?;
                if kind != BY_REF {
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
