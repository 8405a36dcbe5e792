// Where a tensor's values are.
#pragma once

#include <cstddef>
#include <cstdint>

#include "asctwin/unused.h"

namespace gert {

using TensorAddress = void*;

/// With `kFollowing`, they lie right after the `Tensor`.
enum TensorPlacement : int32_t { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnDeviceHbm(TensorPlacement place) { return place == kOnDeviceHbm; }
    static bool IsOnDeviceP2p(TensorPlacement place) { return place == kOnDeviceP2p; }
    static bool IsOnHostFollowing(TensorPlacement place) { return place == kFollowing; }
    static bool IsOnHostNotFollowing(TensorPlacement place) { return place == kOnHost; }
    static bool IsOnDevice(TensorPlacement place) { return IsOnDeviceHbm(place) || IsOnDeviceP2p(place); }
    static bool IsOnHost(TensorPlacement place) { return IsOnHostFollowing(place) || IsOnHostNotFollowing(place); }
};

/// It never owns them, so the only manager that it takes is null.
class TensorData {
public:
    explicit TensorData(TensorAddress address = nullptr, ASCTWIN_UNUSED("it is null") std::nullptr_t manager = nullptr,
                        size_t bytes = 0, TensorPlacement place = kTensorPlacementEnd)
        : address_(address), bytes_(bytes), place_(place)
    {}

    TensorAddress GetAddr() const { return address_; }
    size_t GetSize() const { return bytes_; }
    TensorPlacement GetPlacement() const { return place_; }
    void SetSize(size_t bytes) { bytes_ = bytes; }
    void SetPlacement(TensorPlacement place) { place_ = place; }

private:
    TensorAddress address_;
    size_t bytes_;
    TensorPlacement place_;
};

} // namespace gert
