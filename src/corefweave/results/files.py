"""The names of the files in a result's folder."""

DOCUMENTS_FILE = "documents.jsonl"
MENTIONS_FILE = "mentions.parquet"
CORRECTIONS_FILE = "corrections.jsonl"
NOTES_FILE = ".result.json"
PAGE_FILE = "index.html"
TABLES = "chains", "stories", "chain_documents", "story_documents"  # each is a CSV file
EXTRAS = {
    "resolved_text": "resolved.jsonl",
    "xlsx": "chains.xlsx",
    "graphml": "chains.graphml",
    "conllu": "entities.conllu",
}
EVERY_FILE = (
    *(DOCUMENTS_FILE, MENTIONS_FILE, CORRECTIONS_FILE, NOTES_FILE, PAGE_FILE),
    *("entities.conll", "events.conll", "rucoco"),
    *(f"{name}.csv" for name in TABLES),
    *EXTRAS.values(),
)
