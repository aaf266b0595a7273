#include "compiler/cpu/link_image.hpp"

#include <elf.h>

#include <cstring>
#include <map>
#include <stdexcept>
#include <string_view>

#include "compiler/cpu/unsupported.hpp"

namespace yoke::compiler {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t page_bytes = 4096;

/// Each jumps to the address in the eight bytes that follow it.
constexpr std::string_view x86_stub = "\xff\x25\x02\x00\x00\x00\xcc\xcc"sv;  // jmp *2(%rip)
constexpr std::string_view arm_stub = "\x50\x00\x00\x58\x00\x02\x1f\xd6"sv;  // ldr x16, 8; br x16

template <class T>
T read_at(const std::string& bytes, std::uint64_t offset) {
    T value{};
    if (bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset) != sizeof value) {
        throw std::out_of_range("the object file is cut short");
    }
    return value;
}

class Linker {
public:
    explicit Linker(const std::string& file) : file_(file), header_(read_at<Elf64_Ehdr>(file, 0)) {
        for (unsigned index = 0; index < header_.e_shnum; ++index) {
            sections_.push_back(
                read_at<Elf64_Shdr>(file, header_.e_shoff + index * sizeof(Elf64_Shdr)));
            const Elf64_Shdr& section = sections_.back();
            if (section.sh_type == SHT_SYMTAB) symbol_table_ = section;
            if ((section.sh_flags & SHF_ALLOC) == 0) continue;
            starts_[index] = append(section.sh_type == SHT_NOBITS
                                        ? std::string(section.sh_size, '\0')
                                        : file.substr(section.sh_offset, section.sh_size),
                                    section.sh_addralign);
        }
    }

    NativeImage link(const std::string& entry_symbol) {
        for (const Elf64_Shdr& section : sections_) {
            if (section.sh_type != SHT_RELA || !starts_.contains(section.sh_info)) continue;
            for (const Elf64_Rela& relocation : entries_of<Elf64_Rela>(section)) {
                relocate(starts_[section.sh_info] + relocation.r_offset, relocation);
            }
        }
        for (const Elf64_Sym& symbol : entries_of<Elf64_Sym>(symbol_table_)) {
            if (name_of(symbol) == entry_symbol) image_.entry_offset = address_of(symbol);
        }
        return std::move(image_);
    }

private:
    template <class T>
    std::vector<T> entries_of(const Elf64_Shdr& section) const {
        std::vector<T> entries;
        for (std::uint64_t offset = 0; offset < section.sh_size; offset += sizeof(T)) {
            entries.push_back(read_at<T>(file_, section.sh_offset + offset));
        }
        return entries;
    }

    std::uint64_t append(std::string_view bytes, std::uint64_t alignment) {
        if (alignment > page_bytes)
            throw Unsupported("a constant is aligned to more than 4096 bytes");
        while (alignment > 1 && image_.bytes.size() % alignment != 0) image_.bytes += '\0';
        image_.bytes += bytes;
        return image_.bytes.size() - bytes.size();
    }

    std::string name_of(const Elf64_Sym& symbol) const {
        return &file_.at(sections_.at(symbol_table_.sh_link).sh_offset + symbol.st_name);
    }

    /// An import's address is that of its stub.
    std::uint64_t address_of(const Elf64_Sym& symbol) {
        if (symbol.st_shndx != SHN_UNDEF) return starts_.at(symbol.st_shndx) + symbol.st_value;
        const auto [stub, is_new] = stubs_.try_emplace(name_of(symbol));
        if (is_new) {
            stub->second = append(header_.e_machine == EM_X86_64 ? x86_stub : arm_stub, 16);
            image_.fixups.push_back({append(std::string(8, '\0'), 8), stub->first});
        }
        return stub->second;
    }

    template <class T>
    void write_at(std::uint64_t place, T value) {
        image_.bytes.replace(place, sizeof value, reinterpret_cast<const char*>(&value),
                             sizeof value);
    }

    void write_address(std::uint64_t place, std::uint64_t target) {
        write_at(place, target);
        image_.fixups.push_back({place});
    }

    /// Where the image holds the absolute address of `target`.
    std::uint64_t slot_of(std::uint64_t target) {
        const auto [slot, is_new] = slots_.try_emplace(target);
        if (is_new) write_address(slot->second = append(std::string(8, '\0'), 8), target);
        return slot->second;
    }

    /// Puts `value` into a field of an AArch64 instruction.
    void patch(std::uint64_t place, std::uint64_t value, unsigned first_bit, unsigned bits) {
        const std::uint32_t field = (value & ((1U << bits) - 1)) << first_bit;
        write_at(place, read_at<std::uint32_t>(image_.bytes, place) | field);
    }

    void patch_page(std::uint64_t place, std::uint64_t target) {
        const std::uint64_t pages = target / page_bytes - place / page_bytes;
        patch(place, pages, 29, 2);
        patch(place, pages >> 2, 5, 19);
    }

    void patch_low(std::uint64_t place, std::uint64_t target, unsigned unit_bytes) {
        patch(place, target % page_bytes / unit_bytes, 10, 12);
    }

    void relocate(std::uint64_t place, const Elf64_Rela& relocation) {
        const std::uint64_t symbol = address_of(read_at<Elf64_Sym>(
            file_, symbol_table_.sh_offset + ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym)));
        const std::uint64_t target = symbol + relocation.r_addend;
        // The two processors' types have different numbers.
        switch (const auto type = ELF64_R_TYPE(relocation.r_info)) {
            case R_X86_64_64:
            case R_AARCH64_ABS64: return write_address(place, target);
            case R_X86_64_PC32:
            case R_X86_64_PLT32:
            case R_AARCH64_PREL32: return write_at<std::uint32_t>(place, target - place);
            case R_X86_64_GOTPCREL:
            case R_X86_64_GOTPCRELX:
            case R_X86_64_REX_GOTPCRELX:
                return write_at<std::uint32_t>(place,
                                               slot_of(symbol) + relocation.r_addend - place);
            case R_AARCH64_CALL26:
            case R_AARCH64_JUMP26: return patch(place, (target - place) / 4, 0, 26);
            case R_AARCH64_ADR_PREL_PG_HI21: return patch_page(place, target);
            case R_AARCH64_ADR_GOT_PAGE: return patch_page(place, slot_of(target));
            case R_AARCH64_LD64_GOT_LO12_NC: return patch_low(place, slot_of(target), 8);
            case R_AARCH64_ADD_ABS_LO12_NC:
            case R_AARCH64_LDST8_ABS_LO12_NC: return patch_low(place, target, 1);
            case R_AARCH64_LDST16_ABS_LO12_NC: return patch_low(place, target, 2);
            case R_AARCH64_LDST32_ABS_LO12_NC: return patch_low(place, target, 4);
            case R_AARCH64_LDST64_ABS_LO12_NC: return patch_low(place, target, 8);
            case R_AARCH64_LDST128_ABS_LO12_NC: return patch_low(place, target, 16);
            default: throw Unsupported("its code needs relocation " + std::to_string(type));
        }
    }

    const std::string& file_;
    Elf64_Ehdr header_;
    std::vector<Elf64_Shdr> sections_;
    Elf64_Shdr symbol_table_{};
    std::map<unsigned, std::uint64_t> starts_;  ///< Of the loaded sections, in the image.
    std::map<std::string, std::uint64_t> stubs_;
    std::map<std::uint64_t, std::uint64_t> slots_;
    NativeImage image_;
};

}  // namespace

NativeImage link_image(const std::string& object_file, const std::string& entry_symbol) {
    // The reach of an AArch64 call.
    constexpr std::size_t max_image_bytes = std::size_t{128} << 20;
    NativeImage image = Linker(object_file).link(entry_symbol);
    if (image.bytes.size() > max_image_bytes)
        throw Unsupported("its code and constants exceed 128 MiB");
    return image;
}

}  // namespace yoke::compiler
