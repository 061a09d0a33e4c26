//===- Annotations.cpp - What a file declares of itself -------------------===//

#include "verifier/policy/Annotations.h"
#include "abi/AnnotationSection.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"
#include "verifier/policy/CrossCheck.h"
#include "verifier/policy/Version1.h"

using namespace llvm;

namespace onsoc::verifier {

Expected<Annotations> readAnnotations(const Image &File, Isa &Target) {
  AnnotationBuilder Builder(File, Target);
  for (ArrayRef<uint8_t> Bytes : File.AnnotationSections)
    if (Error E = readVersion1(toStringRef(Bytes), Builder))
      return failure(abi::AnnotationSection, std::move(E));

  std::map<uint64_t, Unit> Units;
  for (const Section &Each : File.Sections)
    if (Each.Name == abi::DeclarationSection)
      if (Error E = readUnits(toStringRef(Each.Bytes), Each.Address, Units))
        return failure(abi::DeclarationSection, std::move(E));
  Expected<std::vector<FunctionRecords>> Records =
      readRecords(File, Target, Units);
  if (Error E =
          Records ? crossCheck(Units, *Records, Builder) : Records.takeError())
    return failure(abi::RecordSection, std::move(E));
  return Builder.finish();
}

} // namespace onsoc::verifier
