#![feature(no_core)]
#![no_core]
#![no_main]

#[unsafe(no_mangle)]
extern "C" fn _start() -> &'static [&'static &'static u8; 2] {
    &bare::NAMES
}
