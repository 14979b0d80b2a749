// A level of a tree chooses one of the instruction's types, and for an access then its ordering, its type in memory
// and its alignment. Only what the machine verifier might accept is asked: the rules assume that much.

#include "Legalizer.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"

using namespace llvm;

namespace extractor {

/// Marks a child that is a row of `legality.steps`.
static constexpr uint32_t IsStep = 1U << 31;
/// The last alignment that is asked about, as a power of two.
static constexpr unsigned MostAlignment = 7;

uint32_t RowNumbering::number(ArrayRef<uint32_t> Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()), Words.size() * sizeof(uint32_t));
  auto [Entry, IsNew] = Numbers.try_emplace(Bytes, Values.size());
  if (IsNew)
    Values.push_back(Words.vec());
  return Entry->second;
}

/// See `legality.nodes` in analysis/model/src/target/schema.rs.
static uint32_t typeWord(LLT Ty) {
  if (!Ty.isValid())
    return 0;
  LLT Element = Ty.getScalarType();
  uint32_t Lanes = Ty.isVector() ? Ty.getElementCount().getKnownMinValue() : 0;
  uint32_t Word = Element.isPointer() ? 1U << 31 | Element.getAddressSpace() : Element.getScalarSizeInBits() & 0xffff;
  return Word | (Lanes & 0x3fff) << 16 | (Ty.isScalableVector() ? 1U << 30 : 0);
}

static std::vector<LLT> commonTypes(const Probe &Asked) {
  const Triple &TT = Asked.machine().getTargetTriple();
  auto Pointer = [&](unsigned Space) { return LLT::pointer(Space, Asked.machine().getPointerSizeInBits(Space)); };
  std::vector<LLT> All;
  for (unsigned Bits : {1, 8, 16, 24, 32, 48, 64, 80, 96, 128, 256, 512})
    All.push_back(LLT::scalar(Bits));
  for (unsigned Space : seq(TT.isAMDGCN() ? 9U : 1U))
    All.push_back(Pointer(Space));
  for (LLT Element : {LLT::scalar(1), LLT::scalar(8), LLT::scalar(16), LLT::scalar(32), LLT::scalar(64), Pointer(0)}) {
    for (unsigned Lanes : {1, 2, 3, 4, 8, 16, 32, 64}) {
      unsigned Bits = Lanes * Element.getScalarSizeInBits();
      if (Lanes > 1 && Bits <= 1024)
        All.push_back(LLT::fixed_vector(Lanes, Element));
      if (Lanes != 3 && Bits <= 512 && (TT.isAArch64() || TT.isRISCV()))
        All.push_back(LLT::scalable_vector(Lanes, Element));
    }
  }
  return All;
}

static uint64_t bitsOf(LLT Ty) { return Ty.getSizeInBits().getKnownMinValue(); }

static bool haveSameLanes(LLT A, LLT B) {
  return A.isVector() == B.isVector() && (!A.isVector() || A.getElementCount() == B.getElementCount());
}

static bool isPartOf(LLT Part, LLT Whole) {
  return bitsOf(Part) < bitsOf(Whole) && bitsOf(Whole) % bitsOf(Part) == 0 &&
         (!Part.isVector() || (Whole.isVector() && Part.isScalableVector() == Whole.isScalableVector()));
}

static bool isAccess(unsigned Opcode) { return Opcode >= TargetOpcode::G_LOAD && Opcode < TargetOpcode::G_FENCE; }

static bool mayBeAtomic(LLT Ty) {
  return Ty.isVector() ? Ty == LLT::fixed_vector(2, 16)
                       : bitsOf(Ty) >= 8 && bitsOf(Ty) <= 128 && isPowerOf2_64(bitsOf(Ty));
}

/// Whether \p Next may be the type of an instruction that has the types \p Before.
static bool isPlausible(unsigned Opcode, ArrayRef<LLT> Before, LLT Next) {
  using namespace TargetOpcode;
  bool IsOffset = Next == LLT::scalar(32) || Next == LLT::scalar(64);
  if (Before.size() >= 2)
    return Opcode == G_ATOMIC_CMPXCHG_WITH_SUCCESS ? Next.isPointer() : IsOffset || Next == LLT::scalar(16);
  if (Before.empty()) {
    if (is_contained({G_INDEXED_STORE, G_MEMCPY, G_MEMCPY_INLINE, G_MEMMOVE, G_MEMSET, G_BZERO}, Opcode))
      return Next.isPointer();
    return !isAccess(Opcode) || Opcode < G_ATOMIC_CMPXCHG_WITH_SUCCESS || mayBeAtomic(Next);
  }
  LLT First = Before.front();
  bool HaveSameElement = First.getScalarType() == Next.getScalarType();
  switch (Opcode) {
  case G_INDEXED_STORE:
    return true;
  case G_ATOMIC_CMPXCHG_WITH_SUCCESS:
    return Next == LLT::scalar(1) || IsOffset;
  case G_BITCAST:
    return First.getSizeInBits() == Next.getSizeInBits();
  case G_MERGE_VALUES:
    return First.isScalar() && Next.isScalar() && isPartOf(Next, First);
  case G_UNMERGE_VALUES:
    return isPartOf(First, Next);
  case G_CONCAT_VECTORS:
    return Next.isVector() && HaveSameElement && isPartOf(Next, First);
  case G_INSERT:
    return bitsOf(Next) < bitsOf(First) && !First.isScalableVector() && (!Next.isVector() || HaveSameElement);
  case G_EXTRACT:
    return bitsOf(First) < bitsOf(Next) && !Next.isScalableVector() && (!First.isVector() || HaveSameElement);
  case G_SHUFFLE_VECTOR:
  case G_INSERT_SUBVECTOR:
  case G_EXTRACT_SUBVECTOR:
    return HaveSameElement;
  case G_BUILD_VECTOR:
    return First.isFixedVector() && Next == First.getElementType();
  case G_BUILD_VECTOR_TRUNC:
  case G_SPLAT_VECTOR:
  case G_INSERT_VECTOR_ELT:
    return First.isVector() && !Next.isVector() && bitsOf(Next) <= 64;
  case G_SELECT:
  case G_FPOWI:
    return Next.isScalar() || haveSameLanes(First, Next);
  default:
    if (Opcode == G_EXTRACT_VECTOR_ELT || (Opcode >= G_VECREDUCE_FADD && Opcode <= G_VECREDUCE_UMIN))
      return !First.isVector() && bitsOf(First) <= 64 && Next.isVector();
    return isAccess(Opcode) ? Next.isPointer() : haveSameLanes(First, Next);
  }
}

/// Whether \p Value may be loaded from \p Memory, or stored to it.
static bool mayBeInMemory(LLT Value, LLT Memory) {
  if (Memory == Value || (Memory.isScalar() && Memory.getSizeInBits() == Value.getSizeInBits()))
    return true;
  return haveSameLanes(Value, Memory) && Value.getScalarType().isScalar() && Memory.getScalarType().isScalar() &&
         bitsOf(Memory) < bitsOf(Value);
}

namespace {

/// Builds the tree of one opcode.
struct TreeBuilder {
  LegalityTrees &Trees;
  const LegalizerInfo &Info;
  ArrayRef<LLT> Common;
  unsigned Opcode;
  size_t NumTypes;
  /// Whether each question gets its own protection against a crash, which is slow.
  bool IsCareful = false;
  SmallVector<LLT, 4> Types = {};
  LegalityQuery::MemDesc Access = {};

  /// A node with a child for each of \p Keys for which \p Child gives one.
  template <typename Keys, typename Visit> uint32_t node(const Keys &All, Visit Child) {
    SmallVector<uint32_t, 32> Chosen;
    SmallVector<uint32_t, 32> Children = {None};
    for (const auto &Each : All) {
      auto [Key, Found] = Child(Each);
      if (Found != None) {
        Chosen.push_back(Key);
        Children.push_back(Found);
      }
    }
    if (Chosen.empty())
      return None;
    Children.front() = Trees.Nodes.number(Chosen);
    return Trees.Nodes.number(Children);
  }

  uint32_t step() {
    uint32_t Found = None;
    auto Ask = [&] {
      LegalizeActionStep Step = Info.getAction({Opcode, Types, {Access, Access}});
      bool HasType = Step.Action > LegalizeActions::Legal && Step.Action <= LegalizeActions::Bitcast;
      uint32_t Action = std::min(Step.Action, LegalizeActions::Unsupported);
      Found = IsStep | Trees.Steps.number({Action, HasType ? Step.TypeIdx : 0, HasType ? typeWord(Step.NewType) : 0});
    };
    if (IsCareful)
      finishes(Ask);
    else
      Ask();
    return Found;
  }

  uint32_t byAlignment() {
    uint32_t Last = None;
    return node(seq(MostAlignment + 1), [&](unsigned Power) {
      Access.AlignInBits = uint64_t(8) << Power;
      bool IsSplit = Access.Ordering != AtomicOrdering::NotAtomic && Access.AlignInBits < bitsOf(Access.MemoryTy);
      // No rule looks for more than twice the size.
      if (Access.AlignInBits <= 2 * PowerOf2Ceil(bitsOf(Access.MemoryTy)) || Last == None)
        Last = IsSplit ? None : step();
      return std::pair(Power, Last);
    });
  }

  uint32_t byOrdering() {
    static constexpr std::array Orderings = {AtomicOrdering::NotAtomic,
                                             AtomicOrdering::Unordered,
                                             AtomicOrdering::Monotonic,
                                             AtomicOrdering::Acquire,
                                             AtomicOrdering::Release,
                                             AtomicOrdering::AcquireRelease,
                                             AtomicOrdering::SequentiallyConsistent};
    LLT Value = Types[Opcode == TargetOpcode::G_INDEXED_STORE ? 1 : 0];
    SmallVector<LLT> InMemory(make_filter_range(Common, [&](LLT Memory) { return mayBeInMemory(Value, Memory); }));
    bool MayBeAtomic = mayBeAtomic(Value) && (NumTypes == 2 || Opcode == TargetOpcode::G_ATOMIC_CMPXCHG_WITH_SUCCESS);
    return node(ArrayRef(Orderings).take_front(MayBeAtomic ? Orderings.size() : 1), [&](AtomicOrdering Ordering) {
      Access.Ordering = Ordering;
      return std::pair(static_cast<uint32_t>(Ordering), node(InMemory, [&](LLT Memory) {
                         Access.MemoryTy = Memory;
                         return std::pair(typeWord(Memory), byAlignment());
                       }));
    });
  }

  uint32_t byType() {
    if (Types.size() == NumTypes)
      return isAccess(Opcode) ? byOrdering() : step();
    return node(Common, [&](LLT Next) {
      if (!isPlausible(Opcode, Types, Next))
        return std::pair(0U, None);
      Types.push_back(Next);
      uint32_t Child = byType();
      Types.pop_back();
      return std::pair(typeWord(Next), Child);
    });
  }
};

} // namespace

Row LegalityTrees::add(Probe &Asked, ArrayRef<uint32_t> Opcodes) {
  std::vector<LLT> Common = commonTypes(Asked);
  Row Roots;
  for (unsigned Opcode : Opcodes) {
    SmallSet<unsigned, 4> Indexes;
    for (const MCOperandInfo &Operand : Asked.instrInfo().get(Opcode).operands())
      if (Operand.isGenericType())
        Indexes.insert(Operand.getGenericTypeIndex());
    auto Build = [&](bool IsCareful) {
      return TreeBuilder{*this, *Asked.subtarget().getLegalizerInfo(), Common, Opcode, Indexes.size(), IsCareful}
          .byType();
    };
    uint32_t Root = None;
    Roots.push_back(survives([&] { Root = Build(false); }) ? Root : Build(true));
  }
  return Roots;
}

uint32_t LegalityTrees::copy(const LegalityTrees &Other, uint32_t Root, std::map<uint32_t, uint32_t> &Copied) {
  if (Root == None)
    return None;
  if (Root & IsStep)
    return IsStep | Steps.number(Other.Steps.values()[Root & ~IsStep]);
  if (auto Known = Copied.find(Root); Known != Copied.end())
    return Known->second;
  Row Node = Other.Nodes.values()[Root];
  Node.front() = Nodes.number(Other.Nodes.values()[Node.front()]);
  for (uint32_t &Child : drop_begin(Node))
    Child = copy(Other, Child, Copied);
  return Copied[Root] = Nodes.number(Node);
}

} // namespace extractor
