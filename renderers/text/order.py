"""Shuffling without a list: where the n-th item lands, in constant time and memory."""

from hashlib import blake2b

ROUNDS = 4


def shuffled(position: int, count: int, key: str) -> int:
    """An index below `count`. Each run of `count` positions gives every index once, in an order of its own."""
    epoch, index = divmod(position, count)
    half = max(2, ((count - 1).bit_length() + 1) // 2)
    mask = (1 << half) - 1
    while True:  # A Feistel network permutes a power of four; walking on from too large a value permutes `count`.
        left, right = index >> half, index & mask
        for step in range(ROUNDS):
            noise = blake2b(f"{key}/{epoch}/{step}/{right}".encode(), digest_size=8).digest()
            left, right = right, left ^ (int.from_bytes(noise) & mask)
        index = left << half | right
        if index < count:
            return index
