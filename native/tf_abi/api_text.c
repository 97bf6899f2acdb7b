#include "api_text.h"

typedef enum kind { TEXT, NUMBER, MESSAGE } kind;

typedef struct field {
    const char *name;
    int32_t number;
    kind kind;
    const struct field *fields;
} field;

static const field endpoint_fields[] = {
    {"name", 1, TEXT, NULL},
    {"deprecated", 3, NUMBER, NULL},
    {"deprecation_version", 4, NUMBER, NULL},
    {0},
};

static const field arg_fields[] = {
    {"name", 1, TEXT, NULL},
    {"rename_to", 2, TEXT, NULL},
    {"description", 3, TEXT, NULL},
    {0},
};

static const field attr_fields[] = {
    {"name", 1, TEXT, NULL},
    {"rename_to", 2, TEXT, NULL},
    {"description", 4, TEXT, NULL},
    {0},
};

static const field op_fields[] = {
    {"graph_op_name", TF_API_NAME, TEXT, NULL},
    {"visibility", TF_API_VISIBILITY, NUMBER, NULL},
    {"endpoint", TF_API_ENDPOINT, MESSAGE, endpoint_fields},
    {"in_arg", TF_API_INPUT, MESSAGE, arg_fields},
    {"out_arg", TF_API_OUTPUT, MESSAGE, arg_fields},
    {"attr", TF_API_ATTR, MESSAGE, attr_fields},
    {"summary", TF_API_SUMMARY, TEXT, NULL},
    {"description", 8, TEXT, NULL},
    {"description_prefix", 9, TEXT, NULL},
    {"description_suffix", 10, TEXT, NULL},
    {"arg_order", TF_API_ARG_ORDER, TEXT, NULL},
    {"deprecation_message", 12, TEXT, NULL},
    {"deprecation_version", 13, NUMBER, NULL},
    {0},
};

static const field file_fields[] = {
    {"op", TF_API_OP, MESSAGE, op_fields},
    {0},
};

static ro_status unexpected(const char *at) {
    return tf_invalid(
        "the ApiDefs are malformed, or have a field that is not supported, at '%.40s'", at);
}

/* Passes over white space and comments, and then over `token` if that comes next. */
static bool take(const char **at, const char *token) {
    while (*(*at += strspn(*at, " \t\r\n")) == '#')
        *at += strcspn(*at, "\n");

    bool is_next = strncmp(*at, token, strlen(token)) == 0;
    *at += is_next ? strlen(token) : 0;
    return is_next;
}

static bool take_word(const char **at, const char *word) {
    take(at, "");
    return strcspn(*at, " \t\r\n:{},;#") == strlen(word) && take(at, word);
}

/* After "<<END" come lines, up to one that starts with END. */
static ro_status read_lines(const char **at, TF_Buffer *text) {
    const char *mark = *at, *first = strchr(mark, '\n');
    size_t mark_length = strcspn(mark, "\r\n");

    for (const char *end = first; end; end = strchr(end + 1, '\n')) {
        if (strncmp(end + 1, mark, mark_length) == 0) {
            *at = end + 1 + mark_length;
            return tf_append(text, first + 1, end > first ? end - first - 1 : 0);
        }
    }
    return unexpected(mark);
}

static char unescape(const char **at) {
    char letter = *(*at)++;
    int code = letter - '0';
    if (code < 0 || code > 7)
        return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter);

    for (int digits = 1; digits < 3 && **at >= '0' && **at <= '7'; digits++)
        code = code * 8 + *(*at)++ - '0';
    return (char)code;
}

static ro_status read_text(const char **at, TF_Buffer *text) {
    if (take(at, "<<"))
        return read_lines(at, text);
    if (**at != '"' && **at != '\'')
        return unexpected(*at);

    while (take(at, "\"") || take(at, "'")) { /* Strings that follow one another are joined. */
        const char *start = *at - 1;

        for (char letter; (letter = *(*at)++) != *start;) {
            if (!letter || letter == '\n' || (letter == '\\' && strchr("xuU", **at)))
                return unexpected(start);
            if (letter == '\\')
                letter = unescape(at);
            TF_TRY(tf_append(text, &letter, 1));
        }
    }
    return RO_OK;
}

static ro_status read_number(const char **at, int32_t number, TF_Buffer *message) {
    static const char *const words[] = {
        "DEFAULT_VISIBILITY", "VISIBLE", "SKIP", "HIDDEN", "false", "true"};
    uint8_t bytes[1 + TF_MOST_VARINT_BYTES] = {(uint8_t)(number << 3)};
    size_t word = 0, num_words = sizeof words / sizeof *words;

    while (word < num_words && !take_word(at, words[word]))
        word++;

    uint64_t value = word % 4;
    if (word == num_words) {
        char *end;
        value = strtoull(*at, &end, 10);
        TF_TRY(end == *at ? unexpected(*at) : RO_OK);
        *at = end;
    }
    return tf_append(message, bytes, 1 + tf_write_varint(bytes + 1, value));
}

static ro_status read_message(const char **at, const field *fields, TF_Buffer *message);

static ro_status read_value(const char **at, const field *found, TF_Buffer *message) {
    if (found->kind == NUMBER)
        return read_number(at, found->number, message);
    if (found->kind == MESSAGE && !take(at, "{"))
        return unexpected(*at);

    TF_Buffer value = {0};
    ro_status code =
        found->kind == TEXT ? read_text(at, &value) : read_message(at, found->fields, &value);

    if (code == RO_OK)
        code = tf_append_field(message, found->number, value.data, value.length);
    tf_empty_buffer(&value);
    return code;
}

static ro_status read_message(const char **at, const field *fields, TF_Buffer *message) {
    while (fields == file_fields ? take(at, "") && **at : !take(at, "}")) {
        const field *found = fields;
        while (found->name && !take_word(at, found->name))
            found++;
        if (!found->name)
            return unexpected(*at);

        take(at, ":");
        TF_TRY(read_value(at, found, message));
        if (!take(at, ","))
            take(at, ";");
    }
    return RO_OK;
}

ro_status tf_encode_api_defs(const char *text, TF_Buffer *message) {
    return read_message(&text, file_fields, message);
}
