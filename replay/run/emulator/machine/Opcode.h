#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace irscope::emulator {

/// Every mnemonic of the PTX ISA, whether or not the emulator has it, and at the end the
/// pseudo-instructions of instrumented code.
// clang-format off
#define IRSCOPE_OPCODES(X) \
  X(Abs) X(Activemask) X(Add) X(Addc) X(Alloca) X(And) X(Applypriority) X(Atom) X(Bar) X(Barrier) \
  X(Bfe) X(Bfi) X(Bfind) X(Bmsk) X(Bra) X(Brev) X(Brkpt) X(Brx) X(Call) X(Clusterlaunchcontrol) \
  X(Clz) X(Cnot) X(Copysign) X(Cos) X(Cp) X(Createpolicy) X(Cvt) X(Cvta) X(Discard) X(Div) X(Dp2a) \
  X(Dp4a) X(Elect) X(Ex2) X(Exit) X(Fence) X(Fma) X(Fns) X(Getctarank) X(Griddepcontrol) \
  X(Isspacep) X(Istypep) X(Ld) X(Ldmatrix) X(Ldu) X(Lg2) X(Lop3) X(Mad) X(Mad24) X(Madc) X(Mapa) \
  X(Match) X(Max) X(Mbarrier) X(Membar) X(Min) X(Mma) X(Mov) X(Movmatrix) X(Mul) X(Mul24) \
  X(Multimem) X(Nanosleep) X(Neg) X(Not) X(Or) X(Pmevent) X(Popc) X(Prefetch) X(Prefetchu) X(Prmt) \
  X(Rcp) X(Red) X(Redux) X(Rem) X(Ret) X(Rsqrt) X(Sad) X(Selp) X(Set) X(Setmaxnreg) X(Setp) X(Shf) \
  X(Shfl) X(Shl) X(Shr) X(Sin) X(Slct) X(Sqrt) X(St) X(Stackrestore) X(Stacksave) X(Stmatrix) \
  X(Sub) X(Subc) X(Suld) X(Suq) X(Sured) X(Sust) X(Szext) X(Tanh) X(Tcgen05) X(Tensormap) X(Testp) \
  X(Tex) X(Tld4) X(Trap) X(Txq) X(Vabsdiff) X(Vabsdiff2) X(Vabsdiff4) X(Vadd) X(Vadd2) X(Vadd4) \
  X(Vavrg2) X(Vavrg4) X(Vmad) X(Vmax) X(Vmax2) X(Vmax4) X(Vmin) X(Vmin2) X(Vmin4) X(Vote) X(Vset) \
  X(Vset2) X(Vset4) X(Vshl) X(Vshr) X(Vsub) X(Vsub2) X(Vsub4) X(Wgmma) X(Wmma) X(Xor) X(Jitter) \
  X(Probe) X(Shadow) X(Tap)
// clang-format on

/// What a statement says before its first dot.
enum class Opcode : uint8_t {
  None,
#define IRSCOPE_ENUMERATOR(name) name,
  IRSCOPE_OPCODES(IRSCOPE_ENUMERATOR)
#undef IRSCOPE_ENUMERATOR
      Count,
};

std::optional<Opcode> opcodeNamed(std::string_view mnemonic);

} // namespace irscope::emulator
