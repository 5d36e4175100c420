// What an opcode does, apart from how it is written. Traits, ops and roles are held as the names
// that model/insn.h gives them, so the table follows that header without being made anew.
#pragma once

#include "machine.h"

#include <map>
#include <set>

using Names = std::set<std::string>;

// A real or pseudo opcode, with the pseudo that says what it means.
struct Opcode {
    const llvm::MCInstrDesc &desc;
    const llvm::MCInstrDesc &pseudo; // A sibling encoding's, or `desc`, where it has none.
    std::string name;                // The pseudo's.

    bool is(const char *pattern) const; // Whether the whole name matches.
    bool has(Flag flag) const;
    bool is_image() const;
};

struct Meaning {
    Names traits;
    std::string op;
    unsigned access_size = 0;
};

struct Use {
    std::string role;
    bool read = false, written = false;
};

Meaning classify(const Opcode &opcode);

// Of an MFMA.
unsigned passes(const Opcode &opcode, const Machine &machine);

// For an explicit operand. Ordinary sources get an empty role: they are numbered in order.
Use use_of(const Opcode &opcode, unsigned operand);

// By enum reg name. `major` is the processor's generation.
std::map<std::string, Use> implicit_uses(const Opcode &opcode, unsigned major);

bool is_lane_mask(const llvm::MCOperandInfo &operand);

// "HALF_LOW" or "HALF_HIGH" for a load that fills half a register, otherwise "HALF_BOTH".
const char *result_half(const Opcode &opcode);

const char *bank_field(const Opcode &opcode, unsigned operand);

// The bits of op_sel that make the instruction write part of its result.
unsigned partial_op_sel(const Opcode &opcode);
