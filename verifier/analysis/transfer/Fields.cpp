//===- Fields.cpp - What a policy says that a struct holds ----------------===//

#include "verifier/analysis/transfer/Fields.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr StringLiteral IndexAvoidsFields =
    "an index into a struct stays clear of the fields that are declared";

static void assumeKind(Machine &M, Kind Is, const std::string &Name) {
  if (Is == Kind::SecretOutputPointer)
    M.assume(Name + " leads to secret state that the caller keeps in DRAM");
  if (Is == Kind::OutputPointer)
    M.assume("what is stored through " + Name + " may be published");
  if (Is == Kind::OnChipPointer)
    M.assume(Name + " leads to on-chip memory");
}

Value declarePointer(Machine &M, const Parameter &Declared,
                     const std::string &Name) {
  const unsigned Size = M.Convention.PointerSize;
  if (!Declared.Addresses.empty()) {
    M.assume(Name + " leads to " + M.describe(Declared.Addresses));
    return M.Layout.imagePointers(Declared.Addresses);
  }
  if (Declared.Is == Kind::Public)
    return Value::any(Size, setOf(region::Foreign));
  const std::optional<RegionId> Region = M.Layout.addDeclared(Declared, Name);
  if (!Region) {
    M.giveUp("more than " + Twine(popcount(region::Declared)) +
             " arguments are annotated pointers");
    return Value::any(Size, setOf(region::Foreign));
  }
  assumeKind(M, Declared.Is, Name);
  if (Declared.Is != Kind::OutputPointer && !Declared.holdsNoSecret()) {
    M.Unused.push_back({Name, setOf(*Region), 0});
    M.HasSeenSecret = true;
  }
  if (!Declared.Fields.empty())
    M.assume("the fields of " + Name + " hold what the entry says");
  for (const Field &Each : Declared.Fields) {
    Value Held =
        Each.Holds.Fixed
            ? Value::exactly(*Each.Holds.Fixed, Each.Size ? Each.Size : Size)
            : declarePointer(M, Each.Holds,
                             "field " + utostr(Each.Offset) + " of " + Name);
    M.Layout.addField(*Region, Each.Offset, std::move(Held));
  }
  return Form(*Region, Interval::exactly(0, Size));
}

static auto fieldsNear(const Machine &M, const Destination &At, uint64_t Size) {
  using Held = Regions::FieldValue;
  return make_filter_range(
      At.In == Destination::Space::Buffer
          ? ArrayRef<Held>(M.Layout.declared(At.region()).Fields)
          : ArrayRef<Held>(),
      [&At, Size](const Held &Each) {
        return !At.isBounded() || (At.lowest() < Each.Offset + Each.Is.size() &&
                                   Each.Offset < At.end(Size));
      });
}

void loadFields(Machine &M, const Destination &From, MutableCells Into) {
  for (const auto &[Offset, Held] : fieldsNear(M, From, Into.size())) {
    CellBuffer Bytes(Held.size());
    M.Values.define(Bytes, Held);
    for (auto [I, Byte] : enumerate(Bytes))
      if (const uint64_t At = Offset + I - From.lowest(); At < Into.size())
        Into[At] = Byte;
  }
}

RegionSet fieldsInReach(Machine &M, const Destination &From, uint64_t Size) {
  RegionSet Found = 0;
  for (const Regions::FieldValue &Each : fieldsNear(M, From, Size))
    Found |= Each.Is.provenance();
  return Found && M.relyOn(event::Standing::Guessed, IndexAvoidsFields) ? 0
                                                                        : Found;
}

void checkStoreToFields(Machine &M, const Destination &To, uint64_t Size) {
  const auto Fields = fieldsNear(M, To, Size);
  if (Fields.empty())
    return;
  if (To.isExact())
    M.giveUp("field " + Twine(Fields.begin()->Offset) + " of " +
             M.Layout.declared(To.region()).Argument +
             " is written, though the entry says what it holds");
  else
    M.claim(event::Standing::Guessed, IndexAvoidsFields);
}

} // namespace onsoc::verifier
