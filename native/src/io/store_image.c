/*
 * An image is a header and a journal of changes. A sync appends to the journal, and once that is on
 * the disk, writes a header that takes it in. If the journal would then be much longer than the
 * values, it writes a new image instead, and renames that.
 */
#include "io/store_image.h"

#include "core/memory.h"
#include "io/crc32c.h"
#include "io/folder.h"
#include "os/process.h"
#include "os/sharing.h"

#define MAGIC "RAWOPSIM"

enum { VERSION = 1, MOST_NAME_BYTES = 4096, BUFFER_BYTES = 256 << 10, LEAST_SLACK = 64 << 10 };

/* It lies within one sector, which a disk writes whole or not at all. */
typedef struct header {
    char magic[8];
    uint32_t version, journal_crc;
    int64_t length; /* With the header. Any bytes after it are from a sync that did not end. */
    uint64_t stamp;
    uint32_t unused, crc;
} header;

/* The name, the dimensions and the bytes follow it. */
typedef struct record {
    uint8_t action, kind, dtype, rank;
    uint32_t name_bytes;
    int64_t offset, size;
} record;

static uint32_t crc_of(const header *head) {
    return ro_crc32c(0, head, offsetof(header, crc));
}

/* ---- Reading -------------------------------------------------------------------------------- */

typedef struct reader {
    ro_source source;
    header head;
    int64_t at;
    uint32_t crc;
} reader;

static ro_status read_header(reader *self) {
    header *head = &self->head;

    RO_TRY(ro_source_read(&self->source, 0, head, sizeof *head, NULL, 1));
    if (memcmp(head->magic, MAGIC, sizeof head->magic) != 0)
        return ro_corrupt("it does not start as a store's image does");
    if (head->crc != crc_of(head) || head->length < (int64_t)sizeof *head || !head->stamp)
        return ro_corrupt("its header is damaged");
    if (head->version != VERSION)
        return ro_fail(RO_UNIMPLEMENTED,
                       "it has version %" PRIu32 ", and this rawops knows only %d: use a newer one",
                       head->version, VERSION);

    self->at = sizeof *head;
    return ro_source_check(&self->source, 0, head->length);
}

/* Close the source afterwards, even if this fails. */
static ro_status open_image(reader *self, const char *folder) {
    char path[RO_PATH_BYTES];

    *self = (reader){0};
    RO_TRY(ro_path(path, "%s/image", folder));
    RO_TRY(ro_source_open(&self->source, path));
    return read_header(self);
}

static ro_status close_image(reader *self, ro_status status) {
    ro_source_close(&self->source);
    return status ? ro_error_prepend("its file 'image': ") : RO_OK;
}

static ro_status check_room(const reader *self, int64_t size) {
    if (size < 0 || size > self->head.length - self->at)
        return ro_corrupt("a change goes past the end, at byte %" PRId64, self->at);
    return RO_OK;
}

static ro_status take(reader *self, void *data, int64_t size) {
    RO_TRY(check_room(self, size));

    for (int64_t done = 0, part; done < size; done += part) {
        part = ro_min(size - done, BUFFER_BYTES);
        RO_TRY(ro_source_read(&self->source, self->at, (char *)data + done, part, NULL, 1));
        self->crc = ro_crc32c(self->crc, (char *)data + done, part);
        self->at += part;
    }
    return RO_OK;
}

static ro_status check_sum(const reader *self) {
    return self->crc == self->head.journal_crc ? RO_OK : ro_corrupt("its checksum does not match");
}

static ro_status skim(reader *self) {
    char *buffer = ro_alloc(BUFFER_BYTES);
    ro_status status = buffer ? RO_OK : ro_failure();

    while (status == RO_OK && self->at < self->head.length)
        status = take(self, buffer, ro_min(self->head.length - self->at, BUFFER_BYTES));
    ro_free(buffer);
    return status ? status : check_sum(self);
}

ro_status ro_image_check(const char *folder, bool is_thorough) {
    reader self;
    ro_status status = open_image(&self, folder);

    return close_image(&self, status == RO_OK && is_thorough ? skim(&self) : status);
}

bool ro_image_is_current(const char *folder, const ro_store *store) {
    reader self;
    bool is_current = open_image(&self, folder) == RO_OK &&
                      self.head.stamp == ro_store_stamp(store) && skim(&self) == RO_OK;

    ro_source_close(&self.source);
    return is_current;
}

static ro_status replay_one(reader *self, ro_store *store) {
    char name[MOST_NAME_BYTES + 1];
    int64_t dims[RO_MAX_RANK];
    void *destination = NULL;
    record one;

    RO_TRY(take(self, &one, sizeof one));
    if (one.action < RO_STORE_SETS || one.action > RO_STORE_REMOVES || one.rank > RO_MAX_RANK ||
        one.name_bytes > MOST_NAME_BYTES)
        return ro_corrupt("the change before byte %" PRId64 " is damaged", self->at);

    RO_TRY(take(self, name, one.name_bytes));
    RO_TRY(take(self, dims, one.rank * (int64_t)sizeof *dims));
    RO_TRY(check_room(self, one.size));
    name[one.name_bytes] = '\0';

    ro_store_change change = {one.action,       name,       one.kind,        one.dtype,
                              {one.rank, dims}, one.offset, {NULL, one.size}};
    RO_TRY(ro_store_replay(store, &change, &destination));
    return take(self, destination, one.size);
}

static ro_status replay_all(reader *self, ro_store *store) {
    ro_status status = RO_OK;

    RO_TRY(ro_store_lock(store));
    while (status == RO_OK && self->at < self->head.length)
        status = replay_one(self, store);

    ro_store_forget_changes(store);
    ro_store_set_stamp(store, self->head.stamp);
    ro_store_unlock(store);
    return status ? status : check_sum(self);
}

ro_status ro_image_replay(const char *folder, ro_store *store) {
    reader self;
    ro_status status = open_image(&self, folder);

    return close_image(&self, status ? status : replay_all(&self, store));
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* After a failure it ignores what it is given. */
typedef struct writer {
    const char *folder;
    int descriptor;
    bool is_new;
    header head; /* It counts all that has been written. */
    uint8_t *buffer;
    int64_t buffered;
    ro_os_error error;
} writer;

static void write_out(writer *self, const uint8_t *data, int64_t size) {
    enum { CHUNK = 2 << 20 }; /* Summed while it is in the cache, and cached in large pages. */

    for (int64_t done = 0, part; done < size && !self->error; done += part) {
        part = ro_min(size - done, CHUNK - self->head.length % CHUNK);
        self->error = ro_file_write(self->descriptor, self->head.length, data + done, part);
        self->head.journal_crc = ro_crc32c(self->head.journal_crc, data + done, part);
        self->head.length += part;
    }
}

static void flush(writer *self) {
    write_out(self, self->buffer, self->buffered);
    self->buffered = 0;
}

static void put(writer *self, const void *data, int64_t size) {
    if (size > BUFFER_BYTES - self->buffered)
        flush(self);

    if (size > BUFFER_BYTES) {
        write_out(self, data, size);
    } else if (size > 0) {
        memcpy(self->buffer + self->buffered, data, size);
        self->buffered += size;
    }
}

static void put_change(void *self, const ro_store_change *change) {
    record one = {change->action,       change->kind,   change->dtype,     change->shape.rank,
                  strlen(change->name), change->offset, change->bytes.size};

    put(self, &one, sizeof one);
    put(self, change->name, one.name_bytes);
    put(self, change->shape.dims, one.rank * (int64_t)sizeof(int64_t));
    put(self, change->bytes.data, one.size);
}

static void count_change(void *total, const ro_store_change *change) {
    size_t front = sizeof(record) + strlen(change->name) + change->shape.rank * sizeof(int64_t);
    *(int64_t *)total += (int64_t)front + change->bytes.size;
}

static int64_t bytes_of_changes(ro_store *store, bool from_nothing) {
    int64_t total = 0;

    ro_store_visit_changes(store, from_nothing, count_change, &total);
    return total;
}

static ro_status start(writer *self, int64_t bytes) {
    char path[RO_PATH_BYTES];

    if (self->is_new) {
        self->head = (header){.version = VERSION, .length = sizeof(header)};
        memcpy(self->head.magic, MAGIC, sizeof self->head.magic);
        RO_TRY(ro_store_file_draft(self->folder, "image", &self->descriptor));
    } else {
        RO_TRY(ro_path(path, "%s/image", self->folder));
        RO_TRY(
            ro_tried_to("open the image", ro_file_open(path, RO_OPEN_UPDATE, &self->descriptor)));
    }

    int64_t first = self->is_new ? 0 : self->head.length;
    return ro_tried_to(
        "find room for the image",
        ro_file_allocate(self->descriptor, first, self->head.length + bytes - first));
}

/* No header may reach the disk before its journal, unless a rename is still to come. */
static ro_status finish(writer *self) {
    self->head.stamp = ro_entropy() | 1;
    self->head.crc = crc_of(&self->head);

    if (!self->is_new)
        RO_TRY(ro_tried_to("sync the image", ro_file_sync(self->descriptor)));
    RO_TRY(ro_tried_to("write the image",
                       ro_file_write(self->descriptor, 0, &self->head, sizeof self->head)));
    RO_TRY(ro_tried_to("sync the image", ro_file_sync(self->descriptor)));
    return self->is_new ? ro_store_file_commit(self->folder, "image") : RO_OK;
}

static ro_status close_writer(writer *self, ro_status status) {
    if (self->descriptor >= 0)
        ro_file_close(self->descriptor);
    if (status != RO_OK && self->is_new)
        ro_store_file_discard(self->folder, "image");
    ro_free(self->buffer);
    return status;
}

ro_status ro_image_create(const char *folder) {
    writer self = {folder, -1, .is_new = true};
    ro_status status = start(&self, 0);

    return close_writer(&self, status ? status : finish(&self));
}

/* A new image comes only once half as much has been appended, so its cost is spread over those. */
static ro_status write_changes(writer *self, ro_store *store) {
    int64_t whole = bytes_of_changes(store, true);
    int64_t changed = self->is_new ? whole : bytes_of_changes(store, false);

    if (!self->is_new && changed == 0)
        return RO_OK;

    self->is_new |= self->head.length + changed > whole + whole / 2 + LEAST_SLACK;
    RO_TRY(start(self, self->is_new ? whole : changed));

    ro_store_visit_changes(store, self->is_new, put_change, self);
    flush(self);
    RO_TRY(ro_tried_to("write the image", self->error));

    ro_store_forget_changes(store);
    return RO_OK;
}

/* Ops wait while the changes go to the system's cache, but not while they go to the disk. */
static ro_status update(writer *self, ro_store *store) {
    RO_TRY(ro_store_lock(store));
    ro_status status = write_changes(self, store);
    ro_store_unlock(store);

    if (status != RO_OK || self->descriptor < 0)
        return status;

    RO_TRY(finish(self));
    ro_store_set_stamp(store, self->head.stamp);
    return RO_OK;
}

/* If the marks do not count from this image, a sync has failed or been killed: write all again. */
ro_status ro_image_update(const char *folder, ro_store *store) {
    reader old;
    bool can_append = open_image(&old, folder) == RO_OK && old.head.stamp == ro_store_stamp(store);
    ro_source_close(&old.source);

    writer self = {folder, -1, !can_append, old.head, .buffer = ro_alloc(BUFFER_BYTES)};
    return close_writer(&self, self.buffer ? update(&self, store) : ro_failure());
}

/* ---- Replacing a file of the folder --------------------------------------------------------- */

ro_status ro_store_file_draft(const char *folder, const char *name, int *descriptor) {
    char path[RO_PATH_BYTES];
    ro_file_info image;

    ro_store_file_discard(folder, name);
    RO_TRY(ro_path(path, "%s/%s.new", folder, name));
    RO_TRY(ro_tried_to("make a file in the folder", ro_file_open(path, RO_OPEN_NEW, descriptor)));

    /* A private store stays private, and a shared one shared. */
    if (!ro_path(path, "%s/image", folder) && !ro_path_info(path, &image))
        (void)ro_file_set_permissions(*descriptor, image.permissions);
    return RO_OK;
}

ro_status ro_store_file_commit(const char *folder, const char *name) {
    char draft[RO_PATH_BYTES], path[RO_PATH_BYTES];

    RO_TRY(ro_path(draft, "%s/%s.new", folder, name));
    RO_TRY(ro_path(path, "%s/%s", folder, name));
    RO_TRY(ro_tried_to("rename the new file", ro_path_rename(draft, path)));
    return ro_sync_path(folder);
}

void ro_store_file_discard(const char *folder, const char *name) {
    char path[RO_PATH_BYTES];

    if (ro_path(path, "%s/%s.new", folder, name) == RO_OK)
        ro_path_remove(path);
}
