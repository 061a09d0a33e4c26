add_library(onsoc-llvm-pass OBJECT
  Analysis/HiddenAddresses.cpp
  Analysis/Secrecy.cpp
  Analysis/SecretLiveness.cpp
  Analysis/Violations.cpp
  Backend/Assembler.cpp
  Backend/Attempt.cpp
  Backend/Backend.cpp
  Backend/Depth.cpp
  Backend/Explain.cpp
  Backend/Overrides.cpp
  Backend/Split.cpp
  Backend/Verification.cpp
  Declare/Declarations.cpp
  Declare/Prototype.cpp
  Diagnostics.cpp
  IR/Bound.cpp
  IR/Forward.cpp
  IR/Marker.cpp
  IR/Shield.cpp
  IR/Signature.cpp
  Link/Defer.cpp
  Link/IndirectCalls.cpp
  Link/Merge.cpp
  Link/Place.cpp
  Link/PointsTo.cpp
  Link/Policy.cpp
  Lower/Assembly.cpp
  Lower/Division.cpp
  Lower/Harden.cpp
  Lower/Passes.cpp
  Lower/Records.cpp
  Lower/Rematerialise.cpp
  Lower/Reorder.cpp
  Lower/Strategy.cpp
  Lower/Tags.cpp
  Machine/CountMarks.cpp
  Machine/Frame.cpp
  Machine/Park.cpp
  Machine/Passes.cpp
  Machine/Pin.cpp
  Machine/RegisterSecrecy.cpp
  Machine/Scrub.cpp
  Machine/SpillWebs.cpp
  Options.cpp
  Overflow/BlockLoops.cpp
  Overflow/Checks.cpp
  Overflow/Copies.cpp
  Overflow/Optimise.cpp
  Overflow/Overflow.cpp
  Overflow/Unmerge.cpp
  Overflow/Wrapper.cpp
  PassRegistry.cpp
  Prepare/Addresses.cpp
  Prepare/BlockOperations.cpp
  Prepare/Bounds.cpp
  Prepare/Cells.cpp
  Prepare/Flatten.cpp
  Prepare/Heap.cpp
  Prepare/Inliner.cpp
  Prepare/LocalAccesses.cpp
  Prepare/Members.cpp
  Prepare/Neon.cpp
  Prepare/Peel.cpp
  Prepare/PreparePass.cpp
  Prepare/Require.cpp
  Prepare/Reshaper.cpp
  Prepare/Templates.cpp
  Prepare/Unroll.cpp
  Prepare/Wipes.cpp
  Target/AArch64.cpp
  Target/Arm.cpp
  Target/Convention.cpp
  Target/TargetHooks.cpp
  Target/X86.cpp
  Trace.cpp)
set_target_properties(onsoc-llvm-pass PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(onsoc-llvm-pass PUBLIC onsoc-policy-file)

# The plugin and onsoc-cc both read a policy, with the verifier's parser.
add_library(onsoc-policy-file STATIC
  Link/PolicyFile.cpp
  ${PROJECT_SOURCE_DIR}/verifier/policy/Entry.cpp)
set_target_properties(onsoc-policy-file PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(onsoc-policy-file PUBLIC onsoc-options)
