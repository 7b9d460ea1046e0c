//! Checks the table against its own spellings, and has `llvm-mc-22` assemble those.

use std::fs;
use std::process::Command;

use mc::Text;
use mir::types::*;
use mir::{Access, Inst, Operand, OperandPart, Order, Traits, Ty};
use object::{Object, ObjectSection};

use super::shapes::{integers as lanes_of, shape_of};
use super::{DESCRIPTORS, Extend, Field, Op, Row, Shift, Sizing, spell, views};
use crate::immediate::encode_bitmask;
use crate::regs::x;

/// Each `aux` that the row takes.
fn variants(op: Op, row: &Row) -> Vec<u16> {
    let spelled = |view: &str| row.spelling.contains(view);
    let access = |(ty, log2_bytes): (Ty, u8), order, signed| {
        Access { log2_bytes, order, signed, ..Access::default() }.aux(ty)
    };
    let plain = |size| access(size, Order::Plain, false);
    let integers = [(S32, 0), (S32, 1), (S32, 2), (S64, 3)];
    let others = [(F64, 0), (F16, 1), (F32, 2), (F64, 3), (V4S32, 4)];
    if matches!(row.sizing, Sizing::Contiguous | Sizing::Scattered) {
        let types = [V16S8, V8S16, V4S32, V2S64].into_iter().zip(0..);
        let types = types.filter(|it| row.shapes & shape_of(it.0) != 0);
        let sizes =
            types.flat_map(|(ty, own)| (u8::from(spelled("{J}"))..=own).map(move |it| (ty, it)));
        let signed = sizes.clone().filter(|it| row.can_extend() && 8 << it.1 < it.0.lane_bits());
        return sizes.map(plain).chain(signed.map(|it| access(it, Order::Plain, true))).collect();
    } else if row.shapes != 0 {
        let each = |lane| [lane, 64, 128].map(|bits| lanes_of(lane, bits));
        let types = [8, 16, 32, 64].into_iter().flat_map(each);
        let types = types.filter(|ty| ty.bits() == 128 || !op.is_scalable());
        return types.filter(|&ty| row.shapes & shape_of(ty) != 0).map(Ty::aux).collect();
    }
    let types: &[Ty] = match row.sizing {
        Sizing::Store => return integers.into_iter().chain(others).map(plain).collect(),
        Sizing::Load => {
            let extended = [(S32, 0), (S32, 1), (S64, 0), (S64, 1), (S64, 2)];
            let signed = extended.map(|size| access(size, Order::Plain, true));
            return integers.into_iter().chain(others).map(plain).chain(signed).collect();
        }
        Sizing::Pair => return [(S64, 3), (F64, 3), (V2S64, 4)].map(plain).into(),
        Sizing::Exclusive | Sizing::Cas | Sizing::Update => {
            let sizes = &integers[if matches!(op, Op::Ldxp | Op::Stxp) { 3 } else { 0 }..];
            let relaxed = !matches!(op, Op::Ldar | Op::Stlr);
            let orders = [Order::Sequential].into_iter().chain(relaxed.then_some(Order::Relaxed));
            let each = |order| sizes.iter().map(move |&size| access(size, order, false));
            return orders.flat_map(each).collect();
        }
        Sizing::Float => &[F16, F32, F64],
        Sizing::SfN if spelled("{f") => &[F32, F64],
        Sizing::Sf | Sizing::SfN => &[S32, S64],
        _ => &[S64],
    };
    types.iter().map(|&ty| ty.aux()).collect()
}

/// Registers differ by position, so that a misplaced one shows.
fn sample(field: Field, position: u8, stride: u8, ty: Ty) -> Operand {
    Operand::raw(match field {
        Field::Rd
        | Field::Rd2
        | Field::Status
        | Field::Updated
        | Field::Compared
        | Field::Tied
        | Field::Rt
        | Field::Rn
        | Field::Ra
        | Field::Overwrites(_)
        | Field::Rm => return x(3 + stride * position).into(),
        Field::Governing => return x(5).into(),
        Field::Signed(..) => -3,
        Field::Split => 77,
        Field::Turn(..) => 270,
        Field::WideMask => encode_bitmask(0x0ff0_0ff0_0ff0_0ff0, true).unwrap(),
        Field::Length => (i32::from(position) - 1) * ty.bytes() as i32,
        Field::Stepped => return x(9).into(),
        Field::RmLow => return x(2 * stride - 1).into(),
        Field::Searched(_, at) | Field::Loaded(_, at) | Field::Stored(_, at) => {
            return x(19 + at).into();
        }
        Field::At(_, bits) => (1 << bits) - 1 - i32::from(bits > 2) * 2,
        Field::Index | Field::MemoryLane | Field::Segment => (128 / ty.lane_bits() as i32 - 1) & !2,
        Field::OnesShift => 2,
        Field::Shift => return Shift::RightSigned.by(21).write(),
        Field::Extend => return Extend { bits: 16, signed: true }.and_shift(3).write(),
        Field::Widen => return Extend { bits: 32, signed: false }.and_shift(1).write(),
        Field::Bitmask => encode_bitmask(0x0ff0_0ff0_0ff0_0ff0, ty == S64).unwrap(),
        Field::Imm12 => 0x5a_3000,
        Field::Halfword | Field::Scale | Field::Lane | Field::SourceLane | Field::ByteShift => 1,
        Field::Float8 | Field::FloatByte | Field::FloatLanes | Field::Byte | Field::ByteMask => {
            0xa5
        }
        Field::Scaled12 => 4080,
        Field::Scaled7 | Field::Imm9 | Field::Far | Field::Near | Field::Nearest => -112,
        Field::Bit => 45,
        Field::Imms | Field::Imm16 => 19,
        Field::Immr | Field::Cond | Field::BranchCond => 11,
        Field::Left
        | Field::Right
        | Field::Up(_)
        | Field::Down(_)
        | Field::Multiplier
        | Field::Table => 5,
    })
}

#[test]
fn every_row_is_encoded_as_llvm_mc_does() {
    let (mut text, mut words) = (Text::default(), Vec::new());
    let rows = (0..).map_while(Op::numbered).filter_map(|op| Some((op, op.row()?)));
    // Only a relocation can fill these in.
    for (op, row) in rows.filter(|(op, _)| !matches!(op, Op::Adrp | Op::AddPages)) {
        // There are fewer predicates than other registers.
        let stride = if op.is_scalable() { 3 } else { 7 };
        for aux in variants(op, row) {
            let mut inst = Inst::new(op.opcode(), aux, []);
            for (position, &field) in (0..).zip(row.fields) {
                inst.operands[usize::from(position)] = sample(field, position, stride, inst.ty());
            }
            spell(&mut text, row, &inst, None);
            text.push("\n");
            words.push(row.encode(&inst));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, object] = ["rows.s", "rows.o"].map(|name| folder.path().join(name));
    fs::write(&source, text.as_bytes()).unwrap();
    let mut assembler = Command::new("llvm-mc-22");
    assembler.args(["-triple=aarch64", "-mattr=+all", "-filetype=obj", "-o"]);
    assert!(assembler.args([&object, &source]).status().unwrap().success());

    let object = fs::read(object).unwrap();
    let file = object::File::parse(&*object).unwrap();
    let code = file.section_by_name(".text").unwrap().data();
    let theirs = code.unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    assert_eq!(theirs.len(), words.len());
    let lines = str::from_utf8(text.as_bytes()).unwrap().lines();
    for ((line, ours), theirs) in lines.zip(words).zip(theirs) {
        assert_eq!(ours, theirs, "{line}: {ours:08x} should be {theirs:08x}");
    }
}

#[test]
fn views_have_the_roles_of_their_opcodes() {
    assert_eq!(mir::misfit(views::SHAPES, DESCRIPTORS), None);
}

#[test]
fn patterns_have_a_letter_for_each_operand() {
    for (op, row) in (0..).map_while(Op::numbered).filter_map(|op| Some((op, op.row()?))) {
        let letters = row.pattern.replace('=', "").len();
        assert!(letters == row.fields.len() || letters + row.names.len() == 0, "{op:?}");
    }
}

#[test]
fn effects_agree_with_spellings() {
    for (op, row) in (0..).map_while(Op::numbered).filter_map(|op| Some((op, op.row()?))) {
        let spelling = [row.mnemonic, row.spelling].concat();
        let starts = |starts: &[&str]| starts.iter().any(|start| spelling.starts_with(start));
        let does_both = matches!(row.sizing, Sizing::Cas | Sizing::Update)
            || starts(&["dmb", "dsb", "isb", "clrex"]);
        let has_condition =
            row.fields.iter().any(|it| matches!(it, Field::Cond | Field::BranchCond));
        let setters =
            ["cmp ", "cmn ", "tst ", "adds ", "subs ", "sbcs ", "ccmp ", "fcmp ", "ptest "];
        for (effect, expected) in [
            (Traits::READS_MEMORY, does_both || starts(&["ld"])),
            (Traits::WRITES_MEMORY, does_both || starts(&["st"])),
            (Traits::READS_FLAGS, has_condition || starts(&["adc ", "sbc ", "sbcs "])),
            (Traits::SETS_FLAGS, starts(&setters)),
        ] {
            assert_eq!(DESCRIPTORS[op.opcode().index()].is(effect), expected, "{op:?}: {effect:?}");
        }
    }
}
