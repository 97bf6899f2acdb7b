/* What only Windows can get wrong: the spelling of paths, its locale, and files that are open. */
#include <io.h>
#include <locale.h>

#include "system.h"

static ro_context *context;
static const char *const name = "v";

static ro_status save(const char *path, int32_t format, float value) {
    ro_tensor *tensor = filled_vector(value, 1000);
    ro_status status = ro_save(context, path, format, &name, &tensor, 1);

    ro_release(tensor);
    return status;
}

static float saved(const char *path) {
    ro_checkpoint *checkpoint = ro_checkpoint_open(path);
    float value = take_float(ro_checkpoint_read(context, checkpoint, name));

    ro_release(checkpoint);
    return value;
}

static void test_paths_are_utf8(void) {
    CHECK(_wmkdir(L"模型") == 0);
    CHECK_OK(save("模型/é😀", RO_SAFETENSORS, 1));
    CHECK(saved("模型\\é😀") == 1);
    CHECK(_wremove(L"模型/é😀") == 0 && _wrmdir(L"模型") == 0);

    CHECK_REFUSED(save("\xe9", RO_SAFETENSORS, 1), RO_INVALID_ARGUMENT, "not UTF-8");
}

static void test_drives_and_backslashes(void) {
    char path[1024];

    CHECK(_wmkdir(L"a") == 0 && _wmkdir(L"a/b") == 0);
    CHECK(_fullpath(path, "a/b/c", sizeof path) && path[1] == ':' && !strchr(path, '/'));
    CHECK_OK(save(path, RO_SAFETENSORS, 2));
    CHECK(saved("a/b/c") == 2);
    CHECK(unlink(path) == 0 && rmdir("a/b") == 0 && rmdir("a") == 0);
}

static void test_long_paths(void) {
    enum { PART = 200 };
    char path[2 * PART + 2] = {0};
    wchar_t wide[1024] = L"\\\\?\\";

    memset(path, 'x', 2 * PART + 1);
    path[PART] = '\\';

    CHECK(_wgetcwd(wide + 4, 512) != NULL);
    wcscat(wide, L"\\");
    mbstowcs(wide + wcslen(wide), path, sizeof path);
    wchar_t *separator = wcsrchr(wide, L'\\');

    *separator = L'\0';
    CHECK(_wmkdir(wide) == 0);
    CHECK_OK(save(path, RO_SAFETENSORS, 3));
    CHECK(saved(path) == 3);

    *separator = L'\\';
    CHECK(_wremove(wide) == 0);
    *separator = L'\0';
    CHECK(_wrmdir(wide) == 0);
}

static void test_an_index_cannot_leave_its_folder(void) {
    const char *const indexes[] = {"{\"weight_map\": {\"v\": \"..\\\\v\"}}",
                                   "{\"weight_map\": {\"v\": \"C:v\"}}"};

    for (int i = 0; i < 2; i++) {
        CHECK_OK(ro_replace_file("v.index.json", indexes[i], (int64_t)strlen(indexes[i])));
        CHECK_REFUSED(!ro_checkpoint_open("v.index.json"), RO_DATA_LOSS, "not a file beside");
    }
    CHECK(unlink("v.index.json") == 0);
}

/* The C runtime opens a file so that nobody can replace it. */
static void test_a_file_in_use_stays_as_it_was(void) {
    CHECK_OK(save("v", RO_SAFETENSORS, 4));

    FILE *reader = fopen("v", "rb");
    CHECK_REFUSED(save("v", RO_SAFETENSORS, 5), RO_PERMISSION_DENIED, "open somewhere");
    CHECK(fclose(reader) == 0 && saved("v") == 4 && unlink("v") == 0);
}

static void test_a_load_finishes_a_save_that_was_kept_from_a_file(void) {
    ro_model *old = ro_model_load(FILES "/objects_model", NULL);
    ro_model *new = ro_model_load(FILES "/sessions_model", NULL);
    CHECK_OK(ro_model_save(old, "módel"));

    FILE *reader = _wfopen(L"módel/saved_model.pb", L"rb");
    CHECK_REFUSED(ro_model_save(new, "módel"), RO_PERMISSION_DENIED, "open somewhere");
    CHECK_REFUSED(!ro_model_load("módel", NULL), RO_PERMISSION_DENIED, "was cut short");
    CHECK(fclose(reader) == 0);

    ro_model *loaded = ro_model_load("módel", NULL);
    CHECK(loaded && ro_signature_count(loaded, "text", RO_OUTPUTS) > 0);
    CHECK(_wrename(L"módel", L"saved") == 0);
    remove_saved_model();
    RELEASE(loaded, new, old);
}

static void test_numbers_ignore_the_locale(void) {
    ro_call *call = ro_call_new("StringToNumber");
    ro_tensor *text = ro_tensor_from_strings(NULL, 0, &(int64_t){3}, "1.5", 3);

    CHECK(setlocale(LC_NUMERIC, "German") && *localeconv()->decimal_point == ',');
    CHECK(take_float(ro_apply(context, call, &text, 1)) == 1.5);
    CHECK(*localeconv()->decimal_point == ',');
    RELEASE(text, call);
}

int main(void) {
    context = ro_context_new();
    enter_scratch_folder();

    test_paths_are_utf8();
    test_drives_and_backslashes();
    test_long_paths();
    test_an_index_cannot_leave_its_folder();
    test_a_file_in_use_stays_as_it_was();
    test_a_load_finishes_a_save_that_was_kept_from_a_file();
    test_numbers_ignore_the_locale();

    leave_scratch_folder();
    ro_release(context);
    return 0;
}
