// The values to try in each operand of an opcode.

#ifndef MIR_EXTRACTOR_VARIABLES_H
#define MIR_EXTRACTOR_VARIABLES_H

#include "Printer.h"
#include <set>

namespace extractor {

/// An operand, or a bit field of one.
struct Variable {
  unsigned Index = 0;
  /// The bits of a field; 0 for a whole operand.
  uint32_t Mask = 0;
  /// In rising order. Those of a field have their bits in place.
  std::vector<Operand> Values;
  /// The class of which \c Values has only some members.
  const llvm::TargetRegisterClass *Sampled = nullptr;
  /// For a field, the width of its operand.
  unsigned Width = 0;

  static Variable field(unsigned Index, uint32_t Mask, unsigned Width);
  void addAllMembers();
  Operand get(const Operands &From) const;
  void set(Operands &In, Operand Value) const;
  /// What a template compares: the bits of a field, pushed together.
  int64_t key(Operand Value) const;
  bool hasRegisters() const {
    return llvm::any_of(Values, [](Operand Value) { return Value.Is == Operand::Register; });
  }
};

/// Whether \p Desc is a target's own opcode, which selection has made.
inline bool isPrintable(const llvm::MCInstrDesc &Desc) {
  return llvm::isTargetSpecificOpcode(Desc.getOpcode()) && !Desc.isPreISelOpcode();
}

/// Operands that \p Opcode surely takes: distinct ordinary registers, and neutral immediates.
Operands plainOperands(Probe &Asked, unsigned Opcode);

/// Whether a register operand is one of AMDGPU's sources, which may be an immediate too.
bool takesConstants(const Printer &Asked, unsigned Index);

inline bool isArm(const llvm::Triple &TT) { return TT.isARM() || TT.isThumb(); }

/// Whether an operand is the scale of an x86 address.
bool isScale(Probe &Asked, const llvm::MCInstrDesc &Desc, unsigned Index);

/// The variables of the opcode that \p Asked has selected.
std::vector<Variable> findVariables(Printer &Asked, const Operands &Plain);

} // namespace extractor

#endif
