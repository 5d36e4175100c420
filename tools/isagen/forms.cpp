#include "forms.h"

using namespace llvm;

namespace
{

const Names any_scalar = {"ACCEPTS_SCALAR", "ACCEPTS_VCC", "ACCEPTS_M0"};
const uint32_t either_wave = 3;

const char *value_type(unsigned type)
{
    switch (type) {
    case AnyInt64:
    case AnyV2Int64:
    case InlineInt64:
        return "VALUE_INT64";
    case AnyFloat64:
    case AnyV2Float64:
    case InlineFloat64:
    case AccumulatorFloat64:
        return "VALUE_FLOAT64";
    case AnyInt16:
    case InlineInt16:
        return "VALUE_INT16";
    case AnyFloat16:
    case InlineFloat16:
        return "VALUE_FLOAT16";
    case AnyBFloat16:
    case InlineBFloat16:
        return "VALUE_BFLOAT16";
    case AnyV2Int16:
        return "VALUE_PACKED_INT16";
    case AnyV2Float16:
    case InlineV2Float16:
        return "VALUE_PACKED_FLOAT16";
    case AnyV2Float16Splat:
        return "VALUE_SPLAT_FLOAT16";
    case AnyV2BFloat16:
    case InlineV2BFloat16:
        return "VALUE_PACKED_BFLOAT16";
    case Literal16:
    case NoInlineFloat16:
        return "VALUE_LITERAL16";
    case Literal32:
    case NoInlineV2Float16:
        return "VALUE_LITERAL32";
    case Literal64:
        return "VALUE_LITERAL64";
    default:
        return "VALUE_32";
    }
}

Encoding encoding_of(const MCInstrDesc &desc)
{
    if (has(desc, OpName::dpp_ctrl) || has(desc, OpName::dpp8))
        return desc.getSize() > 8 ? Encoding::E64Dpp : Encoding::Dpp;
    if (has(desc, Flag::SDWA))
        return Encoding::Sdwa;
    bool wide = has(desc, Flag::VOP3) || has(desc, Flag::VOP3P) || has(desc, Flag::VINTERP);
    return wide ? Encoding::E64 : Encoding::Plain;
}

// What a register class holds.
const Slot &class_slot(const MCRegisterClass &choices)
{
    static std::map<unsigned, Slot> known;
    auto [entry, fresh] = known.try_emplace(choices.getID());
    Slot &slot = entry->second;
    if (!fresh)
        return slot;
    for (MCRegister reg : choices) {
        RegisterName name = register_name(reg);
        if (name.file)
            slot.widths = 1U << (name.width - 1);
        if (name.file == 'v')
            slot.accepts.insert(name.half ? "ACCEPTS_HALF" : "ACCEPTS_VGPR");
        if (name.file == 'v' && name.first >= 128)
            slot.accepts.insert("ACCEPTS_UPPER");
        if (name.file == 'a')
            slot.accepts.insert("ACCEPTS_AGPR");
        if (name.file == 's')
            slot.accepts.insert(any_scalar.begin(), any_scalar.end());
        if (StringRef(registers().getName(reg)) == "LDS_DIRECT")
            slot.accepts.insert("ACCEPTS_LDS_DIRECT");
    }
    return slot;
}

// Reads the words of one printed instruction, or of one half of a pair.
class FormBuilder
{
  public:
    FormBuilder(const Sample &sample, Encoding encoding)
        : machine(*sample.machine), inst(sample.inst), opcode(real_opcode(inst.getOpcode())),
          desc(opcode.desc)
    {
        Meaning meaning = classify(opcode);
        form.encoding = encoding;
        form.traits = meaning.traits;
        form.op = meaning.op;
        form.passes = form.traits.count("T_MFMA") ? passes(opcode, machine) : meaning.access_size;
        form.partial_op_sel = partial_op_sel(opcode);
        form.size = base_size();
        add_flags();
        add_modifiers();
    }

    // `omitted` is a mask over `words`, which start with the mnemonic.
    Form build(ArrayRef<std::string> words, unsigned omitted)
    {
        for (unsigned i = 1; i < words.size(); i++) {
            if (add_fixed_modifier(words[i]))
                continue;
            Slot slot = slot_for(words[i]);
            if (slot.role.empty())
                slot.role = "ROLE_SRC" + std::to_string(std::min(sources++, 2U));
            if (!(omitted >> i & 1))
                form.slots.push_back(slot);
            // Counters print as several words.
            if (slot.value == "VALUE_WAITCNT" || slot.value == "VALUE_DEPCTR")
                break;
        }
        bool segment = form.traits.count("T_GLOBAL") || form.traits.count("T_SCRATCH");
        if (segment && !form.slots.empty() && form.slots.back().accepts.count("ACCEPTS_OFF"))
            form.slots.back().role = "ROLE_BASE";
        add_implicit(words[0]);
        return form;
    }

  private:
    const Machine &machine;
    const MCInst &inst;
    const Opcode opcode;
    const MCInstrDesc &desc;
    Form form;
    std::set<unsigned> placed; // Operands that the text has shown.
    unsigned sources = 0, numbers = 0;

    bool is_dual() const
    {
        return form.encoding >= Encoding::DualX;
    }

    unsigned base_size() const
    {
        if (opcode.is_image())
            return machine.major < 12 ? 8 : 12;
        if (is_dual())
            return form.encoding < Encoding::Dual3X ? 8 : 12;
        if (opcode.is("S_SETREG_IMM32_.*|[SV]_(FMA|MAD)[AM]K_.*"))
            return 4;
        return desc.getSize();
    }

    void add_flags()
    {
        if (opcode.is("IMAGE_BVH(8|_DUAL)_.*"))
            form.flags.insert("FORM_MOVES_RAY");
        if (opcode.is("IMAGE_ATOMIC_.*"))
            form.flags.insert("FORM_MAY_RETURN");
        if (has(desc, OpName::byte_sel) && opcode.is("V_CVT_SR_[BF][FP]8_.*"))
            form.flags.insert("FORM_BYTE_RESULT");
    }

    void add_modifiers()
    {
        bool scaled = opcode.is("V_MFMA_SCALE_.*");
        const std::pair<const char *, bool> groups[] = {
            {"GROUP_OFFSET", has(desc, OpName::offset)},
            {"GROUP_OFFSET_PAIR", has(desc, OpName::offset0)},
            {"GROUP_GDS", has(desc, OpName::gds)},
            {"GROUP_POLICY", has(desc, OpName::cpol)},
            {"GROUP_RETURN", has(desc, OpName::cpol) &&
                                 !(has(desc, Flag::AtomicNoRet) && form.traits.count("T_ATOMIC"))},
            {"GROUP_FORMAT", has(desc, OpName::format)},
            {"GROUP_IMAGE", opcode.is_image() || opcode.is("TENSOR_.*")},
            {"GROUP_TFE", opcode.is_image()},
            {"GROUP_CLAMP", has(desc, OpName::clamp)},
            {"GROUP_OMOD", has(desc, OpName::omod)},
            {"GROUP_OP_SEL", has(desc, OpName::op_sel) || scaled},
            {"GROUP_PACKED", scaled || has(desc, OpName::op_sel_hi) || has(desc, OpName::neg_lo) ||
                                 has(desc, OpName::neg_hi)},
            {"GROUP_DPP16", has(desc, OpName::dpp_ctrl)},
            {"GROUP_DPP_MASKS", has(desc, OpName::dpp_ctrl) || has(desc, OpName::bound_ctrl)},
            {"GROUP_DPP8", has(desc, OpName::dpp8)},
            {"GROUP_FI", has(desc, OpName::fi)},
            {"GROUP_SDWA", has(desc, Flag::SDWA)},
            {"GROUP_INTERP", has(desc, OpName::high) || has(desc, OpName::waitexp)},
            {"GROUP_EXPORT", has(desc, Flag::EXP)},
            {"GROUP_MFMA", has(desc, OpName::cbsz) || has(desc, OpName::blgp)},
            {"GROUP_WMMA", opcode.is("V_S?WMMAC?_.*")},
            {"GROUP_WAIT_DIRECT", has(desc, OpName::waitvdst)},
            {"GROUP_SCALAR", has(desc, Flag::SMRD)},
            {"GROUP_BYTE_SEL", has(desc, OpName::byte_sel)},
            {"GROUP_BITOP3", has(desc, OpName::bitop3) && form.encoding != Encoding::Dual3X},
            {"GROUP_SCALE_SEL", has(desc, OpName::scale_sel)},
        };
        for (auto [group, allowed] : groups)
            if (allowed)
                form.allowed.insert(group);
        for (const char *group : {"GROUP_DPP16", "GROUP_DPP8"})
            if (form.allowed.count(group))
                form.required.insert(group);
        if (has(desc, OpName::cpol) && has(desc, Flag::AtomicRet) && !opcode.is_image())
            form.required.insert("GROUP_RETURN");
    }

    // Whether the word is a modifier. Some are part of the opcode, and so select it.
    bool add_fixed_modifier(StringRef word)
    {
        if (is_contained({"offen", "idxen", "addr64", "lds", "tfe", "gds"}, word)) {
            form.allowed.insert("GROUP_" + word.upper());
            if (word != "gds")
                form.required.insert("GROUP_" + word.upper());
            return true;
        }
        if (word == "row_en") {
            form.allowed.insert("GROUP_ROW");
            form.required.insert("GROUP_ROW");
        }
        return is_contained({"glc", "sc0", "done", "row_en", "a16", "unorm", "r128"}, word) ||
               word.take_until([](char c) { return c == '['; }).contains(':');
    }

    Slot slot_for(StringRef word)
    {
        StringRef first = word.ltrim('[').split(',').first;
        for (unsigned i = 0; i < inst.getNumOperands(); i++) {
            const MCOperand &operand = inst.getOperand(i);
            if (operand.isReg() && AMDGPUInstPrinter::getRegisterName(operand.getReg()) == first &&
                placed.insert(i).second)
                return register_slot(i);
        }
        // From gfx90a on, LLVM aligns this operand by holding it as a pair.
        if (word == "v0" && opcode.is("DS_GWS_.*"))
            return {.role = "ROLE_DATA",
                    .read = true,
                    .accepts = {"ACCEPTS_VGPR", "ACCEPTS_UPPER", "ACCEPTS_AGPR"},
                    .widths = 1};
        if (word == "off")
            return {.role = "ROLE_ADDRESS", .accepts = {"ACCEPTS_OFF"}};
        if (word == "m0")
            return {.role = "", .read = true, .accepts = {"ACCEPTS_M0"}};
        if (word.starts_with("vcc"))
            return {.role = sources ? "ROLE_MASK_IN" : "ROLE_MASK_OUT",
                    .read = sources > 0,
                    .written = !sources,
                    .accepts = {"ACCEPTS_VCC"},
                    .widths = either_wave};
        return number_slot(word);
    }

    Slot register_slot(unsigned operand)
    {
        const MCOperandInfo &info = desc.operands()[operand];
        Slot slot = class_slot(*machine.register_class(info));
        Use use = use_of(opcode, operand);
        slot.role = use.role;
        slot.read = use.read;
        slot.written = use.written;
        slot.bank = bank_field(opcode, operand);
        // The assembler lets a WMMA's C differ from its result.
        if (desc.getOperandConstraint(operand, MCOI::TIED_TO) == 0 && placed.count(0))
            form.slots[0].read = false;
        if (slot.role == "ROLE_DST")
            slot.halves = result_half(opcode);
        if (StringRef(slot.role).starts_with("ROLE_MASK"))
            slot.widths = either_wave;
        if (has(desc, Flag::EXP))
            slot.accepts.insert("ACCEPTS_OFF");
        if (opcode.is_image() && slot.role != "ROLE_DESCRIPTOR")
            slot.widths = ~0U;
        if (opcode.is_image() && slot.role == "ROLE_ADDRESS" && machine.major >= 10)
            slot.accepts.insert("ACCEPTS_LIST");
        if (info.OperandType >= AnyInt32 && info.OperandType < InputModifiers)
            allow_numbers(slot, info.OperandType);
        if (operand && desc.operands()[operand - 1].OperandType == InputModifiers)
            slot.accepts.insert({"ACCEPTS_NEG_ABS", "ACCEPTS_SEXT"});
        return slot;
    }

    void allow_numbers(Slot &slot, unsigned type) const
    {
        slot.value = value_type(type);
        slot.accepts.insert("ACCEPTS_NUMBER");
        bool room = form.encoding == Encoding::Plain || form.encoding == Encoding::DualX ||
                    form.encoding == Encoding::DualY ||
                    (form.encoding == Encoding::E64 && machine.major >= 10);
        // The sources of these are described as inline only, but the assembler encodes a literal.
        bool mixed = opcode.is("V_FMA_MIX.*");
        if (room && (mixed || type < InlineInt16 || (type >= Literal32 && type <= Literal64)))
            slot.accepts.insert("ACCEPTS_LITERAL");
        bool wide = type == AnyInt64 || type == AnyFloat64 || type == Literal64;
        if (wide && form.encoding == Encoding::Plain && machine.has_wide_literals)
            slot.accepts.insert("ACCEPTS_LITERAL64");
    }

    Slot number_slot(StringRef word)
    {
        Slot slot{.accepts = {"ACCEPTS_NUMBER", "ACCEPTS_LITERAL"}};
        slot.value = field_type(word);
        numbers++;
        if (!slot.value.empty())
            return slot;
        slot.role = "";
        slot.read = true;
        if (opcode.is("S_SETREG_IMM32_.*"))
            slot.value = "VALUE_LITERAL32";
        else if (opcode.has(Flag::SOPK))
            slot.value = opcode.is("S_CMPK_.*_U32") ? "VALUE_UNSIGNED16" : "VALUE_SIGNED16";
        for (const MCOperandInfo &info : desc.operands())
            if (info.OperandType >= BarrierId && info.OperandType <= Literal64)
                allow_numbers(slot, info.OperandType);
        if (slot.value.empty())
            fail("cannot place `" + word + "` in " + machine.print(inst));
        return slot;
    }

    // Empty for a number that is a source operand.
    const char *field_type(StringRef word) const
    {
        const std::pair<const char *, bool> types[] = {
            {"VALUE_ATTRIBUTE", word.starts_with("attr")},
            {"VALUE_PARAMETER", opcode.is("V_INTERP_MOV_.*")},
            {"VALUE_EXPORT_TARGET", has(desc, Flag::EXP)},
            {"VALUE_WAITCNT", form.op == "OP_S_WAITCNT"},
            {"VALUE_DEPCTR", form.op == "OP_S_WAIT_ALU"},
            {"VALUE_DELAY", form.op == "OP_S_DELAY_ALU"},
            {"VALUE_HWREG", opcode.is("S_[GS]ETREG_.*") && !numbers},
            {"VALUE_MESSAGE", opcode.is("S_SENDMSG.*")},
            {"VALUE_EVENT", opcode.is("S_WAIT_EVENT")},
            {"VALUE_GPR_IDX", opcode.is("S_SET_GPR_IDX_(ON|MODE)")},
            {"VALUE_LABEL", opcode.is("S_(C?BRANCH|CALL|SUBVECTOR_LOOP).*")},
            {"VALUE_IGNORED", opcode.is("S_VERSION") || (has(desc, Flag::SMRD) && word == "0")},
            {"VALUE_OFFSET8", has(desc, Flag::SMRD) && desc.getSize() == 4},
            {"VALUE_OFFSET", has(desc, Flag::SMRD)},
            {"VALUE_IMMEDIATE16", has(desc, Flag::SOPP) || form.traits.count("T_WAIT")},
        };
        for (auto [type, holds] : types)
            if (holds)
                return type;
        return "";
    }

    void add_implicit(StringRef mnemonic)
    {
        auto shown = [&](const char *role) {
            return any_of(form.slots, [&](const Slot &slot) { return slot.role == role; });
        };
        for (auto &[reg, use] : implicit_uses(opcode, machine.major)) {
            if (reg == "REG_VCC" && form.traits.count("T_VALU")) {
                if (use.written && !shown("ROLE_MASK_OUT"))
                    form.implicit.push_back({.role = "ROLE_MASK_OUT", .written = true, .reg = reg});
                if (use.read && !shown("ROLE_MASK_IN") &&
                    (!is_dual() || mnemonic.contains("cndmask")))
                    form.implicit.push_back({.role = "ROLE_MASK_IN", .read = true, .reg = reg});
            } else if (reg != "REG_M0" || use.written || none_of(form.slots, [](auto &slot) {
                           return slot.accepts == Names{"ACCEPTS_M0"};
                       })) {
                form.implicit.push_back({.read = use.read, .written = use.written, .reg = reg});
            }
        }
    }
};

} // namespace

Forms forms_of(const std::vector<Sample> &samples)
{
    Forms forms;
    for (const Sample &sample : samples) {
        const MCInstrDesc &desc = instructions().get(sample.inst.getOpcode());
        auto add = [&](StringRef text, Encoding encoding, unsigned omitted) {
            forms[mnemonic_of(text)].insert(
                FormBuilder(sample, encoding).build(words_of(text), omitted));
        };
        auto [x, y] = StringRef(sample.layout).split(" :: ");
        if (y.empty()) {
            add(x, encoding_of(desc), 0);
            for (unsigned omitted : sample.omissions)
                add(x, encoding_of(desc), omitted);
        } else {
            add(x, has(desc, Flag::VOPD3) ? Encoding::Dual3X : Encoding::DualX, 0);
            add(y, has(desc, Flag::VOPD3) ? Encoding::Dual3Y : Encoding::DualY, 0);
        }
    }
    return forms;
}
