#include "device/KernelCode.h"

#include "language/Language.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill::device {
namespace {

std::string pathOf(const Unit &unit, const Decl *decl) {
  return unit.sources().getPresumedLoc(decl->getLocation()).getFilename();
}

class Printer {
public:
  Printer(const Unit &unit, KernelCode &kernel) : unit(unit), kernel(kernel) {}

  void print(const Decl *decl) {
    if (!seen.insert(decl).second)
      return;
    llvm::raw_string_ostream out(kernel.fingerprint);
    decl->print(out);
    // The tree lacks what did not parse here, which a driver may still accept.
    if (unit.isInText(decl->getLocation())) {
      Range range = unit.extent(decl->getSourceRange());
      out << unit.text().str().slice(range.begin, range.end);
    }
    if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
      kernel.functions.emplace(function->getNameAsString(), pathOf(unit, function));
      printUses(function->getBody());
      // A prototype may carry attributes.
      for (const FunctionDecl *other : function->redecls())
        print(other);
    } else if (const auto *variable = dyn_cast<VarDecl>(decl)) {
      printUses(variable->getAnyInitializer());
    }
  }

private:
  void printUses(const Stmt *code) {
    forEach<DeclRefExpr>(code, [&](const DeclRefExpr *name) {
      const auto *function = dyn_cast<FunctionDecl>(name->getDecl());
      const auto *variable = dyn_cast<VarDecl>(name->getDecl());
      if (function && function->getDefinition())
        print(function->getDefinition());
      else if (variable && variable->isFileVarDecl())
        print(variable);
    });
  }

  const Unit &unit;
  KernelCode &kernel;
  llvm::SmallPtrSet<const Decl *, 16> seen;
};

} // namespace

KernelCodes kernelsOf(const Code &code) {
  std::shared_ptr<const Unit> unit =
      parseProgram({{{"<program>.cl", code.source}}, {code.options}});

  // The options stand for the headers: one that was edited is found through another -I.
  std::string common = llvm::join(code.options, " ");
  for (StringRef line : llvm::split(code.source, '\n'))
    if (line.contains("pragma") && line.contains_insensitive("contract"))
      common += line;

  KernelCodes kernels;
  for (const FunctionDecl *function : unit->functions()) {
    if (!isKernel(*function))
      continue;
    KernelCode &kernel = kernels[function->getNameAsString()] = {pathOf(*unit, function), common};
    Printer printer(*unit, kernel);
    printer.print(function);
    for (const Decl *decl : unit->declarations())
      if (isa<TypeDecl>(decl))
        printer.print(decl);
  }
  return kernels;
}

} // namespace unspill::device
