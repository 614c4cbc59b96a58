"""The hash behind `Backgammon.chance`: BLAKE2b (RFC 7693), of one short block, to eight bytes.

The state is four rows a, b, c and d of four uint64 each.
"""

import triton.language as tl

from ....inference.triton.language import constant, inline, kernel
from .rules import own_items

TEXT_WORDS = constant(5)
"""The words of a block that may hold text. The rest are zero."""
TURN_DIGITS = constant(8)
MODULUS = constant(180)
"""A multiple of the 36 rolls and of the 30 opening rolls."""
_ROUNDS = constant(12)
_PARAMETERS = constant(0x01010008)  # no key, no tree, and a digest of eight bytes


@inline
def _rotated(word, BITS: tl.constexpr):
    return (word >> BITS) | (word << (64 - BITS))


@inline
def _shifted(row, BY: tl.constexpr):
    return row[BY % 4], row[(BY + 1) % 4], row[(BY + 2) % 4], row[(BY + 3) % 4]


@inline
def _word(text, index):
    word = tl.zeros_like(text[0])
    for place in tl.static_range(TEXT_WORDS):
        word = tl.where(index == place, text[place], word)
    return word


@inline
def _mix_columns(a, b, c, d, text, schedule):
    new_a, new_b, new_c, new_d = (), (), (), ()
    for i in tl.static_range(4):
        va = a[i] + b[i] + _word(text, tl.load(schedule + 2 * i))
        vd = _rotated(d[i] ^ va, 32)
        vc = c[i] + vd
        vb = _rotated(b[i] ^ vc, 24)
        va += vb + _word(text, tl.load(schedule + 2 * i + 1))
        vd = _rotated(vd ^ va, 16)
        vc += vd
        new_a += (va,)
        new_b += (_rotated(vb ^ vc, 63),)
        new_c += (vc,)
        new_d += (vd,)
    return new_a, new_b, new_c, new_d


@inline
def _load_words(words, offset, COUNT: tl.constexpr):
    row = ()
    for i in tl.static_range(COUNT):
        row += (tl.load(words + offset + i).to(tl.uint64),)
    return row


@inline
def _digest(text, length, initial, schedule):
    zero = tl.zeros_like(length)
    c, d = _load_words(initial, zero, 4), _load_words(initial, zero + 4, 4)
    first = c[0] ^ _PARAMETERS
    a, b = (first, c[1], c[2], c[3]), d
    all_ones = (zero.to(tl.int64) - 1).to(tl.uint64)  # marks the last block
    d = d[0] ^ length.to(tl.uint64), d[1], d[2] ^ all_ones, d[3]
    for number in range(_ROUNDS):
        order = schedule + 16 * (number % 10)
        a, b, c, d = _mix_columns(a, b, c, d, text, order)
        a, b, c, d = _mix_columns(
            a, _shifted(b, 1), _shifted(c, 2), _shifted(d, 3), text, order + 8
        )
        b, c, d = _shifted(b, 3), _shifted(c, 2), _shifted(d, 1)
    return first ^ a[0] ^ c[0]


@inline
def _with_number(text, length, number):
    """The text with a number's decimal digits after it, and its new length."""
    digits, size = tl.zeros_like(text[0]), tl.zeros_like(length)
    for _ in range(TURN_DIGITS):
        is_left = (number > 0) | (size == 0)
        digits = tl.where(is_left, (digits << 8) | (48 + number % 10).to(tl.uint64), digits)
        size += is_left.to(tl.int32)
        number //= 10
    bits = (8 * (length % 8)).to(tl.uint64)
    longer = ()
    for place in tl.static_range(TEXT_WORDS):
        begun = tl.where(length // 8 == place, digits << bits, 0)
        carried = tl.where(length // 8 == place - 1, (digits >> 1) >> (63 - bits), 0)
        longer += (text[place] | begun | carried,)
    return longer, length + size


@kernel
def hash_turn(count, prefixes, lengths, turn, initial, schedule, draws, BLOCK: tl.constexpr):
    """The hash of each game's prefix followed by `turn` in decimal, modulo `MODULUS`."""
    game, live = own_items(count, BLOCK)
    prefix = _load_words(prefixes, game * TEXT_WORDS, TEXT_WORDS)
    text, length = _with_number(prefix, tl.load(lengths + game), tl.zeros_like(game) + turn)
    digest = _digest(text, length, initial, schedule)
    draw = tl.zeros_like(game)
    for byte in tl.static_range(8):  # read as a big-endian number
        draw = (draw * 256 + ((digest >> (8 * byte)) & 0xFF).to(tl.int32)) % MODULUS
    tl.store(draws + game, draw, live)
