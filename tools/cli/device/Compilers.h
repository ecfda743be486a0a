// The compilers that give `report` its figures with no device: Clang's AMD back end for OpenCL and
// HIP, and nvcc for CUDA.
#pragma once

#include "Options.h"
#include "device/Verifier.h"

namespace unspill::cli {

struct Processors {
  std::string amd = "gfx906";
  /// Empty for the one that a build names, or else nvcc's default.
  std::string nvidia;
};

struct Compiled {
  /// By the code that was compiled. The `device` of each reply names the compiler for people.
  std::map<device::Code, device::Reply> replies;
  /// For each language whose compiler is missing, what must be installed.
  std::map<SourceLanguage, std::string> problems;
};

/// Compiles both versions of each pair that has a kernel.
Compiled compile(std::span<const device::BuildPair> pairs, const Processors &processors,
                 const Options &options);

} // namespace unspill::cli
