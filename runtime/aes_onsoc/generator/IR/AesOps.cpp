//===- AesOps.cpp - Syntax and verifiers of the operations ----------------===//

#include "runtime/aes_onsoc/generator/IR/Aes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace onsoc::aes;

//===----------------------------------------------------------------------===//
// Types that are written only if they have several lanes
//===----------------------------------------------------------------------===//

using UnresolvedOperands = ArrayRef<OpAsmParser::UnresolvedOperand>;

static ParseResult parseTypeIf(ParseResult Introduced, OpAsmParser &Parser,
                               Type &Result) {
  Result = SecretType::get(Parser.getContext(), 1);
  return succeeded(Introduced) ? Parser.parseType(Result) : success();
}

static void printTypeIfWide(OpAsmPrinter &Printer, StringRef Introduction,
                            Type Secret) {
  if (cast<SecretType>(Secret).getLanes() != 1)
    Printer << Introduction << Secret;
}

static ParseResult parseWidth(OpAsmParser &Parser, Type &Result) {
  return parseTypeIf(Parser.parseOptionalColon(), Parser, Result);
}

static void printWidth(OpAsmPrinter &Printer, Operation *, Type Result) {
  printTypeIfWide(Printer, " : ", Result);
}

static ParseResult parseTrailingWidth(OpAsmParser &Parser, Type &Result) {
  return parseTypeIf(Parser.parseOptionalComma(), Parser, Result);
}

static void printTrailingWidth(OpAsmPrinter &Printer, Operation *,
                               Type Result) {
  printTypeIfWide(Printer, ", ", Result);
}

static ParseResult parseSharedWidth(OpAsmParser &Parser,
                                    UnresolvedOperands Inputs,
                                    SmallVectorImpl<Type> &Types,
                                    Type &Result) {
  if (parseWidth(Parser, Result))
    return failure();
  Types.assign(Inputs.size(), Result);
  return success();
}

static void printSharedWidth(OpAsmPrinter &Printer, Operation *Op, OperandRange,
                             TypeRange, Type Result) {
  printWidth(Printer, Op, Result);
}

static ParseResult parseWidths(OpAsmParser &Parser, UnresolvedOperands Inputs,
                               SmallVectorImpl<Type> &Types,
                               SmallVectorImpl<Type> &Results) {
  Type Shared;
  if (parseSharedWidth(Parser, Inputs, Types, Shared))
    return failure();
  Results = Types;
  return success();
}

static void printWidths(OpAsmPrinter &Printer, Operation *Op, OperandRange,
                        TypeRange, TypeRange Results) {
  printWidth(Printer, Op, Results.front());
}

#define GET_OP_CLASSES
#include "AesOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

std::optional<unsigned> ScheduleOp::getNumRoundKeys() {
  if (std::optional<int64_t> Size = getConstantIntValue(getSize()))
    return *Size / 4 + 7;
  return std::nullopt;
}

LogicalResult ScheduleOp::verify() {
  std::optional<int64_t> Size = getConstantIntValue(getSize());
  if (Size && *Size != 16 && *Size != 24 && *Size != 32)
    return emitOpError("needs a key of 16, 24 or 32 bytes");
  if (getHeld() > getNumRoundKeys().value_or(0))
    return emitOpError("holds more round keys than it is known to have");
  if (getHeld() && getRolled())
    return emitOpError("cannot pick a held round key in a loop");
  if (getPairs() > getHeld() / 2)
    return emitOpError("packs more round keys than it holds");
  return success();
}

LogicalResult ScheduleOp::verifySymbolUses(SymbolTableCollection &Symbols) {
  Type Index = getSize().getType(), Block = getLow().getType();
  auto Rewind =
      FunctionType::get(getContext(), {Index, Block, Block}, {Block, Block});
  auto Slide = Rewind.clone({Index, Index, Block, Block}, Rewind.getResults());
  for (auto [Name, Expected] : {std::pair(getForwardAttr(), Slide),
                                {getBackwardAttr(), Slide},
                                {getRewindAttr(), Rewind}}) {
    if (!Name)
      continue;
    auto Found = Symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, Name);
    if (!Found || Found.getFunctionType() != Expected)
      return emitOpError("needs ") << Name << " to be a function " << Expected;
  }
  return success();
}

static YieldOp getYield(Block &Body) {
  return Body.empty() ? YieldOp() : dyn_cast<YieldOp>(Body.back());
}

LogicalResult RoundsOp::verify() {
  if (getStates().empty() || !llvm::all_equal(getStates().getTypes()) ||
      getStates().getTypes() != getResultTypes())
    return emitOpError("needs states and results of one type");
  Type Block = SecretType::get(getContext(), 1);
  for (Region *Round : getRegions()) {
    YieldOp Yield = getYield(Round->front());
    if (!llvm::equal(Round->getArgumentTypes(), std::array{Block, Block}) ||
        !Yield || !Yield.getValue())
      return emitOpError("needs regions from a state and a key to a state");
  }
  return success();
}

bool RoundsOp::isSameCipher(RoundsOp Other) {
  return getOrder() == Other.getOrder() &&
         llvm::equal(getRegions(), Other.getRegions(),
                     [](Region *A, Region *B) {
                       return OperationEquivalence::isRegionEquivalentTo(
                           A, B, OperationEquivalence::IgnoreLocations);
                     });
}

ParseResult ForBlocksOp::parse(OpAsmParser &Parser, OperationState &State) {
  Type Index = Parser.getBuilder().getIndexType();
  Type Block = SecretType::get(Parser.getContext(), 1);
  SmallVector<OpAsmParser::Argument> Arguments;
  auto ParseOperand = [&](Type Expected) {
    OpAsmParser::UnresolvedOperand Operand;
    return failure(Parser.parseOperand(Operand) ||
                   Parser.resolveOperand(Operand, Expected, State.operands));
  };
  auto ParseBinding = [&](Type Expected) {
    Arguments.emplace_back().type = Expected;
    return failure(Parser.parseArgument(Arguments.back()) ||
                   Parser.parseEqual() || failed(ParseOperand(Expected)));
  };

  if (failed(ParseBinding(Index)) || Parser.parseKeyword("to") ||
      failed(ParseOperand(Index)))
    return failure();
  bool Carries = succeeded(Parser.parseOptionalKeyword("carrying"));
  if (Carries) {
    if (Parser.parseLParen() || failed(ParseBinding(Block)) ||
        Parser.parseRParen())
      return failure();
    State.addTypes(Block);
  }
  bool Hashes = succeeded(Parser.parseOptionalKeyword("hashing"));
  if (Hashes) {
    if (Parser.parseLParen() || failed(ParseOperand(Block)) ||
        Parser.parseKeyword("by") || failed(ParseOperand(Block)) ||
        Parser.parseRParen())
      return failure();
    State.addTypes(Block);
  }
  State.addAttribute(getOperandSegmentSizeAttr(),
                     Parser.getBuilder().getDenseI32ArrayAttr(
                         {1, 1, Carries, Hashes, Hashes}));
  return failure(Parser.parseOptionalAttrDictWithKeyword(State.attributes) ||
                 Parser.parseRegion(*State.addRegion(), Arguments));
}

void ForBlocksOp::print(OpAsmPrinter &Printer) {
  Printer << ' ' << getOffset() << " = " << getFrom() << " to " << getTo();
  if (getInitial())
    Printer << " carrying(" << getCarried() << " = " << getInitial() << ')';
  if (getDigest())
    Printer << " hashing(" << getDigest() << " by " << getHashKey() << ')';
  Printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           getOperandSegmentSizeAttr());
  Printer << ' ';
  Printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

LogicalResult ForBlocksOp::verify() {
  bool Carries = static_cast<bool>(getInitial());
  bool Hashes = getDigest() && getHashKey();
  if (getBody().getArgumentTypes() !=
      getOperands().slice(1, 1 + Carries).getTypes())
    return emitOpError(
        "needs a body that takes the offset and what is carried");
  YieldOp Yield = getYield(getBody());
  if (!Yield || Yield->getNumOperands() != Carries ||
      getNumResults() != unsigned(Carries + Hashes))
    return emitOpError("must yield and return just what it carries");
  if (llvm::range_size(getBody().getOps<HashOp>()) != Hashes)
    return emitOpError("needs one aes.hash if it is hashing, and else none");
  if (getKept() >= getVectors())
    return emitOpError("keeps more tweaks than it has");
  return success();
}

//===----------------------------------------------------------------------===//
// Vector instructions
//===----------------------------------------------------------------------===//

static bool dividesBlock(size_t Elements) {
  return Elements != 0 && BlockSize % Elements == 0;
}

static bool allWithin(ArrayRef<int64_t> Pattern, int64_t Least, int64_t End) {
  return llvm::all_of(
      Pattern, [=](int64_t Index) { return Least <= Index && Index < End; });
}

LogicalResult ConstantOp::verify() {
  if (!dividesBlock(getElements().size()))
    return emitOpError("needs 1, 2, 4, 8 or 16 elements");
  unsigned Bits = 8 * BlockSize / getElements().size();
  for (int64_t Element : getElements())
    if (!llvm::isIntN(Bits, Element) && !llvm::isUIntN(Bits, Element))
      return emitOpError("element ") << Element << " is too large";
  return success();
}

std::array<uint8_t, BlockSize> ConstantOp::getBytes() {
  unsigned Size = BlockSize / getElements().size();
  std::array<uint8_t, BlockSize> Bytes;
  for (unsigned I = 0; I != BlockSize; ++I)
    Bytes[I] = getElements()[I / Size] >> std::min(8 * (I % Size), 63u);
  return Bytes;
}

OpFoldResult XorOp::fold(FoldAdaptor) {
  auto IsZero = [](Value Operand) {
    auto Constant = Operand.getDefiningOp<ConstantOp>();
    return Constant && Constant.getBytes() == std::array<uint8_t, BlockSize>{};
  };
  if (IsZero(getLhs()))
    return getRhs();
  return IsZero(getRhs()) ? getLhs() : OpFoldResult();
}

LogicalResult ShiftOp::verify() {
  if (!llvm::is_contained({8u, 16u, 32u, 64u}, getBits()))
    return emitOpError("needs elements of 8, 16, 32 or 64 bits");
  if (getAmount() >= getBits())
    return emitOpError("shifts out the whole element");
  return success();
}

LogicalResult ShiftLanesOp::verify() {
  if (getAmounts().size() != getLanes(getInput()) ||
      llvm::any_of(getAmounts(), [](uint64_t Each) { return Each >= 64; }))
    return emitOpError("needs an amount below 64 for each lane");
  return success();
}

LogicalResult ShuffleOp::verify() {
  size_t Inputs = getInputs().size(), Elements = getPattern().size();
  if (Inputs < 1 || Inputs > 2 || !llvm::all_equal(getInputs().getTypes()) ||
      getInputs().front().getType() != getType())
    return emitOpError("needs one or two inputs of its own type");
  if (!dividesBlock(Elements))
    return emitOpError("needs 1, 2, 4, 8 or 16 elements");
  if (!allWithin(getPattern(), Inputs == 1 ? -1 : 0, Inputs * Elements))
    return emitOpError("picks an element that does not exist");
  return success();
}

LogicalResult LanesOp::verify() {
  if (getInputs().empty() || getInputs().size() > 2)
    return emitOpError("needs one or two inputs");
  unsigned Available = 0;
  for (Value Input : getInputs())
    Available += getLanes(Input);
  if (!allWithin(getPattern(), 0, Available))
    return emitOpError("picks a lane that does not exist");
  if (getPattern().size() != getType().getLanes())
    return emitOpError("must pick each lane of its result");
  return success();
}

OpFoldResult LanesOp::fold(FoldAdaptor) {
  Value Input = getInputs().front();
  if (llvm::equal(getPattern(), llvm::seq<int64_t>(getLanes(Input))))
    return Input;
  return {};
}

//===----------------------------------------------------------------------===//
// Into and out of registers
//===----------------------------------------------------------------------===//

LogicalResult CircuitOp::verify() {
  Block &Gates = getRegion().front();
  auto Outputs = dyn_cast<OutputsOp>(Gates.back());
  if (!Outputs || Gates.getArgumentTypes() != getInputs().getTypes() ||
      Outputs.getValues().getTypes() != getResultTypes())
    return emitOpError("must take its inputs and output its results");
  return success();
}

OpFoldResult UnparkOp::fold(FoldAdaptor) {
  auto Park = getParked().getDefiningOp<ParkOp>();
  if (!Park || Park->getBlock() != (*this)->getBlock())
    return {};
  // Only a loop needs the register, and a region or a call may have one.
  for (Operation *Op = Park; Op != *this; Op = Op->getNextNode())
    if (Op->getNumRegions() || isa<CallOpInterface>(Op))
      return {};
  return Park.getBlock();
}

LogicalResult StoreOp::verify() {
  if (getBuffer().getType().getKind() != BufferKind::Output)
    return emitOpError("writes a secret to a buffer that is not an output");
  return success();
}

LogicalResult LoadIntegerOp::verify() {
  if (getBuffer().getType().getKind() != BufferKind::Public)
    return emitOpError("reads a public value from a buffer that is not public");
  return success();
}
