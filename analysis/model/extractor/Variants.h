// Scheduling classes that vary with an instruction's operands.

#ifndef MIR_EXTRACTOR_VARIANTS_H
#define MIR_EXTRACTOR_VARIANTS_H

#include "Description.h"
#include "llvm/CodeGen/MachineInstr.h"

namespace extractor {

/// What one operand of a dummy instruction is made.
struct Change {
  /// As in `variant.tests`.
  enum Kind : uint8_t { Immediate, NoRegister, ConstantRegister, SameRegister };
  unsigned Index;
  Kind Is;
  /// The immediate, the constant register, or the other operand.
  unsigned Value;

  void apply(llvm::MachineInstr &Instr) const;
};

using Changes = std::vector<Change>;

/// For each list of changes, the column of timings that the instruction then has.
using ColumnsOf = llvm::function_ref<Row(llvm::ArrayRef<Changes>)>;

class Variants {
public:
  /// The row of `opcode.variants` for the opcode of \p Dummy.
  Row find(const llvm::MachineInstr &Dummy, ColumnsOf Columns);
  void write(Description &Out) const;

private:
  Numbering<Row> Tests;
  Numbering<Row> Values;
};

} // namespace extractor

#endif
