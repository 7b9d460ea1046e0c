//! Random programs that throw and catch, as C++ that includes no header and so suits any target.
//!
//! Each function has more variables than there are registers, and mixes them into a hash wherever
//! control arrives. It calls only later functions. With `PEER` defined as 0 the source defines the
//! even functions and `main`, and with 1 the odd ones, so an exception can pass through the frames of
//! two compilers. Without `PEER` it is the whole program.

use fastrand::Rng;

const FUNCTIONS: usize = 12;
const INTEGERS: u32 = 14;
const FLOATS: u32 = 9;
const DEEPEST: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `try`, `catch`, `throw` and destructors.
    Cxx,
    /// Microsoft's `__try`, `__except` and `__finally`, with `RaiseException`.
    Structured,
}

const PRELUDE: &str = r#"
extern "C" int printf(const char *, ...);
extern unsigned hash, fuel;
unsigned mix(unsigned);
void touch(void *memory, unsigned alignment);
#if !PEER
unsigned hash, fuel;
__attribute__((noinline)) unsigned mix(unsigned value) { return hash = (hash ^ value) * 16777619 + 1; }
__attribute__((noinline)) void touch(void *memory, unsigned alignment) {
  mix((__SIZE_TYPE__)memory % alignment + *(unsigned *)memory);
}
#endif
struct Guard { unsigned &watched; ~Guard() noexcept { watched += mix(watched); } };
struct Base { unsigned value; };
struct Derived : Base { unsigned more[5]; };
extern "C" void RaiseException(unsigned, unsigned, unsigned, void *);
"#;

/// What a statement lies within.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    is_in_catch: bool,
    /// Nothing may leave a `__finally` but its end.
    is_in_finally: bool,
}

struct Generator {
    rng: Rng,
    dialect: Dialect,
    function: usize,
}

/// The program prints a line for each of 40 calls.
pub fn source(seed: u64, dialect: Dialect) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), dialect, function: 0 };
    let mut text = PRELUDE.to_owned();
    text.extend((0..FUNCTIONS).map(|number| format!("unsigned f{number}(unsigned, double);\n")));
    for number in 0..FUNCTIONS {
        generator.function = number;
        let (side, body) = (number % 2, generator.function());
        text += &format!("#if !defined(PEER) || PEER == {side}\n{body}#endif\n");
    }
    let (opening, handler) = match dialect {
        Dialect::Cxx => ("try", "catch (...)"),
        Dialect::Structured => ("__try", "__except (1)"),
    };
    text + &format!(
        "#if !PEER\nint main() {{\n  unsigned (*const all[])(unsigned, double) = {{f0, f1, f2, f3}};
  for (unsigned run = 0; run < 40; run++) {{\n    fuel = 60;
    {opening} {{ mix(all[run % 4](run, run * 0.5)); }} {handler} {{ mix(1); }}
    printf(\"%u %08x\\n\", run, hash);\n  }}\n}}\n#endif\n"
    )
}

impl Generator {
    fn integer(&mut self) -> String {
        format!("i{}", self.rng.u32(..INTEGERS))
    }

    fn float(&mut self) -> String {
        format!("d{}", self.rng.u32(..FLOATS))
    }

    fn function(&mut self) -> String {
        let mut text = format!("unsigned f{}(unsigned a, double b) {{\n", self.function);
        text.extend((0..INTEGERS).map(|n| format!("unsigned i{n} = mix(a + {n});\n")));
        text.extend((0..FLOATS).map(|n| format!("double d{n} = b + i{n} % 64;\n")));
        let mut memory = Vec::new();
        // A filter of `llc`'s cannot find the variables of a realigned frame.
        if self.rng.u32(..3) == 0 && self.dialect == Dialect::Cxx {
            let (alignment, words) = (32 << self.rng.u32(..3), [4, 1500][self.rng.usize(..2)]);
            text += &format!("alignas({alignment}) unsigned aligned[{words}];\n");
            memory.push(("aligned", alignment));
        }
        if self.rng.u32(..3) == 0 {
            text += "unsigned *dynamic = (unsigned *)__builtin_alloca(4 + a % 3 * 3000);\n";
            memory.push(("dynamic", 16));
        }
        text.extend(memory.iter().map(|(name, _)| format!("{name}[0] = mix(a);\n")));
        let touches: String =
            memory.iter().map(|it| format!("touch({}, {}); ", it.0, it.1)).collect();
        text += &format!("#undef TOUCH\n#define TOUCH {touches}\n{}", self.block(Place::default()));
        let sum =
            (0..INTEGERS).map(|n| format!("i{n}")).chain((0..FLOATS).map(|n| format!("(int)d{n}")));
        text + &format!("TOUCH\nreturn {};\n}}\n", sum.collect::<Vec<_>>().join(" + "))
    }

    fn block(&mut self, outer: Place) -> String {
        let place = Place { depth: outer.depth + 1, ..outer };
        let statements: String =
            (0..self.rng.u32(2..5)).map(|_| self.statement(place) + "\n").collect();
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, place: Place) -> String {
        let (a, b, x, y) = (self.integer(), self.integer(), self.float(), self.float());
        let sometimes = format!("if (mix({a}) / 64 % {} == 0)", self.rng.u32(2..6));
        match self.rng.u32(..if place.depth < DEEPEST { 16 } else { 10 }) {
            0 => format!("{a} = {a} * 5 + {b};"),
            1 => format!("{x} = {y} * 0.5 + {a} % 16; mix((int){x}); TOUCH"),
            _ if place.is_in_finally => format!("{a} += mix({b} + (int){x});"),
            2..=5 if self.function + 1 < FUNCTIONS => {
                let callee = self.rng.usize(self.function + 1..FUNCTIONS);
                format!("if (fuel && fuel--) {a} += f{callee}({b}, {x});")
            }
            2..=7 => format!("{sometimes} {};", self.throw(&b)),
            8 if place.is_in_catch => format!("{sometimes} throw;"),
            8 => format!("{a} ^= mix({b});"),
            9 => format!("{sometimes} return {b};"),
            10 => format!("for (unsigned n = {a} % 3 + 1; n; n--) {}", self.block(place)),
            _ if self.dialect == Dialect::Structured => self.structured(place),
            11 | 12 => format!("{{ Guard guard{{{a}}}; {} }}", self.block(place)),
            _ => self.attempt(place),
        }
    }

    fn throw(&mut self, value: &str) -> String {
        match (self.dialect, self.rng.u32(..3)) {
            (Dialect::Structured, _) => {
                format!("RaiseException(0x20000000 + {value} % 6, 0, 0, 0)")
            }
            (_, 0) => format!("throw {value}"),
            (_, 1) => format!("throw Base{{{value}}}"),
            _ => format!("throw Derived{{{{{value}}}, {{1, 2, 3, 4, 5}}}}"),
        }
    }

    fn attempt(&mut self, place: Place) -> String {
        const CLAUSES: [(&str, &str); 4] = [
            ("Derived e", "e.value + e.more[4]"),
            ("unsigned e", "e"),
            ("Base &e", "e.value"),
            ("...", "7"),
        ];
        let mut text = format!("try {}", self.block(place));
        let chosen = self.rng.u32(1..1 << CLAUSES.len());
        for (_, (clause, value)) in (0..).zip(CLAUSES).filter(|it| chosen >> it.0 & 1 == 1) {
            let (sum, rest) = (self.integer(), self.block(Place { is_in_catch: true, ..place }));
            text += &format!("catch ({clause}) {{ {sum} += mix({value}); TOUCH {rest} }}\n");
        }
        text
    }

    /// Filters and `__finally` blocks reach the variables of another function.
    fn structured(&mut self, place: Place) -> String {
        let (body, a, b) = (self.block(place), self.integer(), self.integer());
        match self.rng.u32(..3) {
            0 => {
                let rest = self.block(Place { is_in_finally: true, ..place });
                format!("__try {body} __finally {{ mix(__abnormal_termination()); {rest} }}")
            }
            kind => {
                let filter = format!("({a} += mix(__exception_code())) / 64 % 2");
                let (filter, rest) = (if kind == 1 { "1" } else { &filter }, self.block(place));
                format!("__try {body} __except ({filter}) {{ {b} += __exception_code(); {rest} }}")
            }
        }
    }
}
