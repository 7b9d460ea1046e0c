; A feature brings the convention of what it implies, and goes when that is turned off.
; run: x86_64 -mattr=+vaes -stop-after=legalizer
; run: x86_64 -mcpu=bdver1 -stop-after=legalizer
; run: x86_64 -mattr=+avx512vnni,-sse4.1 -stop-after=legalizer

define <4 x i64> @same(<4 x i64> %a) {
  ret <4 x i64> %a
}
