/* Eager contexts and their options. */
#include "eager.h"

struct TFE_ContextOptions {
    int32_t threads;
};

TFE_ContextOptions *TFE_NewContextOptions(void) {
    return tf_alloc(1, sizeof(TFE_ContextOptions));
}

void TFE_DeleteContextOptions(TFE_ContextOptions *options) {
    tf_free(options);
}

void TFE_ContextOptionsSetConfig(TFE_ContextOptions *options, const void *proto, size_t bytes,
                                 TF_Status *status) {
    if (tf_report(status, tf_need(options, "options")))
        tf_report(status, tf_read_config(proto, bytes, &options->threads));
}

static ro_status open_context(TFE_Context *context, const TFE_ContextOptions *options) {
    TF_TRY(tf_made(context));
    tf_catalog_init(&context->catalog);

    TF_TRY(tf_need(options, "options"));
    TF_TRY(tf_made(context->context = ro_context_new()));
    return ro_context_set_threads(context->context, options->threads);
}

TFE_Context *TFE_NewContext(const TFE_ContextOptions *options, TF_Status *status) {
    TFE_Context *context = tf_alloc(1, sizeof *context);

    if (tf_report(status, open_context(context, options)))
        return context;
    TFE_DeleteContext(context);
    return NULL;
}

void TFE_DeleteContext(TFE_Context *context) {
    if (context) {
        tf_catalog_destroy(&context->catalog);
        ro_release(context->context);
    }
    tf_free(context);
}

TF_DeviceList *TFE_ContextListDevices(TFE_Context *context, TF_Status *status) {
    return tf_list_devices(context, status);
}

/* What a caller can notice of TensorFlow's caches is that seeded random ops start again. */
void TFE_ContextClearCaches(TFE_Context *context) {
    if (context)
        ro_context_reset_random(context->context);
}

/* ---- Functions ------------------------------------------------------------------------------ */

void TFE_ContextAddFunction(TFE_Context *context, TF_Function *function, TF_Status *status) {
    if (tf_report(status, tf_need(context, "the context")))
        tf_report(status, tf_catalog_add(&context->catalog, function));
}

void TFE_ContextAddFunctionDef(TFE_Context *context, const char *proto, size_t bytes,
                               TF_Status *status) {
    TF_Function *function = TF_FunctionImportFunctionDef(proto, bytes, status);

    if (function)
        TFE_ContextAddFunction(context, function, status);
    TF_DeleteFunction(function);
}

void TFE_ContextRemoveFunction(TFE_Context *context, const char *name, TF_Status *status) {
    if (tf_report(status, tf_need(context, "the context")))
        tf_report(status, tf_catalog_remove(&context->catalog, name));
}

unsigned char TFE_ContextHasFunction(TFE_Context *context, const char *name) {
    ro_graph *body =
        context && name ? tf_catalog_find(&context->catalog, name, strlen(name)) : NULL;

    ro_release(body);
    return body != NULL;
}

/* ---- Settings that change no result --------------------------------------------------------- */

/* An op that has finished by the time TFE_Execute returns is within the asynchronous contract. */
void TFE_ContextOptionsSetAsync(TFE_ContextOptions *options, unsigned char enable) {
    (void)options;
    (void)enable;
}

TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context *context) {
    enum { SILENT = 2 };
    (void)context;
    return SILENT;
}

void TFE_ContextEnableRunMetadata(TFE_Context *context) {
    (void)context;
}

void TFE_ContextDisableRunMetadata(TFE_Context *context) {
    (void)context;
}

/* A step bounds the life of temporary resources, which here die with their last handle. */
void TFE_ContextStartStep(TFE_Context *context) {
    (void)context;
}

void TFE_ContextEndStep(TFE_Context *context) {
    (void)context;
}
