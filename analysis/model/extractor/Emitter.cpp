// The printer writes to a streamer that only keeps the instructions.

#include "Emitter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetLoweringObjectFile.h"

using namespace llvm;

namespace extractor {
namespace {

class Recorder : public MCStreamer {
public:
  Recorder(MCContext &Context, std::vector<MCInst> &Emitted) : MCStreamer(Context), Emitted(Emitted) {}

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &) override { Emitted.push_back(Inst); }
  bool hasRawTextSupport() const override { return true; }
  void emitRawTextImpl(StringRef) override {}
  void emitLabel(MCSymbol *, SMLoc) override {}
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
  void emitZerofill(MCSection *, MCSymbol *, uint64_t, Align, SMLoc) override {}

private:
  std::vector<MCInst> &Emitted;
};

} // namespace

Emitter::Emitter(Probe &Asked) : Passes(Asked.function().getFunction().getParent()) {
  CodeGenMachine &Machine = Asked.machine();
  MCContext &Context = Asked.function().getContext();
  auto Streamer = std::make_unique<Recorder>(Context, Emitted);
  Machine.getTarget().createNullTargetStreamer(*Streamer);
  Printer = Machine.getTarget().createAsmPrinter(Machine, std::move(Streamer));
  auto *Functions = new MachineModuleInfoWrapperPass(&Machine, &Context);
  Passes.add(Functions);
  Passes.add(Printer);
  Machine.getObjFileLowering()->Initialize(Context, Machine);
  // Most printers learn their subtarget only by printing a function. AMDGPU's needs none, and more passes.
  if (!Machine.getTargetTriple().isAMDGCN())
    survives([&] {
      Function &Empty = Asked.addFunction();
      ReturnInst::Create(Empty.getContext(), BasicBlock::Create(Empty.getContext(), "", &Empty));
      Passes.doInitialization();
      MachineFunction &Printed = Functions->getMMI().getOrCreateMachineFunction(Empty);
      Printed.push_back(Printed.CreateMachineBasicBlock());
      Passes.run(Empty);
    });
  Context.setDiagnosticHandler([](const SMDiagnostic &, bool, const SourceMgr &, std::vector<const MDNode *> &) {});
  Printer->MF = &Asked.function();
}

const MCSymbolRefExpr *Emitter::reference(const GlobalValue &Global) {
  if (!Reference)
    Reference = MCSymbolRefExpr::create(Printer->getSymbol(&Global), Printer->OutContext);
  return Reference;
}

const std::vector<MCInst> &Emitter::lower(const MachineInstr &Instr) {
  Emitted.clear();
  Printer->emitInstruction(&Instr);
  return Emitted;
}

} // namespace extractor
