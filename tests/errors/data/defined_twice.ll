; run: x86_64
@a = global i32 1
@"\01a" = global i32 2
