// Printers trust their operands, so an immediate gets only the bits that the encoder reads. One that is printed as a
// number is sampled. Any other is cut into the fields that change the text in different ways.

#include "Immediates.h"
#include "Runs.h"
#include "Tokens.h"
#include "llvm/ADT/APFloat.h"

using namespace llvm;

namespace extractor {

/// An immediate with more bits is sampled, or has no fields.
static constexpr int WidestWhole = 6;
static constexpr int WidestWithFields = 24;
static constexpr int WidestField = 16;
/// A narrower immediate is never an address.
static constexpr unsigned NarrowestSymbol = 12;

/// Small numbers, and those around each power of two.
static Numbers edgesBelow(unsigned Width, unsigned Step) {
  Numbers Edges;
  for (unsigned Bit = Log2_32(Step); Bit <= std::min(Width, 63U); ++Bit)
    for (int64_t Distance = -3; Distance <= 2; ++Distance)
      if (Bit <= 16 || Bit % 8 == 0 || Bit % 8 == 7 || Bit + 1 >= Width)
        Edges.insert(static_cast<int64_t>((uint64_t{1} << Bit) + Distance * Step));
  auto IsOutside = [&](int64_t Edge) { return Edge < 0 || !isUIntN(Width, Edge); };
  return Numbers(make_filter_range(Edges, std::not_fn(IsOutside)).begin(),
                 make_filter_range(Edges, std::not_fn(IsOutside)).end());
}

static void addNegatives(Numbers &Samples, unsigned Width, unsigned Step) {
  for (int64_t Size : edgesBelow(Width - 1, Step))
    Samples.insert(-Size);
  Samples.insert(minIntN(Width));
}

/// AMDGPU prints these as floats, in the format of their operand.
static void addInlineConstants(Numbers &Samples) {
  for (const fltSemantics *Format :
       {&APFloat::IEEEhalf(), &APFloat::BFloat(), &APFloat::IEEEsingle(), &APFloat::IEEEdouble()})
    for (double Constant : {0.5, 1.0, 2.0, 4.0, -0.5, -1.0, -2.0, -4.0, 0.15915494309189532, 0.159}) {
      APFloat Value(Constant);
      bool LosesInfo = false;
      Value.convert(*Format, APFloat::rmNearestTiesToEven, &LosesInfo);
      APInt Bits = Value.bitcastToAPInt();
      for (int64_t Distance = -1; Distance <= 1; ++Distance)
        Samples.insert({static_cast<int64_t>(Bits.getZExtValue()) + Distance, Bits.getSExtValue() + Distance});
    }
}

static void appendImmediates(Variable &To, const Numbers &Samples) {
  for (int64_t Sample : Samples)
    To.Values.push_back({Operand::Immediate, Sample});
}

void addConstants(Variable &Source) {
  Numbers Samples = edgesBelow(33, 1);
  addNegatives(Samples, 33, 1);
  addInlineConstants(Samples);
  appendImmediates(Source, Samples);
  Source.Values.push_back({Operand::Symbol, 0});
}

uint64_t encodedBits(Printer &Asked, Operands Context, unsigned Index) {
  // Any high bit lengthens the encoding of x86's displacement.
  if (Index >= 2 && isScale(Asked.probe(), Asked.desc(), Index - 2))
    return UINT32_MAX;
  auto Changes = [&](uint64_t From, uint64_t Bit) {
    Context[Index].Number = static_cast<int64_t>(From);
    Text Before = Asked.encode(Context);
    Context[Index].Number = static_cast<int64_t>(From | Bit);
    Text After = Asked.encode(Context);
    return After && After != Before;
  };
  uint64_t Bits = 0;
  // No field has a wider gap than 12 bits.
  for (uint64_t Bit = 1; Bit && bit_width(Bit) <= bit_width(Bits) + 13; Bit <<= 1) {
    // Zero may have a shorter encoding of its own. On ARM it is no shift, whose amount is then not encoded.
    uint64_t Lowest = Bits & -Bits;
    if (isArm(Asked.triple()) ? Changes(0, Bit) || Changes(Lowest, Bit) : Changes(0, Bit) && Changes(Lowest, Bit))
      Bits |= Bit;
  }
  return Bits;
}

static Text printWith(Printer &Asked, Operands Context, unsigned Index, int64_t Number) {
  Context[Index].Number = Number;
  return Asked.print(Context);
}

/// Whether a few formulas cover most of \p Samples.
static bool isNumber(Printer &Asked, const Operands &Plain, unsigned Index, const Numbers &Samples) {
  std::vector<Point> Points;
  for (int64_t Sample : Samples)
    Points.push_back({Sample, printWith(Asked, Plain, Index, Sample)});
  std::vector<Run> Runs = findRuns(Points);
  size_t Covered = 0;
  for (const Run &Found : Runs)
    Covered += Found.Rule ? Found.Points.size() : 0;
  // Samples would miss the ends of a narrow operand's many ranges, and it can be tried in full.
  return Runs.size() <= (isUInt<9>(*Samples.rbegin()) ? 2 : 8) && 2 * Covered > Points.size();
}

/// Groups the bits by where and how each changes the text. One that is not encoded may still be printed.
static void addFields(std::vector<Variable> &All, Printer &Asked, const Operands &Plain, unsigned Index,
                      unsigned Width) {
  std::string Zero = printWith(Asked, Plain, Index, 0).value_or("");
  std::map<std::pair<Region, std::string>, uint32_t> Masks;
  for (uint32_t Bit = 1; isUIntN(Width, Bit); Bit <<= 1) {
    std::string Changed = printWith(Asked, Plain, Index, Bit).value_or("");
    // ARM's kinds of shift are numbered from `asr`, and the printer crashes on the numbers past them.
    if (isArm(Asked.triple()) && StringRef(Changed).contains("asr") && isUIntN(Width, Bit << 2)) {
      All.emplace_back(Variable::field(Index, Bit * 7, Width)).Values.resize(6);
      Bit <<= 2;
      continue;
    }
    uint32_t &Mask = Masks[{changedRegion(Zero, Changed).value_or(Region()), shapeOf(Changed)}];
    if (popcount(Mask) == WidestField)
      All.push_back(Variable::field(Index, std::exchange(Mask, 0), Width));
    Mask |= Bit;
  }
  for (uint32_t Mask : make_second_range(Masks))
    All.push_back(Variable::field(Index, Mask, Width));
}

/// ARM's 32-bit immediates are rotated bytes, or masks with one gap.
static Numbers armImmediates(Printer &Asked, const Operands &Plain, unsigned Index) {
  Numbers Rotated = {0, 1, 2};
  Numbers Gaps;
  for (unsigned Low = 0; Low < 32; ++Low) {
    for (uint32_t Byte : {1, 2, 3, 0x7d, 0x7f, 0xfd, 0xfe, 0xff})
      Rotated.insert(
          {rotl(Byte, static_cast<int>(Low & ~1U)), static_cast<int32_t>(rotl(Byte, static_cast<int>(Low & ~1U)))});
    for (unsigned Width = 1; Low + Width <= 32; ++Width) {
      uint32_t Gap = ~(maskTrailingOnes<uint32_t>(Width) << Low);
      Gaps.insert({Gap, static_cast<int32_t>(Gap)});
    }
  }
  return isNumber(Asked, Plain, Index, Rotated) ? Rotated : Gaps;
}

/// The values of `N:immr:imms` that have an element size, and a zero in the element.
static Numbers logicalImmediates(unsigned Width) {
  Numbers Valid;
  for (uint64_t Fields = 0; isUIntN(Width, Fields); ++Fields)
    if (uint64_t Size = bit_floor((Fields >> 12) << 6 | (~Fields & 0x3f)); Size >= 2 && Fields % Size != Size - 1)
      Valid.insert(Valid.end(), static_cast<int64_t>(Fields));
  return Valid;
}

Numbers enumeratedValues(Printer &Asked, const Operands &Plain, unsigned Index) {
  auto Below = [](int64_t Count) { return Numbers(seq(Count).begin(), seq(Count).end()); };
  if (isScale(Asked.probe(), Asked.desc(), Index))
    return {1, 2, 4, 8};
  // The encoding of a Thumb instruction does not have its condition.
  if (Asked.desc().operands()[Index].isPredicate() && isArm(Asked.triple()))
    return Below(15);
  // A logical immediate of 2 is three ones. AArch64's printer hangs on one that is not valid.
  if (Asked.triple().isAArch64() && StringRef(printWith(Asked, Plain, Index, 2).value_or("")).contains('7'))
    if (int Width = bit_width(encodedBits(Asked, Plain, Index)); Width == 12 || Width == 13)
      return logicalImmediates(Width);
  // Any other value of these runs into `llvm_unreachable`. Each is known by what it prints for 1.
  std::string One = printWith(Asked, Plain, Index, 1).value_or("");
  std::string Zero = printWith(Asked, Plain, Index, 0).value_or("");
  auto Has = [&](StringRef Word) { return StringRef(One).contains(Word) && !StringRef(Zero).contains(Word); };
  if (Has("BYTE_1") || Has("UNUSED_SEXT"))
    return Below(Has("BYTE_1") ? 7 : 3);
  if (Has(", rtz"))
    return {0, 1, 2, 3, 4, 7};
  if (isArm(Asked.triple()) && Has(" ne"))
    return Below(15);
  // A vector immediate has its element size above the encoded bits.
  Numbers Splats = isArm(Asked.triple()) && Has("#0x1") && StringRef(One).contains(".i") ? Below(0xf00) : Numbers();
  for (int64_t ByteMask = 0; !Splats.empty() && ByteMask < 256; ++ByteMask)
    Splats.insert(0x1e00 + ByteMask);
  return Splats;
}

void addImmediateVariables(std::vector<Variable> &All, Printer &Asked, const Operands &Plain, unsigned Index) {
  Variable Found{Index, 0, {}};
  appendImmediates(Found, enumeratedValues(Asked, Plain, Index));
  if (!Found.Values.empty())
    return All.push_back(Found);
  uint64_t Bits = encodedBits(Asked, Plain, Index);
  // ARM's offsets have more bits where there is no index register.
  if (Index > 0 && isArm(Asked.triple()) && Plain[Index - 1].Is == Operand::Register &&
      Asked.desc().operands()[Index - 1].OperandType != MCOI::OPERAND_REGISTER) {
    Operands Absent = Plain;
    Absent[Index - 1].Number = 0;
    Bits |= encodedBits(Asked, Absent, Index);
  }
  if (!Bits) {
    appendImmediates(Found, {0, 1, 2});
    return All.push_back(Found);
  }
  unsigned Width = bit_width(Bits);
  unsigned Step = 1U << countr_zero(Bits);
  Numbers Samples = edgesBelow(Width, Step);
  for (int64_t Number = 0; Bits / Step < 1 << WidestWhole && isUIntN(Width, Number); Number += Step)
    Samples.insert(Number);
  bool IsNumber = isNumber(Asked, Plain, Index, Samples);
  if (!IsNumber && Width <= WidestWithFields)
    return addFields(All, Asked, Plain, Index, std::max(Width, isArm(Asked.triple()) ? 4U : 0U));
  if (!IsNumber && isArm(Asked.triple()))
    Samples = armImmediates(Asked, Plain, Index);
  else
    addNegatives(Samples, std::max(Width, 2U), Step);
  if (Asked.triple().isAMDGCN() && Width >= 16)
    addInlineConstants(Samples);
  appendImmediates(Found, Samples);
  if (Width >= NarrowestSymbol)
    Found.Values.push_back({Operand::Symbol, 0});
  All.push_back(Found);
}

} // namespace extractor
