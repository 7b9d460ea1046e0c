// targets: armv7 thumbv7
// cflags: -march=armv8.4-a+fp16+crypto -mfpu=crypto-neon-fp-armv8
// A statement may use the extensions that build attributes have no word for. It is not run.
void extended(void) {
    __asm__ volatile("vudot.u8 d0, d1, d2\n vadd.f16 s0, s0, s0\n aese.8 q0, q1\n"
                     "crc32b r0, r0, r0\n vqrdmlah.s16 d0, d1, d2" ::: "q0", "r0");
}

int main(void) {}
