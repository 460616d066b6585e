"""Checking RSA and DSA signatures over SHA-256. This touches no secret, so it needs no more than arithmetic."""

import hashlib

_SEQUENCE, _INTEGER, _BITS, _OID = 0x30, 0x02, 0x03, 0x06
_ALGORITHMS = {"RSA": bytes.fromhex("2a864886f70d010101"), "DSA": bytes.fromhex("2a8648ce380401")}
_SHA256 = bytes.fromhex("3031300d060960864801650304020105000420")
_KEY_BITS = range(1023, 8193)
_EXPONENT_BITS = 256


def verifies(algorithm: str, key: bytes, signature: bytes, message: bytes) -> bool:
    """Whether the owner of a DER public key signed `message`. Raises ValueError if either cannot be read."""
    if algorithm not in _ALGORITHMS:
        raise ValueError("the algorithm is neither RSA nor DSA")
    (identifier, bits), digest = _items(_only(key, _SEQUENCE)), hashlib.sha256(message).digest()
    oid, *parameters = _items(identifier[1])
    if oid != (_OID, _ALGORITHMS[algorithm]) or bits[0] != _BITS or bits[1][:1] != b"\0":
        raise ValueError(f"the public key is not one for {algorithm}")
    if algorithm == "RSA":
        modulus, exponent = _integers(_only(bits[1][1:], _SEQUENCE))
        return _rsa(modulus, exponent, signature, digest)
    ((_, group),) = parameters
    p, q, g, y, r, s = _integers(group) + _integers(bits[1][1:]) + _integers(_only(signature, _SEQUENCE))
    _require_size(p, q)
    if not (q.bit_length() >= 160 and 0 < r < q and 0 < s < q and 1 < g < p and 1 < y < p):
        return False
    w, z = pow(s, -1, q), int.from_bytes(digest) >> (256 - q.bit_length())  # FIPS 186-4, 4.7
    return pow(g, z * w % q, p) * pow(y, r * w % q, p) % p % q == r


def _rsa(modulus: int, exponent: int, signature: bytes, digest: bytes) -> bool:
    """RFC 8017, 8.2.2: the padded digest is built and compared whole, never parsed."""
    _require_size(modulus, exponent)
    length, number = (modulus.bit_length() + 7) // 8, int.from_bytes(signature)
    padded = b"\0\1" + (b"\0" + _SHA256 + digest).rjust(length - 2, b"\xff")
    sound = len(signature) == length and number < modulus and exponent >= 3
    return sound and pow(number, exponent, modulus) == int.from_bytes(padded)


def _require_size(modulus: int, exponent: int) -> None:
    if modulus.bit_length() not in _KEY_BITS or exponent.bit_length() > _EXPONENT_BITS:
        raise ValueError("the public key is not of a usual size, 1,024 to 8,192 bits")


def _items(der: bytes) -> list[tuple[int, bytes]]:
    """The tag and content of each DER value in a row."""
    items: list[tuple[int, bytes]] = []
    while der:
        tag, length = der[:2]
        start = 2 + (length & 0x7F if length & 0x80 else 0)
        end = start + (int.from_bytes(der[2:start]) if length & 0x80 else length)
        if end > len(der) or len(items) > 3:
            raise ValueError("it is not DER")
        items.append((tag, der[start:end]))
        der = der[end:]
    return items


def _only(der: bytes, tag: int) -> bytes:
    items = _items(der)
    if [found for found, _ in items] != [tag]:
        raise ValueError("it is not DER")
    return items[0][1]


def _integers(der: bytes) -> list[int]:
    items = _items(der)
    if any(tag != _INTEGER for tag, _ in items):
        raise ValueError("it is not DER")
    return [int.from_bytes(content) for _, content in items]
