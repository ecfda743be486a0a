#include "source/parse/Outline.h"

#include "source/builds/Macros.h"
#include "source/parse/Frontend.h"

#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace unspill {
namespace {

constexpr llvm::StringLiteral Placeholder = ";\n";

/// The start of the next line if only blanks or a comment come before it; otherwise `offset`.
unsigned pastLine(StringRef text, unsigned offset) {
  const size_t end = text.find('\n', offset);
  const StringRef rest = text.slice(offset, end).trim();
  const bool isSpare = rest.empty() || (rest.starts_with("//") && !rest.ends_with("\\"));
  return isSpare && end != StringRef::npos ? end + 1 : offset;
}

/// Whether the directives and suppressions in the range have no effect outside it.
bool standsAlone(const Unit &unit, Range range) {
  const Directives &directives = unit.macros().main();
  const StringRef code = unit.text().str().slice(range.begin, range.end);
  const auto lasts = [](const Directive &directive) {
    return !directive.isConditional() && directive.kind != Directive::Hint;
  };
  return !directives.findUnmatched(range) && llvm::none_of(directives.directivesIn(range), lasts) &&
         code.count("LINTBEGIN") == code.count("LINTEND");
}

/// In C++ the heading stays, as a declaration for the host's launches and for overloading.
std::optional<Range> removableBodyOf(const Unit &unit, const FunctionDecl &function) {
  const SourceRange braces = function.getBody()->getSourceRange();
  const bool isNeeded = isa<CXXMethodDecl>(function) || !function.getIdentifier() ||
                        function.isConstexpr() || function.getQualifier() ||
                        function.getFriendObjectKind() ||
                        function.getDeclaredReturnType()->getContainedAutoType();
  if (isNeeded || !unit.isWritten(braces.getBegin()) || !unit.isWritten(braces.getEnd()) ||
      !unit.isInText(braces.getEnd()) || !standsAlone(unit, unit.extent(braces)))
    return std::nullopt;
  return unit.extent(braces);
}

/// The function with the comments that lead it, if the rest of the text means the same without it.
std::optional<Range> removableRangeOf(const Unit &unit, const FunctionDecl &function) {
  if (unit.ast().getLangOpts().CPlusPlus)
    return removableBodyOf(unit, function);
  const Directives &directives = unit.macros().main();
  const StringRef text = unit.text().str();
  const Range extent = unit.extent(function.getSourceRange());
  const ArrayRef<ExpandedToken> before = unit.tokensIn({0, extent.begin});
  if (!unit.isWritten(function.getEndLoc()) || !unit.isInText(function.getEndLoc()) ||
      (!before.empty() && before.back().kind != tok::semi && before.back().kind != tok::r_brace) ||
      (function.getBeginLoc().isMacroID() &&
       unit.tokensIn(extent).front().location != function.getBeginLoc()))
    return std::nullopt;

  const unsigned previous = before.empty() ? 0 : unit.extent(before.back().location).end;
  unsigned start = previous;
  if (const auto between = directives.directivesIn({start, extent.begin}); !between.empty()) {
    start = between.back().range.end;
    // A conditional before it may hold an attribute of the function.
    for (const Directive &directive : between) {
      const size_t line = text.take_front(directive.range.begin).rtrim().rfind('\n') + 1;
      const StringRef last = text.slice(line, directive.range.begin).trim();
      if (directive.isConditional() &&
          !directives.wordsIn({unsigned(line), directive.range.begin}).empty() &&
          !last.starts_with("#") && !last.ends_with(";") && !last.ends_with("}"))
        return std::nullopt;
    }
  }
  const Range range{start == 0 ? 0 : pastLine(text, start), pastLine(text, extent.end)};
  return standsAlone(unit, range) ? std::optional(range) : std::nullopt;
}

/// A template counts although an excerpt may have no instance of it.
std::vector<const FunctionDecl *> functionsIn(const Unit &unit, Range range) {
  const auto startOf = [&](const FunctionDecl *function) {
    return unit.offset(function->getBody()->getBeginLoc());
  };
  const auto from = [&](unsigned offset) {
    return llvm::partition_point(
        unit.functions(), [&](const FunctionDecl *function) { return startOf(function) < offset; });
  };
  std::vector<const FunctionDecl *> found(from(range.begin), from(range.end));
  for (const FunctionDecl *pattern : unit.parsed().patterns)
    if (pattern->doesThisDeclarationHaveABody() && pattern->getBody() &&
        range.contains(startOf(pattern)))
      found.push_back(pattern);
  std::ranges::stable_sort(found, {}, startOf);
  return found;
}

} // namespace

Outline::Outline(const Unit &whole) {
  const Frontend &frontend = *whole.parsed().context->frontend;
  const Range all{0, whole.text().size()};
  const std::vector<const FunctionDecl *> defined = functionsIn(whole, all);
  for (const FunctionDecl *function : defined) {
    functions.insert(function->getNameAsString());
    if (frontend.isOnlyLaunched(*function))
      launched.insert(function->getName());
  }
  for (const FunctionDecl *function : defined)
    if (!frontend.isOnlyLaunched(*function))
      launched.erase(identifierOf(function));
  // Leaving anything out would change the line numbers.
  parts = whole.macros().positionalWords().empty() ? split(whole, all)
                                                   : std::vector{partOf(whole, all, false)};
}

Outline::Part Outline::partOf(const Unit &unit, Range range, bool canHide) const {
  const Directives &directives = unit.macros().main();
  Part part{.text = unit.text().slice(range), .canHide = canHide};
  llvm::DenseSet<unsigned> prototypes;
  if (!canHide) {
    for (const Decl *decl : unit.declarations())
      if (isa<FunctionDecl>(decl))
        prototypes.insert(unit.offset(decl->getLocation()));
    for (const FunctionDecl *pattern : unit.parsed().patterns)
      prototypes.insert(unit.offset(pattern->getLocation()));
  }

  llvm::SetVector<StringRef> words;
  for (const Word &word : directives.wordsIn(range)) {
    const auto earlier = directives.directivesIn({range.begin, word.offset});
    if (!prototypes.contains(word.offset) &&
        (earlier.empty() || !earlier.back().range.contains(word.offset)))
      words.insert(word.text);
  }
  for (const FunctionDecl *function : functionsIn(unit, range)) {
    part.defines.push_back(function->getNameAsString());
    // Another build's option may name any function there.
    forEach<OpaqueValueExpr>(function->getBody(), [&](const OpaqueValueExpr *value) {
      if (const auto *name = dyn_cast_or_null<DeclRefExpr>(value->getSourceExpr());
          name && isa<FunctionDecl>(name->getDecl())) {
        part.canHide = false;
        words.insert(identifierOf(name->getDecl()));
      }
    });
    // A name may be pasted together.
    forEach<DeclRefExpr>(function->getBody(), [&](const DeclRefExpr *name) {
      if (isa<FunctionDecl>(name->getDecl()))
        words.insert(unit.ast().Idents.get(name->getDecl()->getNameAsString()).getName());
    });
  }
  for (size_t next = 0; next < words.size(); ++next) {
    if (definesFunction(words[next]) && !launched.contains(words[next]) &&
        !llvm::is_contained(part.defines, words[next]))
      part.names.insert(words[next]);
    unit.macros().forEachDefinition(words[next], [&](Macros::Position, const Directive &macro) {
      words.insert_range(macro.mentions);
    });
  }
  return part;
}

std::vector<Outline::Part> Outline::split(const Unit &unit, Range range) const {
  std::vector<Part> found;
  for (const FunctionDecl *function : functionsIn(unit, range))
    if (const auto own = removableRangeOf(unit, *function); own && range.contains(*own)) {
      if (own->begin > range.begin)
        found.push_back(partOf(unit, {range.begin, own->begin}, false));
      found.push_back(partOf(unit, *own, true));
      range.begin = own->end;
    }
  if (range.size() > 0)
    found.push_back(partOf(unit, range, false));
  return found;
}

std::vector<bool> Outline::partsFor(StringRef function) const {
  llvm::StringSet<> callers{function};
  const auto isCaller = [&](StringRef name) { return callers.contains(name); };
  for (bool grew = true; std::exchange(grew, false);)
    for (const Part &part : parts)
      if (llvm::any_of(part.names.keys(), isCaller))
        for (const std::string &name : part.defines)
          grew |= callers.insert(name).second;

  llvm::StringSet<> wanted = callers;
  std::vector<bool> needed(parts.size());
  for (bool grew = true; std::exchange(grew, false);)
    for (const size_t index : llvm::reverse(llvm::seq(parts.size()))) {
      const Part &part = parts[index];
      if (needed[index] || (part.canHide && !wanted.contains(part.defines.front())))
        continue;
      grew = needed[index] = true;
      for (const StringRef name : part.names.keys()) {
        wanted.insert(name);
        // The variants that earlier rewrites made of a helper can serve again.
        const std::string stem = name.str() + "_";
        for (auto variant = functions.lower_bound(stem);
             variant != functions.end() && variant->starts_with(stem); ++variant)
          wanted.insert(*variant);
      }
    }
  return needed;
}

bool Outline::isUneditedAround(StringRef function) const {
  return llvm::none_of(llvm::zip_equal(parts, partsFor(function)), [](const auto &entry) {
    return std::get<0>(entry).isEdited && std::get<1>(entry);
  });
}

Outline::Excerpt Outline::excerptFor(StringRef function) {
  shown = partsFor(function);
  Excerpt excerpt;
  llvm::StringSet<> defined;
  for (const auto [index, part] : llvm::enumerate(parts)) {
    if (shown[index]) {
      excerpt.text += part.text;
      defined.insert_range(part.defines);
    } else if (index == 0 || shown[index - 1]) {
      excerpt.text += Text::standingFor(Placeholder, part.text.origin(0));
    }
  }
  for (const auto [index, part] : llvm::enumerate(parts))
    for (const StringRef name : part.names.keys())
      if (!shown[index] && defined.contains(name))
        excerpt.calledElsewhere.insert(name);
  return excerpt;
}

void Outline::update(const Unit &excerpt) {
  const Text &text = excerpt.text();
  for (const FunctionDecl *function : excerpt.functions())
    functions.insert(function->getNameAsString());

  std::vector<Part> updated;
  unsigned done = 0;
  for (size_t first = 0, hidden = 0; first < parts.size();) {
    for (hidden = first; hidden < parts.size() && shown[hidden];)
      ++hidden;
    size_t end = hidden == parts.size() ? text.size() : text.str().find(Placeholder, done);
    while (end < text.size() &&
           (text.isOriginal(end) || text.origin(end) != parts[hidden].text.origin(0)))
      end = text.str().find(Placeholder, end + 1);
    invariant(end <= text.size(), "no step edits between declarations");

    for (Part &part : split(excerpt, {done, static_cast<unsigned>(end)})) {
      part.isEdited = std::none_of(&parts[first], parts.data() + hidden, [&](const Part &old) {
        return !old.isEdited && old.text == part.text;
      });
      updated.push_back(std::move(part));
    }
    done = end + Placeholder.size();
    for (first = hidden; first < parts.size() && !shown[first]; ++first)
      updated.push_back(std::move(parts[first]));
    // A step may have added text after the last placeholder.
    if (first == parts.size() && done < text.size())
      updated.push_back({.text = text.slice({done, text.size()}), .isEdited = true});
  }
  parts = std::move(updated);
  shown.clear();
}

Text Outline::whole() const {
  Text text;
  for (const Part &part : parts)
    text += part.text;
  return text;
}

} // namespace unspill
