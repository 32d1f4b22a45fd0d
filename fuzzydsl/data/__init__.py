"""Files, data frames and other Python objects as values.

A name or an explicit argument decides how a cell is read; a hunch may only raise an error. A file takes this route:

1. `source` is the call of `read`. `files` finds the header and the columns, and gives a sheet (`sheets`).
2. `accounting` leaves out what the call skips, and refuses what may not be data. `names` has the words it goes by.
3. `tables` labels the rows by their keys, and `periods` puts them in the order of time, with `dates`.
4. `arrangement` shares a file out among the parameters, and finds the keys and values of each (a `target`).
   `points` gathers the columns of one fuzzy number, and `matching` finds labels in the sets that are known.
5. `cells` parses a column when the model first reads it, and names the cell if it is unfit.

A data frame joins at step 2, through `frames`. Lists, dicts and arrays go through `objects` and `entries`.
`documents` stands apart: it reads a folder of texts, and counts the words in them.
"""
