//! What loaders, and linkers that change code, are given.

use std::fs::File;

use downhaul_formats::elf::numbers::*;
use downhaul_formats::relocations;
use mc::image::{Image, Meaning, Place, Run};
use mc::{
    Access, Binding, Error, Field, FixupKind, Measure, Symbol, SymbolKind, Unwinding, Wanted,
};

use crate::machines::{self, emit};
use crate::toolchain::{declare, define, external, run, section, statement, text};

/// Every section of code or data as a loader leaves it, each in a page of its own from 0x10000 on,
/// by its address. Undefined symbols are at 0x1000.
fn load(image: &mut Image<'_>) -> Result<Vec<(Access, u64, Vec<u8>)>, Error> {
    image.resolve(|_| false)?;
    let start = |section: u32| 0x10000 + 0x1000 * u64::from(section);
    let sections = (0..).zip(&image.sections).filter(|it| it.1.needed);
    let loaded = sections.map(|(index, section)| {
        let mut bytes = Vec::new();
        section.contents.for_each(|run| match run {
            Run::Borrowed(more) => bytes.extend(more),
            Run::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
        });
        for fixup in &section.fixups {
            let Meaning::Known(kind) = fixup.kind else { panic!("{:?}", fixup.kind) };
            let symbol = &image.symbols[fixup.symbol.unwrap() as usize];
            let address = match symbol.place {
                Place::Section(section) => start(section) + symbol.value,
                _ => 0x1000,
            };
            let (field, place) = (&mut bytes[fixup.offset as usize..], start(index) + fixup.offset);
            assert!(image.object.model.apply(
                kind,
                field,
                address.wrapping_add_signed(fixup.addend),
                place
            ));
        }
        (section.header.access, start(index), bytes)
    });
    Ok(loaded.collect())
}

#[test]
fn a_loader_applies_the_fixups_of_encoded_and_assembled_code() {
    let machine = machines::x86_64();
    let mut object = machine.format.object();
    let far = Symbol::Global(external(&mut object, "far"));
    let (mut encoded, mut assembled) = (machine.begin(), machine.begin());
    (machine.call)(&mut encoded, far);
    assembled.inline_assembly(statement("call far@PLT"));
    let first = Symbol::Global(define(&mut object, "first", Binding::Global, encoded));
    define(&mut object, "second", Binding::Global, assembled);
    let data = object.section(section(".data", Access::Write));
    object.define_data(None, data, 8).address(8, first, 3).unwrap();
    let mut sections = Vec::new();
    machine.format.lay_out(object, |image| load(image).map(|it| sections = it)).unwrap();

    let mut callees = Vec::new();
    for (_, start, code) in sections.iter().filter(|it| it.0 == Access::Execute) {
        for (at, call) in (*start..).zip(code.windows(5)).filter(|it| it.1[0] == 0xe8) {
            let distance = i32::from_le_bytes(call[1..].try_into().unwrap());
            callees.push((at + 5).wrapping_add_signed(distance.into()));
        }
    }
    assert_eq!(callees, [0x1000; 2]);
    let data = sections.iter().find(|it| it.0 == Access::Write).unwrap();
    assert_eq!(data.2, 0x10003u64.to_le_bytes());
}

#[test]
fn a_value_fits_by_its_measure_and_its_field() {
    let model = machines::x86_64().format.model;
    let apply = |kind, target, base| {
        let mut bytes = 0x8000_0005u32.to_le_bytes();
        model.apply(kind, &mut bytes, target, base).then_some(u32::from_le_bytes(bytes))
    };
    assert_eq!(apply(FixupKind::ABSOLUTE_4, 0xffff_ffff, 0), Some(0xffff_ffff));
    assert_eq!(apply(FixupKind::RELATIVE_4, 0xffff_ffff, 0), None);
    assert_eq!(apply(FixupKind::RELATIVE_31, 8, 12), Some(0xffff_fffc));
    assert_eq!(
        apply(FixupKind { measure: Measure::FromPage, ..FixupKind::RELATIVE_4 }, 0x3001, 0x1fff),
        Some(0x2000)
    );
    assert_eq!(
        FixupKind::pair(4).map(|kind| apply(kind, 2, 0)),
        [Some(0x8000_0007), Some(0x8000_0003)]
    );
}

#[test]
fn a_distance_in_code_that_may_shrink_is_left_to_the_linker() {
    const END: FixupKind = FixupKind::pair(4)[0];
    const START: FixupKind = FixupKind::pair(4)[1];
    const RELAX: FixupKind =
        FixupKind::new(Wanted::Nothing, Measure::Absolute, Field::Instruction(0));
    let relocations = relocations! {
        END => R_RISCV_ADD32,
        START => R_RISCV_SUB32,
        RELAX => R_RISCV_RELAX,
    };
    let mut machine = machines::x86_64();
    let unwinding = Unwinding::Dwarf(mc::DwarfUnwinding::relative(1, -4));
    machine.format = machines::format("riscv32", EM_RISCV, relocations, [2, 1, 0], unwinding);
    let mut object = machine.format.object();
    let [from, to] = ["from", "to"].map(|name| {
        let mut code = machine.begin();
        let instruction_set = machine.instruction_set;
        code.begin(mc::FunctionStart {
            instruction_set,
            blocks: 0,
            alignment: 4,
            listing: false,
            unwinds: false,
        });
        code.mark(RELAX, 0);
        emit(&mut code, &[0x13, 0, 0, 0], "nop");
        let (global, text) =
            (declare(&mut object, name, Binding::Local, SymbolKind::Function), text(&mut object));
        object.define_function(global, text, code.finish(None).unwrap());
        Symbol::Global(global)
    });
    let data = object.section(section(".data", Access::Write));
    object.define_data(None, data, 4).difference(4, to, from, 1);
    let folder = tempfile::tempdir().unwrap();
    machine
        .format
        .write_object(object, &mut File::create(folder.path().join("f.o")).unwrap())
        .unwrap();
    let dump = run(folder.path(), "llvm-objdump-22 -r f.o");
    let rows = dump.lines().filter_map(|line| line.split_once("R_RISCV_"));
    let rows: Vec<Vec<_>> = rows.map(|row| row.1.split_whitespace().collect()).collect();
    assert_eq!(
        rows,
        [["RELAX", "*ABS*"], ["RELAX", "*ABS*"], ["ADD32", "to+0x1"], ["SUB32", "from"]]
    );
}
