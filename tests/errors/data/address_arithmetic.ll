; run: x86_64
@a = global i32 0
@b = global i64 xor (i64 ptrtoint (ptr @a to i64), i64 1)
