use mc::{
    Access, Binding, CodeBuffer, Error, GroupKind, JumpEntry, Object, Section, SectionKind, Symbol,
    SymbolKind,
};

use crate::machines::{self, Machine, emit};
use crate::toolchain::{check, declare, define, external, run, section, text, write_both};

fn refusal(machine: &Machine, object: Object<'_>) -> String {
    let mut output = Vec::new();
    let Err(Error::Unsupported(message)) = machine.format.write_object(object, &mut output) else {
        panic!("accepted")
    };
    assert!(output.is_empty());
    message
}

fn variables(machine: &Machine) -> Object<'_> {
    let mut object = machine.format.object();
    let pointer = machine.format.model.pointer_size;
    let data = object.section(section(".data", Access::Write));
    let bss =
        object.section(Section { kind: SectionKind::Zeros, ..section(".bss", Access::Write) });
    let merged = section(".rodata.str1.1", Access::Read);
    let strings = object.section(Section { kind: SectionKind::Strings(1), ..merged });
    let mut variable = |name, binding| declare(&mut object, name, binding, SymbolKind::Object);
    let [string, hidden] = [".str", "no \"name\"\n"].map(|name| variable(name, Binding::Private));
    let [table, zeros, common, alias] =
        ["table", "zeros", "common", "alias"].map(|name| variable(name, Binding::Global));
    let odd = variable("a \"b\";\n.err # @c", Binding::Global);
    let missing = variable("missing one", Binding::Weak);
    object.define_data(Some(string), strings, 1).bytes(b"say \"hi\"\\\t1\0");
    object.define_data(Some(odd), data, 4).integer(4, 0x01020304);
    let mut writer = object.define_data(Some(hidden), data, 4);
    writer.zeros(400);
    writer.integer(4, 77);
    let mut writer = object.define_data(Some(table), data, 16);
    for (global, addend) in [(string, 4), (hidden, 400), (odd, 0), (missing, 0)] {
        writer.address(pointer, Symbol::Global(global), addend).unwrap();
    }
    writer.difference(4, Symbol::Global(string), Symbol::Global(table), 0);
    writer.difference(2, Symbol::Global(hidden), Symbol::Global(odd), 1);
    object.define_data(Some(zeros), bss, 4096).zeros(1 << 20);
    object.define_common(common, 8, 8);
    object.define_alias(alias, Symbol::Global(hidden), 400, Some(4));
    object.set_source_name(&b"a\n\".c"[..]);
    object.add_ident(&b"an ident"[..]);
    object
}

#[test]
fn variables_hold_their_values_whatever_their_names() {
    let program = r#"
        extern struct Table { const char *s; int *hidden, *odd, *missing; int relative; short fixed; } table;
        extern char zeros[1 << 20];
        extern int common, alias;
        int main() {
            printf("%s %d %x %d ", table.s, *table.hidden, *table.odd, !table.missing);
            printf("%.3s %d ", (char *)&table + table.relative, table.fixed);
            printf("%d %d %d %d", zeros[sizeof zeros - 1], int((long)zeros % 4096), common, alias);
        }"#;
    for machine in machines::all() {
        check(&machine, || variables(&machine), program, "\"hi\"\\\t1 77 1020304 1 say 5 0 0 0 77");
    }
}

fn relative(code: &mut CodeBuffer, opcode: &[u8], symbol: Symbol, before: &str, after: &str) {
    code.fixup(opcode.len() as u32, machines::RELATIVE, symbol, -4);
    code.put(opcode);
    code.instruction32(0, |text| write!(text, "{before} {symbol}(%rip), {after}"));
}

/// `pick(n)` returns a constant through a jump table, and data points into it.
pub fn switch(machine: &Machine, with_assembly: bool) -> Object<'_> {
    let mut object = machine.format.object();
    let mut code = machine.begin();
    let cases = [code.new_label(), code.new_label(), code.new_label()];
    let table = code.jump_table(JumpEntry::FromTable { size: 4 }, cases);
    relative(&mut code, &[0x48, 0x8d, 0x0d], table, "leaq", "%rcx");
    emit(&mut code, &[0x48, 0x63, 0x04, 0xb9], "movslq (%rcx,%rdi,4), %rax");
    emit(&mut code, &[0x48, 0x01, 0xc8], "addq %rcx, %rax");
    emit(&mut code, &[0xff, 0xe0], "jmp *%rax");
    for (block, (case, value)) in cases.into_iter().zip([10u32, 20, 10]).enumerate() {
        code.align(8);
        code.bind(case);
        code.define_block_address(block as u32, case);
        if with_assembly {
            code.inline_assembly(crate::toolchain::statement(".fill 9, 1, 0x90"));
        }
        let constant = code.constant(&value.to_le_bytes(), 4);
        relative(&mut code, &[0x8b, 0x05], constant, "movl", "%eax");
        emit(&mut code, &[0xc3], "ret");
    }
    let function = define(&mut object, "pick", Binding::Global, code);
    let block = |block| Symbol::BlockAddress { function, block };

    let mut code = machine.begin();
    relative(&mut code, &[0x48, 0x8d, 0x05], block(1), "leaq", "%rax");
    emit(&mut code, &[0xc3], "ret");
    let resolver = define(&mut object, "resolver", Binding::Local, code);
    let chosen = declare(&mut object, "chosen", Binding::Global, SymbolKind::IndirectFunction);
    object.define_alias(chosen, Symbol::Global(resolver), 0, None);

    let outside = Symbol::Global(external(&mut object, "outside"));
    let blocks = declare(&mut object, "blocks", Binding::Global, SymbolKind::Object);
    let data = object.section(section(".data", Access::Write));
    let mut writer = object.define_data(Some(blocks), data, 8);
    writer.address(8, block(0), 0).unwrap();
    writer.address(8, block(9), 0).unwrap();
    writer.difference(4, block(1), block(0), 0);
    writer.plt_difference(4, outside, Symbol::Global(blocks), 0);
    object
}

pub const SWITCH_PROGRAM: &str = r#"
    extern "C" { int pick(long), chosen(); int outside() { return 7; } }
    extern struct Blocks { char *first; void *unreachable; int second, outside; } blocks;
    int call(char *code) { return ((int (*)())code)(); }
    int main() {
        printf("%d %d %d %d ", pick(0), pick(1), pick(2), chosen());
        printf("%d %d ", call(blocks.first), call(blocks.first + blocks.second));
        printf("%d %d", blocks.unreachable == (void *)pick, call((char *)&blocks + blocks.outside));
    }"#;
pub const SWITCH_OUTPUT: &str = "10 20 10 20 10 20 1 7";

#[test]
fn jump_tables_constants_and_block_addresses_lead_to_their_labels() {
    let machine = machines::x86_64();
    check(&machine, || switch(&machine, false), SWITCH_PROGRAM, SWITCH_OUTPUT);
    let folder = tempfile::tempdir().unwrap();
    write_both(&machine, folder.path(), || switch(&machine, false));
    for object in ["direct.o", "text.o"] {
        let dump = run(folder.path(), &format!("llvm-readelf-22 -x .rodata.cst4 {object}"));
        assert!(dump.contains(" 0a000000 14000000  "), "equal constants are merged: {dump}");
    }
}

#[test]
fn sections_beyond_the_limit_of_an_index_link() {
    let machine = machines::x86_64();
    let mut object = machine.format.object();
    for number in 0..33_000 {
        let name = format!("v{number}");
        let global = declare(&mut object, &name, Binding::Weak, SymbolKind::Object);
        let data = section(&format!(".data.{name}"), Access::Write);
        let group = Some(object.group(name.into_bytes(), GroupKind::Comdat));
        let data = object.section(Section { group, ..data });
        object.define_data(Some(global), data, 4).integer(4, number);
    }
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = Vec::new();
    machine.format.write_object(object, &mut bytes).unwrap();
    std::fs::write(folder.path().join("many.o"), bytes).unwrap();
    run(folder.path(), "ld.lld-22 -e 0 -u v32999 --gc-sections many.o -o many");
    assert!(run(folder.path(), "llvm-readelf-22 -x .data many").contains(" e7800000  "));
}

#[test]
fn each_high_half_comes_directly_before_its_low_half() {
    let machine = machines::mips();
    let mut object = machine.format.object();
    let [a, b] = ["a", "b"].map(|name| Symbol::Global(external(&mut object, name)));
    let (high, low) = (machines::HIGH, machines::LOW);
    let mut code = machine.begin();
    for (kind, symbol, addend) in
        [(high, a, 0), (high, b, 0), (high, a, 4), (low, a, 0), (low, b, 0), (low, a, 4)]
    {
        code.fixup(0, kind, symbol, addend);
        code.put32(0);
    }
    define(&mut object, "f", Binding::Global, code);
    let folder = tempfile::tempdir().unwrap();
    machine
        .format
        .write_object(object, &mut std::fs::File::create(folder.path().join("f.o")).unwrap())
        .unwrap();
    let dump = run(folder.path(), "llvm-readelf-22 -r f.o");
    let offsets: Vec<_> =
        dump.lines().filter(|line| line.contains("16 ")).map(|line| &line[6..8]).collect();
    assert_eq!(offsets, ["00", "0c", "04", "10", "08", "14"]);
}

#[test]
fn what_elf_cannot_hold_is_refused_before_any_output() {
    let machine = machines::x86_64();
    let start = || {
        let mut object = machine.format.object();
        let globals = ["a", "b"].map(|name| external(&mut object, name));
        (object, globals)
    };
    let (mut object, [a, b]) = start();
    object.define_alias(a, Symbol::Global(b), 0, None);
    object.define_alias(b, Symbol::Global(a), 0, None);
    assert!(refusal(&machine, object).contains("`a`, which has no place"));

    let (mut object, [a, b]) = start();
    let code = text(&mut object);
    object.define_data(None, code, 1).difference(4, Symbol::Global(a), Symbol::Global(b), 0);
    assert!(refusal(&machine, object).contains("the distance from `b` to `a` is not known"));

    let (mut object, [a, _]) = start();
    let bss =
        object.section(Section { kind: SectionKind::Zeros, ..section(".bss", Access::Write) });
    object.define_data(Some(a), bss, 1).bytes(&[0, 1]);
    assert!(refusal(&machine, object).contains("`a` is not all zeros"));

    let (mut object, _) = start();
    external(&mut object, "a\0b");
    assert!(refusal(&machine, object).contains("holds a NUL"));
}

#[test]
fn a_prefix_ends_at_the_entry_of_its_function() {
    let program = r#"
        extern "C" { int encoded(), assembled(); int answer() { return 42; } }
        void show(int (*volatile function)()) {
            int *entry = (int *)((long)function & -2);
            printf("%d %d %d ", function(), entry[-1], int((long)entry % 16));
        }
        int main() { show(encoded); show(assembled); }"#;
    for machine in machines::all() {
        let build = || {
            let mut object = machine.format.object();
            for (name, value) in [("encoded", 1), ("assembled", 2)] {
                let mut code = machine.begin();
                (machine.enter)(&mut code);
                if name == "assembled" {
                    code.inline_assembly(crate::toolchain::statement("nop"));
                }
                (machine.call)(&mut code, Symbol::Runtime("answer"));
                (machine.leave)(&mut code);
                define(&mut object, name, Binding::Global, code);
                let mut prefix = object.define_prefix(16);
                prefix.bytes(b"odd");
                prefix.integer(4, value);
            }
            object
        };
        check(&machine, build, program, "42 1 0 42 2 0 ");
    }
}

#[test]
fn the_halves_of_a_local_address_name_one_symbol() {
    let machine = machines::mips();
    let mut object = machine.format.object();
    let mut code = machine.begin();
    let label = code.here();
    let fixup = machine.format.model.data.absolute(4).unwrap();
    let table = code.jump_table(JumpEntry::Relocated { fixup, addend: 0 }, [label]);
    for symbol in [label.into(), table, code.constant(&[1; 8], 8)] {
        (machine.call)(&mut code, symbol);
    }
    define(&mut object, "f", Binding::Global, code);
    let folder = tempfile::tempdir().unwrap();
    machine
        .format
        .write_object(object, &mut std::fs::File::create(folder.path().join("f.o")).unwrap())
        .unwrap();
    run(folder.path(), "mips-linux-gnu-ld --fatal-warnings -e f f.o");
}
