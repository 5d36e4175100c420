// Turns samples into forms. The fields are those of struct isa_slot and struct isa_form.
#pragma once

#include "samples.h"

struct Slot {
    std::string role = "ROLE_IMPLICIT";
    bool read = false, written = false;
    std::string reg{}; // Of an implicit operand.
    std::string halves = "HALF_BOTH", bank = "BANK_SRC0", value = "VALUE_NONE";
    Names accepts{};
    uint32_t widths = ~0U;

    bool operator==(const Slot &) const = default;
    auto operator<=>(const Slot &) const = default;
};

enum class Encoding {
    Plain,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
    DualX,
    DualY,
    Dual3X,
    Dual3Y
};

// The first two members give the order in which the assembler tries forms.
struct Form {
    Encoding encoding = Encoding::Plain;
    unsigned size = 0;
    std::vector<Slot> slots, implicit;
    Names traits, allowed, required, flags;
    std::string op;
    unsigned passes = 0, partial_op_sel = 0;

    bool operator==(const Form &) const = default;
    auto operator<=>(const Form &) const = default;
};

using Forms = std::map<std::string, std::set<Form>>; // By mnemonic.

Forms forms_of(const std::vector<Sample> &samples);
