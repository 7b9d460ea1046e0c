; Intrinsics as LLVM 14 names them: with a prefix that is now gone, and with structs in the name.
%struct.node = type { i32 }

@node = global %struct.node { i32 7 }
@nodes = global <2 x %struct.node*> <%struct.node* null, %struct.node* @node>
@format = constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)
declare <4 x i32> @llvm.experimental.vector.reverse.v4i32(<4 x i32>)
declare <2 x %struct.node*> @llvm.masked.load.v2p0s_struct.nodes.p0v2p0s_struct.nodes(<2 x %struct.node*>*, i32, <2 x i1>, <2 x %struct.node*>)
declare i1 @llvm.is.constant.p0s_struct.nodes(%struct.node*)

define i32 @main() {
  %reversed = call <4 x i32> @llvm.experimental.vector.reverse.v4i32(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %last = extractelement <4 x i32> %reversed, i32 0
  %both = call <2 x %struct.node*> @llvm.masked.load.v2p0s_struct.nodes.p0v2p0s_struct.nodes(<2 x %struct.node*>* @nodes, i32 8, <2 x i1> <i1 false, i1 true>, <2 x %struct.node*> undef)
  %second = extractelement <2 x %struct.node*> %both, i32 1
  %field = getelementptr %struct.node, %struct.node* %second, i32 0, i32 0
  %value = load i32, i32* %field
  %known = call i1 @llvm.is.constant.p0s_struct.nodes(%struct.node* %second)
  %flag = zext i1 %known to i32
  call i32 (i8*, ...) @printf(i8* getelementptr ([10 x i8], [10 x i8]* @format, i32 0, i32 0), i32 %last, i32 %value, i32 %flag)
  ret i32 0
}
