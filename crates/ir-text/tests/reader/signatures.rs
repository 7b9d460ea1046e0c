//! Signatures on their own.

use downhaul_ir_text::read_signature;
use ir::{Align, Convention, ParamFlags, Position, TypeId};

#[test]
fn a_signature_holds_attributes_a_convention_and_a_variadic_call() {
    let text =
        "fastcc zeroext i8 (i32 signext, ptr byval({i64, i8}) align 8, ..., double, i32 inreg)";
    let signature = read_signature(text).unwrap();
    let types = &signature.module.types;
    assert_eq!(types.display(signature.function_type).to_string(), "i8 (i32, ptr, ...)");
    assert_eq!(signature.convention, Convention::FAST);
    assert_eq!(signature.variadic_arguments, [TypeId::DOUBLE, TypeId::I32]);
    let attributes = &signature.module.attributes[signature.attributes];
    assert_eq!(attributes.result.flags, ParamFlags::ZERO_EXT);
    let flags: Vec<ParamFlags> = attributes.params.iter().map(|param| param.flags).collect();
    let none = ParamFlags::empty();
    assert_eq!(flags, [ParamFlags::SIGN_EXT, ParamFlags::BY_VAL, none, ParamFlags::IN_REG]);
    assert_eq!(attributes.params[1].align, Align::from_bytes(8));
    assert_eq!(types.display(attributes.params[1].pointee.unwrap()).to_string(), "{i64, i8}");
}

#[test]
fn a_pasted_declaration_is_a_signature() {
    for (text, ty) in [
        ("declare dso_local noundef i8* @draw(i32 noundef %x, float) #3", "ptr (i32, float)"),
        (
            "define internal {float, float} @f(<2 x i8> %0) local_unnamed_addr #0 {",
            "{float, float} (<2 x i8>)",
        ),
        (" void() ", "void ()"),
    ] {
        let signature = read_signature(text).unwrap();
        assert_eq!(signature.module.types.display(signature.function_type).to_string(), ty);
    }
}

#[test]
fn a_bad_signature_says_where() {
    for (text, message, offset) in [
        ("", "expected a type, found the end of the input", 0),
        ("i32", "expected `(`, found the end of the input", 3),
        ("void (int)", "expected a type, found `int`", 6),
        ("void (i8 i8)", "expected `,` or `)`, found `i8`", 9),
        ("void (..., ...)", "expected a type, found `...`", 11),
        ("void () x", "expected the end of the signature, found `x`", 8),
    ] {
        let error = read_signature(text).err().unwrap();
        assert_eq!(
            (&*error.to_string(), error.0.position),
            (message, Some(Position::Byte(offset)))
        );
    }
}

#[test]
fn a_signature_is_verified() {
    for (text, message) in [
        (
            "void (i8 byval(i8))",
            "a parameter such as `byval` or `sret` must be a pointer, not `i8`",
        ),
        (
            "void (..., float signext)",
            "a `zeroext` or `signext` value must be an integer, not `float`",
        ),
        ("ppc_fp128 ()", "the type `ppc_fp128` is not supported"),
        ("void (label)", "the type `label` has no size"),
    ] {
        assert_eq!(read_signature(text).err().unwrap().to_string(), message);
    }
}
