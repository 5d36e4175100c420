// How each opcode of machine IR is written in assembly. model/isa.h describes the shapes.
#pragma once

#include "samples.h"

struct Lowering {
    std::string mnemonic, shape;

    auto operator<=>(const Lowering &) const = default;
};

using Lowerings = std::map<std::string, Lowering>; // By the opcode's name in machine IR.

// Image opcodes are left out: they are very many, and regular enough to be read by rule.
Lowerings lowerings_of(const std::vector<Sample> &samples);
