//===- Fuzzer.cpp - What libFuzzer tries ----------------------------------===//
//
// The first byte of an input chooses what reads the rest: the policy parser,
// the file loader and then the analysis, or a check of interval arithmetic
// against the numbers that it stands for.
//
//===----------------------------------------------------------------------===//

#include "verifier/Inputs.h"
#include "verifier/Support.h"
#include "verifier/analysis/Analysis.h"
#include "verifier/analysis/domain/Interval.h"
#include "verifier/list/Prototypes.h"
#include "verifier/loader/InputFile.h"
#include "verifier/policy/Policy.h"
#include "verifier/report/Baseline.h"
#include "llvm/Support/JSON.h"
#include <fuzzer/FuzzedDataProvider.h>

using namespace llvm;
using namespace onsoc::verifier;

static void require(bool Holds) {
  if (!Holds)
    abort();
}

static void fuzzText(StringRef Text) {
  require(json::isUTF8(printable(Text)));
  consumeError(parseWaivers(Text).takeError());
  consumeError(parseResolution(Text).takeError());
  consumeError(Baseline::parse(Text).takeError());
  if (Policy Read; !errorToBool(parsePolicy(Text, "policy", Read)))
    for (const Entry &Each : Read.Entries)
      for (const Architecture Arch : {Architecture::X86_64, Architecture::Arm})
        consumeError(place(Each, isaFor(Arch)).takeError());
}

static void analyseFunctions(const LoadedFile &Subject) {
  static const Entry Guess =
      cantFail(parseEntry("f(output*, secret*[0:16], public, secret)"));
  const AnalysisOptions Options{/*Kernel=*/true, /*Listing=*/false,
                                /*States=*/true,
                                /*Effort=*/300};
  const Image &File = *Subject.Contents;
  Isa &Target = isaFor(File.Arch);
  LinkedProgram Alone({&Subject});
  readBtf(File, nullptr);
  unsigned Left = 3;
  for (const auto &[Start, Declared] : Subject.Notes.Functions)
    if (Left && Left--)
      analyse(Alone.Code, Alone.Finder, Target, Start, Declared, Options);
  for (const Symbol &Each : File.Symbols)
    if (File.isCode(Each.Address) && Left && Left--)
      analyse(Alone.Code, Alone.Finder, Target, File.withThumbBit(Each.Address),
              cantFail(place(Guess, Target)), Options);
}

static void fuzzFile(StringRef Bytes) {
  if (auto Files =
          expectedToOptional(unpack(MemoryBuffer::getMemBufferCopy(Bytes))))
    for (const std::unique_ptr<MemoryBuffer> &Each : *Files)
      if (auto Subject = expectedToOptional(loadFile(*Each)))
        analyseFunctions(*Subject);
}

/// Some interval, and a number that is in it.
static std::pair<Interval, Interval> consumeInterval(FuzzedDataProvider &Input,
                                                     unsigned Size) {
  auto Number = [&] {
    const uint64_t Bits = Input.ConsumeIntegral<uint64_t>();
    return Bits >> Input.ConsumeIntegralInRange(0, 63);
  };
  const uint64_t Low = Input.ConsumeBool() ? Number() : -Number();
  const uint64_t Stride = std::max<uint64_t>(Number() >> 1, 1),
                 Steps = Number() >> 1;
  const uint64_t Index = Input.ConsumeIntegralInRange<uint64_t>(0, Steps);
  return {Interval::of({Low, Low + Wide(Stride) * Steps, Stride}, Size),
          Interval::exactly(Low + Stride * Index, Size)};
}

static void fuzzIntervals(FuzzedDataProvider Input) {
  const unsigned Size = Input.PickValueInArray({1, 2, 4, 8}), Bits = 8 * Size;
  const auto [A, MemberOfA] = consumeInterval(Input, Size);
  const auto [B, MemberOfB] = consumeInterval(Input, Size);
  const uint64_t X = MemberOfA.first(), Y = MemberOfB.first();
  const int64_t SignedX = MemberOfA.signedFirst();
  auto Has = [](const std::optional<Interval> &Result, uint64_t Number) {
    if (!Result)
      abort();
    const uint64_t Offset =
        (Number - Result->first()) & Interval::maskOf(Result->size());
    require(Result->stride()
                ? Offset <= Result->span() && Offset % Result->stride() == 0
                : Offset == 0);
  };

  Has(A, X);
  Has(-A, -X);
  Has(A + B, X + Y);
  Has(A * B, X * Y);
  Has(A & B, X & Y);
  Has(A | B, X | Y);
  Has(A ^ B, X ^ Y);
  Has(A.shiftLeft(B), Y < Bits ? X << Y : 0);
  Has(A.shiftRight(B, /*Signed=*/false), Y < Bits ? X >> Y : 0);
  Has(A.shiftRight(B, /*Signed=*/true), SignedX >> std::min<uint64_t>(Y, 63));
  Has(A.rotateRight(B), X >> Y % Bits | X << (Bits - Y % Bits) % Bits);
  Has(A.truncate(1), X);
  Has(A.zeroExtend(8), X);
  Has(A.signExtend(8), SignedX);
  Has(A.join(B), X);
  Has(A.join(B), Y);
  Has(A.meet(B.join(MemberOfA)), X);
  if (X != Y)
    Has(A.without(Y), X);
  if (A.contains(B))
    Has(A, Y);
  if (!A.isExact()) {
    Has(A.extendUp(Y), X);
    Has(A.extendDown(Y), X);
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Input(reinterpret_cast<const char *>(Data), Size);
  if (Input.consume_front("T"))
    fuzzText(Input);
  else if (Input.consume_front("F"))
    fuzzFile(Input);
  else if (Input.consume_front("I"))
    fuzzIntervals({Input.bytes_begin(), Input.size()});
  return 0;
}
