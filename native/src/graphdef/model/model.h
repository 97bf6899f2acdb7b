/*
 * A model is one MetaGraph of a SavedModel, imported into the graph of a session.
 *
 *     open.c        reads the file and picks the MetaGraph
 *     signatures.c  lists its signatures, and call.c runs them
 *     start.c       imports the graph, and runs the model's own saver and init op behind a fence
 *     files.c       finds and lists the other files that it needs
 *     variables.c   finds out which handle each key of the checkpoint goes to
 *     objects.c     gives a host what it needs to rebuild the objects of TensorFlow 2
 *     trainable.c   lists the variables that training may change
 *     save.c        writes the model again, with the values that it has now
 */
#ifndef RO_GRAPHDEF_MODEL_MODEL_H
#define RO_GRAPHDEF_MODEL_MODEL_H

#include "graphdef/library.h"
#include "io/fence.h"
#include "io/model_folder.h"

enum {
    META_INFO = 1,
    META_GRAPH = 2,
    META_SAVER = 3,
    META_COLLECTION = 4,
    META_SIGNATURE = 5,
    META_ASSET = 6,
    META_OBJECT_GRAPH = 7
};

/* An input or an output of a signature. */
typedef struct ro_port {
    const char *key, *name;
    ro_dtype dtype;
    ro_message shape;
    ro_tensor *fallback; /* An input's default value, or NULL. */
    ro_tensor *tensor;   /* In the graph. NULL before the start, or if the graph lacks it. */
} ro_port;

typedef struct ro_ports {
    ro_port *items; /* By key. */
    int32_t count, capacity;
} ro_ports;

typedef struct ro_signature {
    const char *name;
    ro_ports ports[2];       /* RO_INPUTS and RO_OUTPUTS. */
    ro_ports targets;        /* The outputs that name an op rather than a tensor. */
    _Atomic(ro_plan *) plan; /* For all of the ports, made by the first call. */
} ro_signature;

typedef struct ro_asset {
    ro_bytes tensor_name, file_name;
    ro_tensor *path;
} ro_asset;

/* A variable by its name in the graph, or any resource by its key in the checkpoint. */
typedef struct ro_holder {
    const char *name;
    ro_tensor *handle; /* In the graph. */
    bool is_whole;     /* It is a variable, which the saver gives just the value under this key. */
} ro_holder;

typedef struct ro_holders {
    ro_holder *items;
    int32_t count, capacity;
} ro_holders;

/* A node of the object graph. */
typedef struct ro_saved_object {
    ro_message message;
    ro_bytes key; /* Of one of its values in the checkpoint, or empty. */
} ro_saved_object;

struct ro_model {
    ro_object object;
    ro_arena *memory; /* For the names that it gives. */
    ro_fence fence;
    const char *path; /* Of its file. */
    ro_source source; /* The same, open until the start, to tell whether a save came between. */
    ro_bytes file;    /* The whole SavedModel, which all of the messages here borrow. */

    const char **tag_sets; /* Its own comes first. */
    int32_t num_tag_sets, tag_set_capacity;
    ro_message meta_graph;
    ro_graph_def *def;

    ro_signature *signatures; /* By name. */
    int32_t num_signatures, signature_capacity;
    ro_bytes init_op; /* From the signature that only names it, or empty. */

    ro_asset *assets;
    int32_t num_assets, asset_capacity;

    /* The start sets the rest. */
    bool was_started;
    ro_session *session; /* NULL unless that succeeded. */
    ro_node **nodes;     /* By the number of the NodeDef. */
    ro_holders variables, keys;
    ro_table by_name;   /* Of those holders. Variables have priority. */
    ro_table by_object; /* Of those keys, by the path of their object. */
    ro_saved_object *objects;
    int32_t num_objects, object_capacity;

    ro_mutex mutex; /* Guards the library. */
    ro_library library;
};

extern const ro_class ro_model_class;

ro_status ro_expect_started(const ro_model *model);

/* A copy with a NUL, which lives as long as the model. */
const char *ro_model_keep(ro_model *model, ro_bytes text, const char *suffix);

/* A field of a message that was checked, or whose damage only makes the field empty. */
static inline ro_field ro_field_of(ro_message message, int32_t number) {
    ro_field field;

    ro_last_field(message, number, &field);
    return field;
}

/* signatures.c */
ro_status ro_read_signatures(ro_model *model);
void ro_clear_signatures(ro_model *model);

/* Adds to the recorded failure the names that there are. Each item starts with its own. */
void ro_offer_names(const void *items, int32_t count, size_t bytes);

/* NULL is the default signature. The result is NULL for a recorded failure. */
ro_signature *ro_find_signature(const ro_model *model, const char *name);

/* The place of a port, or -1 for a recorded failure. */
int32_t ro_find_port(const ro_signature *signature, int32_t part, const char *key);

/* start.c. Both take the MetaGraph's names, and give NULL for a recorded failure. */
ro_node *ro_model_node_at(const ro_model *model, ro_bytes name);
ro_tensor *ro_model_tensor_at(const ro_model *model, ro_bytes name);

enum { COLLECTION_NODES = 1, COLLECTION_BYTES = 2, COLLECTION_MESSAGES = 5, LIST_ITEM = 1 };

/* A list in the collection of a name, which is empty if there is none. */
ro_message ro_model_collection(const ro_model *model, const char *name, int32_t kind);

enum { SAVER_FILE_NAME = 1, SAVER_SAVE = 2, SAVER_RESTORE = 3 };

/* A name from the SaverDef, which is empty if there is none. */
static inline ro_bytes ro_saver_name(const ro_model *model, int32_t number) {
    return ro_field_of(ro_field_of(model->meta_graph, META_SAVER).body, number).body.bytes;
}

/* Runs a node behind a fence, with the assets fed, and the saver's file name unless it is NULL. */
ro_status ro_model_run(const ro_model *model, ro_session *session, const ro_fence *fence,
                       ro_node *target, const char *file_name);

/* files.c. The first two work behind the model's fence. */
ro_status ro_model_may_read(const ro_model *model, const char *path);
ro_checkpoint *ro_model_checkpoint(const ro_model *model, const char *prefix);
ro_status ro_find_assets(ro_model *model);

/* variables.c */
ro_status ro_find_holders(ro_model *model, int32_t first_id, int32_t end_id);

/* What comes before "/.ATTRIBUTES/" in a key, or else all of it. */
ro_bytes ro_object_path_of(ro_bytes key);

/* The value of a graph tensor that needs no feed, such as a handle. */
ro_tensor *ro_model_evaluate(const ro_model *model, ro_tensor *tensor);

/* objects.c */
ro_status ro_read_objects(ro_model *model, const char *prefix);

/* The next child in an object's message that has this name, or with NULL any. NULL at the end. */
const ro_saved_object *ro_next_child(const ro_model *model, ro_message *parent, const char *name);

/* The handle, in the graph, of an object that is a trainable variable. Otherwise NULL. */
ro_tensor *ro_trainable_handle_of(const ro_model *model, const ro_saved_object *object);

#endif
