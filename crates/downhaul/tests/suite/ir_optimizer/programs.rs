//! Random C for the loop passes and for promotion: loops over arrays that may overlap, and locals
//! whose bytes are read and written as many types. Each function prints a line.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: [&str; 8] =
    ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t", "int64_t"];

const PRELUDE: &str = r#"#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define ANY(T) typedef T __attribute__((may_alias)) any_##T;
ANY(uint8_t) ANY(int8_t) ANY(uint16_t) ANY(int16_t) ANY(uint32_t) ANY(int32_t) ANY(uint64_t) ANY(int64_t)
typedef uint32_t quad __attribute__((vector_size(16), may_alias, aligned(8)));
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static _Alignas(16) unsigned char heap[3 * 4096];
static uint64_t hash, state = 1, total;
static volatile int counts[] = {0, 1, 7, 16, 33, 64, 100}, shifts[] = {4096, 0, 8, -8, 40, -64};
static void mix(uint64_t value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 31); }
static uint64_t next(void) { return (state = state * 6364136223846793005 + 1) ^ state >> 29; }
__attribute__((noinline)) static void fill(void) {
  for (uint64_t *at = (uint64_t *)heap; at < (uint64_t *)(heap + sizeof heap); at++) *at = next();
}
__attribute__((noinline)) static void digest(const void *bytes, int count) {
  for (int at = 0; at < count; at += 8) mix(*(const volatile any_uint64_t *)((const char *)bytes + at));
}
static void run(uint64_t (*function)(void *, void *, void *, int, unsigned)) {
  hash = 0, fill();
  for (int round = 0; round < 42; round++)
    mix(function(heap + 4096, heap + 4096 + shifts[round % 6], heap + 64, counts[round % 7], next()));
  digest(heap, sizeof heap);
  printf("%llx %llx\n", (unsigned long long)hash, (unsigned long long)total);
}
"#;

struct Generator {
    rng: Rng,
    text: String,
}

pub fn write(seed: u64, functions: usize) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: PRELUDE.to_owned() };
    for index in 0..functions {
        let body = if index % 3 == 2 { generator.puzzle() } else { generator.loop_over_arrays() };
        _ = writeln!(
            generator.text,
            "uint64_t f{index}(void *p, void *q, void *s, int n, unsigned k) {{\n{body}}}"
        );
    }
    let calls: String = (0..functions).map(|index| format!("  run(f{index});\n")).collect();
    format!("{}int main(void) {{\n{calls}}}\n", generator.text)
}

impl Generator {
    fn among<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.rng.usize(..items.len())]
    }

    fn expression(&mut self, leaves: &[&str], depth: u32) -> String {
        if depth == 0 {
            return if self.rng.u8(..5) == 0 {
                self.rng.i32(-3..200).to_string()
            } else {
                self.among(leaves).to_owned()
            };
        }
        let lower = self.rng.u32(..depth);
        let (a, b) = (self.expression(leaves, depth - 1), self.expression(leaves, lower));
        match self.rng.u8(..16) {
            0..7 => format!("({a} {} {b})", self.among(&["+", "+", "-", "*", "&", "|", "^"])),
            7..9 => format!("({a} {} {})", self.among(&["<<", ">>", ">>"]), self.rng.u8(..12)),
            9 => format!("({a} {} {})", self.among(&["/", "%"]), self.rng.u8(2..20)),
            10 => format!("({}){a}", self.among(&INTEGERS)),
            11 => format!("{}({a}, {b})", self.among(&["MIN", "MAX"])),
            12 => format!("({a} {} {b})", self.among(&["<", "==", ">=", "&&"])),
            13 => format!("(int)((float)(int16_t){a} * 0.25f + (uint8_t){b})"),
            _ => format!("({} > 50 ? {a} : {b})", self.among(leaves)),
        }
    }

    fn loop_over_arrays(&mut self) -> String {
        let first = self.among(&INTEGERS);
        let [a, b, c, r] =
            [(); 4].map(|()| if self.rng.bool() { first } else { self.among(&INTEGERS) });
        let counter = self.among(&["int", "int", "long", "unsigned", "size_t", "uint8_t", "short"]);
        let head = self.among(&[
            "i = 0; i < n; i++",
            "i = 0; i < n; i++",
            "i = 0; i < n; i++",
            "i = 0; i != n; i++",
            "i = 1; i <= n; i++",
            "i = k % 4; i < n; i++",
            "i = 0; i < n; i += 2",
            "i = n; i > 0; i--",
            "i = n; i > 0; i--",
            "i = 0; i < 4; i++",
            "i = 2; i < 50; i++",
            "i = 0; i < n && i < k % 64; i++",
            "i = 0; b + i < b + n; i++",
        ]);
        let mut leaves = vec!["b[i]", "c[i]", "k"];
        leaves.extend([(); 2].map(|()| {
            self.among(&[
                "a[i]",
                "b[i]",
                "i",
                "b[i + 1]",
                "c[2 * i]",
                "c[3 * i + 1]",
                "b[3]",
                "a[n - (long)i]",
                "b[60 - (long)i]",
                "a[i + 2]",
                "c[(uint8_t)(i + k)]",
                "*walker",
            ])
        }));
        let mut body = String::new();
        if self.rng.u8(..4) == 0 {
            let index = self.among(&["i", "i + 3", "k % 8 + i", "n - i", "k % 128 - i"]);
            let (limit, kind) = (self.among(&["n", "k % 128"]), self.among(&["size_t", counter]));
            let order = self.among(&[">=", ">=", ">", "==", "<"]);
            body = format!("if (({kind})({index}) {order} ({kind})({limit})) return r - i;");
        }
        for _ in 0..self.rng.usize(1..4) {
            let depth = self.rng.u32(..4);
            let (value, other) = (self.expression(&leaves, depth), self.expression(&leaves, 1));
            body += &match self.rng.u8(..20) {
                0..7 => format!("a[i] {}= {value};", self.among(&["", "", "+", "^"])),
                7..11 => {
                    format!("r {}= {value};", self.among(&["+", "+", "-", "^", "|", "&", "*"]))
                }
                11 => format!("{{ {r} v = {value}; r = {}(r, v); }}", self.among(&["MIN", "MAX"])),
                12 => format!("if ({other} > 9) r += {value};"),
                13 => format!("if ({other} & 1) a[i] = {value};"),
                14 => format!("{} += {value};", self.among(&["total", "a[1]", "*b"])),
                15 => format!("if (k & 1) r ^= {value}; else b[i + 1] = {other};"),
                16 => format!(
                    "if (({other}) % 37 == 0) {};",
                    self.among(&["break", "continue", "return i"])
                ),
                17 => format!(
                    "for (int j = 0; j < {}; j++) a[i + j] += {value} + j;",
                    self.among(&["3", "i % 5"])
                ),
                18 => format!("r = r * 3 + {value};"),
                _ => format!("last = {value};"),
            };
        }
        format!(
            "any_{a} *a = p; any_{b} *b = q; any_{c} *c = s, *walker = s; {r} r = k, last = 0; {counter} i;\n\
             for ({head}, walker++) {{ {body} }}\nreturn r + 3 * last + i;\n"
        )
    }

    /// An address in a local, or now and then elsewhere, with room for `bytes`.
    fn place(&mut self, sizes: [usize; 3], bytes: usize, align: usize) -> String {
        let which = self.rng.usize(..4);
        let (name, size) = (
            ["x", "y", "z", "(char *)p", "(char *)q"]
                [which + usize::from(which == 3 && self.rng.bool())],
            *sizes.get(which).unwrap_or(&32),
        );
        if size < bytes {
            "(char *)s".into()
        } else {
            format!("{name} + {}", self.rng.usize(..=size - bytes) / align * align)
        }
    }

    fn puzzle(&mut self) -> String {
        let sizes = [(); 3].map(|()| 8 * self.rng.usize(1..5));
        let [x, y, z] = sizes;
        let mut body = format!(
            "_Alignas(16) char x[{x}] = {{1}}, y[{y}], z[{z}]; uint64_t r = k;\nmemcpy(y, s, {y}); memset(z, {}, {z});\n",
            self.rng.u8(..3)
        );
        for _ in 0..self.rng.usize(4..14) {
            let (kind, count) = (self.rng.usize(..INTEGERS.len()), self.rng.usize(1..=24));
            let (ty, bytes) = (INTEGERS[kind], 1 << (kind / 2));
            let [one, to, from, wide, other_wide] =
                [(bytes, bytes), (count, 1), (count, 4), (16, 8), (16, 8)]
                    .map(|(bytes, align)| self.place(sizes, bytes, align));
            let statement = match self.rng.u8(..20) {
                0..6 => format!("*(any_{ty} *)({one}) = {};", self.expression(&["r", "k", "n"], 1)),
                6..12 => format!("r = r * 33 + *(any_{ty} *)({one});"),
                12..16 => format!("memmove({to}, {from}, {count});"),
                16 => format!("memset({to}, {}, {count});", self.among(&["0", "0x91", "k"])),
                17 => format!("*(quad *)({wide}) = *(quad *)({other_wide}) + k;"),
                18 => format!(
                    "r += *(any_{ty} *)(k & 64 ? {one} : {});",
                    self.place(sizes, bytes, bytes)
                ),
                _ => format!("digest({}, 8);", self.among(&["z", "p"])),
            };
            let guard = self.among(&[
                "",
                "",
                "",
                "",
                "if (k & 2)",
                "if (r & 4)",
                "for (int j = 0; j < n % 3; j++)",
            ]);
            _ = writeln!(body, "{guard} {statement}");
        }
        body + &format!("memcpy(p, x, {x});\nreturn r;\n")
    }
}
