// Shapes and strides as nested tuples, and `TensorTrait`, which puts one in a tensor's type.
#pragma once

#include "asctwin/basic/hardware.h"
#include "asctwin/basic/std.h"

namespace asctwin {

template <typename Shape>
ASCTWIN_API constexpr size_t elementsOf(const Shape& shape)
{
    if constexpr (AscendC::Std::is_tuple_v<Shape>) {
        return std::apply([](const auto&... axes) { return (size_t{1} * ... * elementsOf(axes)); }, shape);
    } else {
        return shape;
    }
}

template <typename Coord, typename Shape, typename Stride>
constexpr size_t indexOf(const Coord& coord, const Shape& shape, const Stride& stride);

// One number for several axes counts through them, the first fastest.
template <typename Coord, typename Shape, typename Stride, size_t... AXES>
constexpr size_t indexOverAxes(const Coord& coord, const Shape& shape, const Stride& stride,
                               ASCTWIN_UNUSED("its type numbers the axes") std::index_sequence<AXES...> axes)
{
    if constexpr (AscendC::Std::is_tuple_v<Coord>) {
        return (size_t{0} + ... + indexOf(std::get<AXES>(coord), std::get<AXES>(shape), std::get<AXES>(stride)));
    } else {
        size_t rest = coord;
        size_t index = 0;
        const auto take = [&](const auto& axis, const auto& step, bool isLast) {
            index += indexOf(isLast ? rest : rest % elementsOf(axis), axis, step);
            rest /= elementsOf(axis);
        };
        (take(std::get<AXES>(shape), std::get<AXES>(stride), AXES + 1 == sizeof...(AXES)), ...);
        return index;
    }
}

template <typename Coord, typename Shape, typename Stride>
constexpr size_t indexOf(const Coord& coord, const Shape& shape, const Stride& stride)
{
    if constexpr (AscendC::Std::is_tuple_v<Shape>) {
        return indexOverAxes(coord, shape, stride, std::make_index_sequence<std::tuple_size_v<Shape>>());
    } else {
        return static_cast<size_t>(coord) * static_cast<size_t>(stride);
    }
}

// Whether a tuple's numbers are all in its type.
template <typename T>
constexpr bool isConstant = std::is_empty_v<T>;

template <typename... Elements>
constexpr bool isConstant<std::tuple<Elements...>> = (isConstant<Elements> && ...);

} // namespace asctwin

namespace AscendC {

template <typename... Axes>
using Shape = Std::tuple<Axes...>;

template <typename... Axes>
using Stride = Std::tuple<Axes...>;

template <typename... Axes>
using Coord = Std::tuple<Axes...>;

template <typename... Axes>
ASCTWIN_API constexpr Shape<Axes...> MakeShape(const Axes&... axes)
{
    return Shape<Axes...>(axes...);
}

template <typename... Axes>
ASCTWIN_API constexpr Stride<Axes...> MakeStride(const Axes&... axes)
{
    return MakeShape(axes...);
}

template <typename... Axes>
ASCTWIN_API constexpr Coord<Axes...> MakeCoord(const Axes&... axes)
{
    return MakeShape(axes...);
}

template <typename CoordType, typename ShapeType, typename StrideType>
ASCTWIN_API constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride)
{
    if constexpr (asctwin::isConstant<Std::tuple<CoordType, ShapeType, StrideType>>) {
        return Std::Int<asctwin::indexOf(CoordType(), ShapeType(), StrideType())>();
    } else {
        return asctwin::indexOf(coord, shape, stride);
    }
}

template <typename ShapeType, typename StrideType>
class Layout {
public:
    ASCTWIN_API constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
        : shape_(shape), stride_(stride)
    {}

    ASCTWIN_API constexpr Layout& layout() { return *this; }
    ASCTWIN_API constexpr const Layout& layout() const { return *this; }
    ASCTWIN_API constexpr ShapeType& GetShape() { return shape_; }
    ASCTWIN_API constexpr const ShapeType& GetShape() const { return shape_; }
    ASCTWIN_API constexpr StrideType& GetStride() { return stride_; }
    ASCTWIN_API constexpr const StrideType& GetStride() const { return stride_; }
    ASCTWIN_API constexpr uint32_t GetSize() const { return static_cast<uint32_t>(asctwin::elementsOf(shape_)); }

    template <typename CoordType>
    ASCTWIN_API constexpr auto operator()(const CoordType& coord) const
    {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename ShapeType, typename StrideType>
ASCTWIN_API constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride)
{
    return Layout<ShapeType, StrideType>(shape, stride);
}

template <typename CoordType, typename ShapeType, typename StrideType>
ASCTWIN_API constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout)
{
    return layout(coord);
}

template <typename T>
struct is_layout : Std::false_type {};

template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};

template <typename T>
constexpr bool is_layout_v = is_layout<T>::value;

template <typename T, TPosition POSITION = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
public:
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = POSITION;

    ASCTWIN_API constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

    ASCTWIN_API constexpr LayoutType& GetLayout() { return layout_; }
    ASCTWIN_API constexpr const LayoutType& GetLayout() const { return layout_; }
    ASCTWIN_API void SetLayout(const LayoutType& layout) { layout_ = layout; }

private:
    LayoutType layout_;
};

template <typename T, TPosition POSITION, typename LayoutType>
ASCTWIN_API constexpr auto MakeTensorTrait(const LayoutType& layout)
{
    return TensorTrait<T, POSITION, LayoutType>(layout);
}

template <typename T>
struct is_tensorTrait : Std::false_type {};

template <typename T, TPosition POSITION, typename LayoutType>
struct is_tensorTrait<TensorTrait<T, POSITION, LayoutType>> : Std::true_type {};

template <typename T>
constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

} // namespace AscendC
