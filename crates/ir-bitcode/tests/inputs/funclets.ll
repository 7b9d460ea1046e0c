source_filename = "funclets.ll"

$largest = comdat largest
$exact = comdat exactmatch
$sized = comdat samesize

@largest = dllexport global i8 0, comdat
@exact = global i8 0, comdat
@sized = global i8 0, comdat
@imported = external dllimport global i8
@other = dllexport alias i8, ptr @largest

declare dllimport void @work(i32)
declare i32 @__CxxFrameHandler3(...)

define dllexport i32 @nested() personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca i32, align 4
  invoke void @work(i32 0) to label %more unwind label %cleanup
more:
  invoke void @work(i32 1) to label %done unwind label %switch
inner:
  %second = cleanuppad within %first [i32 1]
  cleanupret from %second unwind label %last
cleanup:
  %guard = cleanuppad within none []
  call void @work(i32 2) [ "funclet"(token %guard) ]
  cleanupret from %guard unwind label %switch
switch:
  %step = phi i32 [ 1, %more ], [ 2, %cleanup ]
  %try = catchswitch within none [label %typed, label %any] unwind label %last
typed:
  %first = catchpad within %try [ptr @exact, i32 0, ptr %object]
  invoke void @work(i32 %step) [ "funclet"(token %first) ] to label %leave unwind label %inner
leave:
  catchret from %first to label %done
any:
  %all = catchpad within %try [ptr null, i32 64, ptr null]
  catchret from %all to label %done
last:
  %outer = cleanuppad within none []
  cleanupret from %outer unwind to caller
done:
  ret i32 0
}
