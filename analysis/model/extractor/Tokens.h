// Compares lines of assembly word by word.

#ifndef MIR_EXTRACTOR_TOKENS_H
#define MIR_EXTRACTOR_TOKENS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace extractor {

/// Stands for the mnemonic in a template, so that opcodes can share it.
constexpr char MnemonicMark = '\1';

/// Followed by `A` for the first operand, `B` for the second and so on, it stands for that operand's name.
constexpr char OperandMark = '\2';

/// Words with the space before them, `, ` and single marks.
llvm::SmallVector<llvm::StringRef, 32> tokenize(llvm::StringRef Line);

/// \p Line with `0` for each number.
std::string shapeOf(llvm::StringRef Line);

/// A range of bytes.
struct Region {
  size_t Begin = 0;
  size_t End = 0;

  /// Whether the two have no order.
  bool collides(Region Other) const {
    return (Begin < Other.End && Other.Begin < End) || (Begin == Other.Begin && End == Other.End);
  }
  void include(Region Other) { *this = {std::min(Begin, Other.Begin), std::max(End, Other.End)}; }
  bool operator<(Region Other) const { return std::tie(Begin, End) < std::tie(Other.Begin, Other.End); }
};

inline void include(std::optional<Region> &Whole, std::optional<Region> Part) {
  if (Whole && Part)
    Whole->include(*Part);
  else if (Part)
    Whole = Part;
}

/// The tokens of \p Base that \p Other has replaced. Nothing if the two are equal.
std::optional<Region> changedRegion(llvm::StringRef Base, llvm::StringRef Other);

/// What \p Other has in place of \p Part of \p Base. Nothing if it differs elsewhere too.
std::optional<llvm::StringRef> replacement(llvm::StringRef Base, Region Part, llvm::StringRef Other);

/// The position of \p Name as a whole word of \p Line.
size_t findWord(llvm::StringRef Line, llvm::StringRef Name);

/// \p Line with a mark for the operand \p Index wherever it has \p Name.
std::string markName(std::string Line, llvm::StringRef Name, unsigned Index);

} // namespace extractor

#endif
