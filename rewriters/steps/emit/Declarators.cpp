#include "steps/emit/Declarators.h"

#include "analysis/memory/Elements.h"
#include "analysis/values/Constants.h"
#include "analysis/values/Types.h"
#include "source/text/Style.h"

using namespace clang;

namespace unspill {

const Declarator &Declaration::of(const VarDecl *variable) const {
  return *llvm::find_if(declarators, [&](const Declarator &d) { return d.variable == variable; });
}

std::optional<Declaration> takeApart(Edits &edits, const DeclStmt *statement) {
  const Unit &unit = edits.unit;
  const auto whole = edits.locateStatement(statement);
  if (!whole)
    return std::nullopt;
  Declaration declaration{statement};
  const ArrayRef<ExpandedToken> tokens = unit.tokensIn(*whole);
  const auto endOf = [&](const ExpandedToken *token) { return unit.extent(token->location).end; };
  const ExpandedToken *next = tokens.begin();
  for (const Decl *decl : statement->decls()) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    declaration.definesType |= !variable;
    if (!variable)
      continue;
    const ExpandedToken *name = std::find_if(next, tokens.end(), [&](const ExpandedToken &t) {
      return t.location == variable->getLocation();
    });
    const ExpandedToken *first = next;
    if (declaration.declarators.empty()) {
      first = name;
      for (const ExpandedToken *t = name;
           t != tokens.begin() &&
           !llvm::is_contained({tok::r_brace, tok::r_paren, tok::greater, tok::greatergreater},
                               t[-1].kind);
           --t)
        if (llvm::is_contained({tok::star, tok::amp, tok::ampamp, tok::l_paren}, t[-1].kind))
          first = t - 1;
    }
    int depth = 0;
    // A comma may also part the arguments of a template.
    const unsigned last = unit.offset(variable->getEndLoc());
    for (next = first; depth > 0 || next->expansion < last ||
                       (next->kind != tok::comma && next->kind != tok::semi);
         ++next)
      depth += llvm::is_contained({tok::l_paren, tok::l_square, tok::l_brace}, next->kind) -
               llvm::is_contained({tok::r_paren, tok::r_square, tok::r_brace}, next->kind);
    for (const ExpandedToken *token : {first, name, next})
      if (!unit.isWritten(token->location)) {
        edits.requireWritten(token->location);
        return std::nullopt;
      }
    if (declaration.declarators.empty())
      declaration.specifiers = {whole->begin, endOf(first - 1)};
    declaration.declarators.push_back(
        {variable, {first->offset, endOf(next - 1)}, {name->offset, endOf(name)}});
    ++next;
  }
  return declaration;
}

Outcome separateDeclarators(Edits &edits, const DeclStmt *statement) {
  const auto declaration = takeApart(edits, statement);
  if (!declaration)
    return std::nullopt;
  const Unit &unit = edits.unit;
  if (declaration->definesType || !unit.isStatement(statement))
    return Refusal{unit.place(statement), "this declaration cannot be split",
                   "declare its type and each of its variables in a statement of their own"};

  const auto &declarators = declaration->declarators;
  for (size_t i = 1; i < declarators.size(); ++i) {
    const Range between{declarators[i - 1].range.end, declarators[i].range.begin};
    edits.replace(between, lines({join({";", edits.commentsIn(between)}, " "),
                                  edits.copy(declaration->specifiers) + " "}));
  }
  return std::nullopt;
}

void removeDeclarators(Edits &edits, const DeclStmt *statement,
                       llvm::function_ref<bool(const VarDecl *)> drops) {
  const auto declaration = takeApart(edits, statement);
  if (!declaration)
    return;
  const auto &all = declaration->declarators;
  const auto kept = llvm::find_if(all, [&](const Declarator &d) { return !drops(d.variable); });
  if (kept == all.end()) {
    if (declaration->definesType)
      return edits.replace({declaration->specifiers.end, all.back().range.end}, {});
    if (edits.unit.isStatement(statement))
      return edits.removeStatement(statement);
    return edits.replace({declaration->specifiers.begin, all.back().range.end}, {});
  }
  if (kept != all.begin())
    edits.replace({all.front().range.begin, kept->range.begin}, {});
  for (auto later = kept + 1; later != all.end(); ++later)
    if (drops(later->variable))
      edits.replace({later[-1].range.end, later->range.end}, {});
}

Text fullNameOf(const Unit &unit, QualType type) {
  if (const std::string name = languageOf(unit).nameOf(type);
      !name.empty() && !type.hasQualifiers())
    return name;
  PrintingPolicy policy = unit.ast().getPrintingPolicy();
  policy.SuppressUnwrittenScope = policy.SuppressTagKeyword = true;
  const TagDecl *tag = type->getAsTagDecl();
  const TypedefNameDecl *alias = tag ? tag->getTypedefNameForAnonDecl() : nullptr;
  return Text(alias ? alias->getQualifiedNameAsString()
                    : type.getCanonicalType().getAsString(policy))
      .meaning(Vouched);
}

Text spell(const Unit &unit, QualType type) {
  const Language &language = languageOf(unit);
  if (unit.ast().getLangOpts().CPlusPlus && !type->isPointerType()) {
    const auto *alias = type->getAs<TypedefType>();
    if (alias && alias->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit())
      return isInLibrary(*alias->getDecl()) ? alias->getDecl()->getName() : refer(alias->getDecl());
    return fullNameOf(unit, type.getUnqualifiedType());
  }
  if (const auto *alias = type->getAs<TypedefType>())
    return unit.sources().isInSystemHeader(alias->getDecl()->getLocation()) ||
                   alias->getDecl()->isImplicit()
               ? alias->getDecl()->getName()
               : refer(alias->getDecl());
  if (const RecordDecl *record = type->getAsRecordDecl(); record && record->getIdentifier())
    return record->getKindName().str() + " " + refer(record);
  if (!type->isPointerType())
    return nameOf(unit, type);
  const QualType target = type->getPointeeType();
  const Space space = language.spaceOf(target);
  const Space implied =
      language.has(Feature::GenericPointers, unit.ast()) ? Space::Generic : Space::Private;
  return join({space == implied ? Text() : qualifierFor(unit, space),
               target.isConstQualified() ? "const" : "",
               target.isVolatileQualified() ? "volatile" : "", spell(unit, target), "*"},
              " ");
}

Text nameToRedeclare(const Unit &unit, const VarDecl *variable) {
  return Text::standingFor(variable->getName(), unit.idOf(*variable).origin)
      .meaning(refer(variable).mark(0));
}

bool hasDimensionsInTypedef(const VarDecl *array) {
  TypeLoc type = array->getTypeSourceInfo()->getTypeLoc();
  while (type.getType()->isArrayType() && type.getNextTypeLoc())
    type = type.getNextTypeLoc();
  return type.getType()->isArrayType();
}

std::vector<Expression> sizesOf(const Unit &unit, const DeclaratorDecl *array) {
  std::vector<Expression> sizes;
  for (const auto &[written, size] :
       llvm::zip(writtenSizesOf(array), dimensionsOf(unit.ast(), array->getType()))) {
    const Text text = written ? unit.spellingOf(written->getSourceRange()) : Text();
    // A fixed size that names a local constant might be out of scope where it is wanted.
    const bool isNumber =
        !written || ((text.empty() || findNode<DeclRefExpr>(written)) && fixedValue(unit, written));
    // One that cannot be spelled must not compile either, since no number would hold in every
    // build.
    sizes.push_back(
        isNumber ? number(size)
                 : Expression{text.empty() ? "?" : text, precedenceInAnyBuild(unit, written)});
  }
  return sizes;
}

Text overEveryElement(const Unit &unit, ArrayRef<Expression> counters, ArrayRef<Expression> sizes,
                      Text statement) {
  for (const auto &[i, size] : llvm::zip(llvm::reverse(counters), llvm::reverse(sizes)))
    statement = unit.style().under(unit.style().header("for", "int " + i.text + " = 0; " +
                                                                  binary(i, BO_LT, size).text +
                                                                  "; " + i.text + "++"),
                                   statement);
  return statement;
}

static Text elementTypeInCpp(const Unit &unit, const DeclaratorDecl *variable, TypeLoc type) {
  const TagDecl *tag = type.getType()->getAsTagDecl();
  if (type.getType()->isPointerType() || type.getType()->isReferenceType() ||
      (tag && !tag->hasNameForLinkage()))
    return {};
  while (type.getNextTypeLoc())
    type = type.getNextTypeLoc();
  const bool isGeneric = hasGenericType(unit, variable);
  if (type.getType()->getContainedAutoType())
    return isGeneric ? Text() : spell(unit, unit.ast().getBaseElementType(variable->getType()));
  return isGeneric ? unit.spellingOf(type.getSourceRange()) : spell(unit, type.getType());
}

Text elementTypeOf(const Unit &unit, const DeclaratorDecl *variable) {
  TypeLoc type = variable->getTypeSourceInfo()->getTypeLoc();
  while (type.getType()->isArrayType()) {
    const auto alias = type.getAs<TypedefTypeLoc>();
    type = alias ? alias.getDecl()->getTypeSourceInfo()->getTypeLoc() : type.getNextTypeLoc();
    if (!type)
      return {};
  }
  if (unit.ast().getLangOpts().CPlusPlus)
    return elementTypeInCpp(unit, variable, type);
  const RecordDecl *record = type.getType()->getAsRecordDecl();
  const bool isAlias = type.getType()->getAs<TypedefType>();
  if (type.getType()->isPointerType() || (record && !isAlias && !record->getIdentifier()))
    return {};
  while (type.getNextTypeLoc())
    type = type.getNextTypeLoc();
  if (record && !isAlias)
    return spell(unit, type.getType());
  // A name that a function declares may be out of scope where the type is wanted.
  if (isAlias && !record &&
      !type.getType()->getAs<TypedefType>()->getDecl()->isDefinedOutsideFunctionOrMethod() &&
      !unit.isGeneric(type))
    return nameOf(unit, type.getType());
  // A built-in type's words may have qualifiers between them.
  if (!isAlias && !unit.isGeneric(type) && unit.isWritten(type.getBeginLoc()) &&
      unit.isWritten(type.getEndLoc()))
    return nameOf(unit, type.getType());
  const Text spelled = unit.spellingOf(type.getSourceRange());
  return spelled.empty() && !unit.isGeneric(type) ? spell(unit, type.getType()) : spelled;
}

} // namespace unspill
