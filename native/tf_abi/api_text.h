/* The text form of ApiDefs, in which TensorFlow ships the names and comments for op wrappers. */
#ifndef RO_TF_API_TEXT_H
#define RO_TF_API_TEXT_H

#include "base.h"

/* The fields of ApiDefs and ApiDef. An endpoint, an argument and an attr start with their name. */
enum { TF_API_OP = 1, TF_API_NAME = 1, TF_API_RENAME_TO = 2 };
enum {
    TF_API_VISIBILITY = 2,
    TF_API_ENDPOINT = 3,
    TF_API_INPUT = 4,
    TF_API_OUTPUT = 5,
    TF_API_ATTR = 6,
    TF_API_SUMMARY = 7,
    TF_API_ARG_ORDER = 11
};

/* Appends the serialized ApiDefs that `text`, which ends in a NUL, stands for. */
ro_status tf_encode_api_defs(const char *text, TF_Buffer *message);

#endif
