//===- Marker.h - Annotations on values -------------------------*- C++ -*-===//
//
// A marker is a call that returns its first operand. Unlike metadata, no pass
// can drop it while the value is in use, and one that reaches a stock back end
// is an undefined symbol.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_MARKER_H
#define ONSOC_LLVM_PASS_IR_MARKER_H

#include "llvm_pass/IR/Signature.h"

namespace llvm {
class CallInst;
class IRBuilderBase;
class Value;
} // namespace llvm

namespace onsoc {

enum class Marker {
  Secret,
  Declassify,
  SecretPointer,
  OutputPointer,
  OnChipPointer,
  /// The address of a local that was declared secret.
  SecretLocal,
  /// The address of a struct; the note gives the ranges that are secret.
  SecretFields,
  /// The address of an array inside a struct; the note gives its size.
  Member,
  /// A pointer to secret state that its owner keeps in DRAM.
  StatePointer,
  /// The address of a struct, of which the bytes rangesOf() are such state.
  StateField,
};

/// Recognises a marker, before or after it has become inline assembly.
std::optional<Marker> markerOf(const llvm::Value &V);

/// Whether \p M gives a pointer, or a part of what it leads to, a kind.
bool isPointerMarker(Marker M);

/// The kind of value that \p M makes.
Kind kindOf(Marker M);

/// What in the source a marker stands for.
struct MarkerSource {
  /// The variable's name, unless Marker says otherwise.
  llvm::StringRef Note = {};
  /// See Declared.h.
  std::optional<unsigned> Declaration = std::nullopt;
};

llvm::CallInst *createMarker(llvm::IRBuilderBase &B, Marker M, llvm::Value *V,
                             MarkerSource Source = {});

/// Applies the markers that make \p V a value of kind \p K.
llvm::Value *markAs(llvm::IRBuilderBase &B, Kind K, llvm::Value *V,
                    MarkerSource Source = {});

/// Makes every use of \p V see the markers of kind \p K, which go at the
/// insertion point of \p B.
void markUsesAs(llvm::IRBuilderBase &B, Kind K, llvm::Value &V,
                MarkerSource Source = {});

MarkerSource sourceOf(const llvm::CallInst &Call);
llvm::StringRef noteOf(const llvm::CallInst &Call);

/// Marks \p Struct as having the state field \p Name in the bytes \p Range.
llvm::CallInst *markStateField(llvm::IRBuilderBase &B, llvm::Value *Struct,
                               llvm::StringRef Name, ByteRange Range);
/// The bytes that a marker on a struct speaks of; none for other markers.
ByteRanges rangesOf(const llvm::CallInst &Call);

/// The address from which \p V is computed by one marker or one constant step,
/// which is added to \p Offset. Null if it is not computed so.
llvm::Value *stepBack(llvm::Value &V, int64_t &Offset);
/// Takes all such steps.
llvm::Value *stripConstantSteps(llvm::Value *Pointer, int64_t &Offset);
/// The parameter, local, global or other value that \p Pointer is an offset
/// from, whatever markers lie between.
const llvm::Value *objectBehind(const llvm::Value *Pointer);

/// Lets markerOf() recognise the inline assembly that stands for \p M.
void tagAsMarker(llvm::CallInst &Assembly, Marker M);

void removeMarker(llvm::CallInst &Call);

/// Calls \p Visit on each marker of \p F. It may remove the one that it is
/// given.
void forEachMarker(llvm::Function &F,
                   llvm::function_ref<void(llvm::CallInst &, Marker)> Visit);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_MARKER_H
