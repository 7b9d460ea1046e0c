declare <vscale x 8 x i64> @ours(<vscale x 4 x i8>, <vscale x 4 x i1>, <vscale x 16 x i64>) "target-features"="+sve"

define { <vscale x 2 x float>, <vscale x 32 x i1> } @theirs(<vscale x 32 x i32> %full, <vscale x 2 x i16> %spilled, <vscale x 32 x i1> %mask) "target-features"="+sve" {
  %upper = call <vscale x 16 x i32> @llvm.vector.extract.nxv16i32.nxv32i32(<vscale x 32 x i32> %full, i64 16)
  %wide = zext <vscale x 16 x i32> %upper to <vscale x 16 x i64>
  %steps = call <vscale x 4 x i8> @llvm.stepvector.nxv4i8()
  %negative = sub <vscale x 4 x i8> zeroinitializer, %steps
  %odd = trunc <vscale x 4 x i8> %steps to <vscale x 4 x i1>
  %given = call <vscale x 8 x i64> @ours(<vscale x 4 x i8> %negative, <vscale x 4 x i1> %odd, <vscale x 16 x i64> %wide)
  %sums = call <vscale x 2 x i64> @llvm.vector.partial.reduce.add.nxv2i64.nxv8i64(<vscale x 2 x i64> zeroinitializer, <vscale x 8 x i64> %given)
  %short = trunc <vscale x 2 x i64> %sums to <vscale x 2 x i16>
  %mixed = xor <vscale x 2 x i16> %short, %spilled
  %floats = sitofp <vscale x 2 x i16> %mixed to <vscale x 2 x float>
  %others = xor <vscale x 32 x i1> %mask, splat (i1 true)
  %first = insertvalue { <vscale x 2 x float>, <vscale x 32 x i1> } poison, <vscale x 2 x float> %floats, 0
  %both = insertvalue { <vscale x 2 x float>, <vscale x 32 x i1> } %first, <vscale x 32 x i1> %others, 1
  ret { <vscale x 2 x float>, <vscale x 32 x i1> } %both
}
