// An itinerary lists the stages of an instruction, and the cycle in which it reads or writes each operand.

#include "Itineraries.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace extractor {

static auto requiredStages(const InstrItineraryData &Data, unsigned Class) {
  return make_filter_range(make_range(Data.beginStage(Class), Data.endStage(Class)), [](const InstrStage &Stage) {
    return Stage.getUnits() && Stage.getCycles() && Stage.getReservationKind() == InstrStage::Required;
  });
}

Itineraries::Itineraries(Probe &Asked) {
  Asked.subtarget().initInstrItins(Data);
  for (unsigned Opcode = 0; Opcode < Asked.instrInfo().getNumOpcodes(); ++Opcode)
    for (const InstrStage &Stage : requiredStages(Data, Asked.instrInfo().get(Opcode).getSchedClass()))
      if (!is_contained(Masks, Stage.getUnits()))
        Masks.push_back(Stage.getUnits());
}

void Itineraries::addResources(Description &Out, uint32_t ResourceBase) const {
  for (uint64_t Mask : Masks) {
    // LLVM's tables have no names for the units.
    std::string Name = popcount(Mask) == 1 ? "unit " : "units ";
    ListSeparator Separator(",");
    for (unsigned Unit = 0; Unit < 64; ++Unit)
      if (Mask >> Unit & 1)
        Name += (Twine(StringRef(Separator)) + Twine(Unit)).str();
    Out.addName("resource.names", Name);
    Out.add("resource.units", {static_cast<uint32_t>(popcount(Mask)), 0});
    Row Members;
    for (auto [Index, Other] : enumerate(Masks))
      if (Other != Mask && popcount(Other) == 1 && (Other & Mask))
        Members.push_back(ResourceBase + Index);
    Out.add("resource.members", Members);
  }
}

std::optional<Timing> Itineraries::timing(const MCInstrDesc &Desc, uint32_t ResourceBase) const {
  unsigned Class = Desc.getSchedClass();
  if (requiredStages(Data, Class).empty() || !isTargetSpecificOpcode(Desc.Opcode) || Desc.isPreISelOpcode())
    return std::nullopt;
  Row Resources, Writes, Reads;
  float Throughput = 0;
  for (auto [Index, Mask] : enumerate(Masks)) {
    uint32_t Cycles = 0;
    for (const InstrStage &Stage : requiredStages(Data, Class))
      Cycles += Stage.getUnits() & ~Mask ? 0 : Stage.getCycles();
    if (Cycles)
      append_values(Resources, ResourceBase + Index, Cycles);
    Throughput = std::max(Throughput, static_cast<float>(Cycles) / static_cast<float>(popcount(Mask)));
  }
  unsigned Latency = Desc.getNumDefs() ? 0 : 1;
  for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index) {
    std::optional<unsigned> Cycle = Data.getOperandCycle(Class, Index);
    if (Index < Desc.getNumDefs()) {
      append_values(Writes, Cycle.value_or(Data.getStageLatency(Class)), 0);
      Latency = std::max(Latency, Cycle.value_or(Data.getStageLatency(Class)));
    } else if (Cycle && *Cycle > 1) {
      append_values(Reads, Index - Desc.getNumDefs(), 0, *Cycle - 1);
    }
  }
  constexpr uint32_t RetiresFreely = 4;
  auto MicroOps = static_cast<uint32_t>(std::max(Data.getNumMicroOps(Class), 1));
  Row Figures = {bit_cast<uint32_t>(static_cast<float>(Latency)), bit_cast<uint32_t>(Throughput), MicroOps,
                 RetiresFreely};
  return Timing{Figures, Resources, Writes, Reads};
}

} // namespace extractor
