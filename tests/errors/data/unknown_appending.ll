; run: x86_64
@list = appending global [1 x i32] [i32 1]
