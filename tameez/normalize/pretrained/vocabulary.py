"""A smaller byte-level BPE vocabulary. Every byte stays, so a dropped word is spelt with more tokens."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from tokenizers import Tokenizer

_ZIPF_WEIGHT = 0.05  # of a token's rank in pretraining, beside its share in the texts


def trimmed_tokenizer(tokenizer: Tokenizer, texts: Iterable[str], size: int) -> tuple[Tokenizer, list[int]]:
    """About `size` of the likeliest tokens, and the old id of each. A kept token is split as before."""
    stored = json.loads(tokenizer.to_str())
    ids = tokenizer.get_vocab()
    merges = [merge.split(" ") if isinstance(merge, str) else merge for merge in stored["model"]["merges"]]
    halves = {left + right: (left, right) for left, right in reversed(merges)}

    def with_parts(token: str) -> Iterator[str]:
        yield token
        for half in halves.get(token, ()):
            yield from with_parts(half)

    counts = Counter(at for text in texts for at in tokenizer.encode(text, add_special_tokens=False).ids)
    total = max(counts.total(), 1)
    kept = {token for token in ids if token not in halves}
    # BART's ids are in order of frequency.
    for token in sorted(halves, key=lambda each: -counts[ids[each]] / total - _ZIPF_WEIGHT / (ids[each] + 1)):
        if len(kept) >= size:
            break
        kept.update(with_parts(token))

    new_ids = {token: at for at, token in enumerate(sorted(kept, key=ids.__getitem__))}
    stored["model"]["vocab"] = new_ids
    stored["model"]["merges"] = [merge for merge in merges if {*merge, "".join(merge)} <= kept]
    stored["added_tokens"] = [each | {"id": new_ids[each["content"]]} for each in stored["added_tokens"]]
    stored["post_processor"] = None  # it holds old ids, and the model's config says the same
    return Tokenizer.from_str(json.dumps(stored)), [ids[token] for token in new_ids]
