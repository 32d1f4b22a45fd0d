"""Files, data frames and other Python objects as values.

A file takes this route:

1. `files` finds its header and columns, and gives a sheet (`sheets`). `stray_rows` refuses totals and units.
2. `tables` labels the rows by their keys, and `periods` puts them in the order of time, with `dates`.
3. `arrangement` decides which columns are the keys and values of a parameter (a `target`), long or wide.
   `matching` finds each label in the sets that the model already knows.
4. `cells` parses a column when the model first reads it, and names the cell if it is unfit.

A data frame joins at step 2, through `frames`. Lists, dicts and arrays go through `objects` and `entries`.
`documents` stands apart: it reads a folder of texts, and counts the words in them.
"""
