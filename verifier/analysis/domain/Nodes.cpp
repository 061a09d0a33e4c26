//===- Nodes.cpp - The values that cells are bytes of ---------------------===//

#include "verifier/analysis/domain/Nodes.h"

using namespace llvm;

namespace onsoc::verifier {

/// Beyond this, a path forgets its oldest facts.
static constexpr size_t MaxFacts = 48;

unsigned Nodes::ValueInfo::getHashValue(const Value *Key) {
  // hash_combine() costs more than the lookup.
  uint64_t Hash = Key->DerivedFrom;
  for (const Form &Each : Key->Forms)
    for (const uint64_t Part : {Each.Plus, Each.Offset.first(),
                                Each.Offset.span(), uint64_t(Each.Anchor)})
      Hash = (rotl(Hash, 29) + Part) * 0x9e3779b97f4a7c15;
  return Hash >> 32;
}

bool Nodes::ValueInfo::isEqual(const Value *A, const Value *B) {
  auto IsReal = [](const Value *Key) {
    return Key != getEmptyKey() && Key != getTombstoneKey();
  };
  return A == B || (IsReal(A) && IsReal(B) && *A == *B);
}

Nodes::Nodes(const AddressSpace &Addresses)
    : Addresses(Addresses), Table(Cell::FirstNode), Values{nullptr},
      Provenances{0} {}

uint32_t Nodes::intern(Value Is) {
  if (const Form *Only = Is.only();
      Only && Only->isNumber() && Only->Offset.isAny() && !Is.DerivedFrom)
    return 0;
  for (Form &Each : Is.Forms)
    Addresses.classify(Each);
  if (const uint32_t Known = ValueIndices.lookup(&Is))
    return Known;
  Provenances.push_back(Is.provenance());
  Values.push_back(&Interned.emplace_back(std::move(Is)));
  return ValueIndices[Values.back()] = Values.size() - 1;
}

NodeId Nodes::create(NodeId Cause) {
  // The solver stops well before this.
  if (Table.size() >= Cell::NodeLimit)
    report_fatal_error("the analysis made too many values");
  Node Fresh;
  Fresh.StepIndex = CurrentStep;
  if (Cause) {
    const Node &From = Table[Cause];
    // No instruction touches a secret at a join.
    const bool Skip = From.Is == Node::Kind::Phi;
    Fresh.Parent = Skip ? From.Parent : Cause;
    Fresh.Depth = From.Depth + !Skip;
    Fresh.Source = From.Source;
  }
  Table.push_back(Fresh);
  return Table.size() - 1;
}

/// Applies a fact about a word, or about its low bytes, to the word's value.
static void narrow(Value &Word, const Value &Learnt) {
  const unsigned Size = Word.size();
  if (Learnt.size() != Size && !(Word.isNumber() && Learnt.isNumber()))
    return;
  if (Learnt.size() >= Size) {
    Value Same = Learnt.bytes(0, Size);
    const Form *Old = Word.only();
    if (Old && Same.only() && Old->hasBasesOf(Same.Forms[0]))
      Same.Forms[0].Offset =
          Same.Forms[0].Offset.meet(Old->Offset).value_or(Old->Offset);
    Word = std::move(Same);
    return;
  }
  // The low bytes say something only if the others are an extension of them.
  const Interval Whole = Word.range(), Any = Interval::any(Learnt.size());
  const Interval Low =
      Learnt.range().meet(Whole.truncate(Any.size())).value_or(Any);
  if (Any.zeroExtend(Size).contains(Whole))
    Word.Forms = {Form(Whole.meet(Low.zeroExtend(Size)).value_or(Whole))};
  else if (Any.signExtend(Size).contains(Whole))
    Word.Forms = {Form(Whole.meet(Low.signExtend(Size)).value_or(Whole))};
}

Value Nodes::view(Cell First, unsigned Size, const Facts &Known) const {
  const Node &Whole = Table[First.node()];
  Value Result = Whole.Size && Whole.ValueIndex
                     ? Values[Whole.ValueIndex]->bytes(First.index(), Size)
                     : Value::any(Size, Provenances[Whole.ValueIndex]);
  const bool Related = Whole.RootSize && First.index() == 0;
  if (!Whole.HasFacts && !(Related && Table[Whole.Root.node()].HasFacts))
    return Result;

  for (const Fact &Each : Known) {
    if (Each.First == First) {
      narrow(Result, *Values[Each.ValueIndex]);
    } else if (Related && Each.First == Whole.Root) {
      const Value &OfRoot = *Values[Each.ValueIndex];
      const unsigned Shared = std::min<unsigned>(Each.Size, Whole.RootSize);
      narrow(Result, compute(Op::Add, OfRoot.bytes(0, Shared),
                             Value::exactly(Whole.Detail, Shared)));
    }
  }
  return Result;
}

Value Nodes::read(Cells Word, const Facts &Known) const {
  const unsigned Size = Word.size();
  if (std::optional<uint64_t> Number = constantIn(Word))
    return Value::exactly(*Number, Size);
  if (Word[0].hasNode()) {
    const unsigned Low = runLength(Word);
    if (Low == Size)
      return view(Word[0], Size, Known);
    if (constantIn(Word.drop_front(Low)) == 0U)
      return view(Word[0], Low, Known).extend(Size, /*Signed=*/false);
  }

  Interval Sum = Interval::exactly(0, Size);
  RegionSet DerivedFrom = 0;
  for (unsigned At = 0, Length = 0; At < Size; At += Length) {
    Length = runLength(Word.drop_front(At));
    const Value Part = Word[At].isConstant()
                           ? Value::exactly(Word[At].byte(), 1)
                           : view(Word[At], Length, Known);
    DerivedFrom |= Part.provenance();
    Sum = Sum +
          Part.range().zeroExtend(Size).shiftLeft(Interval::exactly(8 * At, 8));
  }
  return Value::number(Sum, DerivedFrom | setOf(region::Forged));
}

std::optional<Value> Nodes::pointerBehind(Cells Low, const Facts &Known) const {
  if (!isOfPointer(Low[0]) || Low[0].index() || runLength(Low) != Low.size())
    return std::nullopt;
  return view(Low[0], Table[Low[0].node()].Size, Known);
}

std::optional<uint64_t> Nodes::shapeOf(Cells Word) const {
  const Node &Own = Table[Word[0].node()];
  const unsigned Low = runLength(Word);
  if (!Word[0].hasNode() || Own.HasFacts || Own.RootSize ||
      isOfPointer(Word[0]) || constantIn(Word.drop_front(Low)) != 0U)
    return std::nullopt;
  return Make_64(Own.ValueIndex, Own.Size << 16 | Word[0].index() << 8 | Low);
}

void Nodes::learn(Cells Word, const Value &Narrower, Facts &Known) {
  const unsigned Size = runLength(Word);
  if (!Word[0].hasNode() || anySecret(Word) ||
      !constantIn(Word.drop_front(Size)))
    return;
  Value Learnt = Narrower.bytes(0, Size);
  Cell First = Word[0];
  if (const Node &Own = Table[First.node()];
      First.index() == 0 && Size <= Own.RootSize) {
    Learnt = compute(Op::Sub, Learnt, Value::exactly(Own.Detail, Size));
    First = Own.Root;
  }
  const uint32_t Index = intern(std::move(Learnt));
  if (!Index)
    return;
  erase_if(Known, [&](const Fact &Each) {
    return Each.First == First && Each.Size == Size;
  });
  if (Known.size() == MaxFacts)
    Known.erase(Known.begin());
  Known.push_back({First, Size, Index});
  Table[First.node()].HasFacts = true;
}

bool Nodes::joinFacts(Facts &Into, const Facts &Other, bool Widen) {
  bool Changed = false;
  for (Fact &Own : Into) {
    auto Same = find_if(Other, [&](const Fact &Each) {
      return Each.First == Own.First && Each.Size == Own.Size;
    });
    if (Same != Other.end() && Same->ValueIndex == Own.ValueIndex)
      continue;
    const Value Theirs = view(Own.First, Own.Size, Other);
    Value Joined = *Values[Own.ValueIndex];
    if (Joined.covers(Theirs))
      continue;
    Changed = true;
    Joined.join(Theirs);
    const bool Useless = Widen || Joined.covers(view(Own.First, Own.Size, {}));
    Own.ValueIndex = Useless ? 0 : intern(std::move(Joined));
  }
  erase_if(Into, [](const Fact &Each) { return !Each.ValueIndex; });
  return Changed;
}

void Nodes::gather(Cells Bytes, Taint &Into) const {
  for (; !Bytes.empty(); Bytes = Bytes.drop_front(groupLength(Bytes))) {
    const Cell Byte = Bytes.front();
    if (!Byte.hasNode())
      continue;
    const Node &Own = Table[Byte.node()];
    Into.Provenance |= Provenances[Own.ValueIndex];
    if (Byte.isSecret() &&
        (!Into.Secret || Own.Depth < Table[Into.Secret].Depth))
      Into.Secret = Byte.node();
  }
}

bool Nodes::isOfPointer(Cell Byte) const {
  const uint32_t Index = Table[Byte.node()].ValueIndex;
  return Index && !Values[Index]->isNumber();
}

void Nodes::define(MutableCells Into, const Value &Is, unsigned SecretBytes,
                   NodeId Cause) {
  if (std::optional<uint64_t> Number = Is.constant()) {
    spell(*Number, Into);
    return;
  }
  Value Kept = Is;
  unsigned Significant = Into.size();
  if (SecretBytes) {
    // Which public buffer a secret address leads to no longer matters.
    Kept.DerivedFrom &= region::Tracked;
    const uint64_t Highest = Is.range().asUnsigned().High;
    Significant = divideCeil(bit_width(Highest), 8);
    if (Significant < Into.size())
      Kept = Kept.bytes(0, std::max(Significant, 1U));
  }
  const NodeId Id = create(SecretBytes ? Cause : 0);
  Table[Id].Size = Kept.size();
  Table[Id].ValueIndex = intern(std::move(Kept));
  for (unsigned I = 0; I < Into.size(); ++I)
    Into[I] =
        I < Significant ? Cell(Id, I, SecretBytes >> I & 1) : Cell::constant(0);
}

void Nodes::defineLike(MutableCells Into, Cells Model, NodeId Cause) {
  const NodeId Id = create(Cause), Original = Model.front().node();
  Table[Id].Size = Table[Original].Size;
  Table[Id].ValueIndex = Table[Original].ValueIndex;
  for (auto [Byte, Like] : zip_equal(Into, Model))
    Byte = Like.hasNode() ? Cell(Id, Like.index(), Like.isSecret()) : Like;
}

void Nodes::relate(Cells Defined, Cells Base, int64_t Delta) {
  if (!Defined[0].hasNode() || !Base[0].hasNode() || anySecret(Base))
    return;
  Cell Root = Base[0];
  unsigned Size = runLength(Base);
  if (const Node &Middle = Table[Root.node()];
      Root.index() == 0 && Size <= Middle.RootSize && isInt<32>(Delta)) {
    Delta += Middle.Detail;
    Root = Middle.Root;
  }
  if (!isInt<32>(Delta))
    return;
  Node &Own = Table[Defined[0].node()];
  Own.Root = Root;
  Own.RootSize = Size;
  Own.Detail = Delta;
}

NodeId Nodes::createOpaque(Taint From) {
  const NodeId Id = create(From.Secret);
  if (From.Provenance)
    Table[Id].ValueIndex = intern(Value::any(8, From.Provenance));
  return Id;
}

void Nodes::defineOpaque(MutableCells Into, Taint From) {
  if (From.Secret)
    From.Provenance &= region::Tracked;
  NodeId Id = 0;
  for (auto [I, Byte] : enumerate(Into)) {
    if (I % Cell::MaxIndex == 0)
      Id = createOpaque(From);
    Byte = Cell(Id, I % Cell::MaxIndex, From.Secret);
  }
}

void Nodes::defineSource(MutableCells Into, unsigned Description) {
  NodeId Id = 0;
  for (auto [I, Byte] : enumerate(Into)) {
    if (I % Cell::MaxIndex == 0) {
      Id = create(0);
      Table[Id].Is = Node::Kind::Source;
      Table[Id].Detail = Description;
      Table[Id].Source = Id;
    }
    Byte = Cell(Id, I % Cell::MaxIndex, /*Secret=*/true);
  }
}

NodeId Nodes::clone(NodeId Original) {
  const NodeId Id = create(Table[Original].Source ? Original : 0);
  Table[Id].Size = Table[Original].Size;
  Table[Id].ValueIndex = Table[Original].ValueIndex;
  markPhi(Id, 0);
  return Id;
}

void Nodes::markPhi(NodeId Id, JoinId Join) {
  Table[Id].Is = Node::Kind::Phi;
  Table[Id].Detail = Join;
}

} // namespace onsoc::verifier
