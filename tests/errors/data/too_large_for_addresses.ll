; run: i686
@a = global [4294967296 x i8] zeroinitializer
