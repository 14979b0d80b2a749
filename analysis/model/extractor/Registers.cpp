// What `TargetRegisterInfo` and `RegisterBankInfo` hold for every subtarget alike. Names are spelled as in MIR.

#include "Sections.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/RegisterBankInfo.h"

using namespace llvm;

namespace extractor {

static Row pressureSets(const int *Sets) {
  Row Found;
  for (; *Sets != -1; ++Sets)
    Found.push_back(*Sets);
  return Found;
}

static void addUnits(Description &Out, const TargetRegisterInfo &Info, unsigned Reg) {
  std::map<uint32_t, uint64_t> Lanes;
  if (Reg)
    for (MCRegUnitMaskIterator Unit(Reg, &Info); Unit.isValid(); ++Unit)
      Lanes[static_cast<unsigned>((*Unit).first)] = (*Unit).second.getAsInteger();
  uint32_t First = Lanes.empty() ? 0 : Lanes.begin()->first;
  Row Units;
  for (auto [Unit, Mask] : Lanes) {
    Units.push_back(Unit - First);
    appendWide(Units, Mask);
  }
  Out.add("register.first-unit", {First});
  Out.add("register.units", Units);
}

static std::map<uint32_t, uint32_t> subRegisters(const TargetRegisterInfo &Info, unsigned Reg) {
  std::map<uint32_t, uint32_t> ByIndex;
  if (Reg)
    for (MCSubRegIndexIterator Sub(Reg, &Info); Sub.isValid(); ++Sub)
      ByIndex[Sub.getSubRegIndex()] = Sub.getSubReg().id();
  return ByIndex;
}

static void addPhysicalRegisters(Description &Out, const TargetRegisterInfo &Info) {
  for (unsigned Reg = 0; Reg < Info.getNumRegs(); ++Reg) {
    Out.addName("register.names", Reg ? StringRef(Info.getName(Reg)).lower() : "");
    addUnits(Out, Info, Reg);
    Row Subs;
    for (auto [Index, Sub] : subRegisters(Info, Reg))
      append_values(Subs, Index, Sub - Reg);
    Out.add("register.subregs", Subs);
  }
  for (unsigned Number = 0; Number < Info.getNumRegUnits(); ++Number) {
    auto Unit = static_cast<MCRegUnit>(Number);
    Out.add("unit.weight", {Info.getRegUnitWeight(Unit)});
    Out.add("unit.pressure", pressureSets(Info.getRegUnitPressureSets(Unit)));
  }
}

static void addClass(Description &Out, const TargetRegisterInfo &Info, const TargetRegisterClass *Class) {
  Out.addName("class.names", StringRef(Info.getRegClassName(Class)).lower());
  Row Record;
  appendWide(Record, Class->getLaneMask().getAsInteger());
  append_values(Record, Class->isAllocatable(), Info.getRegClassWeight(Class).RegWeight);
  Out.add("class.desc", Record);
  Out.add("class.members", makeSet(Info.getNumRegs(), [&](unsigned Reg) { return Class->contains(Reg); }));
  Out.add("class.subclasses",
          makeSet(Info.getNumRegClasses(), [&](unsigned Sub) { return Class->hasSubClassEq(Info.getRegClass(Sub)); }));
  Out.add("class.pressure", pressureSets(Info.getRegClassPressureSets(Class)));
  Row Subs;
  for (unsigned Index = 1; Index < Info.getNumSubRegIndices(); ++Index) {
    if (const TargetRegisterClass *Having = Info.getSubClassWithSubReg(Class, Index)) {
      const TargetRegisterClass *Parts = Info.getSubRegisterClass(Class, Index);
      append_values(Subs, Index, Having->getID(), Parts ? Parts->getID() : None);
    }
  }
  Out.add("class.subregs", Subs);
}

static void addSubRegIndexes(Description &Out, const TargetRegisterInfo &Info) {
  unsigned Count = Info.getNumSubRegIndices();
  for (unsigned Index = 0; Index < Count; ++Index) {
    Out.addName("subreg.names", Index ? Info.getSubRegIndexName(Index) : "");
    Row Lanes;
    appendWide(Lanes, Info.getSubRegIndexLaneMask(Index).getAsInteger());
    Out.add("subreg.lanes", Lanes);
  }
}

static void addBanks(Description &Out, const TargetRegisterInfo &Info, const RegisterBankInfo &Banks) {
  for (unsigned Index = 0; Index < Banks.getNumRegBanks(); ++Index) {
    const RegisterBank &Bank = Banks.getRegBank(Index);
    Out.addName("bank.names", StringRef(Bank.getName()).lower());
    Out.add("bank.size", {Banks.getMaximumSize(Index)});
    Out.add("bank.classes",
            makeSet(Info.getNumRegClasses(), [&](unsigned Class) { return Bank.covers(*Info.getRegClass(Class)); }));
  }
}

void addRegisters(Description &Out, const Probe &Default) {
  const TargetRegisterInfo &Info = Default.registerInfo();
  addPhysicalRegisters(Out, Info);
  for (const TargetRegisterClass *Class : Info.regclasses())
    addClass(Out, Info, Class);
  addSubRegIndexes(Out, Info);
  for (auto [Name, Mask] : zip(Info.getRegMaskNames(), Info.getRegMasks())) {
    const uint32_t *Words = Mask;
    Out.addName("mask.names", StringRef(Name).lower());
    Out.add("mask.preserved", makeSet(Info.getNumRegs(), [&](unsigned Reg) {
              return Reg && !MachineOperand::clobbersPhysReg(Words, Reg);
            }));
  }
  for (unsigned Set = 0; Set < Info.getNumRegPressureSets(); ++Set)
    Out.addName("pressure.names", Info.getRegPressureSetName(Set));
  if (const RegisterBankInfo *Banks = Default.subtarget().getRegBankInfo())
    addBanks(Out, Info, *Banks);
}

} // namespace extractor
