// Works out the template of an opcode from what LLVM prints.

#ifndef MIR_EXTRACTOR_LEARNER_H
#define MIR_EXTRACTOR_LEARNER_H

#include "Fingerprints.h"
#include "Templates.h"

namespace extractor {

struct Learner {
  Printer &Asked;
  Templates &Store;
  /// Null where templates are not shared.
  std::map<Fingerprint, Node> *Known;

  Node remembered(llvm::function_ref<Fingerprint()> Key, llvm::function_ref<Node()> Learn) const {
    if (!Known)
      return Learn();
    Fingerprint Found = Key();
    auto Entry = Known->find(Found);
    return Entry != Known->end() ? Entry->second : (*Known)[Found] = Learn();
  }

  /// Also finds the aliases for equal registers. In Aliases.cpp.
  Node learnOpcode(const Problem &Whole);
  /// In Regions.cpp.
  Node learn(Problem Posed);
  /// Where no part of the text can be had without all variables. In Splits.cpp.
  Node split(Problem Posed);
  /// Where there is one variable. In Leaves.cpp.
  Node leaf(const Problem &Posed);
};

} // namespace extractor

#endif
