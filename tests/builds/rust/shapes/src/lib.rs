pub const UNIT: &str = env!("UNIT");

/// ```
/// assert_eq!(shapes::area(6, 7), 42);
/// ```
///
/// ```should_panic
/// shapes::area(0, 7);
/// ```
pub fn area(width: u32, height: u32) -> u32 {
    assert!(width > 0, "no width");
    width * height
}

pub mod edges {
    pub fn count() -> u32 {
        4
    }
}

#[test]
fn unwinds() {
    assert!(std::panic::catch_unwind(|| area(0, 1)).is_err());
}
