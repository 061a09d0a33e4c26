/* inputs.h - Makes the plugin and the verifier inputs of every compilation.
 *
 * onsoc-cc gives this to -imacros. Make, Ninja and ccache notice a changed
 * compiler at best, and onsoc-cc stays the same when these two change.
 */

/* Clang lists what it finds here in the dependency file. */
#if __has_include("onsoc.so") && __has_include("../../bin/onsoc-verify")
#endif

/* With -E. ccache watches the files that line markers name, and when one has
 * changed it looks the output up instead, so that must change too. */
#ifdef ONSOC_HASHES_
#line 1 ONSOC_PLUGIN_
#line 1 ONSOC_VERIFIER_
#ifdef ONSOC_POLICY_
#line 1 ONSOC_POLICY_
#undef ONSOC_POLICY_
#endif
#line 1 ONSOC_HASHES_
#undef ONSOC_PLUGIN_
#undef ONSOC_VERIFIER_
#undef ONSOC_HASHES_
#endif
