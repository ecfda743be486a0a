#include "injection/Variables.h"

#include <elf.h>

#include <cstring>

namespace unspill::injection {
namespace {

/// NVIDIA's type for the variables of relocatable code.
constexpr unsigned cudaObject = STT_LOPROC;

/// All zeros if it lies outside the file.
template <typename Record> Record recordAt(std::string_view file, std::uint64_t offset) {
  Record record{};
  if (offset <= file.size() && sizeof record <= file.size() - offset)
    std::memcpy(&record, file.data() + offset, sizeof record);
  return record;
}

} // namespace

void Variables::learn(std::string_view cubin) {
  if (!cubin.starts_with(ELFMAG))
    return;
  const auto header = recordAt<Elf64_Ehdr>(cubin, 0);
  auto section = [&](std::uint64_t index) {
    return recordAt<Elf64_Shdr>(cubin, header.e_shoff + (index * sizeof(Elf64_Shdr)));
  };
  const std::scoped_lock lock(mutex);
  for (unsigned index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB || table.sh_size > cubin.size())
      continue;
    const std::uint64_t names = section(table.sh_link).sh_offset;
    for (std::uint64_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = recordAt<Elf64_Sym>(cubin, table.sh_offset + at);
      const unsigned type = ELF64_ST_TYPE(symbol.st_info);
      if ((type != STT_OBJECT && type != cudaObject) || names + symbol.st_name >= cubin.size())
        continue;
      const std::string_view rest = cubin.substr(names + symbol.st_name);
      symbols.emplace(rest.substr(0, rest.find('\0')));
    }
  }
}

std::vector<Variable> Variables::of(Handle module) const {
  // The driver may load a module while it looks, and report that.
  std::unique_lock lock(mutex);
  const std::set<std::string> known = symbols;
  lock.unlock();
  std::vector<Variable> variables;
  for (const std::string &symbol : known) {
    Address start = 0;
    std::size_t bytes = 0;
    if (driver().cuModuleGetGlobal_v2(&start, &bytes, module, symbol.c_str()) == 0 && bytes > 0)
      variables.push_back({symbol, start, bytes});
  }
  return variables;
}

} // namespace unspill::injection
