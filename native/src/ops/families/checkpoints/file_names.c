/* The ops with which a saver works out the names of its files. */
#include <stdio.h>

#include "core/text.h"
#include "core/utf8.h"
#include "io/checkpoint.h"
#include "ops/run.h"

static ro_status scalars_rule(ro_run *run) {
    for (int32_t i = 0; i < run->num_inputs; i++)
        RO_TRY(ro_expect_rank(run, i, 0));
    return ro_scalar_rule(run);
}

/* Without the number of a shard, it gives a pattern for all of them. */
static ro_status name_shard(ro_run *run) {
    char shard[16] = RO_ANY_SHARD, suffix[48];
    ro_bytes stem = ro_text_at(run->in[0], 0);

    if (run->num_inputs == 3)
        (void)snprintf(shard, sizeof shard, "%05d", (int)ro_int_at(run->in[1], 0));
    int length = snprintf(suffix, sizeof suffix, "-%s-of-%05d", shard,
                          (int)ro_int_at(run->in[run->num_inputs - 1], 0));

    char *name = ro_make_text(run->out[0], 0, stem.size + length);
    if (!name)
        return ro_failure();

    memcpy(name, stem.data, stem.size);
    memcpy(name + stem.size, suffix, length);
    return RO_OK;
}

/* Savers ask only whether a path starts with some text, as in "^s3://.*". */
static ro_status match_start(ro_run *run) {
    ro_bytes pattern = ro_string_bytes(ro_attr_named(run, "pattern").string), rest = pattern, start;

    ro_take_prefix(&rest, "^");
    ro_take(&rest, strcspn((const char *)rest.data, "\\^$.|?*+()[]{}"), &start);
    bool is_open = ro_take_prefix(&rest, ".*");
    ro_take_prefix(&rest, "$");
    if (rest.size > 0)
        return ro_fail(RO_UNIMPLEMENTED,
                       "regular expressions are left out: the pattern may only be plain text with "
                       "'.*' at its end, but it is '%.*s'",
                       RO_BYTES_ARGS(pattern));

    for (int64_t i = 0; i < run->in[0]->size; i++) {
        ro_bytes text = ro_text_at(run->in[0], i), head;
        bool starts = ro_take(&text, start.size, &head) && ro_bytes_compare(head, start) == 0;
        bool is_one_line = !memchr(text.data, '\n', text.size) && ro_is_utf8(text);

        ((bool *)run->out[0]->data)[i] = starts && (is_open ? is_one_line : text.size == 0);
    }
    return RO_OK;
}

const ro_op_spec ro_file_name_ops[] = {
    {
        .name = "ShardedFilename",
        .summary = "Gives the name of one of a checkpoint's shards.",
        .inputs = "basename: string; shard: int32; num_shards: int32",
        .outputs = "filename: string",
        .shape = scalars_rule,
        .kernel = name_shard,
    },
    {
        .name = "ShardedFilespec",
        .summary = "Gives a pattern for the names of all of a checkpoint's shards.",
        .inputs = "basename: string; num_shards: int32",
        .outputs = "filename: string",
        .shape = scalars_rule,
        .kernel = name_shard,
    },
    {
        .name = "StaticRegexFullMatch",
        .summary = "Tells which strings match a pattern, which is plain text that may end in `.*`.",
        .inputs = "input: string",
        .outputs = "output: bool",
        .attrs = "pattern: string",
        .shape = ro_same_shape_rule,
        .kernel = match_start,
    },
    {0},
};
