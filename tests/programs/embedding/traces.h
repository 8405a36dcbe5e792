// What a library can leave behind in a process, and a check that ends the test.
#pragma once

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(99)))

typedef struct {
    struct sigaction actions[NSIG];
    stack_t signalStack;
    pthread_key_t freeKey;
    long threads, descriptors, mappings, mappedKb, residentKb, heapKb;
    char files[1 << 14];
} Traces;

static long entriesOf(const char* path)
{
    DIR* folder = opendir(path);
    long count = 0;
    for (struct dirent* entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static void readMappings(Traces* traces)
{
    FILE* maps = fopen("/proc/self/maps", "r");
    char line[4096];
    while (fgets(line, sizeof line, maps)) {
        unsigned long start = 0, end = 0;
        sscanf(line, "%lx-%lx", &start, &end);
        traces->mappings += 1;
        traces->mappedKb += (end - start) >> 10;
        const char* file = strchr(line, '/');
        if (file && !strstr(traces->files, file)) strcat(traces->files, file);
    }
    fclose(maps);
}

static void takeTraces(Traces* traces)
{
    memset(traces, 0, sizeof *traces);
    for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, NULL, &traces->actions[signal]);
    sigaltstack(NULL, &traces->signalStack);
    pthread_key_create(&traces->freeKey, NULL);
    pthread_key_delete(traces->freeKey);
    // A thread that has been joined is listed for a moment longer.
    for (int tries = 0; (traces->threads = entriesOf("/proc/self/task")) > 1 && tries < 500; ++tries) usleep(10000);
    traces->descriptors = entriesOf("/proc/self/fd");
    readMappings(traces);
    FILE* sizes = fopen("/proc/self/statm", "r");
    CHECK(fscanf(sizes, "%*d %ld", &traces->residentKb) == 1);
    fclose(sizes);
    traces->residentKb *= sysconf(_SC_PAGESIZE) >> 10;
    traces->heapKb = (mallinfo2().uordblks + mallinfo2().hblkhd) >> 10;
}

static void showTraces(const char* when, const Traces* traces)
{
    printf("%s: %ld KB resident, %ld KB of heap, %ld KB in %ld mappings, %ld threads, %ld descriptors\n", when,
           traces->residentKb, traces->heapKb, traces->mappedKb, traces->mappings, traces->threads, traces->descriptors);
    fflush(stdout);
}

// The C library keeps the stacks and the heaps of threads that have ended, which is far less than one device.
static void checkSame(const Traces* before, const Traces* after)
{
    for (int signal = 1; signal < NSIG; ++signal) {
        CHECK(before->actions[signal].sa_handler == after->actions[signal].sa_handler);
        CHECK(before->actions[signal].sa_flags == after->actions[signal].sa_flags);
    }
    CHECK(before->signalStack.ss_sp == after->signalStack.ss_sp && before->freeKey == after->freeKey);
    CHECK(before->threads == after->threads && before->descriptors == after->descriptors);
    CHECK(after->mappedKb - before->mappedKb < 1 << 19);
    for (const char* file = after->files; *file; file = strchr(file, '\n') + 1) {
        CHECK(memmem(before->files, sizeof before->files, file, strchr(file, '\n') - file));
    }
}
