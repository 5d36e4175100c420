#include "pseudos.h"

using namespace llvm;

namespace
{

// LLVM lowers operand n of a pseudo to operand n of its real opcode, so the printed sample of the
// real one shows where each goes.
class ShapeBuilder
{
  public:
    explicit ShapeBuilder(const Sample &sample)
        : inst(sample.inst), opcode(real_opcode(inst.getOpcode())), desc(opcode.desc)
    {
        std::vector<std::string> words = words_of(sample.layout);
        shape = words[0].substr(mnemonic_of(words[0]).size());
        bool exports = has(desc, Flag::EXP);
        if (exports)
            add("@", index(OpName::tgt));
        for (unsigned i = exports ? 6 : 1; i < words.size(); i++) {
            if (words[i] == "::")
                shape += " :: " + words[++i];
            else
                add_word(words[i]);
        }
        add_modifiers();
        if (has(desc, Flag::VALU) && !has(desc, Flag::VINTRP) && !has(desc, Flag::VINTERP) &&
            !opcode.is("V_(S?MFMAC?|S?WMMAC?)_.*"))
            add_alu_modifiers();
    }

    std::string shape;

  private:
    const MCInst &inst;
    const Opcode opcode;
    const MCInstrDesc &desc;
    std::set<int> placed;

    int index(OpName name) const
    {
        return AMDGPU::getNamedOperandIdx(desc.Opcode, name);
    }

    bool add(const char *code, int operand)
    {
        if (operand < 0 || !placed.insert(operand).second)
            return false;
        shape += std::string(" ") + code + std::to_string(operand);
        return true;
    }

    void add_word(StringRef word)
    {
        for (unsigned i = 0; i < inst.getNumOperands(); i++) {
            const MCOperand &operand = inst.getOperand(i);
            if (operand.isReg() && AMDGPUInstPrinter::getRegisterName(operand.getReg()) == word &&
                add("%", i))
                return;
        }
        bool fixed =
            is_contained({"off", "m0", "vcc", "vcc_lo", "offen", "idxen", "addr64", "lds", "tfe",
                          "gds", "glc", "sc0", "done", "row_en", "p10", "p20", "p0"},
                         word);
        if (fixed || word.starts_with("attr") || word.starts_with("th:"))
            shape += " " + word.str();
        else if (word == "v0" && opcode.is("DS_GWS_.*"))
            add("%", 0);
        else if (!word.contains(':'))
            add_number(word);
    }

    // Counters print as several words, of which all but the first find no operand left.
    void add_number(StringRef word)
    {
        if (add("%", index(has(desc, Flag::SMRD) && word != "0" ? OpName::offset : OpName::simm16)))
            return;
        for (auto [i, info] : enumerate(desc.operands()))
            if (info.OperandType >= BarrierId && info.OperandType <= Literal64 && add("%", i))
                return;
        for (unsigned i = 0; i < inst.getNumOperands(); i++)
            if (inst.getOperand(i).isImm() && add("%", i))
                return;
        // Both halves of a pair may show their one literal.
        if (opcode.is("V_DUAL_.*"))
            shape += " " + word.str();
    }

    // Only those that bear on a check or select the encoding. DPP's control is a stand-in.
    void add_modifiers()
    {
        auto add_pair = [&](const char *first, const char *second, OpName name) {
            if (add(first, index(name)))
                add(second, index(name) + 1);
        };
        add("offset:?", index(OpName::offset));
        add_pair("offset0:?", "offset1:?", OpName::offset0);
        add_pair("dst_sel:%", "dst_unused:%", OpName::dst_sel);
        add("gds!", index(OpName::gds));
        add("^", index(OpName::cpol));
        add("byte_sel:?", index(OpName::byte_sel));
        add("wait_exp:?", index(OpName::waitexp));
        if (opcode.is("LDS_.*"))
            add("wait_vdst:?", index(OpName::waitvdst));
        else
            add_pair("wait_va_vdst:?", "wait_vm_vsrc:?", OpName::waitvdst);
        if (partial_op_sel(opcode))
            add("<", index(OpName::src0_modifiers));
        if (std::popcount(partial_op_sel(opcode)) > 1)
            add(">", index(OpName::src2_modifiers));
        if (has(desc, OpName::dpp_ctrl))
            shape += " row_mirror";
        if (has(desc, OpName::dpp8))
            shape += " dpp8:[0,1,2,3,4,5,6,7]";
    }

    // The names are those of readers/mir/modifiers.c. An operand may have a word already.
    void add_alu_modifiers()
    {
        auto keep = [&](const Twine &name, int operand) {
            if (operand >= 0)
                shape += (" " + name + "=" + Twine(operand)).str();
        };
        const OpName sources[] = {OpName::src0_modifiers, OpName::src1_modifiers,
                                  OpName::src2_modifiers};
        if (opcode.is("V_DUAL_.*|V_(MAD|FMA)_MIX.*")) {
            for (auto [i, info] : enumerate(desc.operands()))
                if (info.OperandType == InputModifiers)
                    keep("other", i);
        } else {
            for (auto [i, name] : enumerate(sources))
                keep((has(desc, Flag::Packed) ? "pk" : "src") + Twine(i), index(name));
            if (has(desc, OpName::op_sel) && !has(desc, Flag::VOP3P))
                keep("dst" + Twine(1 + has(desc, OpName::src1) + has(desc, OpName::src2)),
                     index(OpName::src0_modifiers));
        }
        for (OpName name : {OpName::omod, OpName::byte_sel, OpName::scale_sel, OpName::high})
            keep("other", index(name));
        keep("clamp", index(OpName::clamp));
        keep("bitop3", index(OpName::bitop3));
        keep("src0_sel", index(OpName::src0_sel));
        keep("src1_sel", index(OpName::src1_sel));
        keep("dpp_ctrl", index(OpName::dpp_ctrl));
        keep("row_mask", index(OpName::row_mask));
        keep("bank_mask", index(OpName::bank_mask));
        keep("bound_ctrl", index(OpName::bound_ctrl));
        if (!has(desc, Flag::DPP)) // There only the real opcode has the operand, and it is 0.
            keep("fi", index(OpName::fi));
    }
};

// The real opcodes that an opcode may be lowered to, the latest encoding first.
std::vector<unsigned> lowered_to(unsigned number)
{
    StringRef name = instructions().getName(number);
    std::vector<unsigned> reals;
    if (instructions().get(number).isPseudo()) {
        append_range(reals, reverse(encodings_of(number)));
    } else if (name == name.upper() || name.starts_with("V_DUAL_")) {
        reals.push_back(number); // The compiler uses these as they are.
    }
    return reals;
}

} // namespace

Lowerings lowerings_of(const std::vector<Sample> &samples)
{
    std::map<unsigned, const Sample *> by_opcode;
    Names layouts;
    for (const Sample &sample : samples) {
        by_opcode[sample.inst.getOpcode()] = &sample;
        layouts.insert(sample.layout);
    }
    auto sample_for = [&](const std::vector<unsigned> &reals) -> std::optional<Sample> {
        for (unsigned real : reals)
            if (by_opcode.count(real))
                return *by_opcode[real];
        // Of two opcodes that print alike, the assembler only ever picks one.
        for (unsigned real : reals)
            if (auto twin = unchecked_sample(real, *samples[0].machine);
                twin && layouts.count(twin->layout))
                return twin;
        return {};
    };

    Lowerings lowerings;
    for (unsigned number = 0; number < instructions().getNumOpcodes(); number++) {
        StringRef name = instructions().getName(number);
        if (name.starts_with("IMAGE_"))
            continue;
        if (std::optional<Sample> sample = sample_for(lowered_to(number)))
            lowerings[name.str()] = {mnemonic_of(sample->layout), ShapeBuilder(*sample).shape};
    }
    return lowerings;
}
