/* How to import a GraphDef. */
#ifndef RO_TF_IMPORT_OPTIONS_H
#define RO_TF_IMPORT_OPTIONS_H

#include "base.h"

/* The index that stands for a node as a whole, or as a control input. */
enum { TF_WHOLE_NODE = -1 };

/* An output of a node in the GraphDef. */
typedef struct tf_reference {
    char *name;
    int index;
    TF_Output replacement; /* For a mapping. */
    char spelling[];       /* As an input: "x:1" or "^x". The name follows. */
} tf_reference;

struct TF_ImportGraphDefOptions {
    char *prefix, *device;
    bool unique_names, unique_prefix;
    tf_list controls;                      /* Operations. */
    tf_list mappings, outputs, operations; /* References. */
    TF_Status failure;
};

#endif
