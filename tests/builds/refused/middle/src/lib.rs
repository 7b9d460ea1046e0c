pub use odd::marked;

pub fn answer() -> i32 {
    odd::six() * 7
}
