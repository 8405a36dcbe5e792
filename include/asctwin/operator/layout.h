// Lists the members of a tiling struct for the runtime, which compares the host's with the kernel's.
#pragma once

#include <cstddef>
#include <type_traits>

#include "asctwin/unused.h"

// Only the twin's clang can list members. Other host code is held to its size alone.
#if defined(__clang__) && defined(ASCTWIN_CHIP) && __cplusplus >= 201703L

#include "asctwin/abi.h"

#define ASCTWIN_UNWATCHED __attribute__((nodebug, no_sanitize("thread", "address", "coverage")))

namespace asctwin {
namespace op {

template <typename Struct>
ASCTWIN_UNWATCHED void DescribeStruct(void* builder);

template <typename T>
constexpr abi::FieldKind KindOf()
{
    if constexpr (std::is_enum_v<T>) {
        return KindOf<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T>) {
        return std::is_signed_v<T> ? abi::FieldKind::Signed : abi::FieldKind::Unsigned;
    } else {
        return std::is_floating_point_v<T> ? abi::FieldKind::Float : abi::FieldKind::Other;
    }
}

/// Takes the calls that `__builtin_dump_struct` would make to `printf`. The indent of a line gives its depth.
struct MemberLister {
    void* builder;
    const void* start;
    size_t bytes;

    /// The name of the struct, or a brace.
    ASCTWIN_UNWATCHED void operator()(const char* format, const char* type = "") const
    {
        if (__builtin_strcmp(format, "%s") == 0) {
            List(abi::MemberRole::Whole, "", type, "", {.width = bytes});
        }
    }

    /// A base class, or a nested struct whose members follow.
    ASCTWIN_UNWATCHED void operator()(ASCTWIN_UNUSED("the arguments say more") const char* format, const char* indent,
                                      const char* type, const char* name = "") const
    {
        List(abi::MemberRole::Group, indent, type, name, {});
    }

    /// What `printf` can show comes by reference, and anything else by address.
    template <typename Given>
    ASCTWIN_UNWATCHED void operator()(const char* format, const char* indent, const char* type, const char* name,
                                      Given&& given) const
    {
        using T = std::remove_pointer_t<Given>;
        if constexpr (std::is_reference_v<Given>) {
            (*this)(format, indent, type, name, __builtin_addressof(given));
        } else if constexpr (!std::is_array_v<T> || std::extent_v<T> > 0) {
            AddValue<std::remove_cv_t<std::remove_all_extents_t<T>>>(indent, type, name, given);
        }
    }

    template <typename T>
    ASCTWIN_UNWATCHED void operator()(ASCTWIN_UNUSED("the arguments say more") const char* format, const char* indent,
                                      const char* type, const char* name, size_t bits,
                                      ASCTWIN_UNUSED("it has no address") T value) const
    {
        List(abi::MemberRole::BitField, indent, type, name, {.width = bits});
    }

private:
    template <typename Element, typename T>
    ASCTWIN_UNWATCHED void AddValue(const char* indent, const char* type, const char* name, T* value) const
    {
        if constexpr (sizeof(Element) > 0) {
            abi::StructMember member{.kind = KindOf<Element>(), .width = sizeof(Element)};
            member.offset = reinterpret_cast<size_t>(value) - reinterpret_cast<size_t>(start);
            member.count = sizeof(T) / member.width;
            member.is_array = std::is_array_v<T>;
            if constexpr (std::is_class_v<Element> || std::is_union_v<Element>) {
                member.element = DescribeStruct<Element>;
            }
            List(abi::MemberRole::Value, indent, type, name, member);
        }
    }

    ASCTWIN_UNWATCHED void List(abi::MemberRole role, const char* indent, const char* type, const char* name,
                                abi::StructMember member) const
    {
        member.role = role;
        member.depth = __builtin_strlen(indent);
        member.type_name = type;
        member.name = name;
        abi::asctwin_tiling_member(builder, &member);
    }
};

template <typename Struct>
void DescribeStruct(void* builder)
{
    alignas(Struct) static unsigned char room[sizeof(Struct)];
    const MemberLister lister{builder, room, sizeof(Struct)};
    __builtin_dump_struct(reinterpret_cast<Struct*>(room), lister);
}

template <typename T, typename = void>
struct HasLayout : std::false_type {};
template <typename T>
struct HasLayout<T, std::enable_if_t<std::is_class_v<T> && (sizeof(T) > 0)>> : std::negation<std::is_polymorphic<T>> {};

/// Host code has copied a `T` to `place`, or will fill one there. That matters if it is in the buffer of tiling data.
template <typename T>
ASCTWIN_UNWATCHED void NoteStruct(const T* place, bool isCopy)
{
    if constexpr (HasLayout<T>::value) {
        abi::asctwin_tiling_holds(place, DescribeStruct<std::remove_cv_t<T>>, isCopy);
    }
}

} // namespace op
} // namespace asctwin

#else

namespace asctwin {
namespace op {

template <typename T>
struct HasLayout : std::false_type {};

template <typename T>
void NoteStruct(ASCTWIN_UNUSED("it has no layout") const T* place, ASCTWIN_UNUSED("it has no layout") bool isCopy)
{}

} // namespace op
} // namespace asctwin

#endif
