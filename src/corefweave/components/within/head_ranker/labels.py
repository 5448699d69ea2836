"""The classes that the ranker tells apart. Their order is part of the stored weights."""

TAGS: dict[str, tuple] = {
    "type": ("person", "organization", "place", "time", "event", "thing"),
    "form": ("name", "noun", "pronoun", "coordination"),
    "plural": (False, True),
    "role": (
        "subject",
        "passive subject",
        "object",
        "oblique",
        "possessor",
        "modifier",
        "complement",
        "apposition",
        "conjunct",
        "reported clause",
        "open clause",
        "adverbial clause",
        "relative clause",
        "main clause",
        "other",
    ),
    "event_type": ("occurrence", "reporting", "other"),
    "mood": ("asserted", "negated", "unreal"),
}
# The words that a head points to, each with the side that it can lie on. A core is a name without
# the titles before it, or else the head alone. A head that has no such word points to itself.
POINTERS = {
    "start": -1,
    "core_start": -1,
    "core_end": 1,
    "governor": 0,
    "trigger_start": -1,
    "trigger_end": 1,
    "agent": 0,
    "patient": 0,
}
POINTER_REACH = 32  # words, each way
# What the scorer of pairs is told of two heads' spelling and place.
MATCHES = (
    *("word", "stem", "previous word", "run", "start of the run", "quotation"),
    *("two words", "word and previous word", "initials", "word in the earlier run"),
    *("word in the later run", "both in runs", "run and sentence", "sentence", "one is quoted"),
)

# Corpora disagree on what corefers, so each but the first gets a learnt offset in training.
CONVENTIONS = 8
UNKNOWN = -100  # a label that a corpus leaves open; cross_entropy passes over it
