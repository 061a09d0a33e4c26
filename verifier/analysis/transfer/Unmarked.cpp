//===- Unmarked.cpp - Unmarked ways to a secret variable ------------------===//

#include "verifier/analysis/transfer/Unmarked.h"
#include "verifier/analysis/transfer/ImageData.h"

using namespace llvm;

namespace onsoc::verifier {

using event::Standing;
using Doubt = std::optional<Standing>;

static constexpr RegionSet InImage = setOf(region::Image);

/// In an executable, an integer may spell an address, or a part of one.
static bool maySpellAddress(const Machine &M, const Value &Word,
                            const Bounds &Numbers) {
  return M.Subject.HasExecutable &&
         (Word.size() != M.Convention.PointerSize ||
          ((Word.mayBeForged() ||
            (Word.DerivedFrom & setOf(region::Absolute))) &&
           M.Layout.secretGlobalIn(Numbers.Low, Numbers.High + 1)));
}

/// Whether all that it can reach is known.
static bool isPlain(const Machine &M, const Destination &To) {
  return To.Where.Plus == InImage && !To.Where.Minus &&
         (To.isBounded() || isInUnitWithoutGlobals(M, To.Where));
}

Doubt doubtAbout(const Machine &M, const Value &Word) {
  if (!M.Layout.hasGlobals() || (Word.provenance() & setOf(region::SecretMark)))
    return std::nullopt;
  bool IsOpen = Word.DerivedFrom & InImage;
  for (const Form &Each : Word.Forms) {
    const Destination To{Destination::Space::Image, InImage, Each};
    if (Each.isNumber())
      IsOpen |= maySpellAddress(M, Word, Each.Offset.asUnsigned());
    else if (Each.Plus == InImage && !Each.Minus &&
             mayReadSecretGlobal(M, To, 1))
      return Standing::Guessed;
    else if ((Each.Plus | Each.Minus) & InImage)
      IsOpen |= !isPlain(M, To);
  }
  return IsOpen ? Doubt(Standing::Conventional) : std::nullopt;
}

void watchImage(Machine &M, State &Now) {
  if (!M.Layout.hasGlobals())
    return;
  if (M.Options.IsCompiled)
    M.claim(Standing::Conventional, NoUnmarkedWay);
  else
    Now.Exposed.Watched |= InImage;
}

static void escapeIf(Machine &M, State &Now, Doubt Is) {
  // Any integer may be read back, and then moved to an absolute address.
  if (M.Subject.HasExecutable)
    Now.escape(InImage);
  if (Is && !M.relyOn(*Is, NoUnmarkedWay))
    Now.Escaped |= InImage | setOf(region::Absolute);
}

void escapeUnmarked(Machine &M, State &Now, Cells Stored) {
  if (!M.Layout.hasGlobals())
    return;
  for (size_t At = 0; At < Stored.size(); At += M.Convention.PointerSize)
    // A secret is read back as one, and to follow that is a finding.
    if (const Cells Word =
            Stored.drop_front(At).take_front(M.Convention.PointerSize);
        !all_of(Word, std::mem_fn(&Cell::isSecret)))
      escapeIf(M, Now, doubtAbout(M, M.Values.read(Word, Now.Known)));
}

void escapeUnmarked(Machine &M, State &Now, Taint Stored) {
  escapeIf(M, Now, doubtAbout(M, Value::any(1, Stored.Provenance)));
}

} // namespace onsoc::verifier
