"""The model-written glossary: what Hindi and Hinglish words mean in English."""

from tameez.corpora.written_tables import written_table
from tameez.text.romanise import romanise


def hindi_glossary() -> dict[str, str]:
    """Folded words in both scripts, the commonest first."""
    listed = dict(written_table("glossary.tsv")[["word", "english"]].to_numpy())
    glossary = dict(listed)
    for word, english in listed.items():
        glossary.setdefault(romanise(word), english)
    return glossary
