#include "steps/group/CopyTables.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Tables.h"
#include "source/builds/Macros.h"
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
           unit.macros().mayHideUseOf(unit.extent(function->getSourceRange()), table->getName()) ||
           findNode<DeclRefExpr>(function->getBody(), [&](const DeclRefExpr *name) {
             if (name->getDecl() != table)
               return false;
             isInMacro |= !unit.spelled(name->getSourceRange());
             const TableUse::Kind kind = classifyTableUse(unit, name).kind;
             return kind != TableUse::Read && kind != TableUse::Pass;
           });
  };
  return table->isFileVarDecl() && llvm::none_of(editableUnder(edits), objects) && isInMacro;
}

std::string nameOfCopy(Edits &edits, const VarDecl *table) {
  std::string name = table->getNameAsString();
  const auto isTaken = [&](const FunctionDecl *function) { return declares(*function, name); };
  if (!shouldKeepName(edits, table))
    do
      name = edits.freshName(table->getNameAsString() + "_local");
    while (llvm::any_of(editableUnder(edits), isTaken));
  return name;
}

/// Gives the table the alignment that wide copies need. Returns whether it has it.
bool align(Edits &edits, const VarDecl *table) {
  const Unit &unit = edits.unit;
  if (llvm::any_of(table->specific_attrs<AlignedAttr>(), [&](const AlignedAttr *attribute) {
        return attribute->getAlignment(unit.ast()) >= WideBytes * 8 &&
               !unit.macros().configurableMacroAt(attribute->getLocation());
      }))
    return true;
  const TypeLoc type = table->getTypeSourceInfo()->getTypeLoc();
  const SourceLocation last = type.getEndLoc();
  if (table->hasAttrs() || last.isMacroID() || !unit.isInText(last) ||
      unit.text().str()[unit.offset(last)] != ']')
    return false;
  edits.insert(unit.offset(last) + 1, " " + wideAlignment());
  return true;
}

struct Code {
  GroupIds ids;
  std::vector<Text> declarations;
  std::vector<Text> loops;
};

/// Each read of the copy is divergent too, so it moves as much as it can at once.
void addCopy(Edits &edits, const Redirection &copy, bool mayAlign, const Text &counter,
             Code &code) {
  const Unit &unit = edits.unit;
  const Style &style = unit.style();
  const VarDecl *table = copy.table;
  const QualType element = unit.ast().getBaseElementType(table->getType());
  const std::uint64_t elementBytes = unit.ast().getTypeSizeInChars(element).getQuantity();
  const bool isWide = mayAlign && elementBytes < WideBytes && bytesOf(table) % WideBytes == 0 &&
                      align(edits, table);
  const Text moved = isWide ? "uint4" : typeNameOf(element);
  const auto flattened = [&](StringRef space, const Text &array) {
    const bool asItIs = !isWide && dimensionsOf(table, 1).empty();
    return asItIs ? Expression{array}
                  : converted(style.keyword(space) + " " + moved + " *", {array});
  };

  Expression source = flattened("constant", table->getName());
  if (copy.name == table->getName()) {
    const Text alias = edits.freshName(copy.name + "_source");
    code.declarations.push_back(style.keyword("constant") + " " + moved + " *" + alias + " = " +
                                source.text + ";");
    source = {alias};
  }
  code.declarations.push_back(localDeclaration(
      unit, typeNameOf(element),
      join({copy.name + dimensionsOf(table), isWide ? wideAlignment() : Text()}, " ")));
  const Text index = "[" + counter + "]";
  code.loops.push_back(code.ids.loop(style, counter,
                                     number(bytesOf(table) / (isWide ? WideBytes : elementBytes)),
                                     flattened("local", copy.name).as(Precedence::Primary) + index +
                                         " = " + source.as(Precedence::Primary) + index + ";"));
}

} // namespace

Outcome copyTables(Edits &edits, const TableCopy &copy) {
  std::vector<Redirection> copies;
  for (const VarDecl *table : copy.tables)
    copies.push_back({table, nameOfCopy(edits, table)});
  const Text counter = edits.freshName("k");
  const Unit &unit = edits.unit;
  const VarDecl *last = *llvm::max_element(copy.tables, [&](const VarDecl *a, const VarDecl *b) {
    return unit.offset(a->getLocation()) < unit.offset(b->getLocation());
  });
  const Stmt *place = last->isFileVarDecl() ? nullptr : unit.declaration(last);
  Code code{{edits, place}};
  for (const Redirection &table : copies)
    addCopy(edits, table, copy.mayAlign, counter, code);
  redirectTables(edits, copies, "local", copy.sharedHelpers);
  const Text whole =
      lines({lines(code.declarations), code.ids.declarations(), lines(code.loops), localBarrier()});
  if (!place)
    return insertAtTop(edits, whole);
  edits.insertAfter(place, whole);
  return std::nullopt;
}

} // namespace unspill
