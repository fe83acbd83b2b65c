"""Split UTF-8 text into hashed, lower-cased words."""

from libc.stdint cimport uint8_t, uint32_t

from oac.core.builder cimport Builder
from oac.core.hashing cimport murmur
from oac.core.keys cimport SUBWORD, WORD, named

cdef extern from "Python.h" nogil:
    # Look-ups in constant tables, so safe without the GIL.
    bint is_alphanumeric "Py_UNICODE_ISALNUM"(uint32_t code)
    bint is_space "Py_UNICODE_ISSPACE"(uint32_t code)
    uint32_t lower "Py_UNICODE_TOLOWER"(uint32_t code)

cdef enum Role:
    SEPARATOR
    LETTER
    SYMBOL  # a word on its own

cdef enum:
    SHORTEST_GRAM = 3
    LONGEST_GRAM = 4
    SUBWORD_BYTES = 400  # past this a text has words enough, and sub-words only cost time


cdef Role role_of(uint32_t code) noexcept nogil:
    if 0x3040 <= code <= 0x9fff:  # kana and ideographs are written without spaces
        return SYMBOL
    if is_alphanumeric(code):
        return LETTER
    if code < 0x80:
        return SYMBOL if <char>code in b"!?$%" else SEPARATOR
    if 0x2000 <= code <= 0x206f or 0x3000 <= code <= 0x303f or code == 0xfeff:  # punctuation
        return SEPARATOR
    return SEPARATOR if is_space(code) else SYMBOL


cdef uint8_t[128] ASCII_ROLE
cdef char[128] ASCII_LOWER
for ascii_code in range(128):
    ASCII_ROLE[ascii_code] = role_of(ascii_code)
    ASCII_LOWER[ascii_code] = lower(ascii_code)


# Decodes the character of 2 to 4 bytes at `text`, and returns its length.
cdef inline Py_ssize_t decode(const uint8_t* text, Py_ssize_t left, uint32_t* code) noexcept nogil:
    cdef Py_ssize_t at, length = min(2 + (text[0] >= 0xe0) + (text[0] >= 0xf0), left)
    code[0] = text[0] & (0x7f >> length)
    for at in range(1, length):
        code[0] = code[0] << 6 | text[at] & 0x3f
    return length


cdef inline Py_ssize_t encode(uint32_t code, char* out) noexcept nogil:
    cdef Py_ssize_t at, length = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    for at in range(length - 1, 0, -1):
        out[at] = 0x80 | code & 0x3f
        code >>= 6
    out[0] = code | (0xf00 >> length if length > 1 else 0)
    return length


# `word` has a spare byte on each side, for the spaces that mark its ends in the n-grams.
cdef inline int add_word(
    Builder builder, uint32_t column, char* word, Py_ssize_t length, bint subwords,
    uint32_t* previous,
) except -1 nogil:
    cdef uint32_t hashed = murmur(word, length, column)
    cdef Py_ssize_t size, at
    builder.reserve(2 + (LONGEST_GRAM - SHORTEST_GRAM + 1) * length if subwords else 1)
    builder.add(named(WORD, hashed), 1)
    if subwords:
        if previous[0]:
            builder.add(named(SUBWORD, murmur(word, length, previous[0])), 1)
        previous[0] = hashed
        (word - 1)[0] = word[length] = c" "
        for size in range(SHORTEST_GRAM, LONGEST_GRAM + 1):
            for at in range(-1, length + 2 - size):
                builder.add(named(SUBWORD, murmur(word + at, size, column)), 1)
    return 0


cdef int add_text(
    Builder builder, uint32_t column, const char* text, Py_ssize_t length, bint subwords
) except -1 nogil:
    """Add a feature for each word; with `subwords`, also for the first word pairs and n-grams."""
    if <Py_ssize_t>builder.word.size() < 2 * length + 8:  # lower case can take more bytes
        builder.word.resize(2 * length + 8)
    cdef char* word = &builder.word[1]
    cdef Py_ssize_t at = 0, letters = 0
    cdef uint32_t code, previous = 0
    cdef Role role
    while at < length:
        code = <uint8_t>text[at]
        if code < 0x80:
            at += 1
            role = <Role>ASCII_ROLE[code]
            if role == LETTER:
                word[letters] = ASCII_LOWER[code]
                letters += 1
                continue
        else:
            at += decode(<const uint8_t*>text + at, length - at, &code)
            role = role_of(code)
            if role == LETTER:
                letters += encode(lower(code), word + letters)
                continue
        subwords &= at <= SUBWORD_BYTES
        if letters:
            add_word(builder, column, word, letters, subwords, &previous)
            letters = 0
        if role == SYMBOL:
            add_word(builder, column, word, encode(code, word), subwords, &previous)
    if letters:
        add_word(builder, column, word, letters, subwords and at <= SUBWORD_BYTES, &previous)
    return 0
