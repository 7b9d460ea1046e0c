//! Writes expressions as functions.
//!
//! `(op a b)` is an operation, and `a|b` is either, for operators and for operands. `A` is each
//! number of its neighbour's type, and `cmp` each predicate. `op!` has each set of flags, and
//! `op:N` gives `N` bits. `(if c a b)` and `(switch x default a b...)` branch. A checked operation
//! such as `uadd` gives its result with its flag above. The variables are `c` and `d`, of one bit;
//! `x`, `y` and `z`, of three; `u` and `v`, of four; and `p`, `q` and `r`, of 64.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: [(&str, u32); 10] = [
    ("c", 1),
    ("d", 1),
    ("x", 3),
    ("y", 3),
    ("z", 3),
    ("u", 4),
    ("v", 4),
    ("p", 64),
    ("q", 64),
    ("r", 64),
];
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

/// Goes through all the ways to make a series of choices, or makes them at random.
#[derive(Default)]
pub struct Choices {
    /// Each choice, and how many there are.
    made: Vec<(usize, usize)>,
    next: Option<usize>,
    rng: Option<Rng>,
}

impl Choices {
    pub fn random(rng: Rng) -> Self {
        Self { rng: Some(rng), ..Self::default() }
    }

    /// Says whether there is another way.
    pub fn advance(&mut self) -> bool {
        while self.made.pop_if(|last| last.0 + 1 == last.1).is_some() {}
        self.made.last_mut().into_iter().for_each(|last| last.0 += 1);
        self.next.replace(0).is_none() || !self.made.is_empty()
    }

    fn pick(&mut self, count: usize) -> usize {
        if let Some(rng) = &mut self.rng {
            return rng.usize(..count);
        }
        let at = self.next.unwrap_or(0);
        self.made.resize(self.made.len().max(at + 1), (0, count));
        self.next = Some(at + 1);
        self.made[at].0
    }

    fn among<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.pick(items.len())]
    }
}

/// The parts of `text` between the separators that lie in no parentheses.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_boundary = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && letter == separator
    };
    text.split(is_boundary).collect()
}

/// A value's name, and its width unless it is a number.
type Operand = (String, Option<u32>);

struct Writer<'a> {
    choices: &'a mut Choices,
    text: String,
    count: usize,
    block: String,
    params: Vec<(&'static str, u32)>,
}

pub fn write_function(out: &mut String, shape: &str, choices: &mut Choices) {
    let mut writer = Writer {
        choices,
        text: String::new(),
        count: 0,
        block: "entry".into(),
        params: Vec::new(),
    };
    let result = writer.operand(shape);
    let ([result], bits) = writer.alike([result]);
    let params: Vec<_> =
        writer.params.iter().map(|(name, bits)| format!("i{bits} %{name}")).collect();
    let (name, params, body) = (out.len(), params.join(", "), writer.text);
    _ = writeln!(
        out,
        "define i{bits} @f{name}({params}) {{\nentry:\n{body}ret i{bits} {result}\n}}"
    );
}

impl Writer<'_> {
    fn emit(&mut self, bits: u32, instruction: String) -> Operand {
        self.count += 1;
        _ = writeln!(self.text, "%v{} = {instruction}", self.count);
        (format!("%v{}", self.count), Some(bits))
    }

    /// Gives numbers the type of their neighbours, or three bits.
    fn alike<const N: usize>(&mut self, operands: [Operand; N]) -> ([String; N], u32) {
        let bits = operands.iter().find_map(|it| it.1).unwrap_or(3);
        (operands.map(|operand| self.number(operand, bits)), bits)
    }

    fn number(&mut self, (name, _): Operand, bits: u32) -> String {
        match bits {
            _ if name != "A" => name,
            ..=8 => self.choices.pick(1 << bits).to_string(),
            _ => (self.choices.pick(9) as i128 - 4
                + (self.choices.pick(2) << self.choices.pick(bits.min(63) as usize - 1)) as i128)
                .to_string(),
        }
    }

    fn operand(&mut self, alternatives: &str) -> Operand {
        let text = self.choices.among(&split(alternatives, '|'));
        if let Some(inner) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            let parts = split(inner, ' ');
            let operator = self.choices.among(&split(parts[0], '|'));
            return self.operation(operator, &parts[1..]);
        }
        let Some(&variable) = VARIABLES.iter().find(|it| it.0 == text) else {
            return (text.into(), None);
        };
        if !self.params.contains(&variable) {
            self.params.push(variable);
        }
        (format!("%{text}"), Some(variable.1))
    }

    fn operands<const N: usize>(&mut self, parts: &[&str]) -> ([String; N], u32) {
        let operands = std::array::from_fn(|index| self.operand(parts[index]));
        self.alike(operands)
    }

    fn operation(&mut self, operator: &str, parts: &[&str]) -> Operand {
        let (operator, to) =
            operator.split_once(':').map_or((operator, 0), |it| (it.0, it.1.parse().unwrap()));
        let op = operator.trim_end_matches('!');
        let flags = self.choices.among(match op {
            _ if op == operator => &[""],
            "udiv" | "sdiv" | "lshr" | "ashr" => &["", "exact"],
            "or" => &["", "disjoint"],
            "zext" => &["", "nneg"],
            _ => &["", "nuw", "nsw", "nuw nsw"],
        });
        match op {
            "if" | "switch" => self.branch(op, parts),
            "select" => {
                let (condition, ([a, b], bits)) =
                    (self.operand(parts[0]).0, self.operands(&parts[1..]));
                self.emit(bits, format!("select i1 {condition}, i{bits} {a}, i{bits} {b}"))
            }
            "zext" | "sext" | "trunc" => {
                let ([a], bits) = self.operands(parts);
                self.emit(to, format!("{op} {flags} i{bits} {a} to i{to}"))
            }
            "abs" | "ctlz" | "cttz" | "ctpop" | "bswap" => {
                let ([a], bits) = self.operands(parts);
                let flag = self.choices.among(if matches!(op, "ctpop" | "bswap") {
                    &[""]
                } else {
                    &[", i1 0", ", i1 1"]
                });
                self.emit(bits, format!("call i{bits} @llvm.{op}.i{bits}(i{bits} {a}{flag})"))
            }
            "fshl" | "fshr" => {
                let ([a, b, c], bits) = self.operands(parts);
                self.emit(
                    bits,
                    format!(
                        "call i{bits} @llvm.{op}.i{bits}(i{bits} {a}, i{bits} {b}, i{bits} {c})"
                    ),
                )
            }
            _ => self.binary(op, flags, to, parts),
        }
    }

    fn binary(&mut self, op: &str, flags: &str, to: u32, parts: &[&str]) -> Operand {
        let ([a, b], bits) = self.operands(parts);
        let (op, arguments) = (
            if op == "cmp" { self.choices.among(&PREDICATES) } else { op },
            format!("(i{bits} {a}, i{bits} {b})"),
        );
        match op {
            _ if PREDICATES.contains(&op) => self.emit(1, format!("icmp {op} i{bits} {a}, {b}")),
            "gep" => {
                let base = self.emit(64, format!("inttoptr i64 {a} to ptr")).0;
                let address = self.emit(64, format!("getelementptr i8, ptr {base}, i64 {b}")).0;
                self.emit(64, format!("ptrtoint ptr {address} to i64"))
            }
            "scmp" | "ucmp" => {
                self.emit(to, format!("call i{to} @llvm.{op}.i{to}.i{bits}{arguments}"))
            }
            "sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul" => {
                let (ty, wide) = (format!("{{i{bits}, i1}}"), bits + 1);
                let pair = self
                    .emit(0, format!("call {ty} @llvm.{op}.with.overflow.i{bits}{arguments}"))
                    .0;
                let [low, flag] = [(0, bits), (1, 1)].map(|(index, own)| {
                    let member = self.emit(own, format!("extractvalue {ty} {pair}, {index}")).0;
                    self.emit(wide, format!("zext i{own} {member} to i{wide}")).0
                });
                let high = self.emit(wide, format!("shl i{wide} {flag}, {bits}")).0;
                self.emit(wide, format!("or i{wide} {high}, {low}"))
            }
            _ if op.contains(['.']) || op.ends_with("min") || op.ends_with("max") => {
                self.emit(bits, format!("call i{bits} @llvm.{op}.i{bits}{arguments}"))
            }
            _ => self.emit(bits, format!("{op} {flags} i{bits} {a}, {b}")),
        }
    }

    fn branch(&mut self, op: &str, parts: &[&str]) -> Operand {
        let (([value], bits), id) =
            (self.operands(parts), format!("b{}.{}", self.count, self.text.len()));
        let cases: String = (1..parts.len() - 1)
            .map(|arm| format!(" i{bits} {}, label %{id}.{arm}", arm - 1))
            .collect();
        _ = match op {
            "if" => writeln!(self.text, "br i1 {value}, label %{id}.0, label %{id}.1"),
            _ => writeln!(self.text, "switch i{bits} {value}, label %{id}.0 [{cases} ]"),
        };
        let mut arms = Vec::new();
        for (arm, part) in parts[1..].iter().enumerate() {
            self.block = format!("{id}.{arm}");
            _ = writeln!(self.text, "{}:", self.block);
            arms.push((self.operand(part), self.block.clone()));
            _ = writeln!(self.text, "br label %{id}");
        }
        let bits = arms.iter().find_map(|arm| arm.0.1).unwrap_or(3);
        let inputs: Vec<_> = arms
            .into_iter()
            .map(|(value, from)| format!("[{}, %{from}]", self.number(value, bits)))
            .collect();
        _ = writeln!(self.text, "{id}:");
        self.block = id;
        self.emit(bits, format!("phi i{bits} {}", inputs.join(", ")))
    }
}

/// Its parts recur, as they do in programs.
pub fn random_shape(rng: &mut Rng) -> String {
    const BINARY: &str = "add!|add|sub!|mul!|udiv!|sdiv|urem|srem|shl!|lshr!|ashr!|and|and|or!|xor|smin|umax|usub.sat";
    let (variables, bits) = *rng
        .choice(&[(["x", "y"], 3), (["x", "y"], 3), (["u", "v"], 4), (["p", "q"], 64)])
        .unwrap();
    let (mut values, mut conditions) =
        (variables.map(String::from).to_vec(), vec![format!("(cmp {} A)", variables[0])]);
    for _ in 0..rng.usize(2..8) {
        let mut recent =
            |all: &[String]| all[rng.usize(..all.len()).max(rng.usize(..all.len()))].clone();
        let ([a, b], [c, d]) =
            ([recent(&values), recent(&values)], [recent(&conditions), recent(&conditions)]);
        let (op, narrow) = (rng.choice(split(BINARY, '|')).unwrap(), bits / 2 + rng.u32(..2));
        let (predicate, number) = (rng.choice(PREDICATES).unwrap(), rng.i32(-4..4));
        let b = if rng.bool() { number.to_string() } else { b };
        match rng.u32(..13) {
            0..5 => values.push(format!("({op} {a} {b})")),
            5..8 => conditions.push(format!("({predicate} {a} {b})")),
            8 => conditions.push(
                rng.choice([format!("(and|or|xor {c} {d})"), format!("(if|select {c} {d} 0|1)")])
                    .unwrap(),
            ),
            9 => values.push(format!("(zext!:{bits}|sext:{bits} (trunc!:{narrow} {a})|{c})")),
            _ => values.push(format!("(if|if|select {c} {a} {b})")),
        }
        values.retain(|value| value.len() < 300);
        conditions.retain(|condition| condition.len() < 300);
    }
    let [value, other, condition] =
        [&values[values.len() - 1], &values[values.len() - 2], &conditions[conditions.len() - 1]];
    format!("(if {condition} {value} {other})")
}
