// How libraries mark what they export.
#pragma once

#ifdef HOST_VISIBILITY
#define FMK_FUNC_HOST_VISIBILITY __attribute__((visibility("default")))
#else
#define FMK_FUNC_HOST_VISIBILITY
#endif

#ifdef DEV_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY __attribute__((visibility("default")))
#else
#define FMK_FUNC_DEV_VISIBILITY
#endif

#define GE_FUNC_HOST_VISIBILITY FMK_FUNC_HOST_VISIBILITY
#define GE_FUNC_DEV_VISIBILITY FMK_FUNC_DEV_VISIBILITY
