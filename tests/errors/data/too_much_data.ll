; run: x86_64
@a = constant [3000000000 x i8] zeroinitializer
