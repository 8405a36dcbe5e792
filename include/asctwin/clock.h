// The timeline has to run from a launch's start to tell the time, so code that asks for it says so as it is loaded.
#pragma once

// A statement. It leaves a constructor behind only where the function that holds it is used.
#define ASCTWIN_READS_CLOCK()                                  \
    __asm__(                                                   \
        ".pushsection .init_array.101, \"aw\", %%init_array\n" \
        ".balign 8\n"                                          \
        ".quad asctwin_declare_clock_reader\n"                 \
        ".popsection" ::)
