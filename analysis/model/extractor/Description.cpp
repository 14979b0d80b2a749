// The file format: see docs/reference/targets.md.

#include "Description.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace extractor {

static constexpr uint32_t FormatVersion = 1;

void appendWide(Row &Words, uint64_t Value) {
  Words.push_back(static_cast<uint32_t>(Value));
  Words.push_back(static_cast<uint32_t>(Value >> 32));
}

Row makeSet(unsigned Count, function_ref<bool(unsigned)> Contains) {
  Row Words;
  for (unsigned Member = 0; Member < Count; ++Member) {
    if (!Contains(Member))
      continue;
    if (Words.empty())
      Words.push_back(Member / 32);
    Words.resize(Member / 32 - Words.front() + 2);
    Words.back() |= 1U << (Member % 32);
  }
  return Words;
}

std::vector<Row> transpose(const std::vector<Row> &Columns, size_t Height) {
  std::vector<Row> Rows(Height);
  for (const Row &Column : Columns)
    for (size_t Index = 0; Index < Height; ++Index)
      Rows[Index].push_back(Column[Index]);
  return Rows;
}

void Description::addName(StringRef Section, StringRef Name) { Texts[Section.str()] += Name.str() + '\n'; }

void Description::add(StringRef Section, const Row &Words) {
  Table &Rows = Tables[Section.str()];
  auto [Entry, IsNew] = Rows.Stored.try_emplace(Words, Rows.Pool.size());
  if (IsNew) {
    Rows.Pool.push_back(Words.size());
    append_range(Rows.Pool, Words);
  }
  Rows.Offsets.push_back(Entry->second);
}

void Description::addAll(StringRef Section, const std::vector<Row> &Rows) {
  for (const Row &Words : Rows)
    add(Section, Words);
}

static void writeWords(raw_ostream &Out, ArrayRef<uint32_t> Words) {
  for (uint32_t Word : Words)
    support::endian::write(Out, Word, endianness::little);
}

static void writeSection(raw_ostream &Out, StringRef Name, StringRef Content) {
  SmallVector<uint8_t> Compressed;
  compression::zlib::compress(arrayRefFromStringRef(Content), Compressed, compression::zlib::BestSizeCompression);
  writeWords(Out, Name.size());
  Out << Name;
  writeWords(Out, Content.size());
  writeWords(Out, Compressed.size());
  Out << toStringRef(Compressed);
}

Error Description::write(StringRef Path) const {
  if (!compression::zlib::isAvailable())
    return createStringError("this LLVM was built without zlib; configure it with -DLLVM_ENABLE_ZLIB=FORCE_ON");
  return writeToOutput(Path, [&](raw_ostream &Out) {
    Out << "MIRTARGT";
    writeWords(Out, FormatVersion);
    writeWords(Out, Texts.size() + Tables.size());
    for (const auto &[Name, Text] : Texts)
      writeSection(Out, Name, Text);
    for (const auto &[Name, Rows] : Tables) {
      std::string Content;
      raw_string_ostream Stream(Content);
      writeWords(Stream, Rows.Offsets.size());
      writeWords(Stream, Rows.Offsets);
      writeWords(Stream, Rows.Pool);
      writeSection(Out, Name, Content);
    }
    return Error::success();
  });
}

} // namespace extractor
