"""Fuzzy numbers, cuts, summaries, clustering and inference. No labels and no syntax.

Other packages hold a `number.Fuzzy` without looking inside it. They make one with `construction` or `shapes`, combine
them with `arithmetic`, read them with `parts`, `chance`, `membership`, `goals` and `geometry`, and hand them on with
`scalar` or `storage`. The other modules are this package's own.
"""
