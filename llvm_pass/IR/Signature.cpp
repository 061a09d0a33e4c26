//===- Signature.cpp - What a function declares ---------------------------===//

#include "llvm_pass/IR/Signature.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral KindNames[] = {
    "public",  "secret",  "output",        "secret*",
    "output*", "onchip*", "secret-output*"};

StringRef onsoc::spell(Kind K) { return KindNames[static_cast<unsigned>(K)]; }

std::optional<Kind> onsoc::parseKind(StringRef Text) {
  const auto *Found = find(KindNames, Text);
  if (Found == std::end(KindNames))
    return std::nullopt;
  return static_cast<Kind>(Found - KindNames);
}

std::string onsoc::spell(const ByteRanges &Ranges) {
  std::string Text;
  for (const ByteRange &R : Ranges)
    Text += ("[" + Twine(R.Begin) + ":" + Twine(R.End) + "]").str();
  return Text;
}

std::optional<ByteRanges> onsoc::parseRanges(StringRef Text) {
  ByteRanges Ranges;
  while (!Text.empty()) {
    ByteRange R{};
    if (!Text.consume_front("[") || Text.consumeInteger(10, R.Begin) ||
        !Text.consume_front(":") || Text.consumeInteger(10, R.End) ||
        !Text.consume_front("]") || R.Begin >= R.End)
      return std::nullopt;
    Ranges.push_back(R);
  }
  return Ranges;
}

static Expected<Parameter> parseParameter(StringRef Text) {
  StringRef Name = Text.take_until([](char C) { return C == '['; });
  std::optional<Kind> K = parseKind(Name);
  std::optional<ByteRanges> Ranges = parseRanges(Text.drop_front(Name.size()));
  if (!K || K == Kind::Output || !Ranges ||
      (!Ranges->empty() && K != Kind::SecretPointer &&
       K != Kind::SecretOutputPointer))
    return createStringError("'" + Text + "' is not a kind of argument");
  return Parameter{*K, *Ranges};
}

Expected<Signature> Signature::parse(StringRef Text) {
  Text = Text.trim();
  if (!Text.consume_front("(") || !Text.contains(')'))
    return createStringError("expected '(KIND, ...)'");
  auto [List, Rest] = Text.split(')');

  Signature S;
  if (!List.trim().empty())
    for (StringRef Item : split(List, ',')) {
      Expected<Parameter> P = parseParameter(Item.trim());
      if (!P)
        return P.takeError();
      S.Parameters.push_back(*P);
    }

  S.IrqsOff = Rest.consume_back("irqs-off");
  Rest = Rest.trim();
  if (Rest.empty())
    return S;
  std::optional<Kind> Result;
  if (Rest.consume_front("->"))
    Result = parseKind(Rest.trim());
  if (!Result)
    return createStringError("'" + Rest.trim() + "' is not a kind of result");
  S.Result = *Result;
  return S;
}

std::string Signature::str() const {
  auto Spell = [](const Parameter &P) {
    return spell(P.K).str() + spell(P.Ranges);
  };
  std::string Text = "(" + join(map_range(Parameters, Spell), ", ") + ")";
  if (Result != Kind::Public)
    Text += " -> " + spell(Result).str();
  return IrqsOff ? Text + " irqs-off" : Text;
}

static StringRef signatureText(const Function &F) {
  return F.getFnAttribute(SignatureAttribute).getValueAsString();
}

Signature Signature::of(const Function &F) {
  return isAnnotated(F) ? cantFail(parse(signatureText(F))) : Signature();
}

Signature Signature::ofCallee(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee ? of(*Callee) : Signature();
}

bool Signature::hasSecretsInRegisters() const {
  return Result == Kind::Secret || any_of(Parameters, [](const Parameter &P) {
           return P.K == Kind::Secret;
         });
}

bool onsoc::isAnnotated(const Function &F) {
  return F.hasFnAttribute(SignatureAttribute);
}

SmallVector<unsigned> onsoc::sourcePositionsOf(const Function &F) {
  if (!F.hasFnAttribute(PositionsAttribute))
    return to_vector(seq<unsigned>(1, F.arg_size() + 1));
  SmallVector<unsigned> Positions;
  for (const StringRef Word :
       split(F.getFnAttribute(PositionsAttribute).getValueAsString(), ' '))
    if (unsigned Position = 0; to_integer(Word, Position, 10))
      Positions.push_back(Position);
  return Positions;
}

Error onsoc::validateSignature(const Function &F) {
  Expected<Signature> S = Signature::parse(signatureText(F));
  if (!S)
    return S.takeError();
  if (S->Parameters.size() != F.arg_size())
    return createStringError(Twine(S->Parameters.size()) + " kinds for " +
                             Twine(F.arg_size()) + " arguments");
  if (sourcePositionsOf(F).size() != F.arg_size())
    return createStringError("'" + PositionsAttribute +
                             "' needs one number for each argument");
  for (const Argument &A : F.args())
    if (isPointerKind(S->argument(A.getArgNo())) && !A.getType()->isPointerTy())
      return createStringError("argument " + Twine(A.getArgNo() + 1) +
                               " is not a pointer");
  if (isPointerKind(S->Result) && !F.getReturnType()->isPointerTy())
    return createStringError("the result is not a pointer");
  return Error::success();
}

std::optional<Kind> onsoc::kindOf(const GlobalVariable &G) {
  if (!G.hasAttribute(SignatureAttribute))
    return std::nullopt;
  return parseKind(G.getAttribute(SignatureAttribute).getValueAsString());
}
