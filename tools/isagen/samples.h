// Finds which opcodes a processor has, by printing each and assembling the text again.
#pragma once

#include "classify.h"

// The mnemonic, then operands and modifiers. A list in brackets is one word, and so is `::`.
std::vector<std::string> words_of(llvm::StringRef text);

// Without its encoding suffix.
std::string mnemonic_of(llvm::StringRef text);

// A register, as its printed name shows it.
struct RegisterName {
    char file = 0; // 'v', 'a', 's', or 0 for all others.
    unsigned first = 0, width = 1;
    bool half = false;
};

RegisterName register_name(llvm::MCRegister reg);

struct Sample {
    const Machine *machine;
    llvm::MCInst inst;  // Operands that are not tied have registers of their own.
    std::string layout; // `inst`, printed.
    std::string text;   // What the assembler took for this opcode.
    // Sets of words of `text`, as masks, that may be left out.
    std::vector<unsigned> omissions;
};

Opcode real_opcode(unsigned number);

// Printed but not assembled. Empty for an opcode of another generation.
std::optional<Sample> unchecked_sample(unsigned number, const Machine &machine);

std::vector<Sample> find_samples(const std::vector<Machine> &machines);
