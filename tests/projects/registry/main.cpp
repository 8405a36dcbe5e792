#include <dlfcn.h>

#include <cstdio>

#include "plan.h"

static long PlanIn(void* library, size_t bytes)
{
    return reinterpret_cast<long (*)(size_t)>(dlsym(library, "PlanWith"))(bytes);
}

int main()
{
    void* first = dlopen("./first.so", RTLD_NOW | RTLD_LOCAL);
    void* second = dlopen("./second.so", RTLD_NOW | RTLD_LOCAL);
    const long ofSecond = PlanIn(second, 22), ofFirst = PlanIn(first, 11);
    std::printf("own %ld %ld, latest %ld\n", ofFirst, ofSecond, Plan());
    dlclose(second);
    std::printf("left %ld\n", Plan());
    dlclose(first);
    std::printf("none %ld\n", Plan());
}
