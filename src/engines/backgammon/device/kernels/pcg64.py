"""The random numbers of training games, bit for bit as `numpy.random.default_rng(seed)` gives them.

That is a `SeedSequence` feeding PCG64, with Lemire's method for whole numbers below a bound. A
128-bit number is a pair of uint64, the high half first.
"""

import triton
import triton.language as tl

from ....inference.triton.language import constant, inline, kernel, loop
from .rules import own_items

_MULTIPLIER_HIGH, _MULTIPLIER_LOW = constant(0x2360ED051FC65DA4), constant(0x4385DF649FCCF645)
_LOW_HALF = constant(0xFFFFFFFF)
_OPENINGS = constant(15)


@triton.constexpr_function
def _factor(is_output, number):
    """`SeedSequence` has two series of factors: for mixing its pool, and for its output."""
    first, ratio = (0x8B51F9DD, 0x58F38DED) if is_output else (0x43B0D7E5, 0x931E8875)
    return first * ratio**number % 2**32


@inline
def _hashed(word, IS_OUTPUT: tl.constexpr, NUMBER: tl.constexpr):
    word = (word ^ _factor(IS_OUTPUT, NUMBER)) * _factor(IS_OUTPUT, NUMBER + 1)
    return word ^ (word >> 16)


@inline
def _seed_words(seed):
    """`SeedSequence(seed).generate_state(4, uint64)`."""
    zero = tl.zeros_like(seed).to(tl.uint32)
    entropy, pool = (seed.to(tl.uint32), (seed >> 32).to(tl.uint32), zero, zero), ()
    for i in tl.static_range(4):
        pool += (_hashed(entropy[i], False, i),)
    for source in tl.static_range(4):
        mixed = ()
        for i in tl.static_range(4):
            word = pool[i]
            if i != source:
                hashed = _hashed(pool[source], False, 4 + 3 * source + i - (i > source))
                word = word * 0xCA01F9DD - hashed * 0x4973F715
                word ^= word >> 16
            mixed += (word,)
        pool = mixed
    words = ()
    for i in tl.static_range(0, 8, 2):
        low, high = _hashed(pool[i % 4], True, i), _hashed(pool[i % 4 + 1], True, i + 1)
        words += ((high.to(tl.uint64) << 32) | low.to(tl.uint64),)
    return words


@inline
def _sum(one, other):
    low = one[1] + other[1]
    return one[0] + other[0] + (low < one[1]).to(tl.uint64), low


@inline
def _next_state(state, increment):
    high, low = state
    carry = tl.umulhi(low, tl.full(low.shape, _MULTIPLIER_LOW, tl.uint64))
    product = high * _MULTIPLIER_LOW + low * _MULTIPLIER_HIGH + carry, low * _MULTIPLIER_LOW
    return _sum(product, increment)


@inline
def _output(state):
    folded, bits = state[0] ^ state[1], state[0] >> 58
    return (folded >> bits) | (folded << ((64 - bits) & 63))


@kernel
def draw_games(count, seeds, dice, dice_a_game, openings, draws, draws_a_game, BLOCK: tl.constexpr):
    """For each seed, in this order: its `dice`, its opening roll of 15, and `draws` from [0, 1)."""
    game, live = own_items(count, BLOCK)
    game = game.to(tl.int64)
    words = _seed_words(tl.load(seeds + game).to(tl.uint64))
    increment = (words[2] << 1) | (words[3] >> 63), (words[3] << 1) | 1
    state = _next_state(_sum(increment, (words[0], words[1])), increment)

    drawn, opening = tl.zeros_like(game), tl.zeros_like(game) - 1
    while tl.min(opening) < 0:
        following = _next_state(state, increment)
        high = tl.where(opening < 0, following[0], state[0])
        state = high, tl.where(opening < 0, following[1], state[1])
        output = _output(state)
        for half in tl.static_range(2):
            word = ((output >> (32 * half)) & _LOW_HALF).to(tl.int64)
            # Lemire's method refuses the few numbers that would make some outcomes likelier.
            opens = (drawn == dice_a_game) & (opening < 0) & (word != 0)
            opening = tl.where(opens, (word * _OPENINGS) >> 32, opening)
            for byte in tl.static_range(4):
                scaled = ((word >> (8 * byte)) & 0xFF) * 6
                is_die = (drawn < dice_a_game) & ((scaled & 0xFF) >= 256 % 6)
                tl.store(dice + game * dice_a_game + drawn, 1 + (scaled >> 8), live & is_die)
                drawn += is_die.to(tl.int64)
    tl.store(openings + game, opening, live)

    for number in loop(draws_a_game):
        state = _next_state(state, increment)
        fraction = (_output(state) >> 11).to(tl.float64) * 2.0**-53
        tl.store(draws + game * draws_a_game + number, fraction, live)
