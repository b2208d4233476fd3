// A real miscompile in LLVM 22.1: -0 is not below 0, so it must give -0, and at -O2 it gives +0.
float rectify(_Float16 signal) {
  float wide = signal;
  return signal < 0 ? 0 : wide;
}
