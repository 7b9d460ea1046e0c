// Rust's enums, slices, generics and closures.
// targets: x86_64
// step: enums::classify 12
#![no_main]

#[derive(Clone, Copy)]
enum Shape {
    Empty,
    Circle(f32),
    Box { width: u16, height: i64 },
}

#[derive(Clone, Copy)]
#[repr(i8)]
enum Sign {
    Minus = -1,
    Plus = 1,
}

struct Pair<T> {
    first: T,
    second: Option<T>,
}

static LIMITS: [u32; 3] = [1, 2, 3];

impl<T: Copy> Pair<T> {
    fn last(&self) -> T {
        let first = self.first;
        self.second.unwrap_or(first) // stop: p *self
    }
}

fn classify(mut total: u32) -> u32 {
    while total < 4 {
        total += match total {
            0 => 2,
            _ => 1,
        };
    }
    total
}

#[inline(always)]
fn doubled(value: i64) -> i64 {
    let result = value * 2;
    result + 1 // stop
}

fn measure(shape: Shape, sign: Sign, name: &str) -> i64 {
    let length = name.len() as i64; // stop
    match shape {
        Shape::Empty => length,
        Shape::Circle(radius) => radius as i64,
        Shape::Box { width, height } => doubled(height) * i64::from(width) * sign as i64,
    }
}

fn run() -> i64 {
    let niche: Option<&u32> = Some(&LIMITS[1]);
    let nothing: Option<std::num::NonZeroU8> = None;
    let nested: Result<Option<bool>, Sign> = Err(Sign::Minus);
    let tuple = (1u8, -2i128, 'λ', ());
    let slice = &LIMITS[1..];
    let offset = Pair { first: 4i64, second: Some(5) }.last();
    let shifted = |value: i64| value + offset;
    let total = measure(Shape::Empty, Sign::Plus, "none") // stop: p enums::LIMITS; p *niche.0
        + measure(Shape::Circle(1.5), Sign::Plus, "round")
        + measure(Shape::Box { width: 3, height: -4 }, Sign::Minus, "box");
    shifted(total)
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    classify(0);
    run() as i32 - 31
}
