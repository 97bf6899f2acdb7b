/* Tokens of TensorFlow's signature strings. Every function skips the space before its token. */
#ifndef RO_OPS_SCANNER_H
#define RO_OPS_SCANNER_H

#include "ops/attr.h"

typedef struct ro_scanner {
    const char *entry; /* Where the current entry starts, for messages. */
    const char *at;
} ro_scanner;

typedef struct ro_word {
    const char *text;
    size_t length; /* 0 if there was no word. */
} ro_word;

/* The next character, which stays in place. */
char ro_scan_peek(ro_scanner *scanner);

/* Takes `token` if it comes next. A token that is a word must be the whole word. */
bool ro_scan_accept(ro_scanner *scanner, const char *token);
ro_status ro_scan_expect(ro_scanner *scanner, const char *token);

ro_word ro_scan_word(ro_scanner *scanner);
bool ro_word_is(ro_word word, const char *text);

/* Fails with the entry, the position in it, and what was expected there. */
#define ro_scan_fail(scanner, expected) (ro_scan_report(scanner, expected), RO_INVALID_ARGUMENT)
void ro_scan_report(ro_scanner *scanner, const char *expected);

/* The length of the current entry, which ends at a semicolon outside quotes. */
size_t ro_scan_entry_length(const ro_scanner *scanner);

/* Parses one owned value of a kind, in the notation of text protos. */
ro_status ro_scan_value(ro_scanner *scanner, int32_t kind, ro_attr *value);

/* Parses values between commas, up to and with `closer`. The caller owns `*list` in any case. */
ro_status ro_scan_list(ro_scanner *scanner, int32_t kind, const char *closer, ro_list **list);

#endif
