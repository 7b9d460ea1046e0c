//! The section `.llvm_stackmaps`, as "Stack maps and patch points in LLVM" describes version 3.

use rustc_hash::FxHashMap;

use super::{Binding, DataWriter, Declaration, Definition, Object, SymbolKind, Visibility};
use crate::code::{Location, Record};
use crate::error::Error;
use crate::section::{Access, Section, SectionKind};
use crate::symbol::Symbol;

const VERSION: u64 = 3;
const ALIGNMENT: u64 = 8;
const SECTION: &[u8] = b".llvm_stackmaps";
const START: &[u8] = b"__LLVM_StackMaps";

impl Object<'_> {
    /// Adds the section, if a function has stack maps. It holds addresses, so a loader that is to
    /// relocate them needs it to be writable.
    pub fn add_stack_maps(&mut self, access: Access) -> Result<(), Error> {
        let functions = self.functions.iter_mut().filter_map(|placed| {
            Some((placed.global, placed.function.rare.as_mut()?.stack_maps.take()?))
        });
        let functions: Vec<_> = functions.collect();
        if functions.is_empty() {
            return Ok(());
        }
        let records =
            || functions.iter().flat_map(|(id, it)| it.records.iter().map(|it| (*id, it)));
        let (mut constants, mut indices) = (Vec::new(), FxHashMap::default());
        for &(location, _) in records().flat_map(|(_, record)| &record.locations) {
            if let Location::Constant(value) = location
                && i32::try_from(value).is_err()
            {
                indices.entry(value).or_insert_with(|| {
                    constants.push(value);
                    constants.len() as i32 - 1
                });
            }
        }

        let section = self.section(Section::new(SECTION, SectionKind::Bytes, access));
        let start = self.start_of_stack_maps();
        let mut data = self.define_data(start, section, ALIGNMENT);
        data.integer(1, VERSION);
        data.zeros(3);
        for count in [functions.len(), constants.len(), records().count()] {
            data.integer(4, count as u64);
        }
        for (global, maps) in &functions {
            data.address(8, Symbol::Global(*global), 0)?;
            data.integer(8, maps.frame_size.unwrap_or(u64::MAX));
            data.integer(8, maps.records.len() as u64);
        }
        constants.into_iter().for_each(|value| data.integer(8, value as u64));
        records()
            .for_each(|(function, record)| write_record(&mut data, function, record, &indices));
        Ok(())
    }

    /// A local symbol, which the module may have declared in order to find its own maps.
    fn start_of_stack_maps(&mut self) -> Option<u32> {
        let (binding, kind, visibility) = (Binding::Local, SymbolKind::Object, Visibility::Default);
        let declaration = Declaration { name: START.into(), binding, kind, visibility };
        match (0..).zip(&mut self.globals).find(|it| *it.1.declaration.name == *START) {
            None => Some(self.declare(declaration)),
            Some((index, global)) if matches!(global.definition, Definition::Undefined) => {
                global.declaration = declaration;
                Some(index)
            }
            Some(_) => None,
        }
    }
}

fn write_record(data: &mut DataWriter, function: u32, record: &Record, pool: &FxHashMap<i64, i32>) {
    let align = |data: &mut DataWriter| data.zeros(data.size().wrapping_neg() % ALIGNMENT);
    data.integer(8, record.id);
    data.difference(4, record.point.symbol(function), Symbol::Global(function), 0);
    data.zeros(2);
    data.integer(2, record.locations.len() as u64);
    for &(location, size) in &record.locations {
        let (kind, register, offset) = match location {
            Location::Register(register) => (1, register, 0),
            Location::Direct(register, offset) => (2, register, offset),
            Location::Indirect(register, offset) => (3, register, offset),
            Location::Constant(value) => match pool.get(&value) {
                None => (4, 0, value as i32),
                Some(&index) => (5, 0, index),
            },
        };
        let fields = [(1, kind), (1, 0), (2, size.into()), (2, register.into()), (2, 0)];
        fields.into_iter().for_each(|(bytes, value)| data.integer(bytes, value));
        data.integer(4, (offset as u32).into());
    }
    align(data);
    data.zeros(2);
    data.integer(2, record.live_outs.len() as u64);
    for &(register, size) in &record.live_outs {
        data.integer(2, register.into());
        data.zeros(1);
        data.integer(1, size.into());
    }
    align(data);
}
