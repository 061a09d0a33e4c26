//===- Cells.cpp - Secret arrays as separate words ------------------------===//
//
// An array becomes a row of cells, each a scalar local that SROA then promotes.
// An access at a run-time offset picks its cell by selects or by a switch, and
// a part of a cell by shifts.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Variable.h"
#include "llvm_pass/Prepare/Layout.h"
#include "llvm_pass/Prepare/LocalAccesses.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace onsoc;

static constexpr uint64_t WordBytes = 4;
/// A choice among more cells than this is a switch, if its index is public.
static constexpr unsigned MostSelectedCells = 4;
/// After a switch that writes, each cell has a phi with an operand for each
/// case.
static constexpr unsigned MostWritingCases = 64;
/// A shorter array of bytes is not worth the shifts.
static constexpr uint64_t SmallestPackedArray = 17;

static uint64_t sizeOf(const Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
}

static uint64_t sizeOf(const AllocaInst &Local) {
  return Local.getAllocationSize(Local.getDataLayout())->getFixedValue();
}

namespace {

class CellArray {
public:
  CellArray(AllocaInst &Local, LocalAccesses &Uses, const Secrecy &S);

  /// Replaces every access, and the local itself.
  void rewrite();

private:
  struct Access {
    Instruction *I;
    LocalAccesses::Address Where;
    /// The offset is a multiple of this.
    uint64_t Alignment;
    bool HasSecretOffset;
    std::optional<ByteRange> Bounds;
  };
  /// IsWanted is an i1 that says whether Cell is accessed; null means always.
  using CellAction = function_ref<Value *(AllocaInst *Cell, Value *IsWanted)>;

  void createCells();
  Instruction *isolate(const Access &A);
  void rewrite(const Access &A);
  Value *readPiece(const Access &A, Value *Offset, Type *Ty);
  void writePiece(const Access &A, Value *Offset, Value *Piece);
  Value *withCell(const Access &A, Value *Offset, CellAction Action);
  Value *selectCell(Value *Index, ArrayRef<AllocaInst *> Reachable,
                    CellAction Action);
  void switchInGroups(Value *Index, ArrayRef<AllocaInst *> Reachable,
                      CellAction Action);
  Value *switchOnCell(Value *Index, ArrayRef<AllocaInst *> Reachable,
                      unsigned PerCase, CellAction Action);
  Value *bitOffsetInCell(Value *Offset);

  AllocaInst &Local;
  LocalAccesses &Uses;
  const DataLayout &DL;
  IRBuilder<> B;
  SmallVector<Access> Accesses;
  /// A secret may be stored to any byte, so no cell can stay public.
  bool IsSecretThroughout = false;
  Type *CellType = nullptr;
  uint64_t CellBytes = 0;
  SmallVector<AllocaInst *> Cells;
};

} // namespace

CellArray::CellArray(AllocaInst &Local, LocalAccesses &Uses, const Secrecy &S)
    : Local(Local), Uses(Uses), DL(Local.getDataLayout()), B(&Local) {
  for (Instruction *I : Uses.accesses()) {
    Value *Pointer = getLoadStorePointerOperand(I);
    const LocalAccesses::Address Where = Uses.addressOf(Pointer);
    const KnownBits Known = computeKnownBits(Where.Offset, DL);
    const unsigned ZeroBits = std::min(Known.countMinTrailingZeros(), 8U);
    const Align Declared = std::min(getLoadStoreAlignment(I), Local.getAlign());
    Accesses.push_back({I, Where,
                        std::max<uint64_t>(1U << ZeroBits, Declared.value()),
                        S.isSecret(Pointer), memberAround(Pointer, Local)});
    IsSecretThroughout |= isa<StoreInst>(I) && S.isSecret(I->getOperand(0)) &&
                          !Accesses.back().Bounds && !Known.isConstant() &&
                          Known.getMaxValue().uge(sizeOf(Local) - 1);
  }
}

/// A cell has the type of the accesses if they agree, and is a word otherwise.
void CellArray::createCells() {
  CellType = getLoadStoreType(Accesses.front().I);
  CellBytes = sizeOf(*Accesses.front().I);
  if (CellBytes < WordBytes || !isPowerOf2_64(CellBytes) ||
      any_of(
          Accesses,
          [&](const Access &A) {
            return getLoadStoreType(A.I) != CellType || A.Alignment < CellBytes;
          })) {
    // Long words need not be put together from halves, unless a half may be a
    // public field.
    const bool HasLongWords = any_of(Accesses, [&](const Access &A) {
      return getLoadStoreType(A.I) == DL.getIntPtrType(B.getContext());
    });
    CellBytes =
        HasLongWords && IsSecretThroughout ? DL.getPointerSize() : WordBytes;
    CellType = B.getIntNTy(8 * CellBytes);
  }
  for (uint64_t Offset = 0; Offset < sizeOf(Local); Offset += CellBytes)
    Cells.push_back(
        B.CreateAlloca(CellType, nullptr, Local.getName() + ".cell"));
  for (AllocaInst *Cell : Cells)
    Cell->setMetadata(VariableMetadata, Local.getMetadata(VariableMetadata));

  // A write to part of a cell keeps the rest, which must be neither poison nor
  // a secret from the array's previous life.
  SmallVector<Instruction *> Births = {&Local};
  for (User *U : Local.users())
    if (auto *II = dyn_cast<IntrinsicInst>(U);
        II && II->getIntrinsicID() == Intrinsic::lifetime_start)
      Births.push_back(II);
  for (Instruction *Birth : Births) {
    B.SetInsertPoint(Birth);
    for (AllocaInst *Cell : Cells)
      B.CreateStore(Constant::getNullValue(CellType), Cell);
  }
}

Value *CellArray::selectCell(Value *Index, ArrayRef<AllocaInst *> Reachable,
                             CellAction Action) {
  Value *Result = nullptr;
  for (auto [Number, Cell] : enumerate(Reachable)) {
    Value *IsWanted =
        B.CreateICmpEQ(Index, ConstantInt::get(Index->getType(), Number));
    if (Value *V = Action(Cell, IsWanted))
      Result = Result ? B.CreateSelect(IsWanted, V, Result) : V;
  }
  return Result;
}

/// Each case selects among \p PerCase cells, which is a power of two.
Value *CellArray::switchOnCell(Value *Index, ArrayRef<AllocaInst *> Reachable,
                               unsigned PerCase, CellAction Action) {
  const unsigned Cases = divideCeil(Reachable.size(), PerCase);
  Value *Group = B.CreateLShr(Index, Log2_32(PerCase));
  Value *InGroup = B.CreateAnd(Index, PerCase - 1);
  Instruction *Next = &*B.GetInsertPoint();
  BasicBlock *Head = Next->getParent();
  BasicBlock *Tail = Head->splitBasicBlock(Next);
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  SwitchInst *Switch = B.CreateSwitch(Group, Tail, Cases);

  PHINode *Result = nullptr;
  for (const unsigned Number : seq(Cases)) {
    const auto Members =
        Reachable.drop_front(size_t(Number) * PerCase).take_front(PerCase);
    auto *Case =
        BasicBlock::Create(B.getContext(), "", Head->getParent(), Tail);
    if (Number == Cases - 1)
      Switch->setDefaultDest(Case);
    else
      Switch->addCase(
          cast<ConstantInt>(ConstantInt::get(Index->getType(), Number)), Case);
    B.SetInsertPoint(Case);
    if (Value *V = Members.size() == 1 ? Action(Members.front(), nullptr)
                                       : selectCell(InGroup, Members, Action)) {
      if (!Result)
        Result = PHINode::Create(V->getType(), Cases, "", Tail->begin());
      Result->addIncoming(V, Case);
    }
    B.CreateBr(Tail);
  }
  B.SetInsertPoint(Next);
  return Result;
}

/// One switch after another, so that the phis do not grow quadratically.
void CellArray::switchInGroups(Value *Index, ArrayRef<AllocaInst *> Reachable,
                               CellAction Action) {
  constexpr unsigned GroupSize = 16;
  Instruction *Next = &*B.GetInsertPoint();
  for (size_t First = 0; First < Reachable.size(); First += GroupSize) {
    const auto Group = Reachable.drop_front(First).take_front(GroupSize);
    Value *InGroup =
        B.CreateSub(Index, ConstantInt::get(Index->getType(), First));
    Value *IsHere = B.CreateICmpULT(
        InGroup, ConstantInt::get(Index->getType(), Group.size()));
    B.SetInsertPoint(
        SplitBlockAndInsertIfThen(IsHere, Next, /*Unreachable=*/false));
    switchOnCell(InGroup, Group, 1, Action);
    B.SetInsertPoint(Next);
  }
}

/// Runs \p Action on the cell that holds \p Offset, and returns what it gives.
Value *CellArray::withCell(const Access &A, Value *Offset, CellAction Action) {
  Value *Index = B.CreateLShr(Offset, Log2_64(CellBytes));
  // An offset past the end is in code that never runs.
  uint64_t First = 0;
  uint64_t Last = computeKnownBits(Index, DL).getMaxValue().getLimitedValue(
      Cells.size() - 1);
  if (isa<ConstantInt>(Index))
    return Action(Cells[Last], nullptr);
  if (A.Bounds) {
    Last = std::min(Last, (A.Bounds->End - 1) / CellBytes);
    First = std::min(Last, A.Bounds->Begin / CellBytes);
    Index = B.CreateSub(Index, ConstantInt::get(Index->getType(), First));
  }
  const ArrayRef<AllocaInst *> Reachable =
      ArrayRef(Cells).slice(First, Last + 1 - First);
  if (Reachable.size() <= MostSelectedCells || A.HasSecretOffset)
    return selectCell(Index, Reachable, Action);
  // To select what is read takes less code than to branch. To write does not.
  if (isa<LoadInst>(A.I))
    return switchOnCell(Index, Reachable, MostSelectedCells, Action);
  if (Reachable.size() <= MostWritingCases)
    return switchOnCell(Index, Reachable, 1, Action);
  switchInGroups(Index, Reachable, Action);
  return nullptr;
}

Value *CellArray::bitOffsetInCell(Value *Offset) {
  return B.CreateShl(
      B.CreateAnd(B.CreateZExtOrTrunc(Offset, CellType), CellBytes - 1), 3);
}

Value *CellArray::readPiece(const Access &A, Value *Offset, Type *Ty) {
  Value *Whole = withCell(A, Offset, [&](AllocaInst *Cell, Value *) {
    return B.CreateLoad(CellType, Cell);
  });
  return Ty == CellType
             ? Whole
             : B.CreateTrunc(B.CreateLShr(Whole, bitOffsetInCell(Offset)), Ty);
}

void CellArray::writePiece(const Access &A, Value *Offset, Value *Piece) {
  Value *Kept = nullptr;
  if (Piece->getType() != CellType) {
    Value *Shift = bitOffsetInCell(Offset);
    Value *Ones = Constant::getAllOnesValue(Piece->getType());
    Kept = B.CreateNot(B.CreateShl(B.CreateZExt(Ones, CellType), Shift));
    Piece = B.CreateShl(B.CreateZExt(Piece, CellType), Shift);
  }
  withCell(A, Offset, [&](AllocaInst *Cell, Value *IsWanted) -> Value * {
    Value *Old = B.CreateLoad(CellType, Cell);
    Value *New = Kept ? B.CreateOr(B.CreateAnd(Old, Kept), Piece) : Piece;
    B.CreateStore(IsWanted ? B.CreateSelect(IsWanted, New, Old) : New, Cell);
    return nullptr;
  });
}

/// Returns an access that stands for \p A on the paths that lead to the local.
Instruction *CellArray::isolate(const Access &A) {
  if (A.Where.IsLocal == B.getTrue())
    return A.I;
  Instruction *IfLocal, *Otherwise;
  SplitBlockAndInsertIfThenElse(A.Where.IsLocal, A.I, &IfLocal, &Otherwise);
  Instruction *Copy = A.I->clone();
  Copy->insertBefore(IfLocal->getIterator());
  if (isa<LoadInst>(A.I)) {
    PHINode *Either =
        PHINode::Create(A.I->getType(), 2, "", A.I->getIterator());
    A.I->replaceAllUsesWith(Either);
    Either->addIncoming(Copy, IfLocal->getParent());
    Either->addIncoming(A.I, Otherwise->getParent());
  }
  A.I->moveBefore(Otherwise->getIterator());
  return Copy;
}

void CellArray::rewrite(const Access &A) {
  Instruction *I = isolate(A);
  B.SetInsertPoint(I);
  B.CollectMetadataToCopy(I, B.getContext().getMDKindID(FieldMetadata));
  Type *Ty = getLoadStoreType(I);
  const uint64_t Size = sizeOf(*I);
  const uint64_t PieceBytes = MinAlign(Size, std::min(A.Alignment, CellBytes));
  const unsigned Count = Size / PieceBytes;
  Type *PieceType =
      PieceBytes == CellBytes ? CellType : B.getIntNTy(8 * PieceBytes);
  // The form in which the pieces are put together and taken apart.
  const bool ByLanes = Ty->isVectorTy() && Count > 1;
  Type *Joined = Count == 1 ? PieceType
                 : ByLanes  ? cast<Type>(FixedVectorType::get(PieceType, Count))
                            : B.getIntNTy(8 * Size);

  auto *Store = dyn_cast<StoreInst>(I);
  Value *Whole =
      Store ? B.CreateBitOrPointerCast(Store->getValueOperand(), Joined)
            : Constant::getNullValue(Joined);
  for (unsigned N = 0; N < Count; ++N) {
    Value *Offset =
        B.CreateAdd(A.Where.Offset, ConstantInt::get(A.Where.Offset->getType(),
                                                     N * PieceBytes));
    const uint64_t Bit = 8 * N * PieceBytes;
    if (Store) {
      writePiece(A, Offset,
                 Count == 1 ? Whole
                 : ByLanes
                     ? B.CreateExtractElement(Whole, N)
                     : B.CreateTrunc(B.CreateLShr(Whole, Bit), PieceType));
      continue;
    }
    Value *Piece = readPiece(A, Offset, PieceType);
    Whole =
        Count == 1 ? Piece
        : ByLanes
            ? B.CreateInsertElement(Whole, Piece, N)
            : B.CreateOr(B.CreateShl(B.CreateZExt(Piece, Joined), Bit), Whole);
  }
  if (!Store)
    I->replaceAllUsesWith(B.CreateBitOrPointerCast(Whole, Ty));
  I->eraseFromParent();
}

void CellArray::rewrite() {
  createCells();
  for (const Access &A : Accesses)
    rewrite(A);
  Uses.retire();
}

/// About how many instructions choose among the cells of \p Local.
static uint64_t costOfChoices(AllocaInst &Local, const LocalAccesses &Uses) {
  constexpr uint64_t PerCell = 3;
  return PerCell * (sizeOf(Local) / WordBytes) *
         count_if(Uses.accesses(), [&](Instruction *I) {
           return !offsetFrom(Local, getLoadStorePointerOperand(I));
         });
}

/// Splits one local at a time, as two may share their pointers.
static bool
splitLocals(Function &F, const Secrecy &S,
            function_ref<bool(AllocaInst &, LocalAccesses &)> Wanted) {
  SmallVector<AllocaInst *> Locals = S.secretLocals();
  uint64_t Size = F.getInstructionCount();
  bool Changed = false;
  for (AllocaInst *Local : Locals) {
    std::optional<LocalAccesses> Uses = LocalAccesses::of(*Local);
    if (!Uses || Uses->accesses().empty() || !sizeOf(*Local) ||
        sizeOf(*Local) > LargestSplitLocal || !Wanted(*Local, *Uses))
      continue;
    Size += costOfChoices(*Local, *Uses);
    if (Size > LargestFunction)
      break;
    CellArray(*Local, *Uses, Changed ? Secrecy(F) : S).rewrite();
    Changed = true;
  }
  return Changed;
}

static bool isWorthPacking(AllocaInst &Local, LocalAccesses &Uses) {
  Type *Ty = Local.getAllocatedType();
  while (Ty->isArrayTy())
    Ty = Ty->getArrayElementType();
  return !Uses.hasVariableOffsets() && sizeOf(Local) >= SmallestPackedArray &&
         (Ty->isIntegerTy(8) || Ty->isIntegerTy(16)) &&
         any_of(Uses.accesses(),
                [](Instruction *I) { return sizeOf(*I) < WordBytes; });
}

void onsoc::packByteArrays(Function &F) {
  // This runs often, so the analysis waits until there is a candidate.
  if (any_of(F.getEntryBlock(), [](Instruction &I) {
        auto *Local = dyn_cast<AllocaInst>(&I);
        std::optional<LocalAccesses> Uses =
            Local ? LocalAccesses::of(*Local) : std::nullopt;
        return Uses && isWorthPacking(*Local, *Uses);
      }))
    splitLocals(F, Secrecy(F), isWorthPacking);
}

bool onsoc::splitRemainingLocals(Function &F, const Secrecy &S) {
  return splitLocals(F, S, [](AllocaInst &Local, LocalAccesses &) {
    return !isAllocaPromotable(&Local);
  });
}
