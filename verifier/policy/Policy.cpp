//===- Policy.cpp - A file of entries, and what goes with them ------------===//

#include "verifier/policy/Policy.h"
#include "verifier/Support.h"

using namespace llvm;

namespace onsoc::verifier {

Expected<Resolution> parseResolution(StringRef Text) {
  auto [Slot, Target] = Text.split('=');
  if (Slot.trim().empty() || Target.trim().empty())
    return failure("expected SLOT=TARGET, not '" + Text + "'");
  return Resolution{Slot.trim().str(), Target.trim().str()};
}

Expected<World> parseWorld(StringRef Text) {
  if (Text.empty())
    return World::Closed;
  if (Text == "initialised" || Text == "initialized")
    return World::Initialised;
  return failure("only 'initialised' may follow closed-world, not '" + Text +
                 "'");
}

static Error nameKind(StringRef Text, NamedKinds &Named) {
  const StringRef Name = Text.split('=').first.trim();
  if (!Text.contains('=') || Name.empty() || isDigit(Name.front()) ||
      !all_of(Name, [](char Each) { return isAlnum(Each) || Each == '_'; }))
    return failure("expected kind NAME = KIND, not 'kind " + Text + "'");
  if (expectedToOptional(parseKind(Name, &Named)))
    return failure("there is already a kind '" + Name + "'");
  Expected<Parameter> Meaning = parseKind(Text.split('=').second, &Named);
  if (!Meaning)
    return Meaning.takeError();
  Named[Name] = std::move(*Meaning);
  return Error::success();
}

/// Removes a keyword. An entry for a function of that name keeps it.
static bool takeKeyword(StringRef &Line, StringRef Keyword) {
  const auto [First, Rest] = getToken(Line);
  if (First != Keyword || Rest.ltrim().starts_with("("))
    return false;
  Line = Rest.ltrim();
  return true;
}

static Error parseStatement(StringRef Line, const std::string &Origin,
                            NamedKinds &Named, Policy &Into) {
  if (takeKeyword(Line, "closed-world")) {
    Expected<World> Stated = parseWorld(Line);
    if (!Stated)
      return Stated.takeError();
    Into.Pointers = std::max(Into.Pointers, *Stated);
    return Error::success();
  }
  if (takeKeyword(Line, "opaque")) {
    for (const StringRef Name : split(Line, ','))
      Into.Opaque.push_back(Name.trim().str());
    return is_contained(Into.Opaque, "") ? failure("expected opaque NAME, ...")
                                         : Error::success();
  }
  if (takeKeyword(Line, "kind"))
    return nameKind(Line, Named);
  if (takeKeyword(Line, "allow")) {
    Expected<std::vector<Waiver>> Waivers = parseWaivers(Line);
    if (!Waivers)
      return Waivers.takeError();
    for (Waiver &Each : *Waivers)
      Into.Waivers.emplace_back(std::move(Each)).Origin = Origin;
    return Error::success();
  }
  if (takeKeyword(Line, "resolve")) {
    Expected<Resolution> Given = parseResolution(Line);
    if (!Given)
      return Given.takeError();
    Into.Resolutions.emplace_back(std::move(*Given)).Origin = Origin;
    return Error::success();
  }
  const bool IsOptional = takeKeyword(Line, "optional");
  Expected<Entry> Parsed = parseEntry(Line, &Named);
  if (!Parsed)
    return Parsed.takeError();
  Parsed->IsOptional = IsOptional;
  Parsed->Origin = Origin;
  Into.Entries.push_back(std::move(*Parsed));
  return Error::success();
}

/// Removes a line, and returns it without its comment.
static StringRef takeLine(StringRef &Text) {
  // Were a lone CR not an ending, a comment could swallow the next entry.
  const StringRef Line = Text.substr(0, Text.find_first_of("\r\n"));
  Text = Text.drop_front(Line.size());
  Text.consume_front("\r");
  Text.consume_front("\n");
  return Line.split('#').first.trim();
}

Error parsePolicy(StringRef Text, StringRef FileName, Policy &Into) {
  Expected<std::string> Decoded = decodeText(Text);
  if (!Decoded)
    return failure(FileName, Decoded.takeError());
  Text = *Decoded;

  NamedKinds Named;
  for (unsigned Number = 1; !Text.empty();) {
    const std::string Origin = (FileName + ":" + Twine(Number)).str();
    // A statement goes on while a brace is open.
    std::string Statement;
    int64_t Depth = 0;
    do {
      const StringRef Line = takeLine(Text);
      Depth += int64_t(Line.count('{')) - int64_t(Line.count('}'));
      Statement += (Statement.empty() ? "" : " ") + Line.str();
      ++Number;
    } while (Depth > 0 && !Text.empty());
    if (Depth > 0)
      return failure(Origin + ": a '{' is not closed");
    if (Statement.empty())
      continue;
    if (Error E = parseStatement(Statement, Origin, Named, Into))
      return failure(Origin, std::move(E));
  }
  return Error::success();
}

} // namespace onsoc::verifier
