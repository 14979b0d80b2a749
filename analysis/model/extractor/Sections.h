// The steps that fill a description. Each has a file of its own.

#ifndef MIR_EXTRACTOR_SECTIONS_H
#define MIR_EXTRACTOR_SECTIONS_H

#include "Description.h"
#include "Probe.h"

namespace extractor {

class Coder;

/// The triples and `-march` names that share one set of opcodes and registers.
struct Architecture {
  std::vector<std::string> Triples;
  /// `name=triple`.
  std::vector<std::string> Marches;
};

/// Every architecture of the linked LLVM, by the prefix of its intrinsics.
std::map<std::string, Architecture> findArchitectures();

/// What the survey of triples and CPUs leaves for later steps.
struct Survey {
  /// The rows of the `setup` sections.
  std::vector<Configuration> Setups;
  /// For each row of the `model` sections, a configuration that has that scheduling model.
  std::vector<Configuration> Models;
  /// For the first rows of the `mode` sections, a configuration in that hardware mode.
  std::vector<Configuration> Modes;
  /// A configuration that LLVM accepts for each distinct set of features, with that set.
  std::vector<std::pair<Configuration, llvm::FeatureBitset>> FeatureSets;
};

/// Features, CPUs, triples, and what depends on each pair of a triple and a CPU.
Survey addSubtargets(Description &Out, const Architecture &Arch, const Probe &Default);

/// \p Bits with the features that they imply.
llvm::FeatureBitset withImplied(llvm::FeatureBitset Bits, llvm::ArrayRef<llvm::SubtargetFeatureKV> All);

/// Empty if there is no such feature.
llvm::FeatureBitset featureNamed(llvm::StringRef Name, llvm::ArrayRef<llvm::SubtargetFeatureKV> All);

/// The row for a set of features.
Row featureSet(const llvm::FeatureBitset &Bits, llvm::ArrayRef<llvm::SubtargetFeatureKV> All);

/// Hardware modes. Returns a probe for each row of the `mode` sections.
std::vector<std::unique_ptr<Probe>> addModes(Description &Out, const Survey &Found, const Probe &Default);

/// The first \p Count opcodes, with their operand classes in each of \p Modes.
void addOpcodes(Description &Out, Probe &Default, unsigned Count, llvm::ArrayRef<std::unique_ptr<Probe>> Modes);

/// What the target's verifier refuses of each operand, and the opcodes that a subtarget cannot encode.
void addLimits(Description &Out, const Survey &Found, unsigned NumOpcodes);

/// The features that each opcode needs. There must be \p Coders.
void addRequirements(Description &Out, llvm::ArrayRef<Coder *> Coders);

/// The immediates that each opcode's encoding has no room for. There must be \p Coders.
void addEncodable(Description &Out, llvm::ArrayRef<Coder *> Coders);

/// What GlobalISel's legalizer does with each generic opcode, if the target has one.
void addLegality(Description &Out, const Architecture &Arch, const Survey &Found, const Probe &Default);

/// The call-frame opcodes, and the branches that `analyzeBranch` does not understand.
void addControlFlow(Description &Out, Probe &Default);

/// Swaps that change more than two operands, reversed branches, folded loads and stores, and moves.
void addEquivalents(Description &Out, const Architecture &Arch);

/// Gives the register operands of \p Instr virtual registers, as in SSA form, with one class for the two to swap.
void makeVirtual(llvm::MachineInstr &Instr, unsigned First, unsigned Second);

/// Shows \p Action a branch to its own block, which is the operand \p Target. Does nothing if that is a register.
void withBranch(Probe &Asked, unsigned Opcode, unsigned Target, llvm::function_ref<void(llvm::MachineInstr &)> Action);

/// Whether `analyzeBranch` gives up on a block that has only a branch with \p Opcode.
bool isUnanalyzed(Probe &Asked, unsigned Opcode);

/// The sources of divergence, if the target is AMDGPU.
void addUniformity(Description &Out, Probe &Default);

/// Registers, units, classes, sub-register indexes, masks, banks and pressure sets.
void addRegisters(Description &Out, const Probe &Default);

/// Scheduling models.
void addScheduling(Description &Out, const Survey &Found, unsigned NumOpcodes);

/// The opcodes that spill or reload a register and do nothing else.
void addSlotMoves(Description &Out, const Architecture &Arch);

/// The operands whose earlier value an instruction waits for without using it, if the target is x86.
void addFalseDependences(Description &Out, const Architecture &Arch, Probe &Default);

/// Execution domains, if the architecture \p Name has a pass that fixes them.
void addDomains(Description &Out, llvm::StringRef Name, const Architecture &Arch, const Probe &Default);

/// The names of the operands, if the target is AMDGPU.
void addOperandNames(Description &Out, const Probe &Default);

/// The templates from which the assembly of each opcode is made.
void addAssembly(Description &Out, llvm::StringRef Name, const Architecture &Arch);

/// Writes a file `PREFIX-N.mir` for each dialect, in which each instruction has LLVM's assembly as its comment.
llvm::Error writeSamples(llvm::StringRef Prefix, llvm::StringRef Name, const Architecture &Arch);

/// Target flags, target indexes and the keys of `machineFunctionInfo`.
void addSpellings(Description &Out, const Probe &Default);

/// The machine passes of all targets, as `llc -run-pass` names them.
void addPasses(Description &Out, const std::map<std::string, Architecture> &Architectures);

/// The generic intrinsics and those of the architecture \p Prefix.
void addIntrinsics(Description &Out, llvm::StringRef Prefix);

} // namespace extractor

#endif
