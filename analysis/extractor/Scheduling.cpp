// Each `MCSchedModel`: its resources, and the timing of every opcode. Opcodes that have the same timing in every
// model share a column.

#include "Sections.h"
#include "llvm/ADT/bit.h"
#include "llvm/CodeGen/TargetSchedule.h"

using namespace llvm;

namespace extractor {

/// One row of each of the sections in `TimingSections`.
using Timing = std::array<Row, 4>;
static constexpr std::array TimingSections = {"timing.desc", "timing.resources", "timing.writes",
                                              "timing.read-advances"};

/// Variants may resolve to further variants; LLVM allows this many steps.
static constexpr unsigned MaxVariantDepth = 6;

/// The class of \p Opcode, with variants resolved on a dummy instruction. Null if the model has none for it.
static const MCSchedClassDesc *resolveClass(Probe &Asked, const TargetSchedModel &Scheduler, unsigned Opcode) {
  const MCSchedModel &Model = Asked.subtarget().getSchedModel();
  unsigned Class = Asked.instrInfo().get(Opcode).getSchedClass();
  // COPY and its kin declare no operand classes, so a dummy would say nothing about them.
  if (Model.getSchedClassDesc(Class)->isVariant() && isTargetSpecificOpcode(Opcode))
    Asked.withInstr(Opcode, 1, [&](MachineInstr &Instr) {
      for (unsigned Depth = 0; Depth < MaxVariantDepth && Model.getSchedClassDesc(Class)->isVariant(); ++Depth)
        Class = Asked.subtarget().resolveSchedClass(Class, &Instr, &Scheduler);
    });
  const MCSchedClassDesc *Desc = Model.getSchedClassDesc(Class);
  bool HasTiming =
      Desc->isValid() && !Desc->isVariant() && MCSchedModel::computeInstrLatency(Asked.subtarget(), *Desc) >= 0;
  return HasTiming ? Desc : nullptr;
}

/// \p ResourceBase turns the model's resource numbers into the description's.
static Timing timing(const MCSubtargetInfo &Subtarget, const MCSchedClassDesc &Class, uint32_t ResourceBase) {
  auto Latency = static_cast<float>(MCSchedModel::computeInstrLatency(Subtarget, Class));
  auto Throughput = static_cast<float>(MCSchedModel::getReciprocalThroughput(Subtarget, Class));
  Row Resources, Writes, Reads;
  for (const MCWriteProcResEntry &Use :
       make_range(Subtarget.getWriteProcResBegin(&Class), Subtarget.getWriteProcResEnd(&Class)))
    if (Use.ReleaseAtCycle > Use.AcquireAtCycle)
      append_values(Resources, ResourceBase + Use.ProcResourceIdx, Use.ReleaseAtCycle - Use.AcquireAtCycle);
  for (unsigned Def = 0; Def < Class.NumWriteLatencyEntries; ++Def) {
    const MCWriteLatencyEntry *Write = Subtarget.getWriteLatencyEntry(&Class, Def);
    append_values(Writes, Write->Cycles, Write->WriteResourceID);
  }
  for (const MCReadAdvanceEntry &Read : Subtarget.getReadAdvanceEntries(Class))
    append_values(Reads, Read.UseIdx, Read.WriteResourceID, Read.Cycles);
  uint32_t Rules = (Class.BeginGroup ? 1 : 0) | (Class.EndGroup ? 2 : 0) | (Class.RetireOOO ? 4 : 0);
  return {Row{bit_cast<uint32_t>(Latency), bit_cast<uint32_t>(Throughput), Class.NumMicroOps, Rules}, Resources, Writes,
          Reads};
}

static void addResources(Description &Out, const MCSchedModel &Model, uint32_t ResourceBase) {
  for (unsigned Index = 0; Index < Model.getNumProcResourceKinds(); ++Index) {
    const MCProcResourceDesc &Resource = *Model.getProcResource(Index);
    Out.addName("resource.names", Resource.Name);
    Out.add("resource.units", {Resource.NumUnits});
    Row Members;
    if (Resource.SubUnitsIdxBegin)
      for (unsigned Member : ArrayRef(Resource.SubUnitsIdxBegin, Resource.NumUnits))
        if (!is_contained(Members, ResourceBase + Member))
          Members.push_back(ResourceBase + Member);
    Out.add("resource.members", Members);
  }
}

void addScheduling(Description &Out, const Survey &Found, unsigned NumOpcodes) {
  Numbering<Timing> Timings;
  std::vector<Row> ByOpcode(NumOpcodes);
  uint32_t ResourceBase = 0;
  for (const Configuration &Config : Found.Models) {
    std::unique_ptr<Probe> Asked = Probe::create(Config);
    const MCSchedModel &Model = Asked->subtarget().getSchedModel();
    TargetSchedModel Scheduler;
    Scheduler.init(&Asked->subtarget());
    for (unsigned Opcode = 0; Opcode < NumOpcodes; ++Opcode) {
      const MCSchedClassDesc *Class = resolveClass(*Asked, Scheduler, Opcode);
      ByOpcode[Opcode].push_back(Class ? Timings.number(timing(Asked->subtarget(), *Class, ResourceBase)) : None);
    }
    Out.add("model.desc", {Model.IssueWidth, !Model.isOutOfOrder()});
    addResources(Out, Model, ResourceBase);
    ResourceBase += Model.getNumProcResourceKinds();
  }
  Numbering<Row> Columns;
  for (const Row &Column : ByOpcode)
    Out.add("opcode.timing", {Columns.number(Column)});
  for (const Row &ByColumn : transpose(Columns.values(), Found.Models.size()))
    Out.add("model.timings", ByColumn);
  for (const Timing &Rows : Timings.values())
    for (auto [Section, Words] : zip(TimingSections, Rows))
      Out.add(Section, Words);
}

} // namespace extractor
