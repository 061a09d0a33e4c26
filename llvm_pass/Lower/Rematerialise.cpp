//===- Rematerialise.cpp - Secrets fetched when needed --------------------===//
//
// A value that is a secret load, or a little arithmetic on such loads, need not
// hold a register between distant uses. It is read again only if nothing that
// could overlap it is stored in between: callers do pass one buffer as both
// the key and the output.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

/// In instructions. A use this close to a copy of the value shares it.
static constexpr unsigned NearEnough = 32;
static constexpr unsigned LongestRecipe = 2, LongestEagerRecipe = 12;

namespace {

class Rematerialiser {
public:
  Rematerialiser(Function &F, const Secrecy &S, bool Eagerly);
  void run();

private:
  /// The instructions to repeat, operands first.
  using Recipe = SmallVector<Instruction *, 4>;

  bool mayOverwriteSecrets(const Instruction &I) const;
  bool isUnchangedAt(const Instruction &Load, const Instruction &Site) const;
  bool isRereadable(const Instruction &I) const;
  Recipe recipeFor(Instruction &I) const;
  bool canRepeatAt(const Recipe &R, const Instruction &Site) const;
  void repeatAtUses(Instruction &I, const Recipe &R);

  Function &F;
  const Secrecy &S;
  const bool Eagerly;
  DominatorTree Dominators;
  LoopInfo Loops;
  DenseMap<const Instruction *, unsigned> Positions;
  /// The positions of the stores that may change secret memory.
  DenseMap<const BasicBlock *, SmallVector<unsigned>> Stores;
  MapVector<Instruction *, Recipe> Recipes;
};

} // namespace

Rematerialiser::Rematerialiser(Function &F, const Secrecy &S, bool Eagerly)
    : F(F), S(S), Eagerly(Eagerly), Dominators(F), Loops(Dominators) {
  for (auto [Position, I] : enumerate(instructions(F))) {
    Positions[&I] = Position;
    if (mayOverwriteSecrets(I))
      Stores[I.getParent()].push_back(Position);
  }
}

bool Rematerialiser::mayOverwriteSecrets(const Instruction &I) const {
  const auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store)
    return I.mayWriteToMemory() && !markerOf(I) && !isAssumeLikeIntrinsic(&I);
  const Value *Object = getUnderlyingObject(Store->getPointerOperand());
  // Locals and `restrict` parameters overlap nothing but themselves.
  return S.factsOf(Object).Regions & SecretMemory ||
         !isIdentifiedFunctionLocal(Object);
}

bool Rematerialiser::isUnchangedAt(const Instruction &Load,
                                   const Instruction &Site) const {
  auto HasStore = [&](const BasicBlock *BB, unsigned After, unsigned Before) {
    auto Found = Stores.find(BB);
    if (Found == Stores.end())
      return false;
    const auto *Next = lower_bound(Found->second, After);
    return Next != Found->second.end() && *Next < Before;
  };
  const unsigned From = Positions.at(&Load), To = Positions.at(&Site);
  if (Load.getParent() == Site.getParent())
    return !HasStore(Load.getParent(), From, To);
  if (HasStore(Load.getParent(), From, ~0U) ||
      HasStore(Site.getParent(), 0, To))
    return false;
  df_iterator_default_set<const BasicBlock *> Seen;
  Seen.insert(Load.getParent());
  for (const BasicBlock *Predecessor : predecessors(Site.getParent()))
    for (const BasicBlock *BB : inverse_depth_first_ext(Predecessor, Seen))
      if (Stores.contains(BB))
        return false;
  return true;
}

bool Rematerialiser::isRereadable(const Instruction &I) const {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return false;
  // A marked field may lie inside a `restrict` parameter that is written.
  const Facts Address = S.factsOf(Load->getPointerOperand());
  return Address.Regions == SecretMemory && Address.Locals.empty() &&
         !Address.Origin && !isa_and_present<CallInst>(Address.Base);
}

static bool isCheap(const Instruction &I) {
  if (const auto *II = dyn_cast<IntrinsicInst>(&I))
    return is_contained({Intrinsic::bswap, Intrinsic::fshl, Intrinsic::fshr},
                        II->getIntrinsicID());
  return I.isCast() || isa<ExtractElementInst>(I) ||
         (I.isBinaryOp() && !I.isIntDivRem());
}

/// Empty if \p I cannot be repeated. Eagerly, a recipe may also start from one
/// value in a register, which then stands in for all that are cut from it.
Rematerialiser::Recipe Rematerialiser::recipeFor(Instruction &I) const {
  if (isRereadable(I))
    return {&I};
  if (!S.isSecret(&I) || !isCheap(I))
    return {};
  SmallSetVector<Value *, 2> Inputs;
  Inputs.insert_range(make_filter_range(
      I.operand_values(), [](Value *V) { return !isa<Constant>(V); }));
  SmallSetVector<Instruction *, 4> Steps;
  for (Value *Input : Inputs) {
    auto Found = Recipes.find(dyn_cast<Instruction>(Input));
    const bool HasRecipe = Found != Recipes.end();
    if (Inputs.size() > 1 &&
        !(HasRecipe && isa<LoadInst>(Found->second.front())))
      return {};
    if (HasRecipe)
      Steps.insert_range(Found->second);
    else if (!Eagerly || Input->hasOneUse())
      return {};
  }
  Steps.insert(&I);
  if (Steps.size() > (Eagerly ? LongestEagerRecipe : LongestRecipe))
    return {};
  return Recipe(Steps.getArrayRef());
}

bool Rematerialiser::canRepeatAt(const Recipe &R,
                                 const Instruction &Site) const {
  // A load costs no more than fetching a parked value, but arithmetic does.
  const Loop *Around = Loops.getLoopFor(Site.getParent());
  if (!Eagerly && R.size() > 1 && Around && !Around->contains(R.back()))
    return false;
  return all_of(R, [&](const Instruction *Step) {
    return !isa<LoadInst>(Step) || isUnchangedAt(*Step, Site);
  });
}

static Instruction *repeat(ArrayRef<Instruction *> Steps, Instruction &Site) {
  SmallVector<Instruction *, 4> Copies;
  for (Instruction *Step : Steps) {
    Instruction *Copy = Step->clone();
    for (auto [Original, Earlier] : zip(Steps, Copies))
      Copy->replaceUsesOfWith(Original, Earlier);
    // Volatile, or the back end would merge it with the original load.
    if (auto *Load = dyn_cast<LoadInst>(Copy))
      Load->setVolatile(true);
    Copy->insertBefore(Site.getIterator());
    Copies.push_back(Copy);
  }
  return Copies.back();
}

void Rematerialiser::repeatAtUses(Instruction &I, const Recipe &R) {
  SmallVector<std::pair<Instruction *, Use *>> Sites;
  for (Use &U : I.uses()) {
    auto *User = cast<Instruction>(U.getUser());
    auto *Phi = dyn_cast<PHINode>(User);
    if (Positions.contains(User) && !Recipes.contains(User))
      Sites.emplace_back(Phi ? Phi->getIncomingBlock(U)->getTerminator() : User,
                         &U);
  }
  sort(Sites, [&](const auto &A, const auto &B) {
    return Positions.at(A.first) < Positions.at(B.first);
  });

  Instruction *Nearest = &I;
  // The optimiser may have sunk I far from the load that it starts with.
  const Instruction *LastSite = R.front();
  for (auto [Site, U] : Sites) {
    const bool SameBlock = Site->getParent() == LastSite->getParent();
    if (!SameBlock ||
        Positions.at(Site) - Positions.at(LastSite) > NearEnough) {
      if (canRepeatAt(R, *Site))
        Nearest = repeat(R, *Site);
      else if (!SameBlock)
        Nearest = &I;
    }
    U->set(Nearest);
    LastSite = Site;
  }
}

void Rematerialiser::run() {
  for (BasicBlock *BB : depth_first(&F))
    for (Instruction &I : *BB)
      if (Recipe R = recipeFor(I); !R.empty())
        Recipes[&I] = R;
  for (auto &[I, R] : Recipes)
    repeatAtUses(*I, R);
  for (auto &[I, R] : reverse(Recipes))
    if (I->use_empty())
      I->eraseFromParent();
}

void onsoc::rematerialise(Function &F, const Secrecy &S, bool Eagerly) {
  Rematerialiser(F, S, Eagerly).run();
}
