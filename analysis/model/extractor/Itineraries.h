// The timing of the CPUs that have only itineraries.

#ifndef MIR_EXTRACTOR_ITINERARIES_H
#define MIR_EXTRACTOR_ITINERARIES_H

#include "Sections.h"
#include "llvm/MC/MCInstrItineraries.h"

namespace extractor {

/// One row of each of the `timing` sections: the figures, the resources, the writes and the read advances.
using Timing = std::array<Row, 4>;

/// The itineraries of a CPU that has no other model, in the terms of `MCSchedModel`.
class Itineraries {
public:
  explicit Itineraries(Probe &Asked);

  /// Each set of functional units that a stage may choose from becomes a resource.
  unsigned numResources() const { return Masks.size(); }
  void addResources(Description &Out, uint32_t ResourceBase) const;
  std::optional<Timing> timing(const llvm::MCInstrDesc &Desc, uint32_t ResourceBase) const;

private:
  llvm::InstrItineraryData Data;
  std::vector<uint64_t> Masks;
};

} // namespace extractor

#endif
