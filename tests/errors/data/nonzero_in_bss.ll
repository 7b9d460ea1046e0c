; run: x86_64
@a = global i32 1, section ".bss.a"
