"""The two ways in which a sorted folder changes.

`ingest` reads, cuts, classifies and files what comes in. `correct` moves a document by a person's word and
teaches the model, after which what waits is decided again.
"""
