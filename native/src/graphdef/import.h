/*
 * Importing the nodes of a graph or a function. Each NodeDef is an item, and goes through three
 * stages:
 *
 * 1. It gets a role and a call, which builds the functions that it names (calls.c).
 * 2. It is linked to its inputs, and gets its loop and its place in the order (links.c, loops.c).
 * 3. It is built (nodes.c), into a graph that nobody else has yet. Most items become one node. The
 *    others are TensorFlow 1's variables (references.c), branches (branches.c) and loops (loops.c),
 *    and the ops that we lack (missing.c). Those add helper nodes too.
 *
 * The third stage uses a builder, so after a failure its functions do nothing and give NULL.
 */
#ifndef RO_GRAPHDEF_IMPORT_H
#define RO_GRAPHDEF_IMPORT_H

#include "graphdef/library.h"
#include "ops/gradient.h"

typedef enum ro_role {
    ROLE_CALL,    /* An op or a function that we have, perhaps under a newer name. */
    ROLE_MISSING, /* Any other. */
    ROLE_GIVEN,   /* A parameter, or what replaces an input. It has its node from the start. */
    ROLE_VARIABLE,
    ROLE_TEMPORARY,
    ROLE_UPDATE,  /* It changes a variable, and gives a reference to it. */
    ROLE_FORWARD, /* It passes a reference on. */
    ROLE_SWITCH,
    ROLE_MERGE,
    ROLE_TRIGGER,
    ROLE_ENTER,
    ROLE_NEXT,
    ROLE_CONDITION,
    ROLE_EXIT,
    ROLE_LOOP /* No NodeDef, but a whole loop, as the graph around it sees it. */
} ro_role;

typedef struct ro_item ro_item;
typedef struct ro_guard ro_guard;

/* A use of an item's output, or of the item as a control input. */
typedef struct ro_link {
    ro_item *source;
    ro_item *user; /* NULL for a use by no node, such as a function's result. */
    ro_bytes text;
    ro_reference name;
    int32_t place;  /* Among the outputs of a missing op. */
    ro_dtype dtype; /* What a use by no node expects, if that is known. */
    struct ro_link *next_use;
} ro_link;

struct ro_item {
    const ro_node_def *def;
    ro_role role;
    ro_call *call;
    char *lack;      /* For a missing op: what it is that we lack. */
    bool is_renamed; /* Its op is an old one, whose references are handles in the new one. */

    ro_link *inputs; /* The control inputs come last. */
    int32_t num_data, num_inputs;
    ro_link *uses;

    struct ro_tf_loop *loop;  /* The innermost loop that its inputs are in, or NULL. */
    struct ro_tf_loop *inner; /* The loop that it enters, or is. */
    ro_item *leaving;         /* The loop variable whose last value it passes on, or NULL. */
    bool is_in_body;          /* It runs only after its loop's condition has held. */
    ro_item *next;            /* In the order of building, among the items of its loop. */

    /* The rest is set as it is built. In a loop that is twice, for the condition and the body. */
    ro_node *node;
    const ro_call *bound; /* Its call, with every attr set. */
    ro_node *anchor;      /* What last served as a control input in its place. */
    ro_tensor *given;     /* A loop variable's parameter, or a variable's handle from the host. */
    int32_t place;        /* Of a loop variable. */
    bool is_spent;        /* This is a body, and it had effects in the condition already. */
    bool is_intact;       /* It is a missing op that can be exported as it came. */

    ro_guard *guard;    /* When it is alive. NULL is always. */
    ro_guard *sides[2]; /* The same for each output of a Switch. */
    ro_item *next_in_branch;

    ro_tensor *handle; /* Of the variable that its output refers to or aliases, or NULL. */
    uint64_t variable; /* One bit, which several variables may share. */
    uint64_t updated;  /* The bits of the variables that it, or what it depends on, updates. */
    bool is_reference, is_stale;
};

/* Items in order. A zeroed list is empty. */
typedef struct ro_order {
    ro_item *first, *last;
} ro_order;

/* A graph that items are built into: the whole, or the condition or the body of a loop. */
typedef struct ro_scope {
    ro_graph *graph;
    bool is_body;
    ro_table guards;

    ro_graph *branch; /* The function that takes the items of one guard, or NULL. */
    ro_guard *guard;
    ro_item *first_in_branch, *last_in_branch;
} ro_scope;

typedef struct ro_importer {
    ro_builder builder; /* Its graph is the one that nodes are being added to. */
    ro_backward g;
    ro_library *library;
    const ro_node_defs *defs;
    ro_graph *graph;
    bool is_fetchable; /* It is no FunctionDef, so a session may ask for its tensors by name. */

    /* Gives what replaces an input, or NULL. It may itself be NULL. */
    ro_item *(*find_mapped)(struct ro_importer *self, ro_reference input);

    ro_item *items; /* By the number of the NodeDef. The loops come after those. */
    int32_t num_items;
    ro_link *links;
    struct ro_tf_loop *loops;
    ro_table outer_loops; /* By the name of the frame. */
    ro_order order;       /* Of the items outside any loop. */

    ro_scope *scope;
    ro_item *item; /* The one that is being built. */
    ro_node *last; /* The last helper node. */
    int32_t num_variables, num_suffixes;
    ro_writer name;
} ro_importer;

/* The first stage. Close the importer even if it fails. */
ro_status ro_importer_open(ro_importer *self);
void ro_importer_close(ro_importer *self);

/* The second. Uses by no node may be linked until the third. */
ro_status ro_importer_link(ro_importer *self);
ro_status ro_link_to(ro_importer *self, ro_link *link, ro_bytes text);

/* The third. A function's parameters must have their nodes already. */
ro_status ro_importer_build(ro_importer *self);

/* The output that a link names, as it is. NULL is a recorded failure. */
ro_tensor *ro_output_of(const ro_importer *self, const ro_link *link);

ro_item *ro_loop_item(const struct ro_tf_loop *loop);

/* Whether an item has been built, and not inside a loop. */
static inline bool ro_is_outermost(const ro_item *item) {
    return item->node && (item->role == ROLE_EXIT ? ro_loop_item(item->loop) : item)->loop == NULL;
}

ro_status ro_blame_item(const ro_item *item);

/* ---- Between the stages' files -------------------------------------------------------------- */

/* calls.c */
ro_status ro_choose_call(ro_library *library, ro_item *item);

/* The recorded failure, as what we lack for an item. */
ro_status ro_note_lack(ro_item *item);

/* nodes.c */
static inline bool ro_is_well(const ro_importer *self) {
    return self->builder.status == RO_OK;
}

void ro_build_items(ro_importer *self, ro_scope *scope, ro_item *first);

/* What comes after the current item has its node. */
void ro_finish_item(ro_importer *self);

/* The name of the current item. With a suffix, one for a helper, which no NodeDef has. */
const char *ro_item_name(ro_importer *self, const char *suffix);

/* Adds the node that has the current item's name. `controls` is NULL, or ends with a NULL. */
ro_node *ro_add_call(ro_importer *self, const ro_call *call, ro_tensor *const *inputs,
                     int32_t count, ro_node *const *controls);
ro_node *ro_add_named(ro_importer *self, const char *op_name, ro_tensor *const *inputs,
                      int32_t count, ro_node *const *controls);

/* Takes a node that was just added, where NULL is a failure, and gives it control inputs. */
ro_node *ro_follow(ro_importer *self, ro_node *node, ro_node *const *controls);

/* Control inputs for the current item's own, and for its inputs that update these variables. */
ro_node **ro_controls_of(ro_importer *self, bool with_own, uint64_t variables);

/* A tensor of the current graph that is ready only once a node of that graph has run. */
ro_tensor *ro_token_after(ro_importer *self, ro_node *node);

/* The place of the output that a link names, or -1. */
int32_t ro_place_of(const ro_importer *self, const ro_link *link);

/* references.c */
void ro_build_variable(ro_importer *self);
void ro_finish_update(ro_importer *self, ro_node *update);
void ro_pass_reference(ro_importer *self);
void ro_note_snapshot(ro_importer *self);
void ro_add_last_reads(ro_importer *self);

/* An input of the current item as a value, which may take a new read of a variable. */
ro_tensor *ro_value_of(ro_importer *self, const ro_link *link);

/* handles.c */
void ro_learn_element_dtypes(const ro_node *node);

/* branches.c */
ro_guard *ro_guard_of_inputs(ro_importer *self);

/* Makes the graph in which only this guard's items are built the current one. NULL is any. */
void ro_open_branch(ro_importer *self, ro_guard *guard);
void ro_join_branch(ro_importer *self, ro_item *item);
void ro_close_branch(ro_importer *self);
void ro_clear_scope(ro_scope *scope);

void ro_split_guard(ro_importer *self);
void ro_build_merge(ro_importer *self);

/* Makes a session refuse to fetch an output of the current item while it is dead. */
void ro_guard_fetches(ro_importer *self);

/* loops.c */
ro_status ro_find_loop(ro_importer *self, ro_item *item);
ro_status ro_enlist(ro_importer *self, ro_item *item);
bool ro_loop_updates(const struct ro_tf_loop *loop);
void ro_build_loop(ro_importer *self);
void ro_free_loops(ro_importer *self);

static inline bool ro_is_back_edge(const ro_link *link) {
    return link->source->role == ROLE_NEXT;
}

static inline bool ro_is_loop_switch(const ro_item *item) {
    return item->role == ROLE_SWITCH && item->inputs[1].source->role == ROLE_CONDITION;
}

/* missing.c */
#define RO_SPENT "a loop whose body uses what an op with effects gave in its condition"

void ro_build_missing(ro_importer *self, const char *lack, ro_tensor *const *inputs, int32_t count,
                      ro_node *const *controls);

#endif
