//! Random kernels, in which uniform and divergent values steer loops, early exits, jumps into loops
//! and calls. Some have more values than there are registers.

use fastrand::Rng;

/// Not a whole number of waves.
pub const ITEMS: u32 = 40;
const KERNELS: usize = 20;
const HELPERS: usize = 3;

struct Writer {
    rng: Rng,
    /// How many variables start as the same in every lane, and how many differ.
    counts: [usize; 2],
    /// How many helpers may be called.
    callees: usize,
    loops: usize,
    /// The labels that may be jumped to.
    exits: Vec<usize>,
    labels: usize,
}

pub fn source(seed: u64) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        counts: [0; 2],
        callees: 0,
        loops: 0,
        exits: Vec::new(),
        labels: 0,
    };
    let helpers: String = (0..HELPERS).map(|index| writer.helper(index)).collect();
    let kernels: String = (0..KERNELS).map(|index| writer.kernel(index)).collect();
    format!("#include \"runtime/kernel.h\"\n{helpers}{kernels}")
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Declares the variables, and gives the code that hashes them.
    fn variables(&mut self, counts: [usize; 2]) -> (String, String) {
        self.counts = counts;
        let uniform =
            (0..counts[0]).map(|at| (format!("u{at}"), format!("in[group(0) + {}]", 5 * at)));
        let all: Vec<_> = uniform
            .chain((0..counts[1]).map(|at| (format!("v{at}"), format!("in[id + {}]", 3 * at))))
            .collect();
        let declared: String =
            all.iter().map(|(name, value)| format!("uint {name} = {value};\n")).collect();
        let hashed: String =
            all.iter().map(|(name, _)| format!("hash = mix(hash, {name});\n")).collect();
        let others =
            "uint fuel = 6, own[4] = {1, n, id, 4}; ulong wu = u0 * 77777777777ul, wv = wu + v0;";
        (
            format!("{declared}{others}\n"),
            format!("uint hash = mix_wide(mix_wide(own[id % 4], wu), wv);\n{hashed}"),
        )
    }

    fn helper(&mut self, index: usize) -> String {
        self.callees = index;
        let ((declared, hashed), body) = (self.variables([2, 3]), self.region(1, 2));
        format!(
            "CALLED uint h{index}(GLOBAL const uint *in, uint n, ulong x) {{\nuint id = x % 99;\n{declared}{body}{hashed}return hash;\n}}\n"
        )
    }

    fn kernel(&mut self, index: usize) -> String {
        self.callees = self.pick(&[0, 0, HELPERS]);
        let counts = match index {
            0 => self.pick(&[[4, 66], [62, 4]]),
            _ => self.pick(&[[2, 2], [3, 3], [2, 5], [5, 2]]),
        };
        let (declared, hashed) = self.variables(counts);
        let (depth, count) = self.pick(&[(1, 3), (2, 1), (2, 2), (2, 2), (3, 1)]);
        let mut body = self.region(depth, count);
        if self.rng.u8(..4) == 0 {
            let (given, taker) = (self.value(false, 1), self.variable(false));
            body += &format!(
                "shared[item(0)] = {given};\nsync();\n{taker} += shared[{taker} % {ITEMS}];\n"
            );
            body += &self.region(1, 1);
        }
        let leaves = self.condition(false);
        format!(
            "KERNEL(k{index}) {{\nSHARED uint shared[{ITEMS}];\nuint id = global_id();\n{declared}{body}\
             out[id + 256] = v0;\nif ({leaves} && v1 % 4 == 0) return;\n{hashed}out[id] = hash;\n}}\n"
        )
    }

    /// Statements, with a label at their end that they may leave by.
    fn region(&mut self, depth: u32, count: usize) -> String {
        self.labels += 1;
        let label = self.labels;
        self.exits.push(label);
        let body: String = (0..count).map(|_| self.statement(depth)).collect();
        self.exits.pop();
        format!("{body}l{label}:;\n")
    }

    fn block(&mut self, depth: u32) -> String {
        let count = self.rng.usize(1..3);
        format!("{{\n{}}}\n", self.region(depth - 1, count))
    }

    fn looped(&mut self, depth: u32) -> String {
        self.loops += 1;
        let body = self.block(depth);
        self.loops -= 1;
        body
    }

    fn variable(&mut self, is_uniform: bool) -> String {
        // Most statements use the first few.
        let count = self.counts[usize::from(!is_uniform)];
        let count = if self.rng.bool() { count } else { count.min(3) };
        format!("{}{}", if is_uniform { 'u' } else { 'v' }, self.rng.usize(..count))
    }

    fn value(&mut self, is_uniform: bool, depth: u32) -> String {
        let wide = if is_uniform { "wu" } else { "wv" };
        if depth == 0 {
            return match self.rng.u8(..8) {
                0 => format!("{}u", self.rng.u32(..) >> self.rng.u32(..32)),
                1 | 2 => self.variable(true),
                _ => self.variable(is_uniform),
            };
        }
        let lower = self.rng.u32(..depth);
        let (a, b) = (self.value(is_uniform, depth - 1), self.value(is_uniform, lower));
        match self.rng.u8(..22) {
            0 => format!("({a} {} ({b} % 32))", self.pick(&["<<", ">>"])),
            1 => format!("(uint)((int){a} >> {})", self.rng.u8(1..32)),
            2 => format!("({a} {} ({b} | 1))", self.pick(&["/", "%"])),
            3 => format!("({} ? {a} : {b})", self.condition(is_uniform)),
            4 => format!("(uint){}", self.condition(is_uniform)),
            5 | 6 => format!("in[{a} % 1024 + {}]", self.rng.u8(..4)),
            7 => format!("(uint)({}){a}", self.pick(&["uchar", "signed char", "ushort", "short"])),
            8 => format!(
                "(uint)(int)(small({a}) * small({b}) {} 0.75f)",
                self.pick(&["+", "-", "/"])
            ),
            9 => format!("(uint)({wide} >> {})", self.pick(&[0, 7, 32, 45])),
            10 if !is_uniform => format!("own[{a} % 4]"),
            11 => format!("({a} & {})", self.pick(&[1, 0xff, 0xfff0, 0xff_ffff])),
            _ => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*", "^", "^", "|"])),
        }
    }

    fn condition(&mut self, is_uniform: bool) -> String {
        let (a, b) = (self.variable(is_uniform), self.value(is_uniform, 0));
        match self.rng.u8(..9) {
            0 => format!("((int){a} < (int){b})"),
            1 => format!("({a} >= {b})"),
            2 => format!("(small({a}) > 1.5f)"),
            3 => format!("({} > {a} * 0x100000001ul)", if is_uniform { "wu" } else { "wv" }),
            4 | 5 => {
                let (is_other_uniform, joint) =
                    (is_uniform || self.rng.bool(), self.pick(&["&&", "||", "!="]));
                format!(
                    "({} {joint} {})",
                    self.condition(is_uniform),
                    self.condition(is_other_uniform)
                )
            }
            _ => format!("(({a} >> {} & {}) == 0)", self.rng.u8(..20), self.pick(&[1, 1, 3])),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let is_uniform = self.rng.u8(..5) < 2;
        let (target, value, condition) =
            (self.variable(is_uniform), self.value(is_uniform, 2), self.condition(is_uniform));
        match self.rng.u8(if depth == 0 { 0..11 } else { 5..21 }) {
            0..4 | 5 => format!("{target} {} {value};\n", self.pick(&["=", "+=", "^="])),
            4 => format!("own[{} % 4] += {value};\n", self.variable(is_uniform)),
            6 => {
                let wide = if is_uniform { "wu" } else { "wv" };
                let other = self.pick(&["(long)(int)", "(ulong)", "0x10001ul * "]);
                format!(
                    "{wide} = ({wide} {} {other}{value}) + ({wide} >> 29);\n",
                    self.pick(&["+", "-", "*", "^"])
                )
            }
            7 if self.callees > 0 && self.loops < 2 => {
                format!("v0 += h{}(in, {value}, wv);\n", self.rng.usize(..self.callees))
            }
            7 | 8 if self.loops > 0 => {
                format!("if ({condition}) {};\n", self.pick(&["break", "continue"]))
            }
            7..11 => {
                let exit = self.exits[self.rng.usize(..self.exits.len())];
                format!("if ({condition}) {{ {target} += {value}; goto l{exit}; }}\n")
            }
            11..13 => format!("if ({condition}) {}", self.block(depth)),
            13..15 => format!("if ({condition}) {}else {}", self.block(depth), self.block(depth)),
            15..18 => {
                let (counter, body) = (format!("i{depth}"), self.looped(depth));
                let step = format!("{target} += {counter}++");
                format!(
                    "for (uint {counter} = 0, end = {value} % 5; {counter} < end; {step}) {body}"
                )
            }
            18 => format!("for (uint left = 3; left-- > 0 && {condition};) {}", self.looped(depth)),
            19 => {
                let loops = std::mem::take(&mut self.loops);
                let case = |number| {
                    format!(
                        "case {number}: {}{}",
                        self.block(1),
                        self.pick(&["break;\n", "break;\n", ""])
                    )
                };
                let cases: String = [0, 1, 2, 4, 5].into_iter().map(case).collect();
                self.loops = loops;
                format!("switch ({value} % 7) {{\n{cases}}}\n")
            }
            _ => {
                self.labels += 1;
                let (label, first, second) = (self.labels, self.block(depth), self.block(depth));
                let again = self.condition(is_uniform);
                format!(
                    "if ({condition}) goto b{label};\na{label}: {first}b{label}: {second}if ({again} && fuel > 0) {{ fuel--; goto a{label}; }}\n"
                )
            }
        }
    }
}
