use mc::{Access, Binding, Clause, ExceptionTable, GroupKind, Object, Section, Symbol, SymbolKind};

use crate::machines::{self, Machine};
use crate::toolchain::{check, declare, define, external, section};

const PROGRAM: &str = r#"
#include <cxxabi.h>
extern "C" {
int guarded(int), unguarded(int);
int thrower(int what) {
    if (what == 1) throw 1;
    if (what == 2) throw 2.0;
    if (what == 3) throw 'c';
    if (what == 4) throw 4L;
    return 100;
}
int after() { throw 5; }
int caught(void *exception, int selector) {
    abi::__cxa_begin_catch(exception);
    abi::__cxa_end_catch();
    return selector;
}
}
int main() {
    for (int what = 0; what < 5; what++) {
        try { printf("%d ", guarded(what)); } catch (char) { printf("char "); } catch (int) { printf("after "); }
    }
    try { unguarded(2); } catch (double) { printf("double"); }
}
"#;

/// `guarded` catches `int` and `double`, and lets only `char` through, in a comdat. The calls
/// outside its one call site, and in `passer`, must unwind as well.
fn build(machine: &Machine, with_assembly: bool) -> Object<'_> {
    let mut object = machine.format.object();
    let [thrower, after, caught, int, double, char] =
        ["thrower", "after", "caught", "_ZTIi", "_ZTId", "_ZTIc"]
            .map(|name| Symbol::Global(external(&mut object, name)));
    let caller = |callee| {
        let mut code = machine.begin();
        (machine.enter)(&mut code);
        (machine.call)(&mut code, callee);
        (machine.leave)(&mut code);
        code
    };
    let passer = Symbol::Global(define(&mut object, "passer", Binding::Local, caller(thrower)));
    define(&mut object, "unguarded", Binding::Global, caller(passer));

    let mut table = ExceptionTable::default();
    table.set_personality(Symbol::Runtime("__gxx_personality_v0"));
    assert_eq!([int, double, char].map(|ty| table.add_type(Some(ty))), [1, 2, 3]);
    let clauses = [Clause::Catch(1), Clause::Catch(2), Clause::Filter(&[3])];
    let action = table.action(&clauses, false);
    let mut code = machine.begin();
    let pad = code.new_label();
    (machine.enter)(&mut code);
    if with_assembly {
        code.inline_assembly(crate::toolchain::statement(".rept 100\nnop\n.endr"));
    }
    let start = code.here();
    (machine.call)(&mut code, passer);
    code.call_site(start, pad, action);
    (machine.call)(&mut code, after);
    code.bind(pad);
    (machine.pass_exception)(&mut code);
    (machine.call)(&mut code, caught);
    (machine.leave)(&mut code);
    let guarded = declare(&mut object, "guarded", Binding::Weak, SymbolKind::Function);
    let group = Some(object.group(&b"guarded"[..], GroupKind::Comdat));
    let text = object.section(Section { group, ..section(".text.guarded", Access::Execute) });
    object.define_function(guarded, text, code.finish(Some(&table)).unwrap());
    object
}

#[test]
fn exceptions_are_caught_filtered_and_passed_on() {
    for machine in machines::all() {
        check(&machine, || build(&machine, false), PROGRAM, "after 1 2 char -1 double");
    }
}

#[test]
fn exceptions_land_in_functions_that_hold_assembly() {
    for machine in machines::all() {
        check(&machine, || build(&machine, true), PROGRAM, "after 1 2 char -1 double");
    }
}
