/* Sessions, for a program that embeds the twin. This header is C, and needs no other of the twin's.
 *
 * A session owns a device, its settings and its findings. ACL calls and launches act on the current session.
 * No function here ends the process. docs/embedding.md has the rules, and lists the settings.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the functions return. After a failure, asctwinLastError says why. */
enum {
    ASCTWIN_SUCCESS = 0,
    ASCTWIN_REFUSED = 1,
    ASCTWIN_INTERNAL_ERROR = 2,
};

/* Never 0, and never used again. */
typedef uint64_t AsctwinSession;

/* It is filled, or emptied, by each function that is given one. It outlives its session and every library. */
typedef struct {
    char* json; /* the document that --json writes */
    char* text; /* the report for people, with no colours */
    size_t errors;
    size_t warnings;
} AsctwinReport;

/* Makes a session, which becomes current. `settings` is a JSON object, or NULL for the defaults. */
int asctwinCreateSession(const char* settings, AsctwinSession* session);

/* Makes a session current, for all threads. */
int asctwinUseSession(AsctwinSession session);

/* Changes the settings that the JSON object `changes` names, while the device keeps its memory. */
int asctwinConfigureSession(AsctwinSession session, const char* changes);

/* Takes what has been found since the last time. Here and below, a NULL `report` sends it to standard error. */
int asctwinTakeFindings(AsctwinSession session, AsctwinReport* report);

/* Ends the session's run as asctwinDestroySession does, and starts another on a new device. `changes` may be NULL. */
int asctwinResetSession(AsctwinSession session, const char* changes, AsctwinReport* report);

/* Frees all that the session has. The report holds the findings that were not taken, and those of the run's end. */
int asctwinDestroySession(AsctwinSession session, AsctwinReport* report);

/* Frees the report's texts, as `free` on each would. */
void asctwinFreeReport(AsctwinReport* report);

/* Why the calling thread's latest failed call failed. It lasts until that thread's next failure. */
const char* asctwinLastError(void);

#ifdef __cplusplus
}
#endif
