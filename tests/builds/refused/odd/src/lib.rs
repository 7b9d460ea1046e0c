//! Downhaul does not support this calling convention.
#![feature(abi_x86_interrupt)]

#[repr(C)]
pub struct Frame([usize; 5]);

extern "x86-interrupt" fn handler<T>(_: Frame) {}

pub fn six() -> i32 {
    marked(6)
}

/// Its code is generated in the crate that gives it a type.
pub fn marked<T>(value: T) -> T {
    std::hint::black_box(handler::<T> as *const ());
    value
}
