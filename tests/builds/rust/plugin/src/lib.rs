#[unsafe(no_mangle)]
pub extern "C" fn area(width: u32, height: u32) -> u32 {
    shapes::area(width, height)
}
