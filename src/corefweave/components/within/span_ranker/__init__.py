"""Coreference within a document: CorefHD (Chistova and Smirnov 2023), with split antecedents."""
