//===- Checker.cpp - Holds the solution to the rules ----------------------===//

#include "verifier/analysis/check/Checker.h"
#include "verifier/analysis/check/Overwrites.h"

using namespace llvm;

namespace onsoc::verifier {

using event::Clearance;
using event::Standing;

/// How many of the last instructions on a secret's path a finding shows.
static constexpr unsigned PathLength = 3;

void Checker::trace(NodeId Secret, Violation &Into) {
  const Nodes &Values = M.Values;
  const NodeId Source = Values[Secret].Source;
  if (!Source)
    return;
  Into.Origin = M.originOf(Source).str();
  auto Visit = [&](NodeId Id) {
    if (Values[Id].Is == Node::Kind::Phi || !Values[Id].StepIndex)
      return;
    const Position Through = M.Code.step(Values[Id].StepIndex).At;
    if (Through.Address !=
        (Into.Path.empty() ? Into.At : Into.Path.back()).Address)
      Into.Path.push_back(Through);
  };
  NodeId Id = Secret;
  for (unsigned Left = 8 * PathLength;
       Left && Id != Source && Into.Path.size() < PathLength;
       --Left, Id = Values[Id].Parent)
    Visit(Id);
  Into.Omitted = Values[Id].Depth;
  Visit(Source);
  std::reverse(Into.Path.begin(), Into.Path.end());
}

Violation *Checker::report(Rule Broken, const Event &At, NodeId Secret) {
  constexpr size_t MaxCallers = 256;
  if (!Reported.insert({to_underlying(Broken), At.At.Address}).second)
    return nullptr;
  Violation &Found = Result.Violations.emplace_back();
  Found.Broken = Broken;
  Found.At = At.At;
  Found.Registers.assign(At.Registers.begin(), At.Registers.end());
  for (const CallChain *Call = At.Callers;
       Call && Found.Callers.size() < MaxCallers; Call = Call->Caller)
    if (Call->Site.Address != At.At.Address)
      Found.Callers.push_back(Call->Site);
  trace(Secret, Found);
  return &Found;
}

void Checker::judge(const Event &At, const event::SecretAddress &Of) {
  if (Of.Lowest < Clearance::OnChip)
    report(Rule::Address, At, Of.Secret);
}

void Checker::judge(const Event &At, const event::SecretStore &Of) {
  if (Of.Lowest < Clearance::Output)
    report(Rule::Store, At, Of.Secret);
}

void Checker::judge(const Event &At, const event::StackStore &Of) {
  auto Known = StackStores.find(At.At.Address);
  if (Known == StackStores.end())
    Known = StackStores.emplace(At.At.Address, std::pair(At, ByteSet())).first;
  Known->second.second.insert(Of.Bytes);
}

void Checker::judge(const Event &, const event::SecretLeft &Of) {
  Unwiped.insert(Of.Bytes);
}

void Checker::judge(const Event &At, const event::SecretChoice &Of) {
  report(Rule::Branch, At, Of.Secret);
}

void Checker::judge(const Event &At, const event::VariableTime &Of) {
  report(Rule::Timing, At, Of.Secret);
}

void Checker::judge(const Event &At, const event::Handover &Of) {
  using Receiver = event::Handover::Receiver;
  report(Of.To == Receiver::Callee   ? Rule::Call
         : Of.To == Receiver::Caller ? Rule::Residue
                                     : Rule::Interrupts,
         At, Of.Secret);
}

void Checker::judge(const Event &At, const event::UnmaskedCall &Of) {
  if (Violation *Found = report(Rule::Interrupts, At, 0))
    Found->Origin = ("'" + Of.Callee + "', which needs interrupts off").str();
}

void Checker::judge(const Event &At, const event::OutputWrite &Of) {
  OutputWrites.emplace(Of.Point, At);
}

void Checker::judge(const Event &At, const event::SlotVisible &Of) {
  VisibleSlots.emplace(Of.Slot.key(), At);
}

void Checker::judge(const Event &, const event::SlotReloaded &Of) {
  ReloadedSlots.insert(Of.Slot.key());
}

void Checker::judge(const Event &At, const event::Claim &Of) {
  if (!Said.insert({Of.Text.data(), to_underlying(Of.Is)}).second)
    return;
  if (Of.Is == Standing::Assumed ||
      (Of.Is == Standing::Conventional && M.Options.IsCompiled))
    Result.Assumptions.insert(Of.Text.str());
  else
    Result.Doubts.push_back(
        {{At.At, ("it is not known that " + Of.Text).str()}, Of.Text.str()});
}

void Checker::judge(const Event &At, const event::Gap &Of) {
  if (Said.insert({Of.Reason.data(), At.At.Address}).second)
    Result.Gaps.push_back({At.At, Of.Reason.str()});
}

void Checker::judge(const Event &At, const event::Call &) {
  Result.CallSites.Calls.insert(At.At.Address);
}

void Checker::judge(const Event &At, const event::KeyRequest &Of) {
  Result.CallSites.KeyCalls.insert({At.At, {Of.Opener, Of.Source}});
}

void Checker::judge(const Event &, const event::Summarised &Of) {
  if (Summaries.insert(Of.Events).second)
    for (const Event &Each : *Of.Events)
      check(Each);
}

void Checker::judge(const Event &At, const event::Snapshot &Of) {
  Snapshot &Listed = Result.Listing[At.At];
  for (const Slice Bytes : At.Registers)
    if (!is_contained(Listed.Secrets, Bytes))
      Listed.Secrets.push_back(Bytes);
  if (!Of.Text.empty() && Said.insert({Of.Text.data(), At.At.Address}).second)
    Listed.States.push_back(Of.Text.str());
}

void Checker::check(const Event &Next) {
  std::visit([&](const auto &What) { judge(Next, What); }, Next.What);
}

void Checker::checkWipes() {
  for (const auto &[At, Written] : make_second_range(StackStores)) {
    const NodeId Secret = std::get<event::StackStore>(At.What).Secret;
    if (any_of(Written,
               [&](StackRange Bytes) { return Unwiped.overlaps(Bytes); }))
      report(Rule::Store, At, Secret);
    else if (Written.overlaps({region::Stack, INT32_MIN, INT32_MAX}))
      Result.WipedStores += report(Rule::WipedStore, At, Secret) != nullptr;
  }
}

/// A callee owns its stack arguments, so a compiler never reads one back.
void Checker::checkVisibleSlots() {
  for (const auto &[Slot, At] : VisibleSlots)
    if (ReloadedSlots.count(Slot))
      judge(At, event::Claim{
                    Standing::Conventional,
                    "a pointer to secrets that is read back from the stack "
                    "is a spill, which no callee uses"});
    else
      judge(At,
            event::Gap{M.save("a pointer to secrets on the stack may reach " +
                              std::get<event::SlotVisible>(At.What).Callee +
                              ", which is not analysed")});
}

void Checker::checkOverwrites(uint64_t Effort) {
  if (none_of(make_first_range(OutputWrites), [&](PointId At) {
        return M.Past[At].Is == Point::Kind::Store && M.Past.storeAt(At).Secret;
      }))
    return;
  // With no proof at stake, it matters less to clear each store.
  Overwrites Stores(M.Shared, Result.breaksARule() ? Effort / 10 : Effort);
  for (const auto &[At, Write] : OutputWrites) {
    if (Reported.contains({to_underlying(Rule::Scratch), Write.At.Address}))
      continue;
    const auto Found = Stores.check(At);
    if (Stores.work() > Effort)
      return judge(Write,
                   event::Claim{Standing::Guessed,
                                "the stores to an output are apart: the limit "
                                "of steps is reached; raise it with --effort"});
    for (const auto [Store, Secret] : Found) {
      const Event &Later = OutputWrites.at(Store);
      if (const StringRef Claim =
              std::get<event::OutputWrite>(Later.What).Claim;
          !Claim.empty())
        judge(Later, event::Claim{Standing::Conventional, Claim});
      else
        report(Rule::Scratch, Later, Secret);
    }
  }
}

void Checker::finish(uint64_t Effort) {
  checkWipes();
  checkVisibleSlots();
  checkOverwrites(Effort);
}

void Checker::checkSecretsAreUsed() {
  if (!Result.Gaps.empty() || !Result.Doubts.empty())
    return;
  for (const Machine::UnusedSecret &Each : M.Unused)
    Result.Doubts.push_back(
        {{M.Start,
          "the code never uses " + Each.Name +
              ", which the entry calls secret; check the entry against the "
              "prototype and the ABI"},
         ""});
  if (!M.HasSeenSecret)
    Result.Doubts.push_back(
        {{M.Start, "the entry has no secret, and the code reads none"}, ""});
}

} // namespace onsoc::verifier
