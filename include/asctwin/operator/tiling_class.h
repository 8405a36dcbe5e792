// What every class of tiling data can do. Such a class is laid out as the bytes that it saves, and has no other member.
#pragma once

#include <cstring>
#include <map>

#include "asctwin/abi.h"
#include "asctwin/operator/layout.h"

namespace optiling {

/// A class of tiling data converts to a reference to this. It is no base, since that would move a first nested class.
class TilingDef final {
public:
    struct Kind {
        const char* name;
        size_t bytes;
        void (*noteSaved)(const void* buffer);
    };

    TilingDef(void* object, Kind kind) : object_(object), kind_(kind) {}

    const char* GetTilingClassName() const { return kind_.name; }
    size_t GetDataSize() const { return kind_.bytes; }

    /// From now on each setter writes there too. What was set before is not copied, and nothing is saved any more.
    void SetDataPtr(void* data) const { asctwin::abi::asctwin_redirect_tiling(object_, kind_.bytes, data); }

    void SaveToBuffer(void* buffer, size_t capacity) const
    {
        void* const place = asctwin::abi::asctwin_tiling_place(object_, kind_.bytes);
        if (place != object_) {
            kind_.noteSaved(place);
        } else if (asctwin::abi::asctwin_tiling_fits(kind_.name, kind_.bytes, buffer, capacity)) {
            std::memcpy(buffer, object_, kind_.bytes);
            kind_.noteSaved(buffer);
        }
    }

private:
    void* object_;
    Kind kind_;
};

} // namespace optiling

namespace asctwin {
namespace op {

/// Where the bytes of a part of a tiling class go: to itself, unless `SetDataPtr` has said otherwise.
template <typename T>
T* PlaceOf(const T& part)
{
    return static_cast<T*>(abi::asctwin_tiling_place(&part, sizeof(T)));
}

template <typename T>
void WriteThrough(const T& part)
{
    std::memmove(static_cast<void*>(PlaceOf(part)), static_cast<const void*>(&part), sizeof(T));
}

template <typename T>
void SetField(T& field, const T& value)
{
    field = value;
    WriteThrough(field);
}

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the class may be initialised with braces.
template <typename Class>
struct TilingMethods {
    /// It clears the padding, before the fields are initialised.
    TilingMethods() { std::memset(static_cast<void*>(this), 0, sizeof(Class)); }
    TilingMethods(const TilingMethods&) = default;
    TilingMethods& operator=(const TilingMethods&) = default;
    ~TilingMethods() { abi::asctwin_redirect_tiling(this, sizeof(Class), nullptr); }

    const char* GetTilingClassName() const { return Class::kClassName; }
    size_t GetDataSize() const { return sizeof(Class); }
    void SetDataPtr(void* data) { AsTilingDef().SetDataPtr(data); }
    void SaveToBuffer(void* buffer, size_t capacity) const { AsTilingDef().SaveToBuffer(buffer, capacity); }

    operator optiling::TilingDef&() const
    {
        // One depends only on the class and the address, so it serves each object that comes to lie there.
        static thread_local std::map<const void*, optiling::TilingDef> handles;
        return handles.emplace(this, AsTilingDef()).first->second;
    }

private:
    optiling::TilingDef AsTilingDef() const
    {
        const auto noteSaved = [](const void* buffer) { NoteStruct(static_cast<const Class*>(buffer), true); };
        return {const_cast<TilingMethods*>(this), {Class::kClassName, sizeof(Class), noteSaved}};
    }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

} // namespace op
} // namespace asctwin
