#include "core/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/bytes.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/tensor.h"
#include "os/clock.h"

enum { MOST_EVENTS = 200000, LONGEST_LINE = 512 };

typedef struct total {
    const char *op;
    int64_t count, nanoseconds, bytes;
} total;

struct ro_profile {
    ro_object object;
    int64_t start;
    ro_writer events;
    int32_t num_events;
    total *totals;
    int32_t num_totals, totals_capacity;
};

_Atomic(ro_profile *) ro_open_profile;

static ro_mutex mutex; /* Guards the open profile. */
static int32_t num_threads;
static _Thread_local int32_t thread_number;
static _Thread_local int64_t allocated;

static void destroy_profile(void *object) {
    ro_profile *profile = object;

    ro_free(profile->events.data);
    ro_free(profile->totals);
    ro_free(profile);
}

static const ro_class profile_class = {.name = "a profile", .destroy = destroy_profile};

ro_profile *ro_profile_begin(void) {
    ro_profile *profile = ro_object_new(&profile_class, sizeof *profile), *none = NULL;
    if (!profile)
        return NULL;

    profile->start = ro_nanoseconds();
    ro_ref(profile);
    if (atomic_compare_exchange_strong(&ro_open_profile, &none, profile))
        return profile;

    destroy_profile(profile);
    ro_error_format(RO_FAILED_PRECONDITION, "another profile is open");
    return NULL;
}

ro_status ro_profile_end(ro_profile *profile) {
    RO_TRY(ro_expect(profile, &profile_class, "profile"));

    ro_profile *expected = profile;
    ro_lock(&mutex);
    bool was_open = atomic_compare_exchange_strong(&ro_open_profile, &expected, NULL);
    ro_unlock(&mutex);

    if (!was_open)
        return ro_fail(RO_FAILED_PRECONDITION, "the profile has ended already");
    ro_unref(profile);
    return RO_OK;
}

/* ---- Recording ------------------------------------------------------------------------------ */

RO_PRINTF(2) static void put_line(ro_writer *out, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list arguments;

    va_start(arguments, format);
    ro_put(out, line, vsnprintf(line, sizeof line, format, arguments));
    va_end(arguments);
}

static void add_to_total(ro_profile *profile, const char *op, ro_timing spent) {
    int32_t i = 0;

    while (i < profile->num_totals && profile->totals[i].op != op)
        i++;
    if (ro_reserve(&profile->totals, &profile->totals_capacity, i + 1LL, sizeof(total)))
        return;

    profile->num_totals += i == profile->num_totals;
    profile->totals[i].op = op;
    profile->totals[i].count++;
    profile->totals[i].nanoseconds += spent.nanoseconds;
    profile->totals[i].bytes += spent.bytes;
}

/* Times are written as whole and part microseconds, which no locale can spell otherwise. */
static void add_event(ro_profile *profile, const char *op, const char *node, int64_t start,
                      ro_timing spent) {
    char plain[128] = "";

    for (size_t i = 0; node[i] && i + 1 < sizeof plain; i++)
        plain[i] =
            (char)(node[i] < ' ' || node[i] > '~' || strchr("\"\\", node[i]) ? '?' : node[i]);
    if (!thread_number)
        thread_number = ++num_threads;

    start = ro_max(start - profile->start, 0);
    put_line(&profile->events,
             "%s{\"name\":\"%.100s\",\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%" PRId64
             ".%03d,\"dur\":%" PRId64 ".%03d,\"args\":{\"node\":\"%s\",\"bytes\":%" PRId64 "}}",
             profile->num_events++ ? ",\n" : "", op, thread_number, start / 1000,
             (int)(start % 1000), spent.nanoseconds / 1000, (int)(spent.nanoseconds % 1000), plain,
             spent.bytes);
}

void ro_profile_allocation(int64_t bytes) {
    allocated += bytes;
}

ro_timing ro_timing_begin(void) {
    return (ro_timing){ro_nanoseconds(), allocated};
}

void ro_timing_end(ro_timing start, const char *op, const char *node) {
    ro_timing spent = {ro_nanoseconds() - start.nanoseconds, allocated - start.bytes};

    ro_lock(&mutex);
    ro_profile *profile = atomic_load(&ro_open_profile);
    if (profile)
        add_to_total(profile, op, spent);
    if (profile && profile->num_events < MOST_EVENTS)
        add_event(profile, op, node, start.nanoseconds, spent);
    ro_unlock(&mutex);
}

/* ---- Reporting ------------------------------------------------------------------------------ */

static void put_json(ro_writer *out, const ro_profile *profile) {
    ro_put_text(out, "{\"ops\":{");
    for (int32_t i = 0; i < profile->num_totals; i++) {
        const total *sum = &profile->totals[i];
        put_line(out,
                 "%s\"%.100s\":{\"count\":%" PRId64 ",\"nanoseconds\":%" PRId64
                 ",\"bytes\":%" PRId64 "}",
                 i ? ",\n" : "", sum->op, sum->count, sum->nanoseconds, sum->bytes);
    }

    ro_put_text(out, "},\n\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    ro_put(out, profile->events.data, profile->events.size);
    ro_put_text(out, "]}\n");
}

ro_tensor *ro_profile_json(const ro_profile *profile) {
    if (ro_expect(profile, &profile_class, "profile"))
        return NULL;
    if (atomic_load(&ro_open_profile) == profile) {
        ro_error_format(RO_FAILED_PRECONDITION, "the profile has not ended");
        return NULL;
    }

    ro_writer out = {0};
    put_json(&out, profile);

    ro_tensor *json = out.status ? NULL : ro_tensor_from_string((char *)out.data, out.size);
    ro_free(out.data);
    return json;
}

RO_ON_LOAD static void make_mutex(void) {
    ro_mutex_init(&mutex, RO_RANK_PROFILE);
}
