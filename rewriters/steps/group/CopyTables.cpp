#include "steps/group/CopyTables.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Tables.h"
#include "source/text/Style.h"
#include "steps/group/GroupCode.h"
#include "steps/group/RedirectTables.h"

using namespace clang;

namespace unspill {
namespace {

std::vector<const FunctionDecl *> editableUnder(const Edits &edits) {
  std::vector<const FunctionDecl *> functions = functionsReachedBy(edits.function);
  llvm::erase_if(functions,
                 [&](const FunctionDecl *f) { return !edits.unit.isInText(f->getLocation()); });
  return functions;
}

bool declares(const FunctionDecl &function, StringRef name) {
  return llvm::any_of(function.decls(), [&](const Decl *decl) {
    const auto *named = dyn_cast<NamedDecl>(decl);
    return named && named->getIdentifier() && named->getName() == name;
  });
}

/// Where macros read the table, a copy that hides it under the same name saves writing them out.
bool shouldKeepName(const Edits &edits, const VarDecl *table) {
  const Unit &unit = edits.unit;
  bool isInMacro = false;
  const auto objects = [&](const FunctionDecl *function) {
    return declares(*function, table->getName()) ||

           findNode<DeclRefExpr>(function->getBody(), [&](const DeclRefExpr *name) {
             if (name->getDecl() != table)
               return false;
             isInMacro |= !unit.spelled(name->getSourceRange());
             const Reach::Kind kind = tableUseOf(unit, name).kind;
             return kind != Reach::Read && kind != Reach::Pass;
           });
  };
  // In C++ a type can name the table where no walk sees it.
  return table->isFileVarDecl() && !unit.ast().getLangOpts().CPlusPlus &&
         llvm::none_of(editableUnder(edits), objects) && isInMacro;
}

Text nameOfCopy(Edits &edits, const VarDecl *table) {
  return shouldKeepName(edits, table) ? refer(table)
                                      : edits.freshGlobalName(table->getNameAsString() + "_local");
}

/// Gives the table the alignment that wide copies need. Returns whether it has it.
bool align(Edits &edits, const VarDecl *table) {
  const Unit &unit = edits.unit;
  if (llvm::any_of(table->specific_attrs<AlignedAttr>(), [&](const AlignedAttr *attribute) {
        return attribute->getAlignment(unit.ast()) >= WideBytes * 8 &&
               attribute->isAlignmentExpr() && attribute->getAlignmentExpr() &&
               unit.isWritten(attribute->getAlignmentExpr()->getExprLoc());
      }))
    return true;
  const TypeLoc type = table->getTypeSourceInfo()->getTypeLoc();
  const SourceLocation last = type.getEndLoc();
  if (table->hasAttr<AlignedAttr>() || !table->isThisDeclarationADefinition() ||
      !unit.isWritten(last) || !unit.isInText(last) || !unit.isWritten(table->getLocation()) ||
      unit.text().str()[unit.offset(last)] != ']')
    return false;
  const Range declarator{unit.offset(table->getLocation()), unit.offset(last) + 1};
  edits.replace(declarator, languageOf(unit).aligned({}, edits.take(declarator), WideBytes));
  return true;
}

struct Code {
  GroupIds ids;
  std::vector<Text> declarations;
  std::vector<Text> loops;
  /// By the element type that each is for.
  llvm::StringMap<std::string> unions;
};

/// A type of WideBytes that may alias such elements. A GPU takes a vector of narrow ones apart, so
/// those get a union, which it moves whole.
Text wideTypeFor(Edits &edits, QualType element, const std::string &vector, Code &code) {
  const Unit &unit = edits.unit;
  const QualType word = unit.ast().UnsignedIntTy;
  if (!has(unit, Feature::Vectors) || !element->isScalarType() ||
      unit.ast().getTypeSize(element) >= unit.ast().getTypeSize(word))
    return vector;
  const std::string type = nameOf(unit, element);
  std::string &name = code.unions[type];
  if (name.empty()) {
    name = edits.freshName(type + "_chunk");
    code.declarations.push_back(
        llvm::formatv("typedef union {{ {0} parts[{1}]; {2} whole; } {3};", type,
                      WideBytes / unit.ast().getTypeSizeInChars(element).getQuantity(),
                      languageOf(unit).vectorOf(word, WideBytes / 4), name)
            .str());
  }
  return name;
}

/// Each read of the copy is divergent too, so it moves as much as it can at once.
void addCopy(Edits &edits, const Redirection &copy, bool mayAlign, const Text &counter,
             Code &code) {
  const Unit &unit = edits.unit;
  const Style &style = unit.style();
  const VarDecl *table = copy.table;
  const QualType element = unit.ast().getBaseElementType(table->getType());
  const std::uint64_t elementBytes = unit.ast().getTypeSizeInChars(element).getQuantity();

  const Language &language = languageOf(unit);
  const std::string wide =
      elementBytes < WideBytes && bytesOf(table) % WideBytes == 0
          ? (has(unit, Feature::Vectors) ? language.vectorOf(element, WideBytes / elementBytes)
                                         : "uint4")
          : "";
  const bool isWide = mayAlign && !wide.empty() && align(edits, table);
  const Text moved = isWide ? wideTypeFor(edits, element, wide, code) : spell(unit, element);
  const auto pointerTo = [&](Space space) {
    const Text qualifier = qualifierFor(unit, space);
    return join({qualifier.empty() && space == Space::Constant ? "const" : qualifier, moved, "*"},
                " ");
  };
  const auto flattened = [&](Space space, const Text &array) {
    const bool asItIs = !isWide && dimensionsOf(table, 1).empty();
    return asItIs ? Expression{array} : converted(pointerTo(space), {array});
  };

  Expression source = flattened(Space::Constant, refer(table));
  if (copy.name.str() == table->getName()) {
    const Text alias = edits.freshName(table->getNameAsString() + "_source");
    code.declarations.push_back(pointerTo(Space::Constant) + alias + " = " + source.text + ";");
    source = {alias};
  }
  code.declarations.push_back(localDeclaration(
      unit, spell(unit, element), copy.name + dimensionsOf(table), isWide ? WideBytes : 0));
  const Text index = "[" + counter + "]";
  code.loops.push_back(
      code.ids.loop(style, counter, number(bytesOf(table) / (isWide ? WideBytes : elementBytes)),
                    flattened(Space::Local, copy.name).as(Precedence::Primary) + index + " = " +
                        source.as(Precedence::Primary) + index + ";"));
}

} // namespace

Outcome copyTables(Edits &edits, ArrayRef<const VarDecl *> tables, bool mayAlign) {
  std::vector<Redirection> copies;
  for (const VarDecl *table : tables)
    copies.push_back({table, nameOfCopy(edits, table)});
  const Text counter = edits.freshName("k");
  const Unit &unit = edits.unit;
  const VarDecl *last = *llvm::max_element(tables, [&](const VarDecl *a, const VarDecl *b) {
    return unit.offset(a->getLocation()) < unit.offset(b->getLocation());
  });
  const Stmt *place = last->isFileVarDecl() ? nullptr : unit.declaration(last);
  Code code{{edits, place}};
  for (const Redirection &table : copies)
    addCopy(edits, table, mayAlign, counter, code);
  redirectTables(edits, copies, Space::Local);
  const Text whole = lines({lines(code.declarations), code.ids.declarations(), lines(code.loops),
                            languageOf(unit).barrier(false)});
  if (!place)
    return insertAtTop(edits, whole);
  edits.insertAfter(place, whole);
  return std::nullopt;
}

} // namespace unspill
