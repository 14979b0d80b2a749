// Builds machine functions and dummy instructions, and survives what LLVM makes of them.

#include "Probe.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;

namespace extractor {

/// `ARMCC::AL`, whose header LLVM does not install.
static constexpr int64_t ArmAlways = 14;

/// A short action that has used this much processor time is taken to hang.
static constexpr int MostTicks = 5;
static constexpr suseconds_t MicrosecondsPerTick = 10'000;
static volatile std::sig_atomic_t Ticks = 0;

void enableCrashRecovery() {
  CrashRecoveryContext::Enable();
  install_fatal_error_handler([](void *, const char *, bool) { std::abort(); });
  // Code that runs on past `llvm_unreachable` can lose its stack pointer.
  static std::array<char, 1 << 16> Spare;
  stack_t Stack = {};
  Stack.ss_sp = Spare.data();
  Stack.ss_size = Spare.size();
  sigaltstack(&Stack, nullptr);
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) {
    struct sigaction Recover = {};
    sigaction(Signal, nullptr, &Recover);
    Recover.sa_flags |= SA_ONSTACK;
    sigaction(Signal, &Recover, nullptr);
  }
  struct sigaction OnTick = {};
  // The handler may never return, and must not stay blocked.
  OnTick.sa_flags = SA_NODEFER | SA_RESTART;
  OnTick.sa_handler = [](int) {
    if (Ticks > 0)
      ++Ticks;
    if (Ticks > MostTicks)
      std::abort();
  };
  sigaction(SIGVTALRM, &OnTick, nullptr);
  itimerval Timer = {{0, MicrosecondsPerTick}, {0, MicrosecondsPerTick}};
  setitimer(ITIMER_VIRTUAL, &Timer, nullptr);
}

bool survives(function_ref<void()> Action) { return CrashRecoveryContext().RunSafely(Action); }

bool finishes(function_ref<void()> Action) {
  Ticks = 1;
  bool Survived = survives(Action);
  Ticks = 0;
  return Survived;
}

QuietErrors::QuietErrors() : Saved(dup(STDERR_FILENO)) {
  int Sink = open("/dev/null", O_WRONLY);
  dup2(Sink, STDERR_FILENO);
  close(Sink);
  errs().SetBufferSize(1 << 16);
}

QuietErrors::~QuietErrors() {
  errs().SetUnbuffered();
  dup2(Saved, STDERR_FILENO);
  close(Saved);
}

std::unique_ptr<Probe> Probe::create(const Configuration &Config) {
  Triple TT(Config.Triple);
  const Target *Backend = findTarget(TT);
  if (!Backend || !Backend->hasTargetMachine())
    return nullptr;
  // Leaked after a crash, when it may be half built.
  auto *New = new Probe;
  bool Built = survives([&] {
    // The default handler exits on an error.
    New->Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
    auto Name = tripleSince<21>(TT);
    New->Machine.reset(static_cast<CodeGenMachine *>(
        Backend->createTargetMachine(Name, Config.CPU, Config.Features, TargetOptions(), std::nullopt)));
    New->Module.setTargetTriple(Name);
    New->Module.setDataLayout(New->Machine->createDataLayout());
    New->Functions = std::make_unique<MachineModuleInfo>(New->Machine.get());
    New->Plain = &New->Functions->getOrCreateMachineFunction(New->addFunction());
    // Until this is known, some targets assume a frame pointer.
    New->Plain->getFrameInfo().setMaxCallFrameSize(0);
    New->Plain->getRegInfo().freezeReservedRegs();
  });
  return std::unique_ptr<Probe>(Built ? New : nullptr);
}

Function &Probe::addFunction() {
  auto *Signature = FunctionType::get(Type::getVoidTy(Context), /*isVarArg=*/false);
  Function &Added = *Function::Create(Signature, GlobalValue::ExternalLinkage, "f", Module);
  // AMDGPU's default work-group size would hold back most vector registers.
  Added.addFnAttr("amdgpu-flat-work-group-size", "1,32");
  return Added;
}

MachineFunction &Probe::addFramedFunction() {
  Function &Source = addFunction();
  Source.addFnAttr("frame-pointer", "all");
  MachineFunction &Framed = Functions->getOrCreateMachineFunction(Source);
  Framed.getFrameInfo().setHasCalls(true);
  Framed.getFrameInfo().setStackSize(16);
  return Framed;
}

MachineFunction &Probe::addDemandingFunction() {
  MachineFunction &Demanding = addFramedFunction();
  Demanding.getFunction().addFnAttr("stackrealign");
  Demanding.getFunction().addFnAttr(Attribute::SpeculativeLoadHardening);
  MachineFrameInfo &Frame = Demanding.getFrameInfo();
  Frame.CreateStackObject(1 << 16, Align(256), /*isSpillSlot=*/false);
  Frame.CreateVariableSizedObject(Align(1), nullptr);
  Frame.setAdjustsStack(true);
  return Demanding;
}

bool Probe::withInstr(unsigned Opcode, int64_t Imm, function_ref<void(MachineInstr &)> Action) {
  MachineBasicBlock *Block = Plain->CreateMachineBasicBlock();
  Plain->push_back(Block);
  // After a crash the block is left alone: its instruction may be half changed.
  return survives([&] {
    Action(buildInstr(*Block, Opcode, Imm));
    Block->clear();
    Block->eraseFromParent();
  });
}

/// A member of \p Class that overlaps no register of \p Instr, and is not reserved, as far as there is one.
static MCRegister freshRegister(const TargetRegisterClass &Class, const MachineInstr &Instr) {
  const MachineRegisterInfo &Registers = Instr.getMF()->getRegInfo();
  for (MCPhysReg Reg : Class) {
    auto Overlaps = [&](const MachineOperand &Operand) {
      return Operand.isReg() && Operand.getReg() &&
             Registers.getTargetRegisterInfo()->regsOverlap(Operand.getReg(), Reg);
    };
    if (!Registers.isReserved(Reg) && none_of(Instr.operands(), Overlaps))
      return Reg;
  }
  return Class.getNumRegs() ? Class.getRegister(0) : MCRegister();
}

MachineInstr &Probe::buildInstr(MachineBasicBlock &Block, unsigned Opcode, int64_t Imm) {
  const MCInstrDesc &Desc = instrInfo().get(Opcode);
  const Triple &TT = Machine->getTargetTriple();
  MachineInstrBuilder Builder = BuildMI(&Block, DebugLoc(), Desc);
  for (auto [Index, Info] : enumerate(Desc.operands())) {
    const TargetRegisterClass *Class = operandClass(*Plain, Desc, Index);
    auto State = getDefRegState(Index < Desc.getNumDefs());
    int Tied = Desc.getOperandConstraint(Index, MCOI::TIED_TO);
    bool IsArmPredicate = Info.isPredicate() && (TT.isARM() || TT.isThumb());
    if (Tied >= 0 && static_cast<size_t>(Tied) < Index && Builder->getOperand(Tied).isReg())
      Builder.addReg(Builder->getOperand(Tied).getReg());
    else if (IsArmPredicate && (Index == 0 || !Desc.operands()[Index - 1].isPredicate()))
      Builder.addImm(ArmAlways);
    else if (Info.isGenericType())
      Builder.addReg(Plain->getRegInfo().createGenericVirtualRegister(LLT::scalar(32)), State);
    else if (Class && !IsArmPredicate && !Info.isOptionalDef())
      Builder.addReg(freshRegister(*Class, *Builder), State);
    else if (Class || IsArmPredicate || Index < Desc.getNumDefs())
      Builder.addReg(Register(), State);
    else
      Builder.addImm(Imm);
  }
  return *Builder;
}

} // namespace extractor
