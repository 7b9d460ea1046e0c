//! The records of variables, functions, aliases, ifuncs and comdats.

use std::borrow::Cow;

use ir::{
    Comdat, ComdatId, ComdatKind, Constant, Convention, DllStorage, Function, Global, GlobalKind,
    Linkage, Module, Result, TlsModel, Type, Value, Visibility,
};

use crate::record::{Allowance, Record, alignment, malformed, unknown, unsupported};
use crate::tables::Tables;
use crate::types;

pub const VARIABLE: u32 = 7;
pub const FUNCTION: u32 = 8;
pub const ALIAS: u32 = 14;
pub const IFUNC: u32 = 18;

/// What the records of globals refer to, and what they leave to be checked.
pub struct GlobalReader<'a> {
    strings: &'a [u8],
    pub sections: Vec<Vec<u8>>,
    pub collectors: Vec<Vec<u8>>,
    pub allowance: Allowance,
    /// How many module constants the globals so far need there to be.
    pub constants_needed: u64,
    /// The code of the latest global. The codes ascend in the order that the module keeps.
    latest_code: u32,
}

impl<'a> GlobalReader<'a> {
    pub fn new(strings: &'a [u8], allowance: Allowance) -> Self {
        let (sections, collectors) = Default::default();
        Self { strings, sections, collectors, allowance, constants_needed: 0, latest_code: 0 }
    }

    fn name(&self, record: &mut Record) -> Result<&'a [u8]> {
        let (offset, length) = (record.index()?, record.index()?);
        let name = self.strings.get(offset..).and_then(|rest| rest.get(..length));
        name.ok_or_else(|| malformed("a name lies outside the string table"))
    }

    pub fn comdat(&self, mut record: Record) -> Result<Comdat<'a>> {
        let name = self.name(&mut record)?;
        let kind = match record.next()? {
            1 => ComdatKind::Any,
            2 => ComdatKind::ExactMatch,
            3 => ComdatKind::Largest,
            4 => ComdatKind::NoDeduplicate,
            5 => ComdatKind::SameSize,
            kind => return Err(unknown("comdat kind", kind)),
        };
        Ok(Comdat { name: Cow::Borrowed(name), kind })
    }

    /// Adds a global, and the constant that is its address.
    pub fn global(
        &mut self,
        code: u32,
        mut record: Record,
        tables: &Tables,
        module: &mut Module<'a>,
    ) -> Result<()> {
        if code < std::mem::replace(&mut self.latest_code, code) {
            return Err(malformed("variables, functions and aliases are out of order"));
        }
        let name = self.name(&mut record)?;
        let kind = GlobalKind::Variable { initializer: None, constant: false };
        let mut global = Global::new(Cow::Borrowed(name), kind, tables.types.get(record.next()?)?);
        let address_space = match code {
            VARIABLE => self.variable(record, &mut global, tables, module),
            FUNCTION => self.function(record, &mut global, tables, module),
            _ => self.indirect_symbol(code, record, &mut global),
        };
        let ty = address_space
            .and_then(|space| types::pointer(&module.types, space))
            .map_err(|error| error.in_global(name))?;
        global.dso_local |= matches!(global.linkage, Linkage::Internal | Linkage::Private)
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
        if code != FUNCTION {
            global.address_type = ty;
        }
        let id = module.globals.push(global);
        module.constants.push(ty, Constant::Global(id));
        Ok(())
    }

    /// Returns the address space, as the other two kinds do.
    fn variable(
        &mut self,
        mut record: Record,
        global: &mut Global,
        tables: &Tables,
        module: &Module,
    ) -> Result<u64> {
        const CONSTANT: u64 = 1;
        const EXPLICIT_TYPE: u64 = 2;
        const MEMORY_TAGGED: u64 = 4;
        const SMALL_MODEL: u64 = 2;
        const LARGE_MODEL: u64 = 5;
        let [flags, initializer, linkage_number, align, section] = record.take()?;
        if flags & EXPLICIT_TYPE == 0 {
            return Err(malformed("a variable has no explicit type"));
        }
        let initializer = self.optional_constant(initializer);
        global.kind = GlobalKind::Variable { initializer, constant: flags & CONSTANT != 0 };
        (global.linkage, global.is_odr) = linkage(linkage_number)?;
        global.align = alignment(align)?;
        global.section = self.section(section)?;
        global.visibility = visibility(record.optional())?;
        global.thread_local = tls_model(record.optional())?;
        global.unnamed_addr = is_unnamed_addr(record.optional());
        let [externally_initialized, storage, comdat, attributes, dso_local] =
            std::array::from_fn(|_| record.optional());
        global.is_externally_initialized = externally_initialized != 0;
        global.dll_storage = dll_storage(storage)?;
        global.comdat = comdat_id(comdat, module)?;
        global.dso_local = dso_local != 0;
        no_partition(&mut record)?;
        refuse_if(record.optional() & MEMORY_TAGGED != 0, "sanitize_memtag")?;
        global.is_large = match record.optional() {
            0 => None,
            model @ (SMALL_MODEL | LARGE_MODEL) => Some(model == LARGE_MODEL),
            _ => return Err(unsupported(format_args!("this `code_model`"))),
        };
        let strings = &module.function_attributes(tables.attributes.get(attributes)?).strings;
        if let Some((key, _)) = strings.iter().find(|(key, _)| key.ends_with("-section")) {
            return Err(unsupported(format_args!("the attribute \"{key}\""))
                .with_help("use a `section` attribute instead of `#pragma clang section`"));
        }
        Ok(flags >> 2)
    }

    fn function(
        &mut self,
        mut record: Record,
        global: &mut Global,
        tables: &Tables,
        module: &Module,
    ) -> Result<u64> {
        if !matches!(module.types[global.value_type], Type::Function { .. }) {
            return Err(malformed("a function's type is not a function type"));
        }
        let [convention_number, is_declaration, linkage_number, attributes, align, section] =
            record.take()?;
        (global.linkage, global.is_odr) = linkage(linkage_number)?;
        global.align = alignment(align)?;
        global.section = self.section(section)?;
        global.visibility = visibility(record.next()?)?;
        let [collector, unnamed_addr, prologue, storage, comdat, prefix, personality] =
            std::array::from_fn(|_| record.optional());
        global.unnamed_addr = is_unnamed_addr(unnamed_addr);
        global.dll_storage = dll_storage(storage)?;
        global.comdat = comdat_id(comdat, module)?;
        global.dso_local = record.optional() != 0;
        global.kind = GlobalKind::Function(Function {
            convention: convention(convention_number),
            attributes: tables.attributes.get(attributes)?,
            collector: collector.checked_sub(1).map(|it| self.collector(it)).transpose()?,
            personality: self.optional_constant(personality),
            prefix: self.optional_constant(prefix),
            prologue: self.optional_constant(prologue),
            size_estimate: (is_declaration == 0).then_some(0),
        });
        let address_space = record.optional();
        no_partition(&mut record).map(|()| address_space)
    }

    fn indirect_symbol(
        &mut self,
        code: u32,
        mut record: Record,
        global: &mut Global,
    ) -> Result<u64> {
        let [address_space, target, linkage_number] = record.take()?;
        (global.linkage, global.is_odr) = linkage(linkage_number)?;
        global.visibility = visibility(record.optional())?;
        let target = self.constant(target);
        if code == ALIAS {
            global.dll_storage = dll_storage(record.optional())?;
            global.thread_local = tls_model(record.optional())?;
            global.unnamed_addr = is_unnamed_addr(record.optional());
            global.kind = GlobalKind::Alias(target);
        } else {
            global.kind = GlobalKind::IFunc(target);
        }
        global.dso_local = record.optional() != 0;
        no_partition(&mut record).map(|()| address_space)
    }

    fn constant(&mut self, number: u64) -> Value {
        self.constants_needed = self.constants_needed.max(number.saturating_add(1));
        Value::module_constant(number as u32 & Value::MAX_INDEX)
    }

    fn optional_constant(&mut self, number: u64) -> Option<Value> {
        number.checked_sub(1).map(|number| self.constant(number))
    }

    fn collector(&self, index: u64) -> Result<ir::Collector> {
        let name = usize::try_from(index).ok().and_then(|index| self.collectors.get(index));
        ir::Collector::named(name.ok_or_else(|| malformed("a collector's number is out of range"))?)
    }

    fn section(&mut self, number: u64) -> Result<Option<ir::Name<'static>>> {
        let Some(index) = number.checked_sub(1) else { return Ok(None) };
        let name = (usize::try_from(index).ok().and_then(|index| self.sections.get(index)))
            .ok_or_else(|| malformed("a section number is out of range"))?;
        self.allowance.spend(name.len(), "section names")?;
        Ok(Some(Cow::Owned(name.clone())))
    }
}

fn refuse_if(is_present: bool, keyword: &str) -> Result<()> {
    if is_present { Err(unsupported(format_args!("`{keyword}`"))) } else { Ok(()) }
}

fn no_partition(record: &mut Record) -> Result<()> {
    let [_offset, length] = std::array::from_fn(|_| record.optional());
    refuse_if(length != 0, "partition")
}

/// The convention in the low bits of `field`.
pub fn convention(field: u64) -> Convention {
    Convention(field as u16 & 0x3ff)
}

fn comdat_id(number: u64, module: &Module) -> Result<Option<ComdatId>> {
    if number > module.comdats.len() as u64 {
        return Err(malformed("a comdat number is out of range"));
    }
    Ok(number.checked_sub(1).map(|index| ComdatId::from_u32(index as u32)))
}

/// Also says whether its name ends in `_odr`.
fn linkage(number: u64) -> Result<(Linkage, bool)> {
    let linkage = match number {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternalWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 | 17 => Linkage::Weak,
        18 | 19 => Linkage::LinkOnce,
        _ => return Err(unknown("linkage", number)),
    };
    Ok((linkage, matches!(number, 17 | 19)))
}

fn dll_storage(number: u64) -> Result<DllStorage> {
    match number {
        0 => Ok(DllStorage::Default),
        1 => Ok(DllStorage::Import),
        2 => Ok(DllStorage::Export),
        _ => Err(unknown("DLL storage class", number)),
    }
}

fn visibility(number: u64) -> Result<Visibility> {
    Ok(match number {
        0 => Visibility::Default,
        1 => Visibility::Hidden,
        2 => Visibility::Protected,
        _ => return Err(unknown("visibility", number)),
    })
}

fn tls_model(number: u64) -> Result<Option<TlsModel>> {
    Ok(match number {
        0 => None,
        1 => Some(TlsModel::GeneralDynamic),
        2 => Some(TlsModel::LocalDynamic),
        3 => Some(TlsModel::InitialExec),
        4 => Some(TlsModel::LocalExec),
        _ => return Err(unknown("thread-local model", number)),
    })
}

/// Two is `local_unnamed_addr`, which means nothing in an object file.
fn is_unnamed_addr(number: u64) -> bool {
    number == 1
}
