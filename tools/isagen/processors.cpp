#include "processors.h"

#include <llvm/Support/Regex.h>

using namespace llvm;

namespace
{

// Names of processors, and their enum family. Each generic one is named in full, since a new one
// may stand for a new family.
const std::pair<const char *, const char *> family_patterns[] = {
    {"gfx6..", "GFX6"},
    {"gfx7..", "GFX7"},
    {"gfx8..", "GFX8"},
    {"gfx908", "GFX908"},
    {"gfx90a", "GFX90A"},
    {"gfx90.|gfx9-generic", "GFX900"},
    {"gfx942", "GFX942"},
    {"gfx950", "GFX950"},
    {"gfx9-4-generic", "GFX942_UP"},
    {"gfx101.|gfx10-1-generic", "GFX101"},
    {"gfx103.|gfx10-3-generic", "GFX103"},
    {"gfx110.", "GFX110"},
    {"gfx115.", "GFX115"},
    {"gfx11-generic", "GFX11"},
    {"gfx120.|gfx12-generic", "GFX120"},
    {"gfx125.(-strict)?|gfx12-5-generic", "GFX125"},
};

// LLVM's features, and their enum feature.
const std::pair<const char *, const char *> feature_names[] = {
    {"xnack-support", "FEATURE_XNACK"},
    {"sramecc-support", "FEATURE_SRAMECC"},
    {"point-sample-accel", "FEATURE_POINT_SAMPLE_ACCEL"},
    {"setreg-vgpr-msb-fixup", "FEATURE_SETREG_CLOBBERS_BANKS"},
    {"gfx125x-lowest-rate-wmma", "FEATURE_SLOW_WMMA"},
    {"ldsbankcount16", "FEATURE_16_LDS_BANKS"},
    {"user-sgpr-init16-bug", "FEATURE_NEEDS_16_SGPRS"},
};

// What LLVM 22 has no feature for.
const std::pair<const char *, const char *> features_by_name[] = {
    {"gfx1251", "FEATURE_SLOW_WMMA"},
    {"gfx1250-strict", "FEATURE_ONE_SCOPE_CLAUSES"},
};

// Processors that have no instruction that their relatives lack, from the feature
// lists and ELF.h of LLVM 24. Each has the features of all its relatives. With an LLVM that does
// not know it, it has the instructions of the first.
const struct Newcomer {
    const char *name;
    unsigned stepping, elf_machine;
    std::vector<std::string> relatives;
} newcomers[] = {
    {"gfx1154", 4, 0x57, {"gfx1153"}},
    {"gfx1250-strict", 0, 0xeb, {"gfx1250"}},
    {"gfx12-5-generic", 0, 0x5b, {"gfx1250", "gfx1251"}},
};

// LLVM 23 made the member a function.
template <typename Row> std::string key_of(const Row &row)
{
    if constexpr (requires { row.key(); })
        return row.key();
    else
        return row.Key;
}

const char *families_of(StringRef name)
{
    for (auto [pattern, families] : family_patterns)
        if (Regex(std::string("^(") + pattern + ")$").match(name))
            return families;
    return nullptr;
}

Names features_named_for(const std::string &name)
{
    Names features;
    for (auto [processor, flag] : features_by_name)
        if (name == processor)
            features.insert(flag);
    return features;
}

Names features_of(const std::string &name)
{
    Machine machine(name, "");
    Names features = features_named_for(name);
    for (const auto &row : machine.subtarget->getAllProcessorFeatures())
        for (auto [feature, flag] : feature_names)
            if (key_of(row) == feature && machine.subtarget->hasFeature(row.Value))
                features.insert(flag);
    return features;
}

Processor describe(const std::string &name)
{
    AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(name);
    return {.name = name,
            .llvm_name = name,
            .families = families_of(name),
            .features = features_of(name),
            .major = version.Major,
            .minor = version.Minor,
            .stepping = version.Stepping,
            .elf_machine = AMDGPUTargetStreamer::getElfMach(name)};
}

void add_newcomer(std::map<std::string, Processor> &processors, const Newcomer &newcomer)
{
    auto [entry, fresh] = processors.try_emplace(newcomer.name, describe(newcomer.relatives[0]));
    Processor &processor = entry->second;
    if (fresh) {
        processor.name = newcomer.name;
        processor.stepping = newcomer.stepping;
        processor.elf_machine = newcomer.elf_machine;
    }
    processor.features.merge(features_named_for(newcomer.name));
    for (const std::string &relative : newcomer.relatives)
        processor.features.merge(features_of(relative));
}

std::vector<Processor> find_processors()
{
    std::map<std::string, Processor> by_name;
    Machine any("gfx900", "");
    for (const auto &row : any.subtarget->getAllProcessorDescriptions()) {
        std::string name = key_of(row);
        if (families_of(name))
            by_name[name] = describe(name);
        else if (name.starts_with("gfx"))
            errs() << "isagen: leaving out " << name << ", whose family wavelint does not know\n";
    }
    for (const Newcomer &newcomer : newcomers)
        add_newcomer(by_name, newcomer);

    std::vector<Processor> processors;
    append_range(processors, make_second_range(by_name));
    for (const auto &row : feature_names)
        if (none_of(processors, [&](auto &each) { return each.features.count(row.second); }))
            fail(Twine("no processor has ") + row.first + "; has this LLVM renamed it?");
    auto order = [](const Processor &processor) {
        return std::tuple(processor.name.ends_with("generic"), processor.major, processor.minor,
                          processor.stepping, processor.name);
    };
    llvm::sort(processors, [&](auto &a, auto &b) { return order(a) < order(b); });
    return processors;
}

} // namespace

const std::vector<Processor> &known_processors()
{
    static const std::vector<Processor> processors = find_processors();
    return processors;
}
