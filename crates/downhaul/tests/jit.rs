//! The JIT as a library. These tests start no tool, so they also run under an emulator.

#![cfg(has_jit)]

use std::cell::RefCell;
use std::ffi::c_void;
use std::io::{Read, Write};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Barrier, OnceLock, Weak};
use std::{mem, panic, thread};

use downhaul::jit::{Jit, Module, Place, Settings};
use downhaul::{OptLevel, Options};

fn options() -> Options {
    let mut options = Options::default();
    options.verify_mir = true;
    options
}

fn add(jit: &Jit, text: &str) -> Module {
    jit.add(text.as_bytes(), &options()).unwrap()
}

fn refusal(jit: &Jit, text: &str) -> String {
    jit.add(text.as_bytes(), &options()).unwrap_err().message().to_owned()
}

fn function(jit: &Jit, name: &str) -> extern "C-unwind" fn() -> i64 {
    unsafe { mem::transmute(jit.lookup(name).unwrap()) }
}

fn call(jit: &Jit, name: &str) -> i64 {
    function(jit, name)()
}

/// A function that gives a number.
fn giving(name: &str, number: i64) -> String {
    format!("define i64 @{name}() {{ ret i64 {number} }}\n")
}

/// One that gives what another does.
fn calling(name: &str, callee: &str) -> String {
    format!(
        "declare dso_local i64 @{callee}()
         define i64 @{name}() {{ %result = call i64 @{callee}()  ret i64 %result }}\n"
    )
}

/// One that adds one to a variable, and gives its old value.
fn counting(name: &str, variable: &str) -> String {
    format!(
        "define i64 @{name}() {{
           %old = load i64, ptr @{variable}
           %new = add i64 %old, 1
           store i64 %new, ptr @{variable}
           ret i64 %old
         }}\n"
    )
}

thread_local!(static NOTES: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) });

/// A JIT whose code can call `void @note(i64)`.
fn noting() -> Jit {
    extern "C" fn note(number: i64) {
        NOTES.with_borrow_mut(|notes| notes.push(number));
    }
    let jit = Jit::default();
    jit.define("note", note as *const c_void).unwrap();
    jit
}

/// Internal functions `@notes.N`, and a list that has each with its priority.
fn structors(list: &str, entries: &[(i64, u32)], key: &str) -> String {
    let entry = |(number, rank): &(i64, u32)| {
        format!("{{i32, ptr, ptr}} {{i32 {rank}, ptr @notes.{number}, ptr {key}}}")
    };
    let (count, all) = (entries.len(), entries.iter().map(entry).collect::<Vec<_>>().join(", "));
    let functions: String = entries.iter().map(|entry| notes(entry.0)).collect();
    format!(
        "@llvm.global_{list} = appending global [{count} x {{i32, ptr, ptr}}] [{all}]\n{functions}"
    )
}

fn notes(number: i64) -> String {
    format!(
        "define internal void @notes.{number}() {{ call void @note(i64 {number})  ret void }}\n"
    )
}

const NOTE: &str = "declare void @note(i64)\n";

#[test]
fn far_functions_and_variables_are_reached() {
    static IN_HOST: AtomicI64 = AtomicI64::new(70);
    extern "C" fn in_host() -> i64 {
        5
    }
    let jit = Jit::default();
    jit.define("variable", IN_HOST.as_ptr().cast()).unwrap();
    jit.define("routine", in_host as *const c_void).unwrap();
    let declared = "@variable = external hidden global i64\n";
    add(&jit, &[declared, &counting("count", "variable"), &calling("f", "routine")].concat());
    assert_eq!([call(&jit, "count"), IN_HOST.load(SeqCst), call(&jit, "f")], [70, 71, 5]);
}

#[test]
fn the_process_and_the_runtime_libraries_have_the_rest() {
    let jit = Jit::default();
    add(
        &jit,
        "@text = constant [4 x i8] c\"abc\\00\"
         @absent = extern_weak global i8
         @wide = global i128 1000000000000000000000000
         declare i64 @strlen(ptr)
         define i64 @f() {
           %length = call i64 @strlen(ptr @text)
           %float = uitofp i64 %length to double
           %rest = frem double 11.0, %float
           %divisor = fptoui double %rest to i128
           %wide = load i128, ptr @wide
           %square = mul i128 %divisor, 1000000000000000000000
           %quotient = udiv i128 %wide, %square
           %low = trunc i128 %quotient to i64
           %null = ptrtoint ptr @absent to i64
           %sum = add i64 %low, %null
           ret i64 %sum
         }",
    );
    assert_eq!(call(&jit, "f"), 500);
    assert_eq!(jit.lookup("strlen"), None);
}

#[test]
fn modules_that_are_linked_together_may_use_each_other() {
    let jit = Jit::default();
    let texts = [
        calling("a", "b") + &giving("c", 3) + "define weak i64 @d() { ret i64 1 }",
        calling("b", "c") + &giving("d", 2),
    ];
    let module = jit.link(texts.map(|it| jit.compile(it.as_bytes(), &options()).unwrap())).unwrap();
    assert_eq!([call(&jit, "a"), call(&jit, "d")], [3, 2]);
    module.free();
    assert_eq!([jit.lookup("a"), jit.lookup("b")], [None; 2]);
}

#[test]
fn a_failure_leaves_the_jit_as_it_was() {
    let jit = noting();
    add(&jit, &giving("old", 1));
    let rest = [NOTE, &giving("new", 2), &structors("ctors", &[(1, 1)], "null")].concat();
    let missing = [&*rest, &calling("f", "absent"), &calling("g", "absent_too")].concat();
    assert_eq!(refusal(&jit, &missing), "the symbols `absent`, `absent_too` are not defined");
    assert_eq!(
        refusal(&jit, &(rest.clone() + &giving("old", 3))),
        "the symbol `old` is already defined"
    );
    let mistaken =
        format!("{rest} @old = external thread_local global i64 {}", counting("f", "old"));
    assert_eq!(refusal(&jit, &mistaken), "`old` is not thread-local, but is used as such");
    assert!(jit.define("old", std::ptr::null()).is_err());
    assert_eq!((jit.lookup("new"), call(&jit, "old"), NOTES.take()), (None, 1, vec![]));
    add(&jit, &rest);
    assert_eq!((call(&jit, "new"), NOTES.take()), (2, vec![1]));
}

#[test]
fn a_comdat_has_one_copy_until_the_last_that_defines_it_goes() {
    let jit = noting();
    let module = |name: &str| {
        let shared = "$shared = comdat any\n@shared = linkonce_odr hidden global i64 10, comdat\n";
        add(
            &jit,
            &[NOTE, shared, &counting(name, "shared"), &structors("ctors", &[(1, 1)], "@shared")]
                .concat(),
        )
    };
    let [first, second] = ["a", "b"].map(module);
    assert_eq!([call(&jit, "a"), call(&jit, "b")], [10, 11]);
    first.free();
    let third = module("c");
    assert_eq!(([call(&jit, "b"), call(&jit, "c")], NOTES.take()), ([12, 13], vec![1]));
    [second, third].into_iter().for_each(Module::free);
    module("a");
    assert_eq!((call(&jit, "a"), NOTES.take()), (10, vec![1]));
}

#[test]
fn a_module_ends_after_those_that_use_it() {
    let jit = noting();
    let registers = "declare i32 @atexit(ptr)
        define i64 @register() { call i32 @atexit(ptr @notes.4)  ret i64 0 }\n";
    let constructors = structors("ctors", &[(3, 65535), (1, 9), (2, 100)], "null");
    let destructors = structors("dtors", &[(6, 9), (5, 100)], "null");
    let text = [NOTE, &constructors, &destructors, registers, &notes(4), &giving("f", 1)].concat();
    let used = add(&jit, &text);
    let user =
        add(&jit, &[NOTE, &calling("g", "f"), &structors("dtors", &[(7, 1)], "null")].concat());
    call(&jit, "register");
    used.free();
    add(&jit, &[NOTE, &giving("f", 2), &structors("dtors", &[(8, 1)], "null")].concat());
    assert_eq!(([call(&jit, "f"), call(&jit, "g")], NOTES.take()), ([2, 1], vec![1, 2, 3]));
    user.free();
    assert_eq!(NOTES.take(), [7, 4, 5, 6]);
    drop(jit);
    assert_eq!(NOTES.take(), [8]);
}

#[test]
fn an_ifunc_has_one_address() {
    let jit = Jit::default();
    let chooser = "@chosen = ifunc i64 (), ptr @choose
        define internal ptr @choose() { ret ptr @best }
        define i64 @address() { ret i64 ptrtoint (ptr @chosen to i64) }\n";
    add(&jit, &(giving("best", 8) + chooser));
    add(&jit, &calling("f", "chosen"));
    assert_eq!([call(&jit, "f"), call(&jit, "chosen")], [8, 8]);
    assert_eq!(call(&jit, "address") as usize, jit.lookup("chosen").unwrap().addr().get());
}

#[test]
fn each_thread_has_its_own_variables() {
    let jit = Jit::default();
    let variables = "@shared = dso_local thread_local(localexec) global i64 40
        @zero = internal thread_local global i64 0, align 4096
        define i64 @address() { %it = ptrtoint ptr @zero to i64  ret i64 %it }\n";
    add(&jit, &[variables, &counting("a", "shared"), &counting("b", "zero")].concat());
    add(
        &jit,
        &(counting("c", "shared") + "@shared = external thread_local(initialexec) global i64"),
    );
    let check = || {
        assert_eq!(["a", "c", "b", "b"].map(|name| call(&jit, name)), [40, 41, 0, 1]);
        assert_eq!(unsafe { jit.lookup("shared").unwrap().cast::<i64>().read() }, 42);
        assert_eq!(call(&jit, "address") % 4096, 0);
    };
    check();
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(check)));
}

#[test]
fn the_first_use_of_a_variable_keeps_the_registers() {
    let (jit, mut options) = (Jit::default(), options());
    options.opt_level = OptLevel::O2;
    let text = "@own = thread_local global [64 x i64] zeroinitializer
        define double @f(double %x, i64 %a, i64 %b, i64 %c) {
          store volatile i64 %a, ptr @own
          %bc = add i64 %b, %c
          %float = sitofp i64 %bc to double
          %sum = fadd double %x, %float
          ret double %sum
        }";
    jit.add(text.as_bytes(), &options).unwrap();
    let f: extern "C" fn(f64, i64, i64, i64) -> f64 = unsafe { mem::transmute(jit.lookup("f")) };
    assert_eq!(f(0.5, 1, 20, 300), 320.5);
}

#[test]
fn a_thread_keeps_the_module_of_its_objects() {
    static DESTROYED: AtomicI64 = AtomicI64::new(0);
    let jit = Jit::default();
    jit.define("destroyed", DESTROYED.as_ptr().cast()).unwrap();
    let module = add(
        &jit,
        "@object = thread_local global i64 33
         @destroyed = external global i64
         @__dso_handle = external hidden global i8
         declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
         define internal void @destroy(ptr %it) {
           %value = load i64, ptr %it
           store i64 %value, ptr @destroyed
           ret void
         }
         define i64 @f() {
           call i32 @__cxa_thread_atexit(ptr @destroy, ptr @object, ptr @__dso_handle)
           ret i64 0
         }",
    );
    let (f, barrier) = (function(&jit, "f"), Arc::new(Barrier::new(2)));
    let other = Arc::clone(&barrier);
    let thread = thread::spawn(move || (f(), other.wait(), other.wait()));
    barrier.wait();
    module.free();
    drop(jit);
    assert_eq!(DESTROYED.load(SeqCst), 0);
    barrier.wait();
    thread.join().unwrap();
    assert_eq!(DESTROYED.load(SeqCst), 33);
}

#[test]
fn a_panic_runs_cleanups_on_its_way_through() {
    extern "C-unwind" fn fail() -> i64 {
        panic::resume_unwind(Box::new(12))
    }
    let jit = noting();
    jit.define("fail", fail as *const c_void).unwrap();
    add(&jit, &calling("inner", "fail"));
    let outer = "declare i32 @__gcc_personality_v0(...)
        declare i64 @inner()
        define i64 @outer() personality ptr @__gcc_personality_v0 {
          %result = invoke i64 @inner() to label %done unwind label %pad
        done:
          ret i64 %result
        pad:
          %exception = landingpad { ptr, i32 } cleanup
          call void @note(i64 1)
          resume { ptr, i32 } %exception
        }";
    add(&jit, &[NOTE, outer].concat());
    let outer = function(&jit, "outer");
    let payload = panic::catch_unwind(|| outer()).unwrap_err();
    assert_eq!((payload.downcast_ref(), NOTES.take()), (Some(&12), vec![1]));
}

#[test]
fn the_resolver_comes_before_the_process_and_may_add_modules() {
    extern "C" fn fake() -> i64 {
        -3
    }
    let own = Arc::new(OnceLock::<Weak<Jit>>::new());
    let (mut settings, seen) = (Settings::default(), Arc::clone(&own));
    settings.resolver = Some(Box::new(move |name| match name {
        "clock" => NonNull::new(fake as *mut c_void),
        "lazy" => {
            add(&*seen.get()?.upgrade()?, &calling("lazy", "clock"));
            None
        }
        _ => None,
    }));
    let jit = Arc::new(Jit::new(settings));
    own.set(Arc::downgrade(&jit)).unwrap();
    add(&jit, &calling("f", "lazy"));
    assert_eq!(call(&jit, "f"), -3);
}

#[test]
fn many_threads_add_call_and_free() {
    let jit = Jit::default();
    let work = |thread: i64| {
        for round in 0..40 {
            let (inner, outer) = (format!("inner{thread}"), format!("outer{thread}"));
            let used = add(&jit, &giving(&inner, thread * round));
            let user = add(&jit, &calling(&outer, &inner));
            used.free();
            assert_eq!(call(&jit, &outer), thread * round);
            user.free();
        }
    };
    thread::scope(|scope| (0..4).for_each(|thread| _ = scope.spawn(move || work(thread))));
}

/// The protection of a name's mapping, and then those of the other mappings of its file.
fn protections(jit: &Jit, name: &str) -> Vec<String> {
    let address = jit.lookup(name).unwrap().addr().get();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let rows = maps.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let (own, others): (Vec<_>, Vec<_>) = rows.partition(|row| {
        let mut ends = row[0].split('-').map(|it| usize::from_str_radix(it, 16).unwrap());
        (ends.next().unwrap()..ends.next().unwrap()).contains(&address)
    });
    let inode = own[0][4];
    let others = others.iter().filter(|row| inode != "0" && row[4] == inode);
    own.iter().chain(others).map(|row| row[1].to_owned()).collect()
}

fn packing_jit() -> Jit {
    let mut settings = Settings::default();
    settings.packs_code = true;
    Jit::new(settings)
}

fn add_counter(jit: &Jit, name: &str, bytes: usize) -> Module {
    let variable = format!("{name}.count");
    let definition = format!("@{variable} = global [{bytes} x i8] zeroinitializer, align 8\n");
    add(jit, &(definition + &counting(name, &variable)))
}

#[test]
fn no_page_is_writable_and_executable() {
    for (jit, bytes) in [(Jit::default(), 8), (packing_jit(), 1 << 20)] {
        add_counter(&jit, "f", bytes);
        assert_eq!([protections(&jit, "f"), protections(&jit, "f.count")], [["r-xp"], ["rw-p"]]);
    }
}

#[test]
fn packed_code_has_a_writable_address_only_until_its_chunk_is_full_and_linked() {
    let jit = packing_jit();
    add_counter(&jit, "f", 8);
    let waiting = jit.compile(calling("late", "f").as_bytes(), &options()).unwrap();
    let [first, second] = ["f", "f.count"].map(|name| protections(&jit, name));
    assert_eq!([first, second], [&["r-xs", "rw-s"][..], &["rw-p"]]);
    for name in (0..40).map(|number| format!("g{number}")) {
        let module = add_counter(&jit, &name, 4000);
        assert_eq!([call(&jit, &name), call(&jit, &name)], [0, 1]);
        module.free();
    }
    assert_eq!(protections(&jit, "f"), ["r-xs", "rw-s"]);
    jit.link([waiting]).unwrap();
    assert_eq!((protections(&jit, "f"), call(&jit, "late")), (vec!["r-xs".to_owned()], 0));
}

#[test]
fn a_forked_child_and_its_parent_keep_their_own_code() {
    unsafe extern "C" {
        safe fn fork() -> i32;
        safe fn waitpid(child: i32, status: &mut i32, options: i32) -> i32;
        safe fn _exit(status: i32) -> !;
    }
    // Another test's thread may hold the unwinder's lock at the fork.
    let giving = |name, number| giving(name, number).replace('{', "nounwind {");
    let jit = packing_jit();
    let old = add(&jit, &giving("old", 1));
    let waiting = jit.compile(giving("waiting", 2).as_bytes(), &options()).unwrap();
    let (mut told, mut tell) = std::io::pipe().unwrap();
    let child = fork();
    if child == 0 {
        let check = move || {
            drop(tell);
            told.read_exact(&mut [0]).unwrap();
            add(&jit, &giving("new", 3));
            assert_eq!([call(&jit, "old"), call(&jit, "new")], [1, 3]);
            let error = jit.link([waiting]).unwrap_err();
            assert_eq!(error.message(), "the module was compiled before this process was forked");
        };
        _exit(panic::catch_unwind(panic::AssertUnwindSafe(check)).is_err().into());
    }
    old.free();
    jit.link([waiting]).unwrap();
    add(&jit, &giving("new", 4));
    tell.write_all(&[0]).unwrap();
    let mut status = -1;
    assert_eq!((waitpid(child, &mut status, 0), status), (child, 0));
    assert_eq!([call(&jit, "waiting"), call(&jit, "new")], [2, 4]);
}

#[test]
fn stack_maps_find_the_roots_of_a_frame() {
    let jit = Jit::default();
    // It moves the one root by 16 bytes, given the caller's return address and stack pointer.
    static MODULE: OnceLock<Module> = OnceLock::new();
    extern "C" fn collect(return_address: usize, stack: *mut u8) {
        let map = MODULE.get().unwrap().stack_map_at(return_address).unwrap();
        let places: Vec<_> = map.locations.iter().map(|it| it.place).collect();
        let constants = [0, 0, 1, 1 << 40].map(Place::Constant);
        assert_eq!((map.id, &places[..4], places[4]), (9, &constants[..], places[5]));
        let Place::Indirect(_, offset) = places[5] else { panic!("{map:?}") };
        assert!(map.frame_size.unwrap() > offset as u64);
        unsafe { *stack.offset(offset as isize).cast::<usize>() += 16 };
    }
    jit.define("collect", collect as *const c_void).unwrap();
    let text = r#"declare void @collect(ptr, ptr)
        declare ptr @llvm.returnaddress(i32)
        declare ptr @llvm.stacksave()
        declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
        declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
        define void @poll(ptr %stack) {
          %return = call ptr @llvm.returnaddress(i32 0)
          call void @collect(ptr %return, ptr %stack)
          ret void
        }
        define ptr addrspace(1) @f(ptr addrspace(1) %root) gc "statepoint-example" {
          %stack = call ptr @llvm.stacksave()
          %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
            i64 9, i32 0, ptr elementtype(void (ptr)) @poll, i32 1, i32 0, ptr %stack, i32 0, i32 0)
            [ "deopt"(i64 1099511627776), "gc-live"(ptr addrspace(1) %root) ]
          %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
          ret ptr addrspace(1) %moved
        }"#;
    let module = MODULE.get_or_init(|| add(&jit, text));
    let f: extern "C" fn(usize) -> usize = unsafe { mem::transmute(jit.lookup("f")) };
    assert_eq!((f(1000), module.stack_maps().len()), (1016, 1));
    assert_eq!(module.stack_maps()[0].function, f as usize);
    assert_eq!(module.stack_map_at(f as usize), None);
}

#[test]
fn a_patchpoint_calls_an_address_or_a_symbol() {
    extern "C" fn subtract(a: i64, b: i64) -> i64 {
        a - b
    }
    let jit = Jit::default();
    jit.define("subtract", subtract as *const c_void).unwrap();
    let patchpoint = "call i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64";
    let text = format!(
        "declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)
         declare i64 @subtract(i64, i64)
         define i64 @f() {{
           %a = {patchpoint}(i64 1, i32 20, ptr inttoptr (i64 {} to ptr), i32 2, i64 50, i64 8)
           %b = {patchpoint}(i64 2, i32 16, ptr @subtract, i32 2, i64 %a, i64 2, i64 %a)
           ret i64 %b
         }}",
        subtract as *const () as usize
    );
    let module = add(&jit, &text);
    let [first, second] = module.stack_maps() else { panic!("{module:?}") };
    assert_eq!((call(&jit, "f"), first.id, second.locations.len()), (40, 1, 1));
    assert!(second.address - first.address >= 20 && !first.live_outs.is_empty());
}
