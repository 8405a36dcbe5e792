// A host that links nothing of the twin's, and opens ./libkernels.so. Its argument names what it does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/wait.h>

#include "asctwin/session.h"
#include "traces.h"
#include "work.h"

static void* library;
static int (*run)(int);
static Traces before, after;

#define CALL(name, ...) ((__typeof__(name)*)dlsym(library, #name))(__VA_ARGS__)

static void load(int flags)
{
    CHECK((library = dlopen("./libkernels.so", RTLD_NOW | flags)));
    run = (int (*)(int))dlsym(library, "run");
}

static AsctwinSession create(const char* settings)
{
    AsctwinSession session = 0;
    CHECK(CALL(asctwinCreateSession, settings, &session) == ASCTWIN_SUCCESS);
    return session;
}

// Whether the session has found just this since it was last asked. With no code, whether it has found nothing.
static int found(AsctwinSession session, const char* code, const char* source)
{
    AsctwinReport report;
    CHECK(CALL(asctwinTakeFindings, session, &report) == ASCTWIN_SUCCESS);
    const size_t count = report.errors + report.warnings;
    const int isRight = code ? count == 1 && strstr(report.json, code) && strstr(report.text, source) : count == 0;
    if (!isRight) fputs(report.text, stderr);
    CALL(asctwinFreeReport, &report);
    return isRight;
}

static int foundOverrun(AsctwinSession session) { return found(session, "write-out-of-bounds", "DataCopy(tile"); }

static int isRefused(int status, const char* words)
{
    return status == ASCTWIN_REFUSED && strstr(CALL(asctwinLastError), words);
}

static void surviveEachFault(AsctwinSession session)
{
    CHECK(run(CRASH) == -1 && found(session, "kernel-crash", "= *null"));
    CHECK(run(TRAP) == -1 && found(session, "\"error\"", "Trap()"));
    CHECK(run(RECURSE) == -1 && found(session, "kernel-crash", "its stack overflowed"));
    CHECK(run(DEADLOCK) == -1 && found(session, "deadlock", "CrossCoreWaitFlag(1)"));
    CHECK(CALL(asctwinConfigureSession, session, "{\"timeout\": 0.2}") == ASCTWIN_SUCCESS);
    CHECK(run(SPIN) == -1 && found(session, "timeout", "still running after 0.2 s: aiv0 is"));
    CHECK(CALL(asctwinConfigureSession, session, "{\"timeout\": 200, \"allow\": [\"integer-overflow\"]}") == 0);
    CHECK(run(DIVIDE) == ANSWER && found(session, NULL, NULL));
    CHECK(run(NO_RESULT) != ANSWER && found(session, "read-uninitialized", "aclrtMemcpy(&result"));
    CHECK(run(LARGE) == ANSWER && found(session, NULL, NULL));
}

static void useSession(int number)
{
    const AsctwinSession session = create(NULL);
    CHECK(run(OVERRUN) == ANSWER && foundOverrun(session));
    if (number % 50 == 0) CHECK(run(CRASH) == -1 && found(session, "kernel-crash", "= *null"));
    CHECK(CALL(asctwinDestroySession, session, NULL) == ASCTWIN_SUCCESS);
}

static void many(void)
{
    load(0);
    int number = 0;
    while (number < 100) useSession(number++);
    takeTraces(&before);
    while (number < 1000) useSession(number++);
    takeTraces(&after);
    showTraces("100 sessions", &before);
    showTraces("1000 sessions", &after);
    checkSame(&before, &after);
    CHECK(after.heapKb - before.heapKb < 256 && after.residentKb - before.residentKb < 2048);
    CHECK(after.mappings - before.mappings < 8);
}

static void hostHandler(int signal) { _exit(signal); }

static pthread_barrier_t barrier;

// It ends only after the library has gone.
static void* useFromThread(void* session)
{
    CHECK(isRefused(CALL(asctwinUseSession, 0), "never created"));
    CHECK(run(OVERRUN) == ANSWER && foundOverrun(*(AsctwinSession*)session));
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void unload(void)
{
    signal(SIGSEGV, hostHandler);
    signal(SIGFPE, hostHandler);
    takeTraces(&before);
    for (int round = 0; round < 2; ++round) {
        load(round ? RTLD_GLOBAL : RTLD_LOCAL);
        AsctwinSession session = create("{\"poison\": true}");
        surviveEachFault(session);
        pthread_t thread;
        pthread_barrier_init(&barrier, NULL, 2);
        pthread_create(&thread, NULL, useFromThread, &session);
        pthread_barrier_wait(&barrier);
        AsctwinReport last = {0};
        CHECK(run(OVERRUN) == ANSWER);
        // The second session is left to end with the library.
        if (round == 0) CHECK(CALL(asctwinDestroySession, session, &last) == ASCTWIN_SUCCESS);
        dlclose(library);
        pthread_barrier_wait(&barrier);
        pthread_join(thread, NULL);
        if (round == 0) CHECK(last.errors == 1 && strstr(last.json, "kernels.asc"));
        takeTraces(&after);
        showTraces("unloaded", &after);
        checkSame(&before, &after);
    }
}

// The runtime stays, and the library of kernels goes.
static void reload(void)
{
    load(0);
    Dl_info where;
    dladdr(dlsym(library, "asctwinLastError"), &where);
    void* runtime = dlopen(where.dli_fname, RTLD_NOW);
    const AsctwinSession session = create(NULL);
    for (int round = 0; round < 2; ++round) {
        CHECK(run(OVERRUN) == ANSWER);
        dlclose(library);
        CHECK(!dlopen("./libkernels.so", RTLD_NOW | RTLD_NOLOAD));
        library = runtime;
        CHECK(foundOverrun(session));
        load(0);
    }
}

static void sideBySide(void)
{
    load(0);
    const AsctwinSession first = create(NULL), second = create("{\"soc\": \"Ascend910B4\"}");
    const char* (*chip)(void) = (const char* (*)(void))dlsym(library, "aclrtGetSocName");
    CHECK(!strcmp(chip(), "Ascend910B4") && run(RAW_OVERRUN) == ANSWER);
    CHECK(CALL(asctwinUseSession, first) == ASCTWIN_SUCCESS);
    CHECK(!strcmp(chip(), "Ascend910B1") && run(OVERRUN) == ANSWER && foundOverrun(first));
    CHECK(run(RAW_OVERRUN) == ANSWER && found(first, "write-out-of-bounds", "[1024]"));
    CHECK(found(second, "write-out-of-bounds", "[1024]"));

    const pid_t child = fork();
    if (child == 0) _exit(run(OVERRUN) == ANSWER && foundOverrun(first) && !CALL(asctwinDestroySession, first, NULL));
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1 && found(first, NULL, NULL));

    AsctwinSession none = 1;
    AsctwinReport last;
    CHECK(isRefused(CALL(asctwinCreateSession, "{\"soc\": \"Z80\"}", &none), "Z80") && none == 0);
    CHECK(isRefused(CALL(asctwinCreateSession, "{", &none), "not a JSON object"));
    CHECK(isRefused(CALL(asctwinConfigureSession, first, "{\"checks\": []}"), "without a reset"));
    CHECK(isRefused(CALL(asctwinResetSession, first, "{\"check\": []}", &last), "no setting `check`") && !last.json);

    CHECK(run(LEAK) == ANSWER && CALL(asctwinResetSession, first, "{\"checks\": []}", &last) == ASCTWIN_SUCCESS);
    CHECK(last.warnings == 1 && strstr(last.text, "gm-leak"));
    CHECK(run(OVERRUN) == ANSWER && found(first, NULL, NULL));
    CHECK(CALL(asctwinDestroySession, first, NULL) == ASCTWIN_SUCCESS);
    CHECK(isRefused(CALL(asctwinTakeFindings, first, &last), "has been destroyed"));
    CHECK(CALL(asctwinUseSession, second) == ASCTWIN_SUCCESS && run(OVERRUN) == ANSWER);
}

static void sayGoodbye(void) { puts("the host's own handler ran"); }

// It makes no session, so the runtime has to report by itself.
static void guest(int what)
{
    atexit(sayGoodbye);
    takeTraces(&before);
    load(0);
    run(what);
    dlclose(library);
    takeTraces(&after);
    checkSame(&before, &after);
}

int main(int argc, char** argv)
{
    // The library of kernels needs it, and nothing can unload it.
    CHECK(dlopen("libstdc++.so.6", RTLD_NOW));
    CHECK(argc == 3);
    if (!strcmp(argv[1], "many")) many();
    if (!strcmp(argv[1], "unload")) unload();
    if (!strcmp(argv[1], "reload")) reload();
    if (!strcmp(argv[1], "side-by-side")) sideBySide();
    if (!strcmp(argv[1], "clean-guest")) guest(RIGHT);
    if (!strcmp(argv[1], "crashing-guest")) guest(CRASH);
    return atoi(argv[2]);
}
