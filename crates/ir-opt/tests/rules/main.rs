//! Checks the algebra. Each expression is a function, which must give what it gave before it was
//! optimised, wherever that was not poison. An interpreter of its own is the judge.

mod expressions;
mod interpreter;

use downhaul_ir_opt::{Order, Settings, Workers, optimize};
use fastrand::Rng;
use ir::verify::Verifier;
use ir::{Bodies, Body, DataLayout, GlobalId, Module, Scope};

use expressions::{Choices, write_function};

/// The shapes that rules match. Each is tried with all its alternatives, constants and flags, on all
/// its inputs. See [`expressions`] for the notation.
const SHAPES: &[&str] = &[
    // Arithmetic.
    "(add!|sub!|mul!|udiv!|sdiv!|urem|srem|shl!|lshr!|ashr!|and|or!|xor x A|x)",
    "(add|sub!|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor A x)",
    "(add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor c d|A)",
    "(add! (add! x A) A)",
    "(add|sub (sub A x) A|x|y)",
    "(add (xor x A) A)",
    "(sub A (add x A))",
    "(add|sub x|y (add|sub x|y|0 x|y))",
    "(add|sub (add|sub x|y|0 x|y) x|y)",
    "(sub (add x|y y|z) (add x|y|z y|z))",
    "(mul! (mul!|shl! x A) 2|3|4|5)",
    "(mul (udiv!|sdiv! x A) A)",
    "(udiv|sdiv|urem|srem (mul!|shl! x A) A)",
    "(udiv!|sdiv!|urem|srem (and x A) A|(and y 3))",
    "(udiv|urem x (shl A y))",
    // Bits.
    "(and|or|xor (and|or|xor|add x A) A)",
    "(and|or (or|xor|add (and x 1|4|6) (shl|lshr y 1|2)) A)",
    "(and|or|xor x (and|or|xor x|y x|y|7))",
    "(or (and x A) (and x A))",
    "(shl|lshr!|ashr (shl!|lshr!|ashr! x 0|1|2) 0|1|2|3)",
    "(shl! (shl!|lshr!|ashr! x 1|2) 1|2)",
    "(shl|lshr|ashr (and|or|xor|add x A) 1|2)",
    "(shl|lshr|ashr (or|xor|add (shl x 2) (lshr y 1)) 1|2)",
    "(or|xor|add (shl x A) (lshr x|y A))",
    "(or (shl|lshr u v|(and v 3)) (shl|lshr u (sub 4|3 v)|(and (sub 0|4|1 v) 3|7)))",
    // Comparisons.
    "(cmp x|A x|y|A)",
    "(cmp c d|A)",
    "(cmp (add! x A) A)",
    "(eq|ne|ult|slt (xor|and|or|lshr!|udiv! x A) A)",
    "(eq|ne (urem x|u A) 0|1)",
    "(eq|ne (mul!|shl!|ashr!|sdiv! x A) 0|1)",
    "(eq|ne|ult (sub|xor x|A y) A)",
    "(cmp (zext:4|sext:4 x) A|(zext:4|sext:4 y))",
    "(cmp (trunc!:3 u|(and u 7)) A)",
    "(cmp (select c 1|4|x 0|5|y) 0|1|4)",
    "(cmp (scmp:2|ucmp:2 x y) A)",
    "(cmp (add! x y|1) x|(add! x z)|(add! z y))",
    "(cmp x (add! x y))",
    "(cmp (and|or|lshr|udiv|urem|umin|umax|smin|smax|usub.sat|sub! x y) x|y)",
    "(xor (cmp x y) 1)",
    "(and|or (cmp x y) (cmp x|y y|x))",
    "(and|or (ult|sgt|eq|ne x A) (ugt|slt|eq|ne x A))",
    "(select (ult (add! x 3) A) (slt x 1|6)|1 0|(eq x 2))",
    // Casts.
    "(trunc!:2|zext!:5|sext:5 (zext!:4|sext:4 x))",
    "(zext!:4|sext:4|zext:5|sext:5|zext:3|sext:3 (trunc!:2 u|(and u 1|3|9)|(ashr u 2|3)))",
    "(trunc!:1 x|(and x 1)|(lshr x 2))",
    "(zext:3 (eq|ne (and x A) 0))",
    "(trunc:3 (add|sub|mul|and|or|xor (zext:4|sext:4 x) (sext:4 y)|5|11))",
    "(trunc:2 (or|xor|add|and (shl u 1|2) v|A))",
    "(zext!:4|sext:4 (add!|sub!|mul!|shl! (trunc!:3 u) y|1|5))",
    "(zext:4|sext:4|trunc:2 (select c A 5|x))",
    // Selects.
    "(select c|(xor c 1) x|A y|0|1)",
    "(select c|(ult x y) d|c|0|1 d|c|0|1)",
    "(select c (select c|d x y) (select c|d y z))",
    "(select c (zext:3 d)|0|1|2 (zext:3 (ult x y))|0|1|2)",
    "(select c x|(add! x 1) x|y|(add! x 1|2))",
    "(select (cmp x y) x|y x|y|z)",
    "(select (cmp x A) x A)",
    "(select (ult|sgt|uge|sle x A) A x)",
    "(select (slt|sgt|sle|sge x A) x|(sub! 0 x) x|(sub 0 x))",
    // Intrinsics.
    "(smin|smax|umin|umax|sadd.sat|uadd.sat|ssub.sat|usub.sat x|A A)",
    "(smin|smax|umin|umax (zext:4|sext:4 x) (zext:4 y))",
    "(smin (smax (add|sub (sext:5|zext:5 x) (sext:5|zext:5 y)) 0|28|29) 3|4|7)",
    "(smax (smin (add|sub (sext:5 x) (sext:5 y)) 3|4) 28|29)",
    "(smin|smax (add|sub (zext:5 x) (zext:5 y)) 0|1|7)",
    "(smin|smax (add|sub (zext:4 x) (zext:4 y)) 0|7)",
    "(select (sgt|slt x A) 1|6 (smin|smax x|y 0|2|5))",
    "(abs|ctlz|cttz|ctpop x|A|(and x 3))",
    "(fshl|fshr x|1|6 y|3 A)",
    "(sadd|uadd|ssub|usub|smul|umul x|3|4|(and x 1) y|A)",
    // What conditions imply.
    "(if (cmp x y) (cmp x|y y|x) c)",
    "(if (ult|sle|eq|ne|sgt x 0|2|4|5) (ult|slt|eq x A) (ugt|sgt x 1|4))",
    "(if (ult|slt|ule|sge|eq x y) (if (ult|sle|ugt|eq y z) (cmp x z) c) c)",
    "(if (ult|slt|ule|sgt x y) (cmp (add x 1|7) y|x) c)",
    "(if (ult|slt|uge x y) (zext:4|sext:4 (add|sub x|y 1|y|x)) u)",
    "(if (ult|sgt|eq (add x 3)|(trunc:3 (sext:4 x)) A) (ult|slt x 2|5) c)",
    "(if (and|or (ult x 3) (sgt y 0)) (sdiv x y) (ashr x y))",
    "(if (eq|ult (if c A x) 2) y z)",
    "(if (ult|eq x 2|3) (if (ugt|eq x 0|4) y z) z)",
    "(switch x|(and x 3)|(add x 5)|(select c 1 3) 2|y 1|3 4|5 7|0 6|2)",
    "(switch (zext:4 x)|(or u 1) 0|1 1 0|1 1|0 0 1|0)",
];

/// Shapes whose rules need real widths. They are tried on samples.
const WIDE_SHAPES: &[&str] = &[
    "(udiv|urem|sdiv (zext:64 (trunc:32 p)) (lshr q 31|32|33))",
    "(eq|ne|ult (bswap p) 258|(bswap q))",
    "(bswap (bswap p))",
    "(sub|eq|ne (gep p q|8|(add q 4)) (gep p q|0|16|r))",
    "(sub (gep (gep p 8|q) 4|r) p|(gep p q|8))",
    "(gep p (mul|shl (sext:64|zext!:64 (add! (trunc:32 q) 1|4294967295)) 1|3))",
    "(trunc:64 (lshr (or (shl (zext:128 p) 64) (zext:128 q)) 0|63|64))",
];

struct OneThread;

impl Workers for OneThread {
    type Error = ir::Error;

    fn run<State, Product: Send>(
        &mut self,
        _: (&Module, &'static str, Order),
        functions: &[(GlobalId, u32)],
        new_state: impl Fn() -> State + Sync,
        job: impl Fn(&mut State, GlobalId) -> ir::Result<Product> + Sync,
    ) -> ir::Result<Vec<Product>> {
        let mut state = new_state();
        functions.iter().map(|function| job(&mut state, function.0)).collect()
    }
}

fn bodies_of(module: &Module, bodies: &dyn Bodies, ids: &[GlobalId]) -> Vec<Body> {
    let (mut reader, mut verifier) = (bodies.reader(module), Verifier::default());
    let read = |&id: &GlobalId| {
        let mut body = Body::default();
        reader.read(id, &mut body).unwrap();
        if let Err(error) = verifier.verify_body(module, id, &body) {
            panic!("{error}\n{}", ir::print::body(Scope { module, body: &body }));
        }
        body
    };
    ids.iter().map(read).collect()
}

/// Gives how many inputs had a result to compare.
fn check(functions: &str) -> usize {
    let (mut module, bodies) = ir_text::read_keeping(functions.as_bytes(), true).unwrap();
    module.set_data_layout(DataLayout::default());
    let ids: Vec<_> = module.globals.iter().filter(|it| it.1.is_defined()).map(|it| it.0).collect();
    let before = bodies_of(&module, &*bodies, &ids);
    let settings = Settings {
        target: Default::default(),
        cpu_has: std::sync::Arc::new(|_, _| false),
        vector_bytes: &|_| 0,
        verify: false,
        limit: None,
        also_needed: None,
    };
    let optimized = optimize(&mut module, &*bodies, &settings, &mut OneThread).unwrap();
    let mut compared = 0;
    for (old, new) in before.iter().zip(&bodies_of(&module, &optimized, &ids)) {
        let [old, new] = [old, new].map(|body| Scope { module: &module, body });
        for arguments in interpreter::inputs(old) {
            let Some(expected) = interpreter::run(old, &arguments) else { continue };
            let (found, [old, new]) =
                (interpreter::run(new, &arguments), [old, new].map(ir::print::body));
            assert_eq!(found, Some(expected), "on {arguments:?}\n{old}became\n{new}");
            compared += 1;
        }
    }
    compared
}

fn check_shapes<'a>(shapes: impl Iterator<Item = &'a &'a str>) {
    for shape in shapes {
        let (mut choices, mut functions) = (Choices::default(), String::new());
        while choices.advance() {
            write_function(&mut functions, shape, &mut choices);
        }
        assert!(check(&functions) > 0, "{shape} is always poison");
    }
}

/// They are dealt out so that tests can run side by side.
#[test]
fn even_shapes_keep_their_values() {
    check_shapes(SHAPES.iter().step_by(2));
}

#[test]
fn odd_shapes_keep_their_values() {
    check_shapes(SHAPES[1..].iter().step_by(2));
}

#[test]
fn wide_shapes_keep_their_values() {
    check_shapes(WIDE_SHAPES.iter());
}

/// `DOWNHAUL_MODULES` asks for more than one module of them.
#[test]
fn random_expressions_keep_their_values() {
    let count = |name| std::env::var(name).map_or(1, |it| it.parse::<u64>().expect("a number"));
    for seed in (count("DOWNHAUL_SEED")..).take(count("DOWNHAUL_MODULES") as usize) {
        let (mut rng, mut functions) = (Rng::with_seed(seed), String::new());
        for _ in 0..1000 {
            let shape = expressions::random_shape(&mut rng);
            write_function(&mut functions, &shape, &mut Choices::random(rng.fork()));
        }
        assert!(check(&functions) > 10_000);
    }
}
