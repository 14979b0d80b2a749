// Collects the sections of one description and writes the file. The layout of each section is in
// analysis/model/src/target/schema.rs.

#ifndef MIR_EXTRACTOR_DESCRIPTION_H
#define MIR_EXTRACTOR_DESCRIPTION_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace extractor {

using Row = std::vector<uint32_t>;

/// Stands for "no id" in a word.
constexpr uint32_t None = UINT32_MAX;

/// Appends a 64-bit value as two words.
void appendWide(Row &Words, uint64_t Value);

/// The row for the set of the numbers below \p Count that pass \p Contains.
Row makeSet(unsigned Count, llvm::function_ref<bool(unsigned)> Contains);

/// Numbers distinct values in the order in which they first come.
template <typename T> class Numbering {
public:
  uint32_t number(const T &Value) {
    auto [Entry, IsNew] = Numbers.try_emplace(Value, Values.size());
    if (IsNew)
      Values.push_back(Value);
    return Entry->second;
  }
  const std::vector<T> &values() const { return Values; }

private:
  std::map<T, uint32_t> Numbers;
  std::vector<T> Values;
};

/// The rows of the transpose of \p Columns, each of which has \p Height words.
std::vector<Row> transpose(const std::vector<Row> &Columns, size_t Height);

class Description {
public:
  /// Appends a name to a section of names.
  void addName(llvm::StringRef Section, llvm::StringRef Name);
  /// Appends a row to a section of rows.
  void add(llvm::StringRef Section, const Row &Words);
  void addAll(llvm::StringRef Section, const std::vector<Row> &Rows);
  llvm::Error write(llvm::StringRef Path) const;

private:
  struct Table {
    Row Offsets;
    Row Pool;
    std::map<Row, uint32_t> Stored;
  };
  std::map<std::string, std::string> Texts;
  std::map<std::string, Table> Tables;
};

} // namespace extractor

#endif
