//===- PointsTo.cpp - Where the addresses of functions flow ---------------===//

#include "llvm_pass/Link/PointsTo.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/Link/Place.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SparseBitVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include <deque>
#include <functional>
#include <map>

using namespace llvm;
using namespace onsoc;

/// Beyond this many places in one object, an address computation is taken to be
/// in a loop.
static constexpr unsigned MostExactSteps = 8;
/// A longer copy mixes the fields that it moves.
static constexpr int64_t LongestExactCopy = 512;

static bool holdsPointer(Type *Ty) {
  return Ty->isPointerTy() || any_of(Ty->subtypes(), holdsPointer);
}

static int64_t sizeGivenBy(const Value *Length) {
  const auto *Known = dyn_cast<ConstantInt>(Length);
  return Known && Known->getValue().isIntN(31) ? Known->getSExtValue()
                                               : Footprint::UnknownSize;
}

namespace {

using NodeID = unsigned;

/// A function, a global, a local or an allocation.
struct Object {
  Value *Is;
  int64_t Size;
  std::map<Footprint, NodeID> Reads = {}, Writes = {};
  bool HasEscaped = false;
};

struct Address {
  /// Null for outside.
  Object *In = nullptr;
  Place At = {};
};

/// A set of addresses, and what follows from each one that joins it.
struct Node {
  SparseBitVector<> Addresses, Handled;
  SmallSetVector<NodeID, 2> Successors;
  SmallVector<std::function<void(Address)>, 0> Rules;
};

class Solver {
public:
  explicit Solver(Module &M);
  CallTargets targets();

private:
  /// Holds the one address that stands for all those outside.
  static constexpr NodeID Outside = 0;
  /// What flows into this goes outside.
  static constexpr NodeID Escaped = 1;
  /// Stays empty.
  static constexpr NodeID Nothing = 2;

  NodeID newNode();
  void add(NodeID To, Address A);
  void addAll(NodeID To, const SparseBitVector<> &Numbers);
  void flow(NodeID From, NodeID To);
  void forEach(NodeID N, std::function<void(Address)> Rule);
  void solve();

  NodeID sourceOf(Value *V);
  NodeID sinkOf(Value *V);
  NodeID resultOf(Function &F);
  void describeConstant(Constant &C, NodeID N);
  void allocate(Value &V, int64_t Size, NodeID N);
  void step(GEPOperator &Step, NodeID To);

  void read(Object &O, const Footprint &Bytes, NodeID To);
  void write(Object &O, const Footprint &Bytes, NodeID From);
  void load(Value *Pointer, int64_t Skip, int64_t Size, NodeID To);
  void store(Value *Pointer, int64_t Skip, int64_t Size, NodeID From);
  void copy(CallBase &Call);
  void initialise(Object &O, Constant &Contents, int64_t Offset);
  void escape(Object &O);

  void visit(Instruction &I);
  void visitOpaque(User &U);
  void call(CallBase &Call, Function *Callee);
  bool callLibrary(CallBase &Call, const Function &Callee);

  int64_t sizeOf(Type *Ty) const {
    return Ty->isScalableTy()
               ? Footprint::UnknownSize
               : static_cast<int64_t>(DL.getTypeStoreSize(Ty).getFixedValue());
  }

  const DataLayout &DL;
  std::deque<Node> Nodes;
  std::map<const Value *, Object> Objects;
  std::vector<Address> Addresses;
  std::map<std::pair<Object *, Place>, unsigned> AddressNumbers;
  DenseMap<const Value *, NodeID> Values, Results;
  DenseMap<std::pair<const Value *, const Object *>, unsigned> StepsTaken;
  SetVector<NodeID> Changed;
  SmallVector<CallBase *> IndirectCalls;
};

} // namespace

NodeID Solver::newNode() {
  Nodes.emplace_back();
  return Nodes.size() - 1;
}

void Solver::add(NodeID To, Address A) {
  const auto [Entry, IsNew] =
      AddressNumbers.try_emplace({A.In, A.At}, Addresses.size());
  if (IsNew)
    Addresses.push_back(A);
  if (Nodes[To].Addresses.test_and_set(Entry->second))
    Changed.insert(To);
}

void Solver::addAll(NodeID To, const SparseBitVector<> &Numbers) {
  const bool HasGrown = Nodes[To].Addresses |= Numbers;
  if (HasGrown)
    Changed.insert(To);
}

void Solver::flow(NodeID From, NodeID To) {
  if (From != Nothing && Nodes[From].Successors.insert(To))
    addAll(To, Nodes[From].Addresses);
}

/// Rules are all made before solve() starts.
void Solver::forEach(NodeID N, std::function<void(Address)> Rule) {
  Nodes[N].Rules.push_back(std::move(Rule));
}

void Solver::solve() {
  while (!Changed.empty())
    for (const NodeID N : Changed.takeVector()) {
      Node &Current = Nodes[N];
      const SparseBitVector<> Fresh = Current.Addresses - Current.Handled;
      Current.Handled |= Fresh;
      for (const NodeID Next : Current.Successors)
        addAll(Next, Fresh);
      for (const auto &Rule : Current.Rules)
        for (const unsigned Number : Fresh)
          Rule(Addresses[Number]);
    }
}

NodeID Solver::sourceOf(Value *V) {
  if (isa<ConstantData>(V))
    return Nothing;
  const auto Found = Values.find(V);
  if (Found != Values.end())
    return Found->second;
  auto *C = dyn_cast<Constant>(V);
  if (!C && !V->getType()->isPointerTy())
    return Outside;
  const NodeID N = Values[V] = newNode();
  if (C)
    describeConstant(*C, N);
  return N;
}

NodeID Solver::sinkOf(Value *V) {
  return V->getType()->isPointerTy() ? sourceOf(V) : Escaped;
}

NodeID Solver::resultOf(Function &F) {
  const auto [Entry, IsNew] = Results.try_emplace(&F);
  return IsNew ? Entry->second = newNode() : Entry->second;
}

void Solver::allocate(Value &V, int64_t Size, NodeID N) {
  Object &O = Objects.try_emplace(&V, Object{&V, Size}).first->second;
  add(N, {&O, Place::startOf(Size)});
}

void Solver::describeConstant(Constant &C, NodeID N) {
  auto *G = dyn_cast<GlobalVariable>(&C);
  auto *Alias = dyn_cast<GlobalAlias>(&C);
  if (auto *F = dyn_cast<Function>(&C);
      F && !F->isDeclaration() && !F->isInterposable()) {
    allocate(C, 0, N);
  } else if (G && G->hasDefinitiveInitializer() &&
             holdsPointer(G->getValueType())) {
    allocate(C, sizeOf(G->getValueType()), N);
    initialise(Objects.at(G), *G->getInitializer(), 0);
  } else if (Alias && !Alias->isInterposable()) {
    flow(sourceOf(Alias->getAliasee()), N);
  } else if (isa<GEPOperator>(C) && C.getType()->isPointerTy()) {
    step(cast<GEPOperator>(C), N);
  } else {
    flow(Outside, N);
    for (Value *Operand : C.operands())
      if (isa_and_present<Constant>(Operand))
        flow(sourceOf(Operand), Escaped);
  }
}

void Solver::initialise(Object &O, Constant &Contents, int64_t Offset) {
  if (isa<ConstantData>(Contents))
    return;
  Type *Ty = Contents.getType();
  if (!Ty->isAggregateType())
    return write(O, {Place::startOf(O.Size), Offset, sizeOf(Ty)},
                 sourceOf(&Contents));
  for (const Use &Member : Contents.operands()) {
    const unsigned Index = Member.getOperandNo();
    const uint64_t Start =
        Ty->isStructTy()
            ? DL.getStructLayout(cast<StructType>(Ty))->getElementOffset(Index)
            : DL.getTypeAllocSize(Member->getType()) * Index;
    initialise(O, *cast<Constant>(Member),
               Offset + static_cast<int64_t>(Start));
  }
}

void Solver::step(GEPOperator &Step, NodeID To) {
  // An offset from null is an integer in disguise.
  if (isa<ConstantData>(Step.getPointerOperand()))
    return flow(Outside, To);
  forEach(sourceOf(Step.getPointerOperand()), [this, &Step, To](Address A) {
    if (A.In) {
      const bool Repeats = ++StepsTaken[{&Step, A.In}] > MostExactSteps;
      A.At = A.At.after(Step, DL, A.In->Size, Repeats);
    }
    add(To, A);
  });
}

void Solver::read(Object &O, const Footprint &Bytes, NodeID To) {
  const auto [Cell, IsNew] = O.Reads.try_emplace(Bytes);
  if (IsNew) {
    Cell->second = newNode();
    for (const auto &[Written, From] : O.Writes)
      if (Written.overlaps(Bytes))
        flow(From, Cell->second);
  }
  flow(Cell->second, To);
}

void Solver::write(Object &O, const Footprint &Bytes, NodeID From) {
  const auto [Cell, IsNew] = O.Writes.try_emplace(Bytes);
  if (IsNew) {
    Cell->second = newNode();
    for (const auto &[Read, To] : O.Reads)
      if (Read.overlaps(Bytes))
        flow(Cell->second, To);
  }
  flow(From, Cell->second);
}

void Solver::load(Value *Pointer, int64_t Skip, int64_t Size, NodeID To) {
  forEach(sourceOf(Pointer), [this, Skip, Size, To](Address A) {
    if (A.In)
      read(*A.In, {A.At, Skip, Size}, To);
    else
      flow(Outside, To);
  });
}

static bool isReadOnly(const Object &O) {
  const auto *G = dyn_cast<GlobalVariable>(O.Is);
  return G && G->isConstant();
}

void Solver::store(Value *Pointer, int64_t Skip, int64_t Size, NodeID From) {
  forEach(sourceOf(Pointer), [this, Skip, Size, From](Address A) {
    if (!A.In)
      flow(From, Escaped);
    else if (!isReadOnly(*A.In))
      write(*A.In, {A.At, Skip, Size}, From);
  });
}

void Solver::copy(CallBase &Call) {
  auto Move = [&](int64_t Skip, int64_t Size) {
    const NodeID Moved = newNode();
    load(Call.getArgOperand(1), Skip, Size, Moved);
    store(Call.getArgOperand(0), Skip, Size, Moved);
  };
  const int64_t Size = sizeGivenBy(Call.getArgOperand(2));
  const int64_t Word = DL.getPointerSize();
  if (Size == Footprint::UnknownSize || Size > LongestExactCopy)
    return Move(0, Size);
  for (int64_t Skip = 0; Skip < Size; Skip += Word)
    Move(Skip, std::min(Word, Size - Skip));
}

void Solver::escape(Object &O) {
  if (std::exchange(O.HasEscaped, true))
    return;
  if (auto *F = dyn_cast<Function>(O.Is)) {
    for (Argument &A : F->args())
      flow(Outside, sinkOf(&A));
    return flow(resultOf(*F), Escaped);
  }
  const Footprint Whole = {Place::startOf(O.Size)};
  read(O, Whole, Escaped);
  if (!isReadOnly(O))
    write(O, Whole, Outside);
}

void Solver::visitOpaque(User &U) {
  for (Value *Operand : U.operands())
    flow(sourceOf(Operand), Escaped);
  flow(Outside, sinkOf(&U));
}

/// Returns whether \p Callee is known to keep none of its arguments.
bool Solver::callLibrary(CallBase &Call, const Function &Callee) {
  const StringRef Name = Callee.getName();
  const bool Copies =
      isa<MemTransferInst>(Call) ||
      (is_contained({"memcpy", "memmove"}, Name) && Call.arg_size() == 3);
  if (Copies)
    copy(Call);
  if (Copies || isa<MemSetInst>(Call) || markerOf(Call) ||
      (Name == "memset" && Call.arg_size() == 3) ||
      is_contained({Intrinsic::threadlocal_address, Intrinsic::ptr_annotation},
                   Callee.getIntrinsicID())) {
    if (!Call.getType()->isVoidTy())
      flow(sourceOf(Call.getArgOperand(0)), sinkOf(&Call));
    return true;
  }
  if (Name == "malloc" && Call.arg_size() == 1 &&
      Call.getType()->isPointerTy() && sizeGivenBy(Call.getArgOperand(0)) > 0) {
    allocate(Call, sizeGivenBy(Call.getArgOperand(0)), sourceOf(&Call));
    return true;
  }
  const auto *II = dyn_cast<IntrinsicInst>(&Call);
  return !Call.getType()->isPointerTy() &&
         ((II && II->isAssumeLikeIntrinsic()) ||
          is_contained({"free", "explicit_bzero"}, Name));
}

/// \p Callee is null if it is outside.
void Solver::call(CallBase &Call, Function *Callee) {
  for (const Use &Given : Call.args())
    flow(sourceOf(Given), Callee && Given.getOperandNo() < Callee->arg_size()
                              ? sinkOf(Callee->getArg(Given.getOperandNo()))
                              : Escaped);
  flow(Callee ? resultOf(*Callee) : Outside, sinkOf(&Call));
}

/// C leaves a call with the wrong number of arguments undefined.
static Function *calleeAt(const Object &O, const CallBase &Call) {
  auto *F = dyn_cast<Function>(O.Is);
  return F && (!Call.isIndirectCall() || F->isVarArg() ||
               F->arg_size() == Call.arg_size())
             ? F
             : nullptr;
}

void Solver::visit(Instruction &I) {
  // Constants bring rules of their own.
  for (Value *Operand : I.operands())
    if (isa<Constant>(Operand))
      sourceOf(Operand);

  if (auto *Local = dyn_cast<AllocaInst>(&I)) {
    const std::optional<TypeSize> Size = Local->getAllocationSize(DL);
    if (Size && Size->isFixed() && holdsPointer(Local->getAllocatedType()))
      return allocate(I, static_cast<int64_t>(Size->getFixedValue()),
                      sourceOf(&I));
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    load(Load->getPointerOperand(), 0, sizeOf(I.getType()), sinkOf(&I));
    if (Load->isVolatile())
      flow(Outside, sinkOf(&I));
    return;
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value *Stored = Store->getValueOperand();
    return store(Store->getPointerOperand(), 0, sizeOf(Stored->getType()),
                 sourceOf(Stored));
  } else if (isa<GetElementPtrInst>(I) && I.getType()->isPointerTy()) {
    return step(cast<GEPOperator>(I), sourceOf(&I));
  } else if (isa<PHINode, SelectInst, FreezeInst>(I)) {
    for (Value *Choice : drop_begin(I.operands(), isa<SelectInst>(I)))
      flow(sourceOf(Choice), sinkOf(&I));
    return;
  } else if (isa<ReturnInst>(I) && I.getNumOperands()) {
    return flow(sourceOf(I.getOperand(0)), resultOf(*I.getFunction()));
  } else if (isa<ICmpInst>(I)) {
    return;
  } else if (auto *Call = dyn_cast<CallBase>(&I);
             Call && !Call->isInlineAsm()) {
    if (const Function *Callee = Call->getCalledFunction();
        Callee && Callee->isDeclaration() && callLibrary(*Call, *Callee))
      return;
    if (Call->isIndirectCall())
      IndirectCalls.push_back(Call);
    return forEach(sourceOf(Call->getCalledOperand()), [this, Call](Address A) {
      if (Function *Callee = A.In ? calleeAt(*A.In, *Call) : nullptr;
          Callee || !A.In)
        call(*Call, Callee);
    });
  }
  visitOpaque(I);
}

Solver::Solver(Module &M) : DL(M.getDataLayout()), Nodes(Nothing + 1) {
  add(Outside, {});
  forEach(Escaped, [this](Address A) {
    if (A.In)
      escape(*A.In);
  });
  for (GlobalValue &G : M.global_values()) {
    const NodeID N = sourceOf(&G);
    // The linker can make a table of all that is in a section.
    if (!G.hasLocalLinkage() || (isa<GlobalVariable>(G) && G.hasSection()))
      flow(N, Escaped);
  }
  for (Function &F : M) {
    // This body may be the one that the linker picks.
    if (!F.isDeclaration() && F.isInterposable())
      allocate(F, 0, Escaped);
    for (Instruction &I : instructions(F))
      visit(I);
  }
  solve();
}

CallTargets Solver::targets() {
  CallTargets Found;
  for (CallBase *Call : IndirectCalls) {
    SmallSetVector<Function *, 4> Callees;
    bool IsClosed = true;
    for (const unsigned Number :
         Nodes[sourceOf(Call->getCalledOperand())].Addresses)
      if (const Object *O = Addresses[Number].In; !O)
        IsClosed = false;
      else if (Function *Callee = calleeAt(*O, *Call))
        Callees.insert(Callee);
    if (IsClosed)
      Found[Call].assign(Callees.begin(), Callees.end());
  }
  return Found;
}

CallTargets onsoc::findCallTargets(Module &M) { return Solver(M).targets(); }
