// Each `MCSchedModel`: its resources, and the timing of every opcode. Opcodes that have the same timing in every
// model share a column.

#include "Itineraries.h"
#include "Sections.h"
#include "Variants.h"
#include "llvm/ADT/bit.h"
#include "llvm/CodeGen/TargetSchedule.h"

using namespace llvm;

namespace extractor {

static constexpr std::array TimingSections = {"timing.desc", "timing.resources", "timing.writes",
                                              "timing.read-advances"};

/// Variants may resolve to further variants; LLVM allows this many steps.
static constexpr unsigned MaxVariantDepth = 6;

/// The class of \p Opcode, with variants resolved on \p Instr if there is one. Null if the model has none for it.
static const MCSchedClassDesc *resolveClass(const TargetSchedModel &Scheduler, unsigned Opcode,
                                            const MachineInstr *Instr) {
  const TargetSubtargetInfo &Subtarget = *Scheduler.getSubtargetInfo();
  const MCSchedModel &Model = Subtarget.getSchedModel();
  unsigned Class = Scheduler.getInstrInfo()->get(Opcode).getSchedClass();
  for (unsigned Depth = 0; Instr && Depth < MaxVariantDepth && Model.getSchedClassDesc(Class)->isVariant(); ++Depth)
    Class = Subtarget.resolveSchedClass(Class, Instr, &Scheduler);
  const MCSchedClassDesc *Desc = Model.getSchedClassDesc(Class);
  bool HasTiming = Desc->isValid() && !Desc->isVariant() && MCSchedModel::computeInstrLatency(Subtarget, *Desc) >= 0;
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
    Out.add("resource.units", {Resource.NumUnits, static_cast<uint32_t>(Resource.BufferSize)});
    Row Members;
    if (Resource.SubUnitsIdxBegin)
      for (unsigned Member : ArrayRef(Resource.SubUnitsIdxBegin, Resource.NumUnits))
        if (!is_contained(Members, ResourceBase + Member))
          Members.push_back(ResourceBase + Member);
    Out.add("resource.members", Members);
  }
}

namespace {

struct ModelProbe {
  std::unique_ptr<Probe> Asked;
  TargetSchedModel Scheduler;
  std::optional<Itineraries> Stages;
  uint32_t ResourceBase = 0;
  std::map<const MCSchedClassDesc *, uint32_t> Rows = {{nullptr, None}};

  /// COPY and its kin declare no operand classes, so a dummy would say nothing about them.
  bool varies(unsigned Opcode) const {
    unsigned Class = Asked->instrInfo().get(Opcode).getSchedClass();
    return !Stages && isTargetSpecificOpcode(Opcode) &&
           Scheduler.getMCSchedModel()->getSchedClassDesc(Class)->isVariant();
  }

  /// The row of the `timing` sections after each list of changes.
  Row rowsOf(unsigned Opcode, ArrayRef<Changes> Lists, Numbering<Timing> &Timings) {
    if (Stages) {
      std::optional<Timing> Found = Stages->timing(Asked->instrInfo().get(Opcode), ResourceBase);
      Row Same(Lists.size(), Found ? Timings.number(*Found) : None);
      return Same;
    }
    std::vector<const MCSchedClassDesc *> Classes(Lists.size(), resolveClass(Scheduler, Opcode, nullptr));
    for (size_t Position = 0; varies(Opcode) && Position < Lists.size(); ++Position)
      Asked->withInstr(Opcode, 1, [&](MachineInstr &Instr) {
        for (Change One : Lists[Position])
          One.apply(Instr);
        Classes[Position] = resolveClass(Scheduler, Opcode, &Instr);
      });
    Row Found;
    for (const MCSchedClassDesc *Class : Classes) {
      if (!Rows.count(Class))
        Rows[Class] = Timings.number(timing(Asked->subtarget(), *Class, ResourceBase));
      Found.push_back(Rows[Class]);
    }
    return Found;
  }
};

} // namespace

/// Whether \p Opcode does not wait for its sources if they are one register.
static bool isIdiom(Probe &Asked, unsigned Opcode) {
  const MCInstrDesc &Desc = Asked.instrInfo().get(Opcode);
  bool Breaks = false;
  if (isTargetSpecificOpcode(Opcode) && Desc.getNumDefs() == 1 && Desc.getNumOperands() == 3)
    Asked.withInstr(Opcode, 1, [&](MachineInstr &Instr) {
      if (!Instr.getOperand(1).isReg() || !Instr.getOperand(2).isReg())
        return;
      Change{2, Change::SameRegister, 1}.apply(Instr);
      APInt Independent;
      Breaks = Asked.subtarget().isDependencyBreaking(&Instr, Independent);
    });
  return Breaks;
}

void addScheduling(Description &Out, const Survey &Found, unsigned NumOpcodes) {
  std::vector<ModelProbe> Models(Found.Models.size());
  uint32_t ResourceBase = 0;
  for (auto [One, Config] : zip(Models, Found.Models)) {
    One.Asked = Probe::create(Config);
    One.Scheduler.init(&One.Asked->subtarget());
    One.ResourceBase = ResourceBase;
    const MCSchedModel &Model = One.Asked->subtarget().getSchedModel();
    Out.add("model.desc", {Model.IssueWidth, !Model.isOutOfOrder(), Model.MicroOpBufferSize});
    Probe &Asked = *One.Asked;
    Out.add("model.idioms", makeSet(NumOpcodes, [&](unsigned Opcode) { return isIdiom(Asked, Opcode); }));
    if (Model.hasInstrSchedModel()) {
      addResources(Out, Model, ResourceBase);
      ResourceBase += Model.getNumProcResourceKinds();
    } else {
      Itineraries &Stages = One.Stages.emplace(Asked);
      Stages.addResources(Out, ResourceBase);
      ResourceBase += Stages.numResources();
    }
  }
  Numbering<Timing> Timings;
  Numbering<Row> Columns;
  Variants Varying;
  for (unsigned Opcode = 0; Opcode < NumOpcodes; ++Opcode) {
    auto ColumnsAfter = [&](ArrayRef<Changes> Lists) {
      std::vector<Row> ByModel;
      ByModel.reserve(Models.size());
      for (ModelProbe &One : Models)
        ByModel.push_back(One.rowsOf(Opcode, Lists, Timings));
      Row Numbers;
      for (const Row &Column : transpose(ByModel, Lists.size()))
        Numbers.push_back(Columns.number(Column));
      return Numbers;
    };
    Out.add("opcode.timing", ColumnsAfter(Changes()));
    Row Rules;
    auto Owner = find_if(Models, [&](const ModelProbe &One) { return One.varies(Opcode); });
    if (Owner != Models.end())
      Owner->Asked->withInstr(Opcode, 1, [&](MachineInstr &Dummy) { Rules = Varying.find(Dummy, ColumnsAfter); });
    Out.add("opcode.variants", Rules);
  }
  Varying.write(Out);
  for (const Row &ByColumn : transpose(Columns.values(), Found.Models.size()))
    Out.add("model.timings", ByColumn);
  for (const Timing &Rows : Timings.values())
    for (auto [Section, Words] : zip(TimingSections, Rows))
      Out.add(Section, Words);
}

} // namespace extractor
