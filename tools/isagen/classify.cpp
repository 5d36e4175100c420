#include "classify.h"

#include <llvm/MC/MCSchedule.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace
{

const std::pair<const char *, const char *> op_patterns[] = {
#define OP(name, pattern) {"OP_" #name, pattern},
#include "model/ops.def"
#undef OP
};

const char *op_of(const Opcode &opcode)
{
    const char *op = nullptr;
    for (auto [name, pattern] : op_patterns) {
        if (!opcode.is(pattern))
            continue;
        if (op)
            fail(opcode.name + " matches both " + op + " and " + name + " in ops.def");
        op = name;
    }
    return op ? op : "OP_OTHER";
}

const char *unit_of(const Opcode &opcode)
{
    if (opcode.is("TENSOR_.*"))
        return "T_TENSOR";
    if (opcode.has(Flag::SMRD))
        return "T_SMEM";
    if (opcode.has(Flag::MUBUF) || opcode.has(Flag::MTBUF))
        return "T_BUFFER";
    if (opcode.is_image())
        return "T_IMAGE";
    if (opcode.has(Flag::FLAT)) {
        if (opcode.is("FLAT_.*"))
            return "T_FLAT";
        return opcode.is("SCRATCH_.*") ? "T_SCRATCH" : "T_GLOBAL";
    }
    if (opcode.has(Flag::LDSDIR))
        return "T_LDS_DIRECT";
    if (opcode.has(Flag::DS))
        return "T_DS";
    if (opcode.has(Flag::EXP))
        return "T_EXPORT";
    return opcode.is("V_.*") ? "T_VALU" : "T_SALU";
}

Names scalar_traits(const Opcode &opcode)
{
    Names traits;
    if (opcode.has(Flag::SOPP))
        traits.insert("T_SOPP");
    if (opcode.is("S_(C?BRANCH|SUBVECTOR_LOOP|ENDPGM|CODE_END|SETPC|SWAPPC|CALL|ADD_PC|RFE).*"))
        traits.insert("T_CONTROL");
    if (opcode.is("S_WAITCNT(_soft)?|S_WAIT(CNT)?_[A-Z_]*CNT(_soft)?|S_WAIT_IDLE"))
        traits.insert("T_WAIT");
    return traits;
}

Names vector_traits(const Opcode &opcode)
{
    unsigned pseudo = opcode.pseudo.Opcode;
    bool mfma = opcode.is("V_S?MFMAC?_.*") && !opcode.is(".*_LD_SCALE_.*");
    bool wmma = opcode.is("V_S?WMMAC?_.*") && !opcode.is(".*_LD_SCALE.*");
    const std::pair<const char *, bool> facts[] = {
        {"T_COMPARE", opcode.is("V_CMP.*")},
        {"T_DPP", has(opcode.desc, OpName::dpp_ctrl) || has(opcode.desc, OpName::dpp8)},
        {"T_SDWA", has(opcode.desc, Flag::SDWA)},
        {"T_VOPD", opcode.is("V_DUAL_.*")},
        {"T_INTERP", opcode.has(Flag::VINTRP) || opcode.has(Flag::VINTERP)},
        {"T_TRANS", opcode.has(Flag::TRANS)},
        {"T_DOUBLE", AMDGPU::isDPMACCInstruction(pseudo)},
        {"T_READS_F64", opcode.is(".*_F64.*") && !opcode.is("V_CVT_F64_.*") && !mfma && !wmma},
        {"T_DOT", opcode.has(Flag::DOT) && !wmma},
        {"T_MFMA", mfma},
        {"T_WMMA", wmma},
        {"T_SPARSE", opcode.is("V_(SMFMAC|SWMMAC)_.*")},
        {"T_DGEMM", mfma && AMDGPU::getMAIIsDGEMM(pseudo)},
        {"T_XDL", mfma ? AMDGPU::getMAIIsGFX940XDL(pseudo) : wmma && AMDGPU::getWMMAIsXDL(pseudo)},
        {"T_PARTIAL_WRITE", AMDGPU::getFPDstSelType(pseudo) == AMDGPU::FPType::FP4},
    };
    Names traits;
    for (auto [trait, holds] : facts)
        if (holds)
            traits.insert(trait);
    return traits;
}

// Names decide, since LLVM's mayLoad and mayStore also stand for "do not reorder this".
Names memory_traits(const Opcode &opcode)
{
    bool ds = opcode.has(Flag::DS);
    bool moves_no_data = opcode.is("DS_(GWS_.*|NOP|B?PERMUTE_.*|SWIZZLE_.*)");
    bool load = ds ? opcode.is("DS_(READ|LOAD).*") : opcode.is(".*_LOAD_.*");
    bool store =
        ds ? opcode.is("DS_(WRITE|STORE)(2|2ST64)?_(ADDTID_)?B.*") : opcode.is(".*_STORE_.*");
    bool atomic = ds ? !load && !store && !moves_no_data : opcode.is(".*_ATOMIC_.*");
    const AMDGPU::MIMGBaseOpcodeInfo *image =
        opcode.is_image() ? AMDGPU::getMIMGBaseOpcode(opcode.desc.Opcode) : nullptr;
    const std::pair<const char *, bool> facts[] = {
        {"T_LOAD", load || atomic || (image && !store)},
        {"T_STORE", store || atomic},
        {"T_ATOMIC", atomic},
        {"T_FP_ATOMIC", opcode.has(Flag::FPAtomic)},
        {"T_TO_LDS", load && opcode.is(".*_LDS(_.*)?")},
        {"T_FROM_LDS", store && opcode.is(".*_LDS(_.*)?")},
        {"T_ASYNC", opcode.has(Flag::ASYNC_CNT)},
        {"T_SAMPLER", image && (image->sampler || image->msaa)},
        {"T_POINT_SAMPLE", image && image->point_sample},
        {"T_BVH", image && image->bvh},
        {"T_GDS", opcode.is("DS_GWS_.*|DS_ORDERED_COUNT|DS_(ADD|SUB)_GS_REG_RTN")},
        {"T_CACHE", opcode.is("(BUFFER|GLOBAL)_(GL._)?(WB|INV).*|S_(DCACHE|GL1)_.*")},
        {"T_UNCOUNTED", opcode.is("(FLAT|GLOBAL)_PREFETCH_.*")},
        {"T_DS_PAIR", opcode.is("DS_(READ|WRITE|WRXCHG)2.*")},
        {"T_DS_STRIDE64", opcode.is("DS_.*2ST64_.*")},
    };
    Names traits;
    for (auto [trait, holds] : facts)
        if (holds)
            traits.insert(trait);
    return traits;
}

unsigned access_size(const Opcode &opcode)
{
    // The first type in a name is the size: ds_read_b64_tr_b8 reads eight bytes.
    static const Regex typed("_[BUIF](8|16|32|64|96|128)(_|$)");
    SmallVector<StringRef> parts;
    if (!opcode.is("DS_PK_.*") && typed.match(opcode.name, &parts))
        return std::stoi(parts[1].str()) / 8;
    const std::pair<const char *, unsigned> sizes[] = {
        {".*BYTE.*", 1},     {".*SHORT.*", 2},    {".*DWORDX2.*", 8},
        {".*DWORDX3.*", 12}, {".*DWORDX4.*", 16},
    };
    for (auto [pattern, size] : sizes)
        if (opcode.is(pattern))
            return size;
    return 4;
}

bool is_tied_to(const MCInstrDesc &desc, unsigned result)
{
    for (unsigned i = 0; i < desc.getNumOperands(); i++)
        if (desc.getOperandConstraint(i, MCOI::TIED_TO) == static_cast<int>(result))
            return true;
    return false;
}

Use memory_use(const Opcode &opcode, unsigned operand)
{
    bool result = operand < opcode.desc.getNumDefs();
    bool tied = result && is_tied_to(opcode.desc, operand);
    OpName name = name_of(opcode.desc, operand);
    if (result && name == OpName::addr)
        return {"ROLE_ADDRESS", true, true};
    if (tied && opcode.is(".*_ATOMIC_.*"))
        return {"ROLE_DATA", true, true};
    if (result)
        return {"ROLE_DST", false, true};
    if (opcode.is("TENSOR_.*"))
        return {"ROLE_DESCRIPTOR", true};
    switch (name) {
    case OpName::vaddr:
    case OpName::vaddr0:
    case OpName::addr:
        return {"ROLE_ADDRESS", true};
    case OpName::sbase:
        return {opcode.is(".*_BUFFER_.*") ? "ROLE_DESCRIPTOR" : "ROLE_BASE", true};
    case OpName::saddr:
        return {"ROLE_BASE", true};
    case OpName::srsrc:
    case OpName::rsrc:
    case OpName::ssamp:
    case OpName::samp:
        return {"ROLE_DESCRIPTOR", true};
    case OpName::soffset:
        return {"ROLE_OFFSET", true};
    default:
        return {opcode.is(".*_ASYNC_(TO|FROM)_LDS_.*") ? "ROLE_LDS_ADDRESS" : "ROLE_DATA", true};
    }
}

Use alu_use(const Opcode &opcode, unsigned operand)
{
    const MCInstrDesc &desc = opcode.desc;
    OpName name = name_of(desc, operand);
    bool mask = opcode.is("V_.*") && is_lane_mask(desc.operands()[operand]);
    if (operand < desc.getNumDefs()) {
        if (mask)
            return {"ROLE_MASK_OUT", false, true};
        // These read their result, whether or not LLVM ties it to a source.
        bool keeps = opcode.is("S_(CMOVK?|BITSET[01])_.*|V_PK_FMAC_F16.*|V_INTERP_P2_F32_e64.*") ||
                     opcode.is("V_CVT_SCALEF32_SR_PK_FP4_.*") || is_tied_to(desc, operand);
        return {operand == 0 ? "ROLE_DST" : "ROLE_DST2", keeps, true};
    }
    // LLVM lists an indexed destination among the inputs.
    if (operand == 0 && opcode.is("[SV]_MOVRELS?D_.*"))
        return {"ROLE_DST", false, true};
    if (mask)
        return {"ROLE_MASK_IN", true};
    if (name == OpName::scale_src0 || name == OpName::scale_src1)
        return {"ROLE_SCALE", true};
    if (opcode.is("V_(SMFMAC|SWMMAC)_.*") && name != OpName::src0 && name != OpName::src1)
        return {"ROLE_INDEX", true};
    return {"", true};
}

const char *implicit_register(MCRegister reg)
{
    const std::pair<const char *, const char *> known[] = {
        {"EXEC", "REG_EXEC"}, {"VCC", "REG_VCC"}, {"M0", "REG_M0"}, {"SCC", "REG_SCC"}};
    for (auto [prefix, name] : known)
        if (StringRef(registers().getName(reg)).starts_with(prefix))
            return name;
    return nullptr;
}

} // namespace

bool Opcode::is(const char *pattern) const
{
    // Matching is most of the generator's time, and every processor asks the same questions.
    static std::map<const char *, std::pair<Regex, StringMap<bool>>> memo;
    auto [entry, fresh] = memo.try_emplace(pattern);
    auto &[regex, answers] = entry->second;
    if (fresh)
        regex = Regex(std::string("^(") + pattern + ")$");
    auto [answer, unasked] = answers.try_emplace(name);
    if (unasked)
        answer->second = regex.match(name);
    return answer->second;
}

bool Opcode::has(Flag flag) const
{
    return ::has(desc, flag) || ::has(pseudo, flag);
}

bool Opcode::is_image() const
{
    return StringRef(name).starts_with("IMAGE_");
}

Meaning classify(const Opcode &opcode)
{
    Meaning meaning;
    std::string unit = unit_of(opcode);
    if (unit == "T_SALU")
        meaning.traits = scalar_traits(opcode);
    else if (unit == "T_VALU")
        meaning.traits = vector_traits(opcode);
    else if (unit != "T_EXPORT" && unit != "T_LDS_DIRECT")
        meaning.traits = memory_traits(opcode);
    meaning.traits.insert(unit);

    bool copies = meaning.traits.count("T_TO_LDS") || meaning.traits.count("T_FROM_LDS");
    if (unit == "T_DS" || (copies && unit != "T_TENSOR"))
        meaning.access_size = access_size(opcode);
    meaning.op = op_of(opcode);
    return meaning;
}

unsigned passes(const Opcode &opcode, const Machine &machine)
{
    // The scheduling model asks the code generator about these; here the opcode names the formats.
    if (opcode.is(".*_F8F6F4_.*")) {
        unsigned narrow = opcode.is("V_MFMA.*_16X16X.*") ? 4 : 8;
        return opcode.is(".*_f8_.*") ? 2 * narrow : narrow;
    }
    const MCSchedModel &model = machine.subtarget->getSchedModel();
    const MCSchedClassDesc *costs = model.getSchedClassDesc(opcode.pseudo.getSchedClass());
    if (!costs->isValid() || costs->isVariant())
        fail("no latency for " + opcode.name + " on " + machine.processor);
    return MCSchedModel::computeInstrLatency(*machine.subtarget, *costs);
}

Use use_of(const Opcode &opcode, unsigned operand)
{
    std::string unit = unit_of(opcode);
    return unit == "T_SALU" || unit == "T_VALU" ? alu_use(opcode, operand)
                                                : memory_use(opcode, operand);
}

std::map<std::string, Use> implicit_uses(const Opcode &opcode, unsigned major)
{
    std::map<std::string, Use> uses;
    // An encoding that borrows a sibling's pseudo need not share its use of VCC.
    bool own_pseudo = instructions().getName(opcode.pseudo.Opcode) == opcode.name;
    for (const MCInstrDesc *desc : {&opcode.desc, &opcode.pseudo}) {
        for (bool written : {false, true}) {
            for (MCRegister reg : written ? desc->implicit_defs() : desc->implicit_uses()) {
                const char *name = implicit_register(reg);
                if (name && (own_pseudo || desc == &opcode.desc || StringRef(name) != "REG_VCC"))
                    (written ? uses[name].written : uses[name].read) = true;
            }
        }
    }
    if (opcode.is("V_.*") && uses.count("REG_EXEC"))
        uses["REG_EXEC"].read = false;
    if (opcode.has(Flag::DS)) {
        bool addressed_by_m0 = opcode.is("DS_(GWS_.*|ORDERED_COUNT|APPEND|CONSUME|.*_ADDTID_.*)");
        bool bounded_by_m0 = major < 9 && !opcode.is("DS_(NOP|B?PERMUTE_.*|SWIZZLE_.*)");
        uses["REG_M0"].read = addressed_by_m0 || bounded_by_m0;
    }
    // The wait check knows that vector memory reads it, but no trait marks these.
    if (opcode.is("S_SCRATCH_.*"))
        uses["REG_FLAT_SCRATCH"].read = true;
    std::erase_if(uses, [](auto &entry) { return !entry.second.read && !entry.second.written; });
    for (auto &[name, use] : uses)
        use.role = "ROLE_IMPLICIT";
    return uses;
}

bool is_lane_mask(const MCOperandInfo &operand)
{
    static const Machine wave32("gfx1030", "+wavefrontsize32");
    static const Machine wave64("gfx1030", "+wavefrontsize64");
    const MCRegisterClass *wide = wave64.register_class(operand);
    bool scalar = wide && StringRef(registers().getRegClassName(wide)).starts_with("SReg");
    return operand.OperandType == SdwaCompareResult ||
           (scalar && wide != wave32.register_class(operand));
}

const char *result_half(const Opcode &opcode)
{
    if (opcode.is_image() || !opcode.is(".*(LOAD|READ).*_D16.*") ||
        opcode.is(".*(_XY|_TFE|gfx80).*"))
        return "HALF_BOTH";
    return opcode.is(".*_D16_HI.*") ? "HALF_HIGH" : "HALF_LOW";
}

const char *bank_field(const Opcode &opcode, unsigned operand)
{
    const char *const fields[] = {"BANK_SRC0", "BANK_SRC1", "BANK_SRC2", "BANK_DST"};
    OpName name = name_of(opcode.desc, operand);
    // The backend has no table for instructions that gfx1250 lacks.
    if (name == OpName::none || opcode.is_image() || opcode.has(Flag::EXP))
        return fields[0];
    auto [first, second] = AMDGPU::getVGPRLoweringOperandTables(opcode.desc);
    for (const OpName *table : {first, second})
        for (unsigned field = 0; table && field < std::size(fields); field++)
            if (table[field] == name)
                return fields[field];
    return fields[0];
}

unsigned partial_op_sel(const Opcode &opcode)
{
    const MCInstrDesc &desc = opcode.desc;
    if (!has(desc, OpName::op_sel) || opcode.has(Flag::VOP3P) || opcode.is("V_(CMP|PERMLANE).*"))
        return 0;
    unsigned sources = has(desc, OpName::src0) + has(desc, OpName::src1) + has(desc, OpName::src2);
    bool picks_byte = AMDGPU::getFPDstSelType(opcode.pseudo.Opcode) == AMDGPU::FPType::FP8 &&
                      has(desc, OpName::src2_modifiers);
    return 1U << sources | (picks_byte ? 4 : 0);
}
