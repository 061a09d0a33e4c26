//===- OpLowering.cpp - Each operation, in the LLVM dialect ---------------===//
//
// Loads of blocks and constants are volatile. Otherwise LLVM would merge each
// with an earlier one, whose longer live range would tie up a register.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/OpLowering.h"
#include "runtime/aes_onsoc/generator/IR/Aes.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace onsoc::aes;

static constexpr llvm::StringLiteral PoolName = "constants";
static constexpr unsigned PoolAlignment = 64;

static Type getPointerType(Isa::Emitter &B) {
  return LLVM::LLVMPointerType::get(B.getContext());
}

static Value addOffset(Isa::Emitter &B, Value Pointer, LLVM::GEPArg Offset) {
  return LLVM::GEPOp::create(B, getPointerType(B), B.getI8Type(), Pointer,
                             ArrayRef(Offset));
}

Value ConstantPool::getAddress(Isa::Emitter &B, StringRef Bytes,
                               unsigned Alignment) {
  auto [Entry, IsNew] = Offsets.try_emplace(Bytes);
  if (IsNew) {
    Contents.resize(llvm::alignTo(Contents.size(), Alignment));
    Entry->second = Contents.size();
    Contents += Bytes;
  }
  return addOffset(B, LLVM::AddressOfOp::create(B, getPointerType(B), PoolName),
                   Entry->second);
}

void ConstantPool::emitGlobal(ModuleOp Module) const {
  if (Contents.empty())
    return;
  auto B = Isa::Emitter::atBlockBegin(Module.getLoc(), Module.getBody());
  LLVM::GlobalOp::create(
      B, LLVM::LLVMArrayType::get(B.getI8Type(), Contents.size()),
      /*isConstant=*/true, LLVM::Linkage::Internal, PoolName,
      B.getStringAttr(Contents), PoolAlignment);
}

namespace {

/// Has a lower() for each operation. A null result fails the conversion.
class Lowering {
public:
  Lowering(Location Loc, OpBuilder &At, const Isa &Target,
           ConstantPool &Constants)
      : B(Loc, At), Target(Target), Constants(Constants) {}

  Value lower(RoundOp Op, RoundOp::Adaptor In) {
    return Target.round(B, In.getState(), In.getKey(), Op.getInverse(),
                        Op.getLast());
  }

  Value lower(InverseMixColumnsOp, InverseMixColumnsOp::Adaptor In) {
    return Target.inverseMixColumns(B, In.getInput());
  }

  Value lower(RoundConstantOp Op, RoundConstantOp::Adaptor In) {
    constexpr unsigned Count = 10, WordSize = 4;
    unsigned Size = BlockSize * getLanes(Op);
    std::string Table(size_t(Count) * Size, 0);
    for (unsigned Byte = 0; Byte != Table.size(); Byte += WordSize)
      Table[Byte] = gf::power(2, Byte / Size);
    Type Entry = getBytesType(B, Size);
    return load(Entry,
                LLVM::GEPOp::create(B, getPointerType(B), Entry,
                                    Constants.getAddress(B, Table, Size),
                                    ValueRange(In.getNumber())),
                Size);
  }

  Value lower(CountOp Op, CountOp::Adaptor In) {
    Value Steps = loadConstant({uint8_t(Op.getSteps())}, getLanes(Op));
    return viewAs(B,
                  LLVM::AddOp::create(B, viewAs(B, In.getInput(), 32),
                                      viewAs(B, Steps, 32)),
                  8);
  }

  Value lower(ConstantOp Op, ConstantOp::Adaptor) {
    return loadConstant(Op.getBytes(), getLanes(Op));
  }

  Value lower(XorOp, XorOp::Adaptor In) {
    return LLVM::XOrOp::create(B, In.getLhs(), In.getRhs());
  }

  Value lower(AndOp, AndOp::Adaptor In) {
    return LLVM::AndOp::create(B, In.getLhs(), In.getRhs());
  }

  Value lower(OrOp, OrOp::Adaptor In) {
    return LLVM::OrOp::create(B, In.getLhs(), In.getRhs());
  }

  Value lower(OrNotOp, OrNotOp::Adaptor In) {
    return Target.opaque(
        B, LLVM::OrOp::create(B, In.getLhs(), invert(In.getRhs())));
  }

  Value lower(NotOp, NotOp::Adaptor In) {
    return Target.opaque(B, invert(In.getInput()));
  }

  SmallVector<Value> lower(CircuitOp Op, CircuitOp::Adaptor In) {
    return Target.circuit(B, Op, In.getInputs());
  }

  Value lower(BlendOp, BlendOp::Adaptor In) {
    return Target.blend(B, In.getMask(), In.getSet(), In.getClear());
  }

  Value lower(TestOp, TestOp::Adaptor In) {
    return Target.test(B, In.getLhs(), In.getRhs());
  }

  Value lower(MultiplyHighOp, MultiplyHighOp::Adaptor In) {
    return Target.multiplyHigh(B, In.getLhs(), In.getRhs());
  }

  Value lower(CarrylessMultiplyOp Op, CarrylessMultiplyOp::Adaptor In) {
    return Target.carrylessMultiply(B, In.getLhs(), In.getRhs(),
                                    Op.getUpperOfLhs(), Op.getUpperOfRhs());
  }

  Value lower(MultiplyBytesOp Op, MultiplyBytesOp::Adaptor In) {
    int32_t First = Op.getUpper() ? BlockSize / 2 : 0;
    auto Bytes = to_vector(llvm::seq<int32_t>(First, First + BlockSize / 2));
    auto Half = [&](Value Of) {
      return LLVM::ShuffleVectorOp::create(B, Of, Of, Bytes);
    };
    Value Left = Half(In.getLhs());
    return Target.multiplyBytes(B, Left, Half(In.getRhs()));
  }

  Value lower(ShiftOp Op, ShiftOp::Adaptor In) {
    return shift(Op.getKind(), In.getInput(),
                 APInt(Op.getBits(), Op.getAmount()));
  }

  Value lower(ShiftLanesOp Op, ShiftLanesOp::Adaptor In) {
    SmallVector<APInt> Amounts;
    for (int64_t OfLane : Op.getAmounts())
      Amounts.append(2, APInt(64, OfLane));
    return shift(Op.getKind(), In.getInput(), Amounts);
  }

  Value lower(ShuffleOp Op, ShuffleOp::Adaptor In) {
    int32_t PerLane = Op.getPattern().size(), Total = PerLane * getLanes(Op);
    unsigned Bits = 8 * BlockSize / PerLane;
    Value First = viewAs(B, In.getInputs().front(), Bits);
    Value Second = In.getInputs().size() == 2
                       ? viewAs(B, In.getInputs().back(), Bits)
                       : LLVM::ZeroOp::create(B, First.getType());
    SmallVector<int32_t> Mask;
    for (int32_t Lane = 0; Lane != Total; Lane += PerLane)
      for (int32_t From : Op.getPattern())
        Mask.push_back(From < 0         ? Total + Lane
                       : From < PerLane ? Lane + From
                                        : Total + Lane + From - PerLane);
    return viewAs(B, LLVM::ShuffleVectorOp::create(B, First, Second, Mask), 8);
  }

  Value lower(LookupOp Op, LookupOp::Adaptor In) {
    if (Op.getLowerHalf())
      return Target.lookupLowerHalf(B, In.getTable(), In.getIndices());
    return Target.lookup(B, In.getTable(), In.getIndices());
  }

  Value lower(LanesOp Op, LanesOp::Adaptor In) {
    Value First = In.getInputs().front(), Second = In.getInputs().back();
    int64_t InFirst = countLanes(First);
    if (In.getInputs().size() == 1 && InFirst == 2 && getLanes(Op) == 2 &&
        llvm::all_equal(Op.getPattern()))
      if (Value Both = Target.duplicateLane(B, First, Op.getPattern().front()))
        return Both;
    int64_t Widest = std::max(InFirst, countLanes(Second));
    auto Pattern = llvm::map_to_vector(Op.getPattern(), [&](int64_t Lane) {
      return Lane < InFirst ? Lane : Lane - InFirst + Widest;
    });
    return pickLanes(widen(First, Widest), widen(Second, Widest), Pattern);
  }

  Value lower(OpaqueOp, OpaqueOp::Adaptor In) {
    return Target.opaque(B, In.getInput());
  }

  Value lower(ParkOp, ParkOp::Adaptor In) {
    LLVM::LLVMArrayType Type = Target.getParkedType(B.getContext());
    Value Block = viewAs(B, In.getBlock(), Target.getPointerBits());
    Value Words = LLVM::PoisonOp::create(B, Type);
    for (int64_t I : llvm::seq(Type.getNumElements())) {
      Value Word = LLVM::ExtractElementOp::create(B, Block, position(I));
      Words = LLVM::InsertValueOp::create(B, Words, inGeneralRegister(Word), I);
    }
    return Words;
  }

  Value lower(UnparkOp, UnparkOp::Adaptor In) {
    LLVM::LLVMArrayType Type = Target.getParkedType(B.getContext());
    Value Block = LLVM::PoisonOp::create(
        B, VectorType::get(Type.getNumElements(), Type.getElementType()));
    for (int64_t I : llvm::seq(Type.getNumElements())) {
      Value Word = LLVM::ExtractValueOp::create(B, In.getParked(), I);
      Block = LLVM::InsertElementOp::create(B, Block, inGeneralRegister(Word),
                                            position(I));
    }
    return viewAs(B, Block, 8);
  }

  Value lower(LoadOp Op, LoadOp::Adaptor In) {
    Type Vector = getBytesType(B, BlockSize * getLanes(Op));
    Value Address = addOffset(B, In.getBuffer(), In.getOffset());
    if (!Op.getByte())
      return load(Vector, Address, 1);
    return intoFirstElement(Vector, load(B.getI8Type(), Address, 1));
  }

  std::array<Value, 0> lower(StoreOp Op, StoreOp::Adaptor In) {
    Value Stored = In.getValue();
    if (Op.getByte())
      Stored = LLVM::ExtractElementOp::create(B, Stored, zero());
    LLVM::StoreOp::create(B, Stored,
                          addOffset(B, In.getBuffer(), In.getOffset()), 1);
    return {};
  }

  Value lower(LoadIntegerOp Op, LoadIntegerOp::Adaptor In) {
    Value Address = addOffset(B, In.getBuffer(), In.getOffset());
    return swapIf(Op.getBigEndian(),
                  LLVM::LoadOp::create(B, Op.getType(), Address, 1));
  }

  std::array<Value, 0> lower(StoreIntegerOp Op, StoreIntegerOp::Adaptor In) {
    LLVM::StoreOp::create(B, swapIf(Op.getBigEndian(), In.getValue()),
                          addOffset(B, In.getBuffer(), In.getOffset()), 1);
    return {};
  }

  Value lower(FromIntegerOp, FromIntegerOp::Adaptor In) {
    Type Integer = In.getInput().getType();
    Type Block = getBytesType(B, BlockSize);
    unsigned Count = 8 * BlockSize / Integer.getIntOrFloatBitWidth();
    if (Count == 1)
      return LLVM::BitcastOp::create(B, Block, In.getInput());
    return viewAs(
        B, intoFirstElement(VectorType::get(Count, Integer), In.getInput()), 8);
  }

  Value lower(RevealEqualOp Op, RevealEqualOp::Adaptor In) {
    Value Difference = LLVM::XOrOp::create(B, In.getLhs(), In.getRhs());
    Value Any = LLVM::vector_reduce_or::create(B, B.getI32Type(),
                                               viewAs(B, Difference, 32));
    Value Equal = LLVM::ICmpOp::create(B, LLVM::ICmpPredicate::eq, Any, zero());
    Value Bit = mark(Op, "onsoc.declassify.i32",
                     LLVM::ZExtOp::create(B, B.getI32Type(), Equal));
    return LLVM::ICmpOp::create(B, LLVM::ICmpPredicate::ne, Bit, zero());
  }

  std::array<Value, 2> lower(DebugRegistersOp Op, DebugRegistersOp::Adaptor) {
    std::array<Value, 2> Halves = Target.readDebugRegisters(B);
    for (Value &Half : Halves)
      Half = mark(Op, "onsoc.secret.v16i8", Half);
    return Halves;
  }

  /// If LLVM could see the offset, it would give each inner loop a cursor of
  /// its own, and the verifier could not tell that they move together.
  Value lower(AdvanceOp, AdvanceOp::Adaptor In) {
    Value Offset = In.getOffset();
    if (!matchPattern(Offset, m_Constant()))
      Offset = inGeneralRegister(Offset);
    return addOffset(B, In.getBuffer(), Offset);
  }

  Value lower(ReadBackOp, ReadBackOp::Adaptor In) { return In.getBuffer(); }

  Value lower(IsNullOp, IsNullOp::Adaptor In) {
    return LLVM::ICmpOp::create(B, LLVM::ICmpPredicate::eq, In.getBuffer(),
                                LLVM::ZeroOp::create(B, getPointerType(B)));
  }

private:
  Value zero() { return LLVM::ZeroOp::create(B, B.getI32Type()); }

  Value position(int64_t Index) {
    return LLVM::ConstantOp::create(B, B.getI32Type(), Index);
  }

  /// A copy that LLVM can neither see through nor move.
  Value inGeneralRegister(Value Word) {
    return emitAssembly(B, Word.getType(), 1, "", "=r,0", Word).front();
  }

  Value invert(Value Bytes) {
    auto Type = cast<VectorType>(Bytes.getType());
    Value Ones = LLVM::ConstantOp::create(
        B, Type, DenseElementsAttr::get(Type, APInt::getAllOnes(8)));
    return LLVM::XOrOp::create(B, Bytes, Ones);
  }

  /// \p Amounts has the elements' width: one for all, or one for each.
  Value shift(ShiftKind Kind, Value Input, ArrayRef<APInt> Amounts) {
    Value Elements = viewAs(B, Input, Amounts.front().getBitWidth());
    auto Type = cast<VectorType>(Elements.getType());
    Value Amount = LLVM::ConstantOp::create(
        B, Type, DenseElementsAttr::get(Type, Amounts));
    switch (Kind) {
    case ShiftKind::Left:
      return viewAs(B, LLVM::ShlOp::create(B, Elements, Amount), 8);
    case ShiftKind::Right:
      return viewAs(B, LLVM::LShrOp::create(B, Elements, Amount), 8);
    case ShiftKind::SignedRight:
      return viewAs(B, LLVM::AShrOp::create(B, Elements, Amount), 8);
    }
    llvm_unreachable("every shift is handled");
  }

  Value load(Type Loaded, Value Address, unsigned Alignment) {
    return LLVM::LoadOp::create(B, Loaded, Address, Alignment,
                                /*isVolatile=*/true);
  }

  Value loadConstant(std::array<uint8_t, BlockSize> Lane, unsigned Lanes) {
    std::string Bytes;
    for (unsigned I = 0; I != Lanes; ++I)
      llvm::append_range(Bytes, Lane);
    return load(getBytesType(B, Bytes.size()),
                Constants.getAddress(B, Bytes, Bytes.size()), Bytes.size());
  }

  Value intoFirstElement(Type Vector, Value Element) {
    return LLVM::InsertElementOp::create(B, LLVM::ZeroOp::create(B, Vector),
                                         Element, zero());
  }

  Value swapIf(bool BigEndian, Value Integer) {
    return BigEndian ? LLVM::ByteSwapOp::create(B, Integer) : Integer;
  }

  static int64_t countLanes(Value Vector) {
    return getSizeInBits(Vector) / (8 * BlockSize);
  }

  /// A negative lane is left undefined.
  Value pickLanes(Value First, Value Second, ArrayRef<int64_t> Pattern) {
    SmallVector<int32_t> Mask;
    for (int32_t Lane : Pattern)
      for (int32_t Half : {0, 1})
        Mask.push_back(Lane < 0 ? -1 : 2 * Lane + Half);
    return viewAs(B,
                  LLVM::ShuffleVectorOp::create(B, viewAs(B, First, 64),
                                                viewAs(B, Second, 64), Mask),
                  8);
  }

  Value widen(Value Vector, int64_t Lanes) {
    if (countLanes(Vector) == Lanes)
      return Vector;
    auto Pattern = to_vector(llvm::seq(countLanes(Vector)));
    Pattern.resize(Lanes, -1);
    return pickLanes(Vector, Vector, Pattern);
  }

  /// Calls one of the markers of docs/ir-contract.md.
  Value mark(Operation *Op, StringRef Marker, Value Marked) {
    FailureOr<LLVM::LLVMFuncOp> Callee =
        LLVM::lookupOrCreateFn(B, Op->getParentOfType<ModuleOp>(), Marker,
                               Marked.getType(), Marked.getType());
    return succeeded(Callee)
               ? LLVM::CallOp::create(B, *Callee, Marked).getResult()
               : Value();
  }

  Isa::Emitter B;
  const Isa &Target;
  ConstantPool &Constants;
};

template <typename Op> class LoweringPattern : public OpConversionPattern<Op> {
public:
  LoweringPattern(const TypeConverter &Types, MLIRContext *Context,
                  const Isa &Target, ConstantPool &Constants)
      : OpConversionPattern<Op>(Types, Context), Target(Target),
        Constants(Constants) {}

  LogicalResult matchAndRewrite(Op Old, typename Op::Adaptor Operands,
                                ConversionPatternRewriter &R) const override {
    auto Lowered =
        Lowering(Old.getLoc(), R, Target, Constants).lower(Old, Operands);
    ArrayRef<Value> Results(Lowered);
    if (llvm::is_contained(Results, Value()))
      return failure();
    R.replaceOp(Old, Results);
    return success();
  }

private:
  const Isa &Target;
  ConstantPool &Constants;
};

} // namespace

template <typename... Ops, typename... Arguments>
static void addPatterns(RewritePatternSet &Patterns, Arguments &&...Shared) {
  Patterns.add<LoweringPattern<Ops>...>(Shared...);
}

void onsoc::aes::addOpLowerings(RewritePatternSet &Patterns,
                                const TypeConverter &Types, const Isa &Target,
                                ConstantPool &Constants) {
  addPatterns<RoundOp, InverseMixColumnsOp, RoundConstantOp, CountOp,
              ConstantOp, XorOp, AndOp, OrOp, OrNotOp, NotOp, BlendOp,
              CircuitOp, TestOp, MultiplyHighOp, CarrylessMultiplyOp,
              MultiplyBytesOp, ShiftOp, ShiftLanesOp, ShuffleOp, LookupOp,
              LanesOp, OpaqueOp, ParkOp, UnparkOp, LoadOp, StoreOp,
              LoadIntegerOp, StoreIntegerOp, FromIntegerOp, RevealEqualOp,
              DebugRegistersOp, AdvanceOp, ReadBackOp, IsNullOp>(
      Patterns, Types, Patterns.getContext(), Target, Constants);
}
