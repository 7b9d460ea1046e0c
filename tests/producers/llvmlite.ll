; In the manner of llvmlite's builder: a triple that names nothing, and every name in quotes.
target triple = "unknown-unknown-unknown"
target datalayout = ""

declare i32 @"puts"(i8* %".1")

@"text" = constant [3 x i8] c"hi\00"
define i32 @"main"()
{
entry:
  %".2" = call i32 @"puts"(i8* bitcast ([3 x i8]* @"text" to i8*))
  ret i32 0
}
