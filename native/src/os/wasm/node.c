/*
 * A safe save needs hard links and fsync. Emscripten leaves both out, even where it uses Node's
 * files, so these two replace its functions. Files that live in memory have no need of either.
 */
#include <emscripten/em_js.h>
#include <errno.h>
#include <unistd.h>

EM_JS_DEPS(ro_node, "$FS,$UTF8ToString")

/* clang-format off */
EM_JS(int, ro_node_link, (const char *existing, const char *path, int other_error), {
    if (typeof NODERAWFS === "undefined")
        return other_error;
    try {
        fs.linkSync(UTF8ToString(existing), UTF8ToString(path));
        return 0;
    } catch (error) {
        return ERRNO_CODES[error.code] || other_error;
    }
})

EM_JS(int, ro_node_sync, (int descriptor, int other_error), {
    if (typeof NODERAWFS === "undefined")
        return 0;
    try {
        fs.fsyncSync(FS.getStreamChecked(descriptor).nfd);
        return 0;
    } catch (error) {
        return ERRNO_CODES[error.code] || other_error;
    }
})
/* clang-format on */

static int result_of(int error) {
    if (error)
        errno = error;
    return error ? -1 : 0;
}

int link(const char *existing, const char *path) {
    return result_of(ro_node_link(existing, path, EPERM));
}

int fsync(int descriptor) {
    return result_of(ro_node_sync(descriptor, EIO));
}
