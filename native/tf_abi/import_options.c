#include "import_options.h"

#include <stdio.h>

TF_ImportGraphDefOptions *TF_NewImportGraphDefOptions(void) {
    return tf_alloc(1, sizeof(TF_ImportGraphDefOptions));
}

void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions *options) {
    if (options) {
        tf_clear(&options->controls, NULL);
        tf_clear(&options->mappings, tf_free);
        tf_clear(&options->outputs, tf_free);
        tf_clear(&options->operations, tf_free);
        tf_free(options->prefix);
        tf_free(options->device);
        tf_free(options->failure.message);
    }
    tf_free(options);
}

void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions *options, const char *prefix) {
    if (!options)
        return;

    tf_defer(&options->failure, tf_replace_text(&options->prefix, prefix));
    size_t length = options->prefix ? strlen(options->prefix) : 0;
    if (length > 0 && options->prefix[length - 1] == '/')
        options->prefix[length - 1] = '\0';
}

void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions *options,
                                              const char *device) {
    if (options) {
        tf_defer(&options->failure, tf_check_device(device));
        tf_defer(&options->failure, tf_replace_text(&options->device, device));
    }
}

void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions *options,
                                              unsigned char enable) {
    if (options)
        options->unique_names = enable;
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions *options,
                                               unsigned char enable) {
    if (options)
        options->unique_prefix = enable;
}

void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions *options,
                                                  TF_Operation *operation) {
    if (options)
        tf_defer(&options->failure, tf_push(&options->controls, operation));
}

static ro_status add_reference(tf_list *list, const char *name, int index, TF_Output replacement) {
    TF_TRY(tf_need(name, "the name of a node"));

    size_t room = strlen(name) + sizeof ":-2147483648";
    tf_reference *added = tf_alloc(sizeof *added + 2 * room, 1);
    TF_TRY(tf_made(added));

    if (index == TF_WHOLE_NODE)
        snprintf(added->spelling, room, "^%s", name);
    else
        snprintf(added->spelling, room, "%s:%d", name, index);
    added->name = memcpy(added->spelling + room, name, strlen(name) + 1);
    added->index = index;
    added->replacement = replacement;
    return tf_push_owned(list, added, tf_free);
}

void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions *options, const char *name,
                                             int index, TF_Output replacement) {
    if (options)
        tf_defer(&options->failure, add_reference(&options->mappings, name, index, replacement));
}

void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions *options,
                                                    const char *name, TF_Operation *replacement) {
    TF_ImportGraphDefOptionsAddInputMapping(options, name, TF_WHOLE_NODE,
                                            (TF_Output){replacement, TF_WHOLE_NODE});
}

void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions *options, const char *name,
                                             int index) {
    if (options)
        tf_defer(&options->failure, add_reference(&options->outputs, name, index, (TF_Output){0}));
}

void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions *options,
                                                const char *name) {
    if (options)
        tf_defer(&options->failure,
                 add_reference(&options->operations, name, TF_WHOLE_NODE, (TF_Output){0}));
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions *options) {
    return options ? options->outputs.count : 0;
}

int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions *options) {
    return options ? options->operations.count : 0;
}
