//===- Shape.cpp - A call, as values in and out ---------------------------===//

#include "llvm_pass/Calls/Shape.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

using namespace llvm;
using namespace onsoc;

/// In bytes. Most of a large buffer is scratch, and is dropped later.
static constexpr int64_t LargestBuffer = 2048;
/// Of the caller's memory, no more than a block of a hash is copied.
static constexpr int64_t LargestCopy = 128;

std::vector<uint64_t> Shape::key() const {
  std::vector<uint64_t> Key;
  for (const Binding &B : Bindings)
    llvm::append_values(Key, static_cast<uint64_t>(B.K),
                        reinterpret_cast<uintptr_t>(B.Fixed),
                        B.Into.value_or(~0U), B.Offset);
  for (const Buffer &B : Buffers)
    llvm::append_values(Key, B.Bytes.size(), B.WordBytes);
  return Key;
}

bool Shape::readsCallersMemory() const {
  return any_of(Buffers, [](const Buffer &B) { return !B.Local; });
}

static std::optional<Kind> kindOfPointer(const Facts &Given,
                                         const Footprint &Use, bool Exact) {
  if (Given.Regions == OnChipMemory)
    return Kind::OnChipPointer;
  if (Given.Regions == (OutputMemory | StateMemory))
    return Kind::SecretOutputPointer;
  // Working values are kept out of an output only where all stores are seen.
  if (Given.Regions == OutputMemory && !Use.Reads)
    return Kind::OutputPointer;
  if (!Use.Writes && (!Exact || Given.Regions & ~PlainMemory) &&
      !(Given.Regions & OnChipMemory))
    return Kind::SecretPointer;
  if (Given.Regions == PlainMemory)
    return Kind::Public;
  return std::nullopt;
}

namespace {

class Shaper {
public:
  Shaper(CallBase &Call, const Secrecy &S, bool Exact)
      : Call(Call), DL(Call.getDataLayout()), S(S), Exact(Exact) {}

  bool bind(unsigned Number, const Footprint &Use);
  Shape finish();

private:
  bool bindLocal(unsigned Number, const Footprint &Use);
  void addBuffer(const Buffer &Touched, int64_t Offset, Binding &B);
  void mergeOverlaps();

  CallBase &Call;
  const DataLayout &DL;
  const Secrecy &S;
  const bool Exact;
  /// Until finish(), an offset is from the start of the local.
  Shape Result;
};

} // namespace

void Shaper::addBuffer(const Buffer &Touched, int64_t Offset, Binding &B) {
  B.Into = Result.Buffers.size();
  B.Offset = Offset;
  Result.Buffers.push_back(Touched);
}

bool Shaper::bindLocal(unsigned Number, const Footprint &Use) {
  int64_t Offset = 0;
  auto *Local = dyn_cast<AllocaInst>(
      stripConstantSteps(Call.getArgOperand(Number), Offset));
  const std::optional<TypeSize> Size =
      Local ? Local->getAllocationSize(DL) : std::nullopt;
  if (!Size || Size->isScalable() || S.holdsAnnotatedPointer(Local))
    return false;
  Span Bytes{0, static_cast<int64_t>(Size->getFixedValue())};
  if (Use.IsBounded)
    Bytes = {std::max(Bytes.Begin, Offset + Use.Possible.Begin),
             std::min(Bytes.End, Offset + Use.Possible.End)};
  Bytes.End = std::max(Bytes.Begin, Bytes.End);
  Result.AllHoldSecrets &= !Use.Reads || S.holdsSecret(Local);
  addBuffer({Local, Number, Bytes, Use.WordBytes}, Offset,
            Result.Bindings.back());
  return Bytes.size() <= LargestBuffer;
}

bool Shaper::bind(unsigned Number, const Footprint &Use) {
  Value *Argument = Call.getArgOperand(Number);
  const Facts Given = S.factsOf(Argument);
  Binding &B = Result.Bindings.emplace_back();
  if (!Argument->getType()->isPointerTy()) {
    B.K = Given.Origin ? Kind::Secret : Kind::Public;
    if (Exact)
      B.Fixed = dyn_cast<Constant>(Argument);
    return B.Fixed || (Argument->getType()->isIntegerTy() &&
                       Given.Locals.empty() && !(Given.Regions & ~PlainMemory));
  }
  if (Given.Origin || Call.isPassPointeeByValueArgument(Number))
    return false;
  if (!Given.Locals.empty())
    return bindLocal(Number, Use);
  if (!Exact && Use.IsBounded && !Use.Writes && Use.Certain == Use.Possible &&
      Use.Certain.size() <= LargestCopy) {
    Result.AllHoldSecrets &= S.readsSecret(Argument);
    addBuffer({nullptr, Number, Use.Certain, Use.WordBytes}, 0, B);
    return true;
  }
  if (isa<Constant>(Argument) &&
      (Exact || isa<ConstantData, Function>(Argument))) {
    B.Fixed = cast<Constant>(Argument);
    return true;
  }
  const std::optional<Kind> K = kindOfPointer(Given, Use, Exact);
  B.K = K.value_or(Kind::Public);
  Result.AllHoldSecrets &= B.K == Kind::Public || S.readsSecret(Argument);
  return K.has_value();
}

/// Arguments that may reach the same bytes must share a buffer.
void Shaper::mergeOverlaps() {
  const SmallVector<Buffer> Separate = std::exchange(Result.Buffers, {});
  IntEqClasses Classes(Separate.size());
  for (auto [First, A] : enumerate(Separate))
    for (auto [Second, B] : enumerate(Separate))
      if (A.Local && A.Local == B.Local && A.Bytes.overlaps(B.Bytes))
        Classes.join(First, Second);
  Classes.compress();
  for (auto [Number, B] : enumerate(Separate)) {
    if (Classes[Number] == Result.Buffers.size())
      Result.Buffers.push_back(B);
    Buffer &Merged = Result.Buffers[Classes[Number]];
    Merged.Bytes.include(B.Bytes);
    Merged.WordBytes = std::max(Merged.WordBytes, B.WordBytes);
  }
  for (Binding &B : Result.Bindings)
    if (B.Into) {
      B.Into = Classes[*B.Into];
      B.Offset -= Result.Buffers[*B.Into].Bytes.Begin;
    }
}

Shape Shaper::finish() {
  mergeOverlaps();
  for (auto [Number, B] : enumerate(Result.Bindings))
    if (!B.Into && !B.Fixed)
      Result.Slots.push_back({Call.getArgOperand(Number)->getType(), B.K,
                              std::nullopt, static_cast<int64_t>(Number)});
  // Bytes are gathered into words of the size that the helper computes with.
  unsigned Widest = 4;
  for (const Buffer &B : Result.Buffers)
    Widest = std::max(Widest, std::min(B.WordBytes, 8U));
  for (auto [Number, B] : enumerate(Result.Buffers)) {
    B.WordBytes = B.WordBytes == 4 ? 4 : PowerOf2Ceil(Widest);
    for (int64_t Offset = 0; Offset < B.Bytes.size(); Offset += B.WordBytes) {
      const unsigned Bytes =
          std::min<int64_t>(B.WordBytes, B.Bytes.size() - Offset);
      Result.Slots.push_back({Type::getIntNTy(Call.getContext(), 8 * Bytes),
                              Kind::Secret, Number, Offset});
    }
  }
  return std::move(Result);
}

std::optional<Shape> onsoc::shapeOf(CallBase &Call, const Profile &Callee,
                                    const Secrecy &S, bool Exact) {
  Shaper Worker(Call, S, Exact);
  for (auto [Number, Use] : enumerate(Callee.Footprints))
    if (!Worker.bind(Number, Use))
      return std::nullopt;
  return Worker.finish();
}
