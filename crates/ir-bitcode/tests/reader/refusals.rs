//! What the reader cannot take gets a message that names the cause.

use ir::{Constants, Types};

use crate::writer::{Entry, record, write};
use crate::{assemble, print_bitcode};

const MODULE: u64 = 8;
const CONSTANTS: u64 = 11;
const FUNCTION: u64 = 12;
const IDENTIFICATION: u64 = 13;
const TYPES: u64 = 17;

fn refusal(bitcode: &[u8]) -> String {
    print_bitcode(bitcode).unwrap_err().to_string()
}

fn module(entries: Vec<Entry>) -> Vec<u8> {
    write(&[Entry::Block(MODULE, entries)])
}

fn integer_type(bits: u64) -> Entry {
    record(7, &[bits])
}

/// A module whose constants are integers of `bits` bits.
fn with_constants(bits: u64, constants: impl IntoIterator<Item = Entry>) -> Vec<u8> {
    let set_type = record(1, &[0]);
    module(vec![
        Entry::Block(TYPES, vec![integer_type(bits)]),
        Entry::Block(CONSTANTS, [set_type].into_iter().chain(constants).collect()),
    ])
}

/// A module with one function of type `i32 (i32)`, whose argument is value 1.
fn with_body(blocks: u64, instructions: impl IntoIterator<Item = Entry>) -> Vec<u8> {
    let declare_blocks = record(1, &[blocks]);
    module(vec![
        Entry::Block(TYPES, vec![integer_type(32), record(21, &[0, 0, 0])]),
        record(8, &[0, 0, 1, 0, 0, 0, 0, 0, 0, 0]),
        Entry::Block(FUNCTION, [declare_blocks].into_iter().chain(instructions).collect()),
    ])
}

#[test]
fn newer_formats() {
    let from = |producer: &str, epoch| {
        let name = Entry::Record(1, producer.bytes().map(u64::from).collect());
        let identification = Entry::Block(IDENTIFICATION, vec![name, record(2, &[epoch])]);
        print_bitcode(&write(&[identification, Entry::Block(MODULE, vec![record(1, &[2])])]))
    };
    assert!(from("LLVM22.1.2-rust-1.95.0-stable", 0).is_ok());
    assert_eq!(from("Other", 1).unwrap_err().0.message, "the bitcode has a newer format");
    let error = from("LLVM23.0.0git", 0).unwrap_err().0;
    assert_eq!(error.message, "the bitcode has a newer format");
    assert_eq!(
        error.help.unwrap(),
        "this file comes from LLVM23.0.0git, and the bitcode of LLVM 14 to 22 is supported"
    );
    assert_eq!(refusal(&module(vec![record(1, &[1])])), "the bitcode has too old a format");
    assert_eq!(refusal(&module(vec![record(99, &[])])), "unknown module record 99 in bitcode");
}

#[test]
fn several_modules() {
    let one = assemble("@g = global i8 0");
    assert_eq!(refusal(&one.repeat(2)), "the bitcode holds more than one module");
}

#[test]
fn operand_bundles() {
    let text = "define void @f(ptr %p) { call void %p() [ \"kcfi\"(i32 7) ] ret void }";
    assert_eq!(refusal(&assemble(text)), "the operand bundle \"kcfi\" is not supported, in @f");
}

#[test]
fn references_out_of_range() {
    let (ret, jump) = (|operands| record(10, operands), |block| record(11, &[block]));
    let message = |bitcode: Vec<u8>| print_bitcode(&bitcode).unwrap_err().0.message;
    assert!(print_bitcode(&with_body(2, [jump(1), ret(&[1])])).is_ok());
    for (bitcode, expected) in [
        (with_body(1, [ret(&[0, 0])]), "an instruction uses an undefined value"),
        (with_body(1, [ret(&[3, 0])]), "an instruction uses an undefined value"),
        (with_body(1, [jump(1)]), "a block number is out of range"),
        (with_body(2, [jump(1)]), "the count of blocks is wrong"),
        (with_body(1, [record(58, &[1])]), "the last block has no terminator"),
        (with_constants(8, [record(11, &[11, 0, 1])]), "a constant refers to an undefined value"),
    ] {
        assert_eq!(message(bitcode), format!("malformed bitcode: {expected}"));
    }
}

#[test]
fn types_nest_to_the_limit_in_either_order() {
    let array_of = |element| record(11, &[1, element]);
    let inner_first = |depth| [integer_type(8)].into_iter().chain((0..depth).map(array_of));
    let outer_first = |depth| (1..=depth).map(array_of).chain([integer_type(8)]);
    let types = |records| module(vec![Entry::Block(TYPES, records)]);
    let limit = Types::MAX_DEPTH.into();
    assert!(print_bitcode(&types(inner_first(limit).collect())).is_ok());
    assert!(print_bitcode(&types(outer_first(limit).collect())).is_ok());
    let too_deep =
        [inner_first(limit + 1).collect(), outer_first(9999).collect(), vec![array_of(0)]];
    for records in too_deep {
        assert_eq!(refusal(&types(records)), "a type holds itself, or nests more than 256 deep");
    }
}

#[test]
fn constants_nest_to_the_limit_in_either_order() {
    let (cast_of, zero) = (|value| record(11, &[11, 0, value]), || [record(2, &[])]);
    let inner_first =
        |depth| with_constants(8, zero().into_iter().chain((0..depth - 1).map(cast_of)));
    let outer_first = |depth| with_constants(8, (1..depth).map(cast_of).chain(zero()));
    let limit = Constants::MAX_DEPTH.into();
    assert!(print_bitcode(&inner_first(limit)).is_ok());
    assert!(print_bitcode(&outer_first(limit)).is_ok());
    let cycle = with_constants(8, [cast_of(1), cast_of(0)]);
    for bitcode in [inner_first(limit + 1), outer_first(9999), cycle] {
        assert_eq!(refusal(&bitcode), "a constant holds itself, or nests more than 512 deep");
    }
}

#[test]
fn memory_out_of_proportion() {
    let megabyte_each = with_constants(1 << 23, (0..1000).map(|_| record(5, &[2])));
    assert_eq!(
        refusal(&megabyte_each),
        "wide integer constants need memory out of proportion to the input"
    );
    let last_parameter_inreg = Entry::Block(10, vec![record(3, &[1, 0xffff_fffe, 0, 5])]);
    assert_eq!(
        refusal(&module(vec![last_parameter_inreg, Entry::Block(9, vec![record(2, &[1])])])),
        "attribute lists need memory out of proportion to the input"
    );
}
