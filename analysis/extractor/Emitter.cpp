// The printer writes to a streamer that only keeps the instructions.

#include "Emitter.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace extractor {
namespace {

class Recorder : public MCStreamer {
public:
  Recorder(MCContext &Context, std::vector<MCInst> &Emitted) : MCStreamer(Context), Emitted(Emitted) {}

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &) override { Emitted.push_back(Inst); }
  void emitLabel(MCSymbol *, SMLoc) override {}
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}

private:
  std::vector<MCInst> &Emitted;
};

} // namespace

Emitter::Emitter(Probe &Asked) {
  TargetMachine &Machine = Asked.machine();
  auto Streamer = std::make_unique<Recorder>(Asked.function().getContext(), Emitted);
  Machine.getTarget().createNullTargetStreamer(*Streamer);
  Printer.reset(Machine.getTarget().createAsmPrinter(Machine, std::move(Streamer)));
  Printer->MF = &Asked.function();
}

const std::vector<MCInst> &Emitter::lower(const MachineInstr &Instr) {
  Emitted.clear();
  Printer->emitInstruction(&Instr);
  return Emitted;
}

} // namespace extractor
