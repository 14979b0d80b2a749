// Hashes the answers to the same questions in the same order.

#include "Fingerprints.h"
#include "Description.h"
#include "Immediates.h"
#include <random>

using namespace llvm;

namespace extractor {
namespace {

class Hasher {
public:
  void add(uint64_t Number) { Hash.update(ArrayRef(reinterpret_cast<const uint8_t *>(&Number), sizeof Number)); }
  void add(const Text &Printed) { Hash.update(Printed.value_or("?") + '\n'); }
  Fingerprint result() { return Hash.final(); }

private:
  BLAKE3 Hash;
};

} // namespace

static constexpr size_t MixedQuestions = 400;

static void addImmediate(Hasher &Hash, Printer &Asked, const Problem &Whole, unsigned Index) {
  Operands Values = Whole.Base;
  Numbers Allowed = enumeratedValues(Asked, Values, Index);
  for (int64_t Number : {1, 2, 4, 8}) {
    Values[Index].Number = Allowed.empty() || Allowed.count(Number) ? Number : 1;
    Hash.add(Whole.Print(Values));
    Hash.add(Asked.encode(Values).value_or("").size());
  }
}

/// The aliases of RISC-V's vector instructions need a zero register, or two that are equal. On AMDGPU the high half of
/// a register may take another opcode.
static void addRegister(Hasher &Hash, Printer &Asked, const Problem &Whole, unsigned Index) {
  const TargetRegisterClass *Class = operandClass(Asked.probe().function(), Asked.desc(), Index);
  const TargetRegisterInfo &Info = Asked.probe().registerInfo();
  Operands Values = Whole.Base;
  auto Add = [&](MCRegister Reg) {
    Values[Index].Number = Reg.id();
    Hash.add(Whole.Print(Values));
  };
  if (Class && Asked.triple().isAMDGCN() && Info.getRegSizeInBits(*Class) == 16 && Class->getNumRegs() > 1)
    Add(Class->getRegister(1));
  for (MCPhysReg Reg : Class &&Asked.triple().isRISCV() ? Class->getRegisters() : ArrayRef<MCPhysReg>())
    if (Info.isConstantPhysReg(Reg) || is_contained(Whole.Base, Operand{Operand::Register, Reg}))
      Add(Reg);
}

Fingerprint quickFingerprint(Printer &Asked, const Problem &Whole) {
  Hasher Hash;
  Hash.add(Asked.triple().str() + Asked.probe().subtarget().getCPU().str());
  Hash.add(Asked.triple().isAMDGCN() ? Asked.desc().TSFlags : 0);
  for (auto [Index, Info] : enumerate(Asked.desc().operands())) {
    Hash.add(Info.RegClass);
    Hash.add(Info.OperandType);
    Hash.add(Info.Constraints);
    if (Whole.Base[Index].Is == Operand::Immediate)
      addImmediate(Hash, Asked, Whole, Index);
    else
      addRegister(Hash, Asked, Whole, Index);
  }
  Hash.add(Whole.Print(Whole.Base));
  return Hash.result();
}

Fingerprint fullFingerprint(const Problem &Posed) {
  Hasher Hash;
  for (const Variable &One : Posed.Variables) {
    Hash.add(uint64_t{One.Index} << 32 | One.Mask);
    Hash.add(One.Sampled ? One.Sampled->getID() : None);
    Hash.add(One.Values.size());
    for (Operand Value : ArrayRef(One.Values).take_front(256)) {
      Hash.add(Value.Number);
      Hash.add(One.Mask ? Posed.printWith(One, Value) : "");
    }
  }
  std::minstd_rand Random;
  for (size_t Count = 0; Count < MixedQuestions; ++Count) {
    Operands Values = Posed.Base;
    for (const Variable &One : Posed.Variables)
      One.set(Values, One.Values[(Count + Random() % 2) % One.Values.size()]);
    Hash.add(Posed.Print(Values));
  }
  return Hash.result();
}

} // namespace extractor
