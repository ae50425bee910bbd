"""Seeded random signatures of every scheme, valid and in clusters, without decoding many images."""

import numpy as np

import pictures

SCHEMES = ("paper", "photo", "copy", "color", "pdq")


def bits_of(numbers, width):
    """Each row's numbers as one string of bits, highest first."""
    return (numbers[..., None] >> np.arange(width)[::-1] & 1).reshape(len(numbers), -1)


def histograms(random, homes, facets, weights):
    """For a scheme whose blocks are its bins' weights in binary, with a fixed total per facet."""
    parts = []
    for facet in dict.fromkeys(facets):
        sample = weights[facets == facet]
        centers = random.dirichlet(np.full(len(sample), 0.4), homes.max() + 1)
        parts.append(random.multinomial(sample.sum(), centers[homes]))
    return np.hstack(parts)


def paper_bits(random, homes):
    """Like real ones, each block has a few low bits set."""
    chances = random.exponential(0.7, (homes.max() + 1, 25, 1)) * 0.6 ** np.arange(10)
    bits = chances[homes] > random.uniform(0.3, 0.9, (len(homes), 25, 10))
    bits[:, :, 0] = True
    return bits.reshape(len(homes), -1)


def free_bits(random, homes, length):
    """For a scheme in which every string of bits is valid."""
    centers = random.random((homes.max() + 1, length)) < 0.5
    noise = random.uniform(0, 0.2, (len(homes), 1))
    return centers[homes] ^ (random.random((len(homes), length)) < noise)


def generate(db, scheme, count, seed=0, clusters=20):
    """A list of signatures in text form, scattered around that many centers."""
    random = np.random.default_rng(seed)
    homes = random.integers(clusters, size=count)
    if scheme == "paper":
        bits = paper_bits(random, homes)
    else:
        facets, weights, length = db.execute(
            """SELECT array_agg(facet ORDER BY bin), array_agg(weight ORDER BY bin),
                      min(length(sig::varbit))
               FROM extract_signature(%s, %s) sig, signature_weights(sig)""",
            [pictures.png(pictures.photo(0, (64, 64))), scheme],
        ).fetchone()
        if scheme in ("copy", "pdq"):
            bits = free_bits(random, homes, length)
        else:
            numbers = histograms(random, homes, np.array(facets), np.array(weights))
            width = length // len(weights)
            assert width * len(weights) == length
            assert numbers.max() < 1 << width
            bits = bits_of(numbers, width)
    return [f"{scheme}:{row.tobytes().hex()}" for row in np.packbits(bits, axis=1)]


def photos_in_a_cube(count):
    """Signatures of photo that differ only in themes, in eight ways. Their bounds are tight."""
    places = np.random.default_rng(0).uniform(-3, 3, (count, 8))
    shifts = np.floor(places[:, np.arange(32) // 4] + np.arange(32) % 4 / 4).astype(int)
    weights = np.zeros((count, 4, 64), np.uint8)
    weights[:, :3, 0] = 255
    weights[:, 3] = np.hstack([4 + shifts, 4 - shifts])
    weights[:, 3, -1] -= 1
    return [f"photo:{row.tobytes().hex()}" for row in weights]


def create_table(db, table, scheme, count, seed=0, clusters=20):
    """Creates and fills a table of id, from 1, and sig. Returns the signatures."""
    generated = generate(db, scheme, count, seed, clusters)
    db.execute(f"CREATE TABLE {table} (id bigserial PRIMARY KEY, sig bitsignature)")
    with db.cursor().copy(f"COPY {table} (sig) FROM STDIN") as copy:
        copy.write("\n".join(generated) + "\n")
    return generated


def photos_in_several_colors(count, colors):
    """Signatures of photo, in runs of that many that differ only in their colors."""
    random = np.random.default_rng(0)
    weights = np.zeros((count, 4, 64), np.uint8)
    weights[:, 2, 0] = 255
    weights[:, 3] = random.multinomial(255, [1 / 64] * 64, count // colors).repeat(colors, axis=0)
    weights[:, :2, 0] = 175
    weights[np.arange(count), :2, random.integers(1, 64, count)] = 80
    return [f"photo:{row.tobytes().hex()}" for row in weights]
