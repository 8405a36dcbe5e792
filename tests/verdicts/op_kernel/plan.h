#pragma once

struct Plan {
    uint32_t count;
    float factor;
};
