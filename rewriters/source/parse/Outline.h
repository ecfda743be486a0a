// The program's text in parts, so that work on one function costs no time for the others.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

class Outline {
public:
  /// `whole` is a parse of all the text.
  explicit Outline(const Unit &whole);

  struct Excerpt {
    /// With a semicolon in the place of each run of functions that is left out.
    Text text;
    /// The excerpt's functions that those call.
    llvm::StringSet<> calledElsewhere;
  };
  /// The text without the functions that neither call `function` nor are called by it or them.
  Excerpt excerptFor(llvm::StringRef function);
  /// Takes in the edited text of the last excerpt.
  void update(const Unit &excerpt);

  /// Whether nothing in the excerpt for `function` has been edited.
  bool isUneditedAround(llvm::StringRef function) const;
  bool definesFunction(llvm::StringRef name) const { return functions.contains(name.str()); }
  Text whole() const;

private:
  struct Part {
    Text text;
    /// The functions that it defines, and those that it may name in any build.
    std::vector<std::string> defines;
    llvm::StringSet<> names;
    bool canHide = false;
    bool isEdited = false;
  };
  std::vector<Part> split(const Unit &unit, Range range) const;
  Part partOf(const Unit &unit, Range range, bool canHide) const;
  std::vector<bool> partsFor(llvm::StringRef function) const;

  std::vector<Part> parts;
  std::vector<bool> shown;
  std::set<std::string> functions;
  /// The kernels that can only be launched, for which a declaration is enough.
  llvm::StringSet<> launched;
};

} // namespace unspill
