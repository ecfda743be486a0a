#include "source/builds/Options.h"

#include "source/text/Comments.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill {

StringRef Options::macroOf(SourceLocation inBody) const {
  const SourceManager &sources = unit.sources();
  StringRef &name = expansions[sources.getFileID(inBody)];
  if (name.empty()) {
    SmallString<32> buffer;
    const SourceLocation call = sources.getImmediateExpansionRange(inBody).getBegin();
    name = unit.ast()
               .Idents
               .get(Lexer::getSpelling(sources.getSpellingLoc(call), buffer, sources,
                                       unit.ast().getLangOpts()))
               .getName();
  }
  return name;
}

std::optional<Options::Expansion> Options::findPasted(SourceLocation token,
                                                      Macros::Kind least) const {
  const CharSourceRange call = unit.sources().getExpansionRange(token);
  const auto [known, isNew] = pasted.try_emplace({call.getBegin(), least});
  if (isNew) {
    const std::string text =
        Lexer::getSourceText(call, unit.sources(), unit.ast().getLangOpts()).str();
    llvm::SetVector<StringRef> words;
    for (const Word &word : Directives(text, unit.ast().getLangOpts(), /*keepWords=*/true).words)
      words.insert(word.text);
    for (size_t next = 0; next < words.size() && known->second.empty(); ++next) {
      if (macros.kindOf(words[next]) >= least)
        known->second = unit.ast().Idents.get(words[next]).getName();
      macros.forEachDefinition(words[next], [&](Macros::Position, const Directive &definition) {
        words.insert_range(definition.mentions);
      });
    }
  }
  return known->second.empty() ? std::nullopt : std::optional(Expansion{known->second});
}

std::optional<Options::Expansion> Options::expansionAt(SourceLocation first, SourceLocation last,
                                                       Macros::Kind least) const {
  if (first.isFileID())
    return std::nullopt;
  const SourceManager &sources = unit.sources();
  const auto outOfArguments = [&](SourceLocation at) {
    while (at.isValid() && sources.isMacroArgExpansion(at))
      at = sources.getImmediateSpellingLoc(at);
    return at;
  };
  // `last` moves outwards in step with `first` once both are in the same expansion.
  const auto endsExpansion = [&](SourceLocation inBody) {
    for (SourceLocation at = outOfArguments(last), outer; at.isMacroID();
         at = outOfArguments(outer)) {
      const unsigned length =
          Lexer::MeasureTokenLength(sources.getSpellingLoc(at), sources, unit.ast().getLangOpts());
      if (!sources.isAtEndOfImmediateMacroExpansion(at.getLocWithOffset(length), &outer))
        return false;
      if (sources.getFileID(at) == sources.getFileID(inBody))
        return true;
    }
    return false;
  };

  std::optional<Expansion> outermost;
  SmallVector<SourceLocation, 8> chain;
  for (SourceLocation at = outOfArguments(first); at.isMacroID();
       at = outOfArguments(sources.getImmediateExpansionRange(at).getBegin())) {
    chain.push_back(at);
    if (const StringRef macro = macroOf(at); macros.kindOf(macro) >= least) {
      const CharSourceRange call = sources.getImmediateExpansionRange(at);
      const bool starts = llvm::all_of(chain, [&](SourceLocation inner) {
        return sources.isAtStartOfImmediateMacroExpansion(inner);
      });
      outermost = {macro, starts && endsExpansion(at), call.getBegin() != call.getEnd()};
    }
  }
  // A pasted token does not say what it was made of.
  if (!outermost && sources.isWrittenInScratchSpace(sources.getSpellingLoc(first)))
    return findPasted(first, least);
  return outermost;
}

std::optional<Option> Options::at(const OpaqueValueExpr *value) const {
  const auto found = names.find(value);
  if (found == names.end())
    return std::nullopt;
  return Option{found->second, constants.contains(found->second), typed.contains(found->second)};
}

bool Options::hasWord(SourceRange range, llvm::function_ref<bool(StringRef)> test) const {
  const LangOptions &language = unit.ast().getLangOpts();
  const StringRef text =
      Lexer::getSourceText(unit.sources().getExpansionRange(range), unit.sources(), language);
  return llvm::any_of(findWords(text, language),
                      [&](Range word) { return test(text.slice(word.begin, word.end)); });
}

bool Options::namesParameter(SourceRange range) const {
  const SourceLocation begin = unit.sources().getExpansionLoc(range.getBegin());
  return llvm::any_of(templates, [&](const auto &entry) {
    return entry.first.getBegin() <= begin && begin <= entry.first.getEnd() &&
           hasWord(range, [&](StringRef word) { return llvm::is_contained(entry.second, word); });
  });
}

bool Options::restsOnBuild(SourceRange range) const {
  return namesParameter(range) || hasWord(range, [&](StringRef word) {
           return macros.kindOf(word) >= Macros::Kind::Number || derived.contains(word);
         });
}

/// Whether an attribute of the declaration, which may set a width or an alignment, has an option.
bool Options::hasOptionalAttribute(const Decl *decl) const {
  const auto *alias = dyn_cast<TypedefNameDecl>(decl);
  const auto position = macros.positionOf(decl->getBeginLoc());
  const auto rests = [&](const Attr *attribute) { return restsOnBuild(attribute->getRange()); };
  if (!position || !alias || !alias->getUnderlyingType()->isVectorType())
    return llvm::any_of(decl->attrs(), rests);
  // Clang keeps no trace of where the width of a vector is written.
  const size_t length = macros.files()[position->file].text.substr(position->offset).find(';');
  const SourceLocation begin = unit.sources().getExpansionLoc(decl->getBeginLoc());
  return length == StringRef::npos || restsOnBuild({begin, begin.getLocWithOffset(length)});
}

bool Options::setsType(TypeLoc type) const {
  while (type.getNextTypeLoc())
    type = type.getNextTypeLoc();
  const SourceLocation use = type.getBeginLoc();
  if (use.isInvalid())
    return false;
  if (expansionAt(use, {}, Macros::Kind::Chosen) ||
      expansionAt(type.getEndLoc(), {}, Macros::Kind::Chosen))
    return true;
  if (type.getAs<TypeOfExprTypeLoc>() || type.getAs<DecltypeTypeLoc>() ||
      type.getAs<SubstTemplateTypeParmTypeLoc>() || namesParameter(type.getSourceRange()))
    return true;
  // What a template makes of its arguments is the same wherever those are.
  if (type.getAs<TemplateSpecializationTypeLoc>() ||
      (type.getPrefix() && type.getType()->getAs<SubstTemplateTypeParmType>()))
    return restsOnBuild(type.getSourceRange());
  // A negative enumerator makes the type signed.
  if (const EnumDecl *enumeration = type.getType()->getAsEnumDecl();
      enumeration && !enumeration->isFixed() && restsOnBuild(enumeration->getSourceRange()))
    return true;
  const auto *alias = type.getType()->getAs<TypedefType>();
  const RecordDecl *record = type.getType()->getAsRecordDecl();
  const Decl *decl = alias ? static_cast<const Decl *>(alias->getDecl()) : record;
  if (!decl || !macros.positionOf(decl->getLocation()))
    return false;
  if (macros.isConditional(decl->getLocation(), use) || hasOptionalAttribute(decl))
    return true;
  // A struct may point to its own kind.
  if (const auto [known, isNew] = genericDeclarations.try_emplace(decl, false); !isNew)
    return known->second;
  const bool isSet =
      alias ? setsType(alias->getDecl()->getTypeSourceInfo()->getTypeLoc())
            : llvm::any_of(record->fields(), [&](const FieldDecl *field) {
                return hasOptionalAttribute(field) ||
                       (!field->getType()->isPointerType() && field->getTypeSourceInfo() &&
                        setsType(field->getTypeSourceInfo()->getTypeLoc()));
              });
  return genericDeclarations[decl] = isSet;
}

} // namespace unspill
