"""From raw text to words, sentences, lemmas and dates."""
