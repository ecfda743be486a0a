#include "source/edit/Meaning.h"

#include "source/builds/Macros.h"
#include "source/edit/Facts.h"
#include "source/parse/Walk.h"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace unspill {
namespace {

/// The facts of a unit are needed once for the step that makes it, and once for each that reads it.
Facts &factsOf(const Unit &unit) {
  auto &facts = unit.memo<std::optional<Facts>>();
  return facts ? *facts : facts.emplace(unit);
}

bool isBuiltin(const Unit &unit, const NamedDecl *decl) {
  const Decl *first = decl->getCanonicalDecl();
  return first->isImplicit() || unit.sources().isInSystemHeader(first->getLocation());
}

/// Whether it is an operator on a class, which the types of its operands choose. Steps write `=`,
/// `&` and commas of their own, and mean the language's.
bool isFoundByOperands(const NamedDecl *decl) {
  return !decl->getIdentifier() &&
         !llvm::is_contained({OO_Equal, OO_Amp, OO_Comma},
                             decl->getDeclName().getCXXOverloadedOperator());
}

bool mayPointTo(QualType holder, QualType object) {
  const Type *element = holder->getBaseElementTypeUnsafe();
  if (element->isPointerType() || element->isReferenceType()) {
    const QualType target = element->getPointeeType();
    return target.getAddressSpace() == object.getAddressSpace() ||
           target.getAddressSpace() == LangAS::opencl_generic ||
           (target->isPointerType() && mayPointTo(target, object));
  }
  const RecordDecl *record = element->getAsRecordDecl();
  return record && llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return mayPointTo(field->getType(), object);
         });
}

class Comparison {
public:
  Comparison(const Unit &before, const Unit &after, const Text &edited,
             const llvm::StringSet<> &ownNames)
      : before(before), after(after), edited(edited), ownNames(ownNames), old(factsOf(before)),
        now(factsOf(after)) {}

  Outcome checkTokens();
  Outcome checkLifetimes() const;
  Outcome checkBindings() const;
  Outcome checkSingles() const;

private:
  /// Where the token at this offset of the new text was; invalid for a new one.
  SourceLocation sourceOf(unsigned offset) const;
  std::size_t identityBefore(const NamedDecl *decl) const;
  std::size_t identityAfter(const NamedDecl *decl) const;

  bool isSame(const Fact &was, const Fact &is) const;
  bool keepsMeaning(unsigned offset, ArrayRef<Fact> facts);
  Refusal changes(unsigned offset) const;

  const Unit &before;
  const Unit &after;
  const Text &edited;
  const llvm::StringSet<> &ownNames;
  Facts &old;
  Facts &now;
  mutable llvm::DenseMap<const NamedDecl *, std::size_t> identities;
};

SourceLocation Comparison::sourceOf(unsigned offset) const {
  const Mark mark = edited.mark(offset);
  return mark == Vouched ? SourceLocation() : SourceLocation::getFromRawEncoding(mark);
}

/// A place in either parse, with the name if one macro call could declare several things there.
std::size_t identityOf(const Unit &unit, SourceLocation location, const NamedDecl *decl) {
  const SourceManager &sources = unit.sources();
  const SourceLocation written = sources.getFileLoc(location);
  return llvm::hash_combine(unit.isInText(written) ? StringRef() : sources.getFilename(written),
                            sources.getFileOffset(written),
                            written == sources.getSpellingLoc(location) ? StringRef()
                                                                        : identifierOf(decl));
}

std::size_t identityOfBuiltin(const NamedDecl *decl) {
  // Another overload that gives the same type only takes its pointers from another memory.
  const auto *function = dyn_cast<FunctionDecl>(decl);
  const QualType type = !function                                       ? QualType()
                        : decl->getASTContext().getLangOpts().CPlusPlus ? function->getType()
                                                                        : function->getReturnType();
  return llvm::hash_combine(decl->getNameAsString(),
                            function ? type.getCanonicalType().getAsString() : "");
}

std::size_t Comparison::identityBefore(const NamedDecl *decl) const {
  const auto [known, isNew] = identities.try_emplace(decl);
  if (isNew)
    known->second = isBuiltin(before, decl) ? identityOfBuiltin(decl)
                                            : identityOf(before, decl->getLocation(), decl);
  return known->second;
}

std::size_t Comparison::identityAfter(const NamedDecl *decl) const {
  const auto [known, isNew] = identities.try_emplace(decl);
  if (!isNew)
    return known->second;
  const SourceLocation location = decl->getLocation();
  if (isBuiltin(after, decl))
    return known->second = identityOfBuiltin(decl);
  if (!after.isInText(location))
    return known->second = identityOf(after, location, decl);
  const SourceLocation written = after.sources().getFileLoc(location);
  const SourceLocation source = sourceOf(after.offset(written));
  if (source.isInvalid())
    return known->second = llvm::hash_value(decl);
  if (written == after.sources().getSpellingLoc(location))
    return known->second = identityOf(before, source, decl);
  // The mark is that of the macro's name.
  const SourceLocation call = before.sources().getFileLoc(source);
  return known->second = llvm::hash_combine(
             before.isInText(call) ? StringRef() : before.sources().getFilename(call),
             before.sources().getFileOffset(call), identifierOf(decl));
}

bool Comparison::isSame(const Fact &was, const Fact &is) const {
  if (was.decl && is.decl)
    return identityBefore(was.decl) == identityAfter(is.decl);
  return was.kind == is.kind && was.value == is.value;
}

bool Comparison::keepsMeaning(unsigned offset, ArrayRef<Fact> facts) {
  const MacroCall *call = after.trace().callAt(offset);
  if (edited.mark(offset) == Vouched)
    return true;
  if (edited.mark(offset) == Unmarked) {
    if (call)
      return after.sources().isInSystemHeader(call->macro->getDefinitionLoc());
    return llvm::all_of(facts, [&](const Fact &fact) {
      return fact.kind != Fact::Names || isBuiltin(after, fact.decl) ||
             ownNames.contains(identifierOf(fact.decl)) || isFoundByOperands(fact.decl);
    });
  }

  const ArrayRef<Fact> was = old.at(before.sources().getFileLoc(sourceOf(offset)));
  if (call) {
    // A macro around the call, or a list of declarators, may repeat its expansion.
    const auto [fewer, more] = std::minmax({was.size(), facts.size()});
    return fewer == 0 ? more == 0
                      : more % fewer == 0 && llvm::all_of(llvm::seq(more), [&](size_t i) {
                          return isSame(was[i % was.size()], facts[i % facts.size()]);
                        });
  }
  return llvm::all_of(facts, [&](const Fact &fact) {
    // The `=` of a declaration may become an assignment.
    if (fact.kind == Fact::Declares || (fact.kind == Fact::Operates && was.empty()))
      return true;
    return llvm::any_of(was, [&](const Fact &earlier) { return isSame(earlier, fact); });
  });
}

Refusal Comparison::changes(unsigned offset) const {
  const StringRef rest = edited.str().substr(offset);
  const StringRef word = rest.take_while([](char c) { return isAsciiIdentifierContinue(c); });
  if (word.empty())
    return {edited.origin(offset),
            "this operator would work with other types, or under other floating-point pragmas"};
  return {edited.origin(offset),
          "'" + word.str() + "' would mean something else in the rewritten code",
          "give it a name that nothing else has"};
}

Outcome Comparison::checkTokens() {
  std::optional<unsigned> first;
  const auto check = [&](unsigned offset, ArrayRef<Fact> facts) {
    if ((!first || offset < *first) && !keepsMeaning(offset, facts))
      first = offset;
  };
  for (const auto &[anchor, facts] : now.facts)
    if (after.isInText(anchor))
      check(after.offset(anchor), facts);
  const SourceLocation start =
      after.sources().getLocForStartOfFile(after.sources().getMainFileID());
  for (const MacroCall &call : after.trace().calls)
    if (!now.facts.contains(start.getLocWithOffset(call.range.begin)))
      check(call.range.begin, {});
  return first ? Outcome(changes(*first)) : std::nullopt;
}

Outcome checkDirectives(const Unit &before, const Unit &after, const Text &edited) {
  const auto lasting = [](const Unit &unit) {
    std::vector<const Directive *> found;
    for (const Directive &directive : unit.macros().main().all)
      if (!directive.isConditional() && directive.kind != Directive::Hint &&
          directive.kind != Directive::Error && directive.kind != Directive::Warning)
        found.push_back(&directive);
    return found;
  };
  const auto was = lasting(before);
  const auto is = lasting(after);
  const auto [lost, added] = std::ranges::mismatch(was, is, [&](const auto *a, const auto *b) {
    return before.text().mark(a->range.begin) == edited.mark(b->range.begin);
  });
  if (lost == was.end() && added == is.end())
    return std::nullopt;
  return Refusal{added != is.end() ? edited.origin((*added)->range.begin)
                                   : before.text().origin((*lost)->range.begin),
                 "this directive changes what the code around it means",
                 "move the directive out of the code that would change"};
}

Outcome checkPositions(const Unit &before, const Unit &after, const Text &edited) {
  const std::vector<Word> was = before.macros().positionalWords();
  const std::vector<Word> is = after.macros().positionalWords();
  const auto [lost, added] = std::ranges::mismatch(was, is, [&](const Word &a, const Word &b) {
    return before.text().mark(a.offset) == edited.mark(b.offset) &&
           before.text().str().take_front(a.offset).count('\n') ==
               edited.str().take_front(b.offset).count('\n');
  });
  if (lost == was.end() && added == is.end())
    return std::nullopt;
  const bool isLost = lost != was.end();
  return Refusal{isLost ? before.text().origin(lost->offset) : edited.origin(added->offset),
                 "'" + (isLost ? lost : added)->text.str() +
                     "' has a value that depends on where it stands",
                 "use numbers of your own in the place of __LINE__ and __COUNTER__"};
}

Outcome Comparison::checkLifetimes() const {
  const auto offsetBefore = [&](SourceLocation anchor) -> std::optional<unsigned> {
    const SourceLocation source = sourceOf(after.offset(anchor));
    return before.isInText(source)
               ? std::optional(before.offset(before.sources().getFileLoc(source)))
               : std::nullopt;
  };
  llvm::DenseMap<unsigned, SmallVector<const Exposed *, 1>> copies;
  for (const Exposed &object : now.exposed)
    if (const auto source = offsetBefore(object.anchor))
      copies[*source].push_back(&object);

  for (const Exposed &object : old.exposed) {
    const Range life{before.offset(object.anchor), before.offset(object.scope->getEndLoc())};
    const auto heirs = copies.lookup(life.begin);
    const auto isAlive = [&](unsigned offset) {
      return llvm::any_of(heirs, [&](const Exposed *heir) {
        return after.extent(heir->scope->getSourceRange()).contains(offset);
      });
    };
    const auto outlives = [&](const Fact &fact, unsigned use) {
      const auto *holder = fact.kind == Fact::Names ? dyn_cast<VarDecl>(fact.decl) : nullptr;
      return holder &&
             (now.turnsPointersIntoNumbers || mayPointTo(holder->getType(), object.type)) &&
             llvm::any_of(heirs, [&](const Exposed *heir) {
               const unsigned end = after.offset(heir->scope->getEndLoc());
               return end < use && (!after.isInText(holder->getLocation()) ||
                                    after.offset(holder->getLocation()) < end);
             });
    };
    if (heirs.empty() || (heirs.size() == 1 && offsetBefore(after.sources().getFileLoc(
                                                   heirs[0]->scope->getEndLoc())) == life.end))
      continue;
    for (const auto &[anchor, facts] : now.facts) {
      const auto source = after.isInText(anchor) ? offsetBefore(anchor) : std::nullopt;
      const unsigned use = after.offset(anchor);
      if (source && life.contains(*source) && !isAlive(use) && object.type.isDestructedType())
        return Refusal{before.place(object.anchor), "its destructor would run sooner",
                       "declare it before the arrays that are to move"};
      if (source && life.contains(*source) && !isAlive(use) &&
          llvm::any_of(facts, [&](const Fact &fact) { return outlives(fact, use); }))
        return Refusal{before.place(object.anchor),
                       "this would end its lifetime sooner, and a pointer to it may still be used",
                       "declare it before the arrays that are to move"};
    }
  }
  return std::nullopt;
}

Outcome Comparison::checkBindings() const {
  llvm::DenseSet<std::pair<SourceLocation, unsigned>> toTemporaries;
  for (const Binding &binding : old.bindings)
    if (binding.isToTemporary)
      toTemporaries.insert({binding.anchor, binding.position});
  for (const Binding &binding : now.bindings) {
    if (binding.isToTemporary || !after.isInText(binding.anchor))
      continue;
    const unsigned offset = after.offset(binding.anchor);
    // A variable that the step declares stands in for the temporary.
    const bool isNew = binding.variable && after.isInText(binding.variable->getLocation()) &&
                       sourceOf(after.offset(binding.variable->getLocation())).isInvalid();
    if (!isNew && sourceOf(offset).isValid() &&
        toTemporaries.contains({before.sources().getFileLoc(sourceOf(offset)), binding.position}))
      return Refusal{edited.origin(offset),
                     "a reference to a copy would come to refer to the original"};
  }
  return std::nullopt;
}

Outcome Comparison::checkSingles() const {
  llvm::DenseSet<SourceLocation> seen;
  for (const SourceLocation anchor : now.singles) {
    if (!after.isInText(anchor))
      continue;
    const SourceLocation source = sourceOf(after.offset(anchor));
    if (source.isValid() && (!before.isInText(source) || !seen.insert(source).second))
      return Refusal{before.place(source), "there would be two of what this declares"};
  }
  return std::nullopt;
}

} // namespace

Outcome checkSameMeaning(const Unit &before, const Unit &after, const Text &edited,
                         const llvm::StringSet<> &ownNames) {
  invariant(after.text().str() == edited.str(), "the marks are those of the parsed text");
  if (auto refusal = checkSameLayout(before, after, edited))
    return refusal;
  Comparison comparison(before, after, edited, ownNames);
  if (auto refusal = comparison.checkTokens())
    return refusal;
  if (auto refusal = comparison.checkBindings())
    return refusal;
  if (auto refusal = comparison.checkSingles())
    return refusal;
  return comparison.checkLifetimes();
}

Outcome checkSameLayout(const Unit &before, const Unit &after, const Text &edited) {
  if (auto refusal = checkDirectives(before, after, edited))
    return refusal;
  return checkPositions(before, after, edited);
}

} // namespace unspill
